import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from invented_archives import by_channel, dated_chat, index, stored, tables
from invented_chat import Scatter, write_chat

import unbraid
from unbraid.archive.importing import importer
from unbraid.archive.store import database
from unbraid.archive.store.locking import sole_writer

STORED = Path(__file__).with_name("stored")
KILLED = """
import os, sys, unbraid
from invented_archives import dated_chat, index
from unbraid.archive.importing import importer

importer._STEP_MESSAGES, real, calls = 1, getattr(importer, sys.argv[2]), []
def dying(*arguments, **options):
    calls.append(real(*arguments, **options))
    if len(calls) == int(sys.argv[3]):
        os._exit(9)
setattr(importer, sys.argv[2], dying)
index(dated_chat(900), sys.argv[1])
"""


@pytest.mark.parametrize(("step", "call"), [("recut", 1), ("summarise", 2)])
def test_a_killed_import_leaves_a_whole_archive_and_is_finished_by_the_next(path, step, call):
    messages = dated_chat(900)
    index(messages[:100], path)
    command = [sys.executable, "-c", KILLED, path, step, str(call)]
    assert subprocess.run(command, cwd=Path(__file__).parents[1]).returncode == 9
    with unbraid.Archive(path) as archive:
        status = archive.status()
    assert [record.id for record in stored(path)] == [m.id for m in messages[: status.messages]]
    assert status.messages + status.waiting == (100 if step == "recut" else 900)
    assert index(messages, path).analyzed == (900 if step == "recut" else status.waiting)
    assert stored(path) == list(unbraid.stream(messages, model=Scatter()))
    assert [file.name for file in path.parent.iterdir()] == ["chat.db"]


def test_a_full_disk_changes_nothing(path, monkeypatch):
    index(dated_chat(50), path)
    before, connect = stored(path), database.connect

    def cramped(file):
        connection = connect(file)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    monkeypatch.setattr(database, "connect", cramped)
    with pytest.raises(unbraid.UnbraidError, match="Free some space"):
        index(dated_chat(500), path)
    assert stored(path) == before


def test_a_second_writer_is_refused(path):
    with (
        sole_writer(path),
        pytest.raises(unbraid.UnbraidError, match="Another run"),
        sole_writer(path, patience=0),
    ):
        pass


def test_readers_and_corrections_work_during_an_import(path, monkeypatch):
    messages = dated_chat(900, native=0)
    index(messages[:100], path)
    monkeypatch.setattr(importer, "_STEP_MESSAGES", 1)
    archive, seen = unbraid.Archive(path), []

    def look(done, total):
        seen.append(archive.status().messages)
        assert archive.search(messages[3].text)
        archive.split("room0", str(done - 1))

    options = importer.AnalysisOptions.of(Scatter(), "threads,relations,topics", False, 1.0, "cpu")
    importer.Importer(path, options).add(unbraid.read(messages), progress=look)
    assert seen == sorted(set(seen))
    assert [record.id for record in stored(path) if record.source == "corrected"] == [
        str(n - 1) for n in seen
    ]


def test_bad_input_makes_no_archive_and_harms_none(path, tmp_path):
    broken = write_chat(tmp_path / "broken.jsonl", dated_chat(30) + dated_chat(30, seed=1))
    with pytest.raises(unbraid.InputError):
        index(broken, path)
    assert list(tmp_path.iterdir()) == [broken]
    index(dated_chat(5), path)
    with pytest.raises(unbraid.InputError):
        index(broken, path)
    assert len(stored(path)) == 5


def test_another_file_is_never_overwritten(path):
    with closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TABLE precious (x)")
    before = path.read_bytes()
    with pytest.raises(unbraid.InputError, match="is not an archive"):
        index(dated_chat(5), path)
    assert path.read_bytes() == before


def test_a_newer_or_damaged_archive_is_explained(path):
    index(dated_chat(200), path)
    cut = path.with_name("cut.db")
    cut.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(unbraid.UnbraidError, match="Copy it again"):
        unbraid.load(cut)
    with closing(sqlite3.connect(path)) as newer:
        newer.execute("PRAGMA user_version = 99")
    with pytest.raises(unbraid.InputError, match="Upgrade unbraid"):
        unbraid.load(path)


def test_an_archive_of_schema_1_opens_whole_and_grows(path):
    shutil.copy(STORED / "version-1.db", path)
    expected = unbraid.load(STORED / "version-1.jsonl").messages
    assert stored(path) == by_channel(expected)
    with unbraid.Archive(path) as archive:
        assert "feed line" in archive.search("coax")[0].text
        assert [correction.kind for correction in archive.corrections()] == ["split"]
        assert archive.status().forgotten == 1
    before = tables(path)["days"]
    report = unbraid.index([{"text": "hello", "speaker": "mallory", "channel": "radio"}, *expected], path)
    assert (report.added, report.left_out) == (0, 1)
    assert [record.id for record in stored(path) if record.source == "corrected"] == ["1.2"]
    assert tables(path)["days"] == before
