import gzip
import io
import json
import random
import sys
from datetime import date

import pytest

from unbraid.core.disk_map import DiskMap
from unbraid.core.errors import InputError
from unbraid.formats import limits, read, registry
from unbraid.formats.inputs import source

TABLE = """channel,time,text
ops,2024-03-08T23:00,a
shed,2024-03-09T12:00,b
ops,2024-03-09T23:59,c
ops,2024-03-10,d
"""


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (random.Random(0).randbytes(3000), "binary file"),
        ("Dear Ines,\nthe shed is done.\n", "not recognised.*--format"),
        ('// a comment\n{"text": "a"}\n{"text": "b"}\n', "not recognised"),
        ("name: shed\nversion: 2\n", "not recognised"),
        ("2024-03-09 17:01:30 - INFO: started\n", "not recognised"),
        ('{"speaker": "ines"}\n', "line 1: there is no column.*--column text=NAME"),
        ('{"text": "a"}\n\n{"text": \n{\n', "line 3: .*not JSON"),
        ('{"text": "a"}\n7\n8\n', "line 2: expected a JSON object"),
        ('[\n{"text": "a"},\n{"text": "b', "line 3: .*cut short at column 12"),
        ('[\n{"text": "a"},\n{"text" "b"}\n]', "line 3: .*broken at column 9"),
        ('{"id": 1, "text": "a"}\n{"id": 1, "text": "b"}\n', "line 2: duplicate id '1'"),
        ('{"text": "a", "time": "soon"}\n', "line 1: cannot read the time 'soon'"),
        ("speaker,text\n", "no messages"),
        ("speaker,text\ntomo,b,c\n", "line 2: the row has 3 cells"),
        ('speaker,text\nines,"a\ntomo,b\n', "line 2: .*cut short"),
        ('{"text": "a", "x": ' + "[" * 300 + "]" * 300 + "}", "nested beyond"),
        ("[" * 100_000, "nested beyond"),
        (json.dumps({"text": "a" * 1_000_001}), "beyond the limit of 1,000,000"),
        (b"PK\x03\x04 and no more", "archive is damaged"),
        (gzip.compress(TABLE.encode())[:-9], "archive is damaged"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_bad_input_names_the_file_the_place_and_the_cause(save, content, message):
    with pytest.raises(InputError, match=f"export.*{message}"):
        list(read(save(content)))


@pytest.mark.parametrize(
    "options", [{"format": "fax"}, {"since": "March"}, {"date_order": "x"}, {"columns": {"txt": "a"}}]
)
def test_bad_options_are_refused_at_once(options):
    with pytest.raises(InputError, match="--"):
        read("anything", **options)


def test_limits_on_unpacked_size_and_on_one_line(save, save_zip, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 2**19)
    for packed in (
        save_zip({"chat.csv": "text\n" + " " * 2**21}),
        save(gzip.compress(b"text\n" + b"\n" * 2**21)),
    ):
        with pytest.raises(InputError, match="packed size"):
            list(read(packed))
    with pytest.raises(InputError, match=r"line 2: .*longer than the limit"):
        list(read(save("text\n" + "a" * 2**20)))


@pytest.mark.parametrize("size", [1, 2, 7])
@pytest.mark.parametrize(
    "content", [TABLE, '{"n": 12345, "messages": [{"text": "é\\ud83d\\ude00", "id": 1.5e3}]}']
)
def test_block_boundaries_make_no_difference(save, monkeypatch, size, content):
    expected = list(read(save(content)))
    monkeypatch.setattr(source, "BLOCK_BYTES", size)
    assert list(read(save(content))) == expected


def test_channels_and_dates(save, fields):
    assert fields(TABLE, "text", since="2024-03-09", until=date(2024, 3, 9)) == ["b", "c"]
    reading = read(save(TABLE), channels="#OPS", since="2024-03-09T13:00")
    assert [message.text for message in reading] == ["c", "d"]
    assert (
        str(reading.summary)
        == "Read 2 messages (csv). Skipped messages on other dates: 1; messages in other channels: 1."
    )
    assert reading.progress == 1
    with pytest.raises(InputError, match="--channel takes ops, shed"):
        fields(TABLE, "text", channels=["opps"])
    with pytest.raises(InputError, match="no dates"):
        fields("[17:01] <ines> hi", "text", since="2024-03-09")


def test_standard_input_may_be_compressed(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TABLE.encode()))))
    reading = read("-")
    assert [message.text for message in reading] == [message.text for message in reading] == list("abcd")


def test_unrelated_inputs_are_separate_channels(save):
    paths = [save("text\nyes\nno\n", "a/log.csv"), save("text\nno\nmaybe\n", "b/log.csv")]
    assert [message.channel for message in read(paths)] == ["log"] * 2 + [str(paths[1])] * 2


def test_the_later_export_has_the_last_word(save):
    header = "channel,id,time,text\n"
    early = save(header + "ops,1,2024-03-09,helo\n", "early")
    late = save(header + "ops,1,2024-03-09,hello\nops,2,2024-03-10,hi\n", "late")
    assert [message.text for message in read([late, early])] == ["hello", "hi"]
    with pytest.raises(InputError, match="duplicate id '1'"):
        list(read([late, save(header + "ops,1,2023-01-01,other\n")]))


def test_a_folder_reports_what_it_does_not_read(save):
    save("Dear Ines", "all/letter.txt")
    reading = read(save(TABLE, "all/chat.csv").parent)
    assert len(list(reading)) == 4
    assert reading.summary.skipped == {"files in no known format": 1}


def test_an_installed_reader(save, fields, monkeypatch, request):
    save("Name: pager\nVersion: 1\n", "site/pager-1.dist-info/METADATA")
    save("[unbraid.readers]\npager = pager_reader\n", "site/pager-1.dist-info/entry_points.txt")
    code = (
        "from unbraid.core.message import Message\n"
        "def recognises(source): return source.head.startswith('BEEP')\n"
        "def read(source, context): return (Message(line[5:]) for line in source.lines())\n"
    )
    monkeypatch.syspath_prepend(save(code, "site/pager_reader.py").parent)
    registry._installed.cache_clear()
    request.addfinalizer(registry._installed.cache_clear)
    assert fields("BEEP call me", "text") == ["call me"]


def test_a_ledger_agrees_with_a_dict():
    chance, ledger, expected = random.Random(0), DiskMap(capacity=8), {}
    for step in range(1000):
        key = f"a\0{chance.randrange(100)}"
        assert ledger.get(key) == expected.get(key)
        ledger[key] = expected[key] = str(step)
