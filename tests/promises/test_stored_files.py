"""What a release stored opens whole. Each folder's `record.py` wrote its files, and later code never may."""

import csv
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

import unbraid

STORED = Path(__file__).parent / "0.1.0"
EXAMPLE = Path(__file__).parents[2] / "examples" / "help-channel.log"


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def stored(name):
    return rows((STORED / name).read_text(encoding="utf-8"))


def holds(row, released):
    return {name: row[name] for name in released} == released


@pytest.mark.parametrize("name", ["analysis.jsonl", "analysis.csv"])
def test_an_analysis_opens_whole_and_is_written_as_it_was(command, name):
    released = stored("analysis.jsonl")
    loaded = [asdict(record) | {"version": 1} for record in unbraid.load(STORED / name)]
    written = rows(command("analyze", STORED / name, "--to", "jsonl")[1])
    assert len(loaded) == len(written) == len(released) == 44
    assert all(map(holds, loaded, released))
    assert all(map(holds, written, released))


def test_converted_messages_are_read_and_the_log_keeps_its_ids():
    assert list(unbraid.read(STORED / "messages.jsonl")) == list(unbraid.read(EXAMPLE))


def test_chunks_keep_their_ids_and_fields(command):
    chunks = {chunk["id"]: chunk for chunk in rows(command("chunks", STORED / "analysis.jsonl")[1])}
    for released in stored("chunks.jsonl"):
        chunk = chunks[released["id"]]
        assert chunk.keys() >= released.keys()
        assert holds(chunk, {name: released[name] for name in ("channel", "thread", "messages", "version")})


def test_questions_keep_their_fields(command):
    arguments = ["questions", STORED / "analysis.jsonl", "--all", "--to"]
    questions = {question["id"]: question for question in rows(command(*arguments, "jsonl")[1])}
    for released in stored("questions.jsonl"):
        question = questions[released["id"]]
        assert question.keys() >= released.keys()
        assert holds(question, {name: released[name] for name in ("channel", "speaker", "time", "version")})
    header = next(csv.reader(command(*arguments, "csv")[1].splitlines()))
    assert set(header) >= set(next(csv.reader((STORED / "questions.csv").read_text().splitlines())))


@pytest.mark.parametrize("model", ["plain", "with-encoder", "adapted"])
def test_a_model_folder_gives_the_links_that_it_gave(request, model):
    if model == "with-encoder":
        request.getfixturevalue("needs_encoder")
    links = json.loads((STORED / f"{model}.json").read_text())
    records = unbraid.analyze(EXAMPLE, model=STORED / model, tasks="threads").messages
    parents, confidences = zip(*links, strict=True)
    # Untrained weights leave near ties, which another processor or the encoder's rounding may break.
    tolerance, ties = (0.015, 6) if model == "with-encoder" else (0.003, 2)
    assert [record.confidence for record in records] == pytest.approx(confidences, abs=tolerance)
    assert sum(record.parent != parent for record, parent in zip(records, parents, strict=True)) <= ties


def test_an_interrupted_adaptation_resumes(tmp_path, monkeypatch, caplog):
    pytest.importorskip("torch")
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))
    caplog.set_level("INFO", "unbraid")
    adaptation = unbraid.adapt("replies.jsonl", "interrupted", model="plain", max_steps=18)
    assert "resuming after step 14" in caplog.text
    assert len(unbraid.analyze(EXAMPLE, model=adaptation.folder.path, tasks="threads").messages) == 44


def test_an_archive_opens_whole_and_grows_with_its_correction(tmp_path, needs_encoder):
    release = STORED.with_name("0.2.0")
    path, released = (
        shutil.copy(release / "chat.unbraid", tmp_path),
        rows((release / "records.jsonl").read_text()),
    )
    with unbraid.Archive(path) as archive:
        records, (correction,) = [asdict(record) for record in archive.records()], archive.corrections()
        assert len(records) == len(released) == 36
        assert all(map(holds, records, released))
        assert "ssh" in archive.search("remote login is refused")[0].text
    assert unbraid.index(EXAMPLE, path).added == 8
    with unbraid.Archive(path) as archive:
        assert archive.corrections() == [correction]
        assert {record.id: record.parent for record in archive.records()}[correction.id] is None
