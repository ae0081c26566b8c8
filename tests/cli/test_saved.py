import io
import json
import sys
from dataclasses import replace

import pytest

import unbraid

# No model would put these in one thread that is named after the first.
RECORDS = [
    unbraid.AnalyzedMessage(
        f"note {day}",
        id=str(day),
        channel="c",
        time=f"2025-03-{day:02}T10:00:00",
        thread="1",
        parent=str(day - 1) if day > 1 else None,
        source="inferred",
        confidence=0.123,
        topic="1",
    )
    for day in range(1, 11)
]


def saved(path, records=RECORDS):
    unbraid.Analysis(records).save(path)
    return path


def confidences(output):
    return [json.loads(line)["confidence"] for line in output.splitlines()]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_a_saved_analysis_is_used_as_it_is(command, tmp_path, suffix):
    path = saved(tmp_path / f"a.{suffix}")
    _, out, err = command("chunks", path)
    assert json.loads(out)["messages"] == [record.id for record in RECORDS]
    assert "saved analysis" in err
    assert confidences(command("analyze", path, "--to", "jsonl")[1]) == [0.123] * 10


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_so_is_one_that_a_spreadsheet_saved_again(command, tmp_path, encoding):
    path = saved(tmp_path / "a.csv", [replace(RECORDS[0], text="déjà vu")])
    path.write_text(path.read_text("utf-8-sig").replace(",", ";"), encoding)
    record = json.loads(command("analyze", path, "--to", "jsonl")[1])
    assert (record["text"], record["confidence"]) == ("déjà vu", 0.123)


def test_so_is_one_in_a_pipe(command, tmp_path, monkeypatch):
    with saved(tmp_path / "a.jsonl").open("rb") as pipe:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(pipe))
        assert confidences(command("analyze", "-", "--to", "jsonl")[1]) == [0.123] * 10


def test_a_named_model_analyses_it_again(command, tmp_path):
    out = command("analyze", saved(tmp_path / "a.jsonl"), "--model", "lite", "--to", "jsonl")[1]
    assert len(confidences(out)) == 10
    assert 0.123 not in confidences(out)


@pytest.mark.parametrize("form", ["text", "html", "csv"])
def test_a_part_of_it_can_be_chosen(command, tmp_path, form):
    status, out, _ = command("analyze", saved(tmp_path / "a.jsonl"), "--since", "2d", "--to", form)
    assert (status, "note 8" in out, "note 7" in out) == (0, True, False)


def test_several_are_merged_unless_their_ids_clash(command, tmp_path):
    first, second = saved(tmp_path / "a.jsonl", RECORDS[:6]), saved(tmp_path / "b.csv", RECORDS[4:])
    assert len(confidences(command("analyze", first, second, "--to", "jsonl")[1])) == 10
    saved(second, [replace(RECORDS[0], text="another")])
    status, _, err = command("chunks", first, second)
    assert (status, "another message with the id '1'" in err) == (1, True)


@pytest.mark.parametrize(
    ("since", "until", "days"),
    [
        ("24h", None, [9, 10]),
        ("1w", None, range(3, 11)),
        ("2d", "2025-03-05", [3, 4, 5]),
        ("999999w", None, range(1, 11)),
    ],
)
def test_a_span_counts_back_from_the_latest_message(since, until, days):
    chat = (
        {"id": each.id, "text": each.text, "time": each.time, "channel": each.id}
        for each in RECORDS[3:] + RECORDS[:3]
    )
    assert sorted(int(message.id) for message in unbraid.read(chat, since=since, until=until)) == list(days)
