import json
import re
from dataclasses import replace

import pytest
from invented_archives import by_channel, dated_chat, said, stored
from invented_chat import write_chat

import unbraid
from unbraid.archive.importing.following import follow_into
from unbraid.engine.options import AnalysisOptions
from unbraid.engine.pipeline import Pipeline

CHAT = [
    *said("ann: how do I waterproof the antenna?", ">bob: use tape \x1b[2J"),
    *said("dee: how do I flash the firmware on this board?", day=3),
    *said("ann: good morning", day=4),
]


@pytest.fixture
def export(tmp_path):
    return write_chat(tmp_path / "export.jsonl", CHAT)


@pytest.fixture
def path(command, export):
    path = export.with_name("chat.db")
    assert "Added 4 messages" in command("index", export, "-o", path, "--model", "lite")[2]
    return path


def test_search_and_status(command, path):
    status, text, _ = command("search", path, "waterproof", "antenna")
    assert (status, "https://chat.example/radio/1.0" in text, "\x1b" in text) == (0, True, False)
    hit = json.loads(command("search", path, "antenna", "--to", "jsonl", "--limit", "1")[1])
    assert hit.keys() >= {"channel", "thread", "title", "score", "messages", "text", "time", "permalink"}
    assert "Nothing was found" in command("search", path, "zeppelin")[1]
    assert "2025-03-01  2025-03-04" in command("status", path)[1]
    assert "Removed 2 messages" in command("forget", path, "--person", "ann")[2]
    assert json.loads(command("status", path, "--to", "jsonl")[1])["messages"] == 2


def test_an_export_is_not_taken_for_an_archive(command, export):
    status, _, error = command("search", export, "antenna")
    assert (status, "unbraid index" in error) == (1, True)


@pytest.mark.parametrize(
    "arguments", ["analyze --to jsonl", "chunks", "questions --all", "digest", "pairs", "convert"]
)
def test_an_archive_is_an_input_and_is_not_analysed_again(command, export, path, arguments, monkeypatch):
    name, *options = arguments.split()
    expected = command(name, export, *options, *["--model", "lite"] * (name != "convert"))
    monkeypatch.delattr(Pipeline, "decide")
    assert command(name, path, *options)[:2] == expected[:2]


def test_another_model_analyses_it_again_and_leaves_it_alone(command, path):
    before = stored(path)
    records = map(
        json.loads, command("analyze", path, "--model", "previous", "--to", "jsonl")[1].splitlines()
    )
    assert len({record["thread"] for record in records}) == 1
    assert stored(path) == before


def test_commands_respect_a_marked_request(command, path, monkeypatch):
    assert "firmware" in command("questions", path)[1]
    with unbraid.Archive(path) as archive:
        archive.mark("radio", archive.requests()[0].message.id, "no-request")
    assert "firmware" not in command("questions", path)[1]
    assert "firmware" not in command("questions", path, "--wait", "5")[1]
    monkeypatch.delattr("unbraid.outputs.report.content.find_questions")
    assert command("analyze", path, "--to", "html")[0] == 0
    assert json.loads(command("digest", path, "--to", "json")[1])["waiting"] == []


@pytest.mark.parametrize("arguments", ["convert", "analyze --model lite --to jsonl"])
def test_names_can_be_left_out_of_the_output(command, export, path, arguments):
    name, *options = arguments.split()
    for source in (export, path):
        records = map(json.loads, command(name, source, *options, "--pseudonymise")[1].splitlines())
        assert [record["speaker"] for record in records] == ["Person1", "Person2", "Person3", "Person1"]


def test_following_picks_up_where_it_stopped(command, tmp_path):
    log, path, messages = tmp_path / "log.jsonl", tmp_path / "live.db", dated_chat(60, ids=False)
    for count, added in ((40, 40), (60, 20)):
        write_chat(log, messages[:count])
        assert (
            f"Added {added} " in command("follow", log, "-o", path, "--until-end", "--model", "previous")[2]
        )
    assert stored(path) == by_channel(unbraid.stream(log, model="previous"))


def test_a_live_log_without_dates_keeps_its_repeated_lines(tmp_path, monkeypatch):
    monkeypatch.setattr("unbraid.archive.importing.following._REST_SECONDS", 0)
    path, options = tmp_path / "live.db", AnalysisOptions.of("previous", "threads", False, 1.0, "cpu")
    days = [["a", "yes", "b", "yes"], ["c", "yes", "yes", "d"]]
    for day in (days[0], days[1], days[1]):
        lines = list(
            unbraid.read([replace(CHAT[0], id="", time=None, permalink=None, text=text) for text in day])
        )
        follow_into(path, [lines, []], options)
    assert [record.text for record in stored(path)] == days[0] + days[1]


@pytest.mark.parametrize(
    "options", ["--since 2025-03-04", "--since 12h", "--channel radio", "--channel radio --since 2025-03-04"]
)
@pytest.mark.parametrize("name", ["analyze", "convert"])
def test_what_is_left_out_of_an_archive_is_counted_as_for_its_export(command, tmp_path, name, options):
    chat = [*CHAT, *(replace(message, channel="lounge") for message in CHAT)]
    export, path = write_chat(tmp_path / "export.jsonl", chat), tmp_path / "chat.db"
    command("index", export, "-o", path, "--model", "lite")
    from_export, from_archive = (
        sorted(re.findall(r"messages (?:in|on) other \w+: \d+", command(name, *given, *options.split())[2]))
        for given in ([export, *["--model", "lite"] * (name != "convert")], [path])
    )
    assert from_archive == from_export != []
