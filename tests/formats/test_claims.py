"""What is no chat is refused, and an odd record does not stop what is."""

import numpy as np
import pytest

from unbraid.core.errors import InputError
from unbraid.formats import read, read_lines

ODD = "records that could not be read"


@pytest.mark.parametrize(
    ("content", "nearest"),
    [
        ("08:00:01 INFO: up\n08:00:02 ERROR: down\n08:00:03 INFO: up\n", "transcript"),
        ("[2025-01-19 08:00:01] local.ERROR: down\n[2025-01-19 08:00:02] local.INFO: up\n", "whatsapp"),
        ("08:00:01 <warning> low\n08:00:02 <info> fine\n", "irc"),
        ("Received: by a\nReceived: by b\nFrom: Ines\nTo: Bo\n\nHello\n", "transcript"),
        ("Type: int\nDefault: 1\n\nType: str\nDefault: none\n", "transcript"),
        ("[Ines] 10:01\none\n[Bo] 10:02\ntwo\n[Ines] 10:03\nthree\n", "transcript"),
        ("Ines: one\nInes to Bo (Privately): two\nInes: three\n", "transcript"),
        ("Width: 4px;\nDepth: 2\nWidth: 8px;\nDepth: true\n", "transcript"),
        ('{"$id": "a", "$comment": "a schema", "title": "b"}', "jsonl"),
        ('{"level": "info", "time": "2025-01-19T08:00:01", "msg": "up"}\n', "jsonl"),
        ("time,severity,message\n2025-01-19T08:00:01,2,up\n", "csv"),
    ],
)
def test_a_lookalike_is_refused_with_the_flag_that_forces_it(save, content, nearest):
    with pytest.raises(InputError, match=f"--format {nearest}"):
        list(read(save(content)))
    assert list(read(save(content), format=nearest))


@pytest.mark.parametrize(
    "name", ["Al (she/her/hers)", "Bo(Acme)", "Error", "SPEAKER_00", "Class of 2024", "森川"]
)
def test_one_person_may_go_by_any_name(fields, name):
    assert fields(f"{name}: Shall we?\nInes: Yes.\n{name}: Good.\n", "speaker") == [name, "Ines", name]


def test_a_receipt_in_a_folder_is_no_chat(save, fields):
    save({"id": 4, "comment": "paid"}, "all/receipt.json")
    save({"data": [{"total": 3}]}, "all/totals.json")
    assert fields(save("text\nhello\n", "all/chat.csv").parent, "text") == ["hello"]


@pytest.mark.parametrize(
    "content",
    [
        '{"text": "a"}\n{"text": "cut\n{"text": "b"}\n',
        '{"text": "cut\n{"text": "a"}\n{"text": "b"}\n',
        '[{"text": "a"}, 7, {"text": "b"}]',
        '[{"text": "a"}, {"text": ["x"]}, {"text": "b"}]',
        "speaker,text\nInes,a\nBo,x,y\nBo,b\n",
        'speaker,text\nInes,a\nBo,"x"y\nBo,b\n',
        "WEBVTT\n\n00:01.000 --> 00:02.000\n<v A>a\n\n00:03.000 --> soon\n<v B>x\n\n"
        "00:05.000 --> 00:06.000\n<v C>b",
        {
            "type": "private_group",
            "messages": [{"id": 1, "text": "a"}, {"id": 2, "text": 5}, {"id": 3, "text": "b"}],
        },
        {"guild": {}, "channel": {}, "messages": [{"id": 1, "content": "a"}, {}, {"id": 3, "content": "b"}]},
        [
            {"type": "message", "ts": ts, "text": text}
            for ts, text in [("1710000000.1", "a"), ("x", "x"), ("1710000001.1", "b")]
        ],
        {"messages": [{"role": "user", "content": "a"}, {"content": "x"}, {"role": "user", "content": "b"}]},
    ],
    ids=range(11),
)
def test_one_odd_record_is_reported_and_passed_over(save, caplog, content):
    reading = read(save(content))
    assert [message.text for message in reading] == ["a", "b"]
    assert reading.summary.skipped == {ODD: 1}
    assert "export, line" in caplog.text


def test_a_record_without_a_text_or_a_readable_time_is_kept(fields):
    rows = [{"from": "Bo", "photo": "a.png"}, {"text": "a", "time": "soon"}, {"text": "b", "time": "10:00"}]
    assert fields(rows, "kind text time") == [
        ("media", "", None),
        ("message", "a", None),
        ("message", "b", "10:00"),
    ]


def test_a_followed_log_survives_half_lines_and_a_restart(caplog):
    lines = [b'{"id": 1, "text": "a"}', b'{"te', b"[" * 999, b'{"ping": 1}', b'{"id": 1, "text": "b"}']
    reading = read_lines(lines)
    first, second = reading
    assert (first.text, second.text) == ("a", "b") and first.id != second.id
    assert reading.summary.skipped == {ODD: 3}
    assert "line 2" in caplog.text and "used again" in caplog.text


@pytest.mark.parametrize(
    "envelope",
    [
        lambda rows: {"message": "ok", "data": rows},
        lambda rows: {"text": "long " * 20_000, "segments": rows},
        lambda rows: {"users": [{"name": "Bo"}], "result": {"posts": rows}},
    ],
)
def test_the_list_is_found_in_its_envelope(fields, envelope):
    assert fields(envelope([{"speaker": "Bo", "text": "hi"}]), "speaker text") == [("Bo", "hi")]


def test_a_quotation_mark_in_unquoted_tsv_is_a_character(fields):
    assert fields('speaker\ttext\nA\t"open\nB\tmiddle\nC\tabout 9"\nD\tend\n', "speaker") == list("ABCD")


def test_values_from_pandas(caplog):
    pd = pytest.importorskip("pandas")
    times = [
        pd.NaT,
        pd.NA,
        np.int64(1710000000),
        pd.Timedelta(seconds=75),
        np.datetime64("2024-03-09T10:00", "ns"),
    ]
    messages = list(read([{"text": pd.NA, "id": pd.NA, "speaker": pd.NA, "time": time} for time in times]))
    assert [m.time for m in messages] == [
        None,
        None,
        "2024-03-09T16:00:00+00:00",
        "00:01:15",
        "2024-03-09T10:00:00",
    ]
    assert {(m.text, m.speaker) for m in messages} == {("", None)}
    assert next(iter(read([{"text": "a", "time": pd.NA, "date": "2024-03-19"}]))).time == "2024-03-19"
    frame = pd.DataFrame({"id": [2**60 + 1, 2**60 + 3], "reply_to": [None, 2**60 + 1], "text": ["a", "b"]})
    assert [m.reply_to for m in read(frame)] == [None, None]
    assert "lost its last digits" in caplog.text


@pytest.mark.parametrize(
    "written", ["9 März 2024", "9 Mrz 2024", "9 марта 2024", "9 Mart 2024", "9 de marzo de 2024"]
)
def test_month_names(fields, written):
    assert fields(f"time,text\n{written},a\n", "time") == ["2024-03-09"]
