import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.formats import read
from unbraid.formats.dates.times import from_epoch


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


TURNS = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "name": "ines", "content": [{"type": "text", "text": "2+2?"}]},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "c1", "function": {"name": "add"}}]},
    {"role": "tool", "tool_call_id": "c1", "content": "4"},
]


@pytest.mark.parametrize("content", [lines({"messages": TURNS}), lines(*TURNS), TURNS, [{"messages": TURNS}]])
def test_role_content_layouts(save, content):
    system, question, call, result = read(save(content))
    assert (system.kind, question.speaker, question.text, call.text) == (
        "system",
        "ines",
        "2+2?",
        "[calls add]",
    )
    assert result.reply_to == call.id and result.single_thread


def test_equal_conversations_are_separate_channels(fields):
    conversation = {"conversations": [{"from": "human", "value": "hi"}]}
    assert len(set(fields(lines(conversation, conversation), "channel"))) == 2


def test_chatgpt_follows_the_chosen_branch(save):
    def node(parent, text):
        return {"parent": parent, "message": {"author": {"role": "user"}, "content": {"parts": [text]}}}

    mapping = {"a": node(None, "hi"), "b": node("a", "abandoned"), "c": node("a", "kept")}
    reading = read(save([{"title": "Sums", "mapping": mapping, "current_node": "c"}]))
    assert [(message.channel, message.text) for message in reading] == [("Sums", "hi"), ("Sums", "kept")]
    assert reading.summary.skipped == {"messages on abandoned branches": 1}


def test_convokit(save, fields):
    utterances = lines(
        {"id": "m1", "root": "m1", "user": "ines", "reply-to": "m1", "timestamp": None, "text": "lunch?"},
        {
            "id": "m2",
            "conversation_id": "m1",
            "speaker": "tomo",
            "reply_to": "m0",
            "timestamp": 2,
            "text": "yes",
        },
    )
    save({"utterances-index": {}}, "corpus/index.json")
    assert fields(
        save(utterances, "corpus/utterances.jsonl").parent, "speaker reply_to thread_root time"
    ) == [
        ("ines", None, "m1", None),
        ("tomo", "m0", "m1", None),
    ]


@pytest.mark.parametrize(
    "table",
    [
        'speaker,time,text\nines,2024-03-19T17:01,"a, b"\n',
        "Chat of March, exported\n\n Author ;Created At;MESSAGE;\n;;;\nines;19.03.2024 17:01;a, b;\n",
        "sep=|\nfrom|date|time|body\nines|3/19/2024|5:01 PM|a, b\n",
        'user\ttimestamp\tcontent\tnote\nines\t2024-03-19 17:01\ta, b\t"odd\n',
        'speaker, time, text\nines, "March 19, 2024 5:01 pm", "a, b"\n',
        '[{"author": {"name": "ines"}, "date": "2024-03-19 17:01", "Text": "a, b"}]',
        '{"count": 1, "messages": [{"nick": "ines", "sent": "2024-03-19T17:01", "msg": "a, b"}]}',
    ],
)
def test_tables_as_people_save_them(fields, table):
    assert fields(table, "speaker time text") == [("ines", "2024-03-19T17:01", "a, b")]


@pytest.mark.parametrize(
    "time",
    [
        1710000090,
        "1710000090000",
        1710000090 * 10**9,
        "2024-03-09 16:01:30 UTC",
        "Sat, 09 Mar 2024 16:01:30 +0000",
    ],
)
def test_times(time):
    assert [message.time for message in read([{"text": "", "time": time}])] == ["2024-03-09T16:01:30+00:00"]


def test_other_columns_can_be_named(fields):
    table = "Wer;Was;id\nines;hallo;1\ntomo;hi;1\n"
    assert fields(table, "speaker text", columns={"speaker": "wer", "text": "Was", "id": ""}) == [
        ("ines", "hallo"),
        ("tomo", "hi"),
    ]
    with pytest.raises(InputError, match=r"line 1: .*'Wer'.*--column text=NAME"):
        fields(table, "text")
    with pytest.raises(InputError, match="no column 'Wann'"):
        fields(lines({"text": "hi"}), "text", columns={"time": "Wann"})


def test_the_order_of_day_and_month_comes_from_any_row(fields):
    table = "time,text\n01/02/2024,a\n"
    assert fields(table + "01/13/2024,b\n", "time") == ["2024-01-02", "2024-01-13"]
    with pytest.raises(InputError, match=r"line 2: .*01/02/2024.*--date-order"):
        fields(table, "time")


def test_only_a_wholly_reversed_file_is_turned_round(fields):
    def table(days):
        return "time,text\n" + "".join(f"2024-03-0{day},{day}\n" for day in days)

    assert fields(table("4321"), "text") == list("1234")
    assert fields(table("54312"), "text") == list("54312")


def test_an_inferred_parent_is_not_read_as_a_native_one(fields):
    analysed = {"text": "hi", "parent": "1", "source": "inferred", "confidence": 0.5}
    assert fields(lines(analysed, {"text": "ho", "parent": 1}), "reply_to") == [None, "1"]


def test_what_data_frames_and_spreadsheets_do_to_numbers(fields):
    table = "id, reply_to, time, text\n1, NaN, 45360.5, a\n2, 1.0, NULL, b\n"
    assert fields(table, "reply_to time text") == [(None, "2024-03-09T12:00:00", "a"), ("1", None, "b")]


def test_our_own_csv_reads_back_without_its_formula_guards(fields):
    assert fields("text,single_thread,version\n'@ines hi,False,1\n", "text") == ["@ines hi"]


def test_dicts_and_messages():
    items = [{"text": "a", "time": datetime(2024, 3, 9)}, Message("b", id="7", channel="ops")]
    first, second = read(iter(items))
    assert (first.channel, first.time, second) == ("chat", "2024-03-09T00:00:00", items[1])
    assert list(read([])) == []


def test_the_callers_messages_are_left_as_they_were():
    own = Message("a")
    assert len({message.id for message in read([own, own])}) == 2
    assert own == Message("a")


@given(st.integers(-(10**9), 4 * 10**9), st.integers(0, 999_999))
def test_epoch_times_agree_with_the_standard_library(seconds, microseconds):
    expected = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds, microseconds=microseconds)
    assert from_epoch(seconds + microseconds / 10**6) == expected.isoformat()


def test_data_frame():
    pandas = pytest.importorskip("pandas")
    times = pandas.to_datetime(["2024-03-09 17:01", None])
    frame = pandas.DataFrame({"id": [1, 2], "Message": ["a", None], "reply_to": [None, 1], "time": times})
    assert [(m.id, m.text, m.reply_to, m.time) for m in read(frame.set_index("id"))] == [
        ("1", "a", None, "2024-03-09T17:01:00"),
        ("2", "", "1", None),
    ]


def test_convokit_goes_by_times_and_parents(fields):
    rows = [
        ("c", "b", None, "a"),
        ("x", None, 1, "x"),
        ("d", "a", 3, "a"),
        ("b", "a", 2, "a"),
        ("a", None, 1, "a"),
    ]
    keys = ("id", "reply-to", "timestamp", "conversation_id")
    assert fields([dict(zip(keys, row, strict=True), text="hi") for row in rows], "id") == list("abcdx")


def test_chatgpt_split_export_with_hidden_turns_and_tool_calls(save, fields):
    def conversation(name):
        turns = [{"metadata": {"is_visually_hidden_from_conversation": True}}, {"recipient": "python"}, {}]
        said = {"author": {"role": "assistant"}, "content": {"parts": ["hi"]}}
        nodes = {f"n{n}": {"parent": f"n{n - 1}", "message": said | turn} for n, turn in enumerate(turns)}
        return [{"title": name, "id": name, "mapping": nodes}]

    save([{"content": "{}", "user_id": "u"}], "account/message_feedback.json")
    save(conversation("one"), "account/conversations-000.json")
    folder = save(conversation("two"), "account/conversations-001.json").parent
    assert fields(folder, "channel kind") == [
        ("one", "bot"),
        ("one", "message"),
        ("two", "bot"),
        ("two", "message"),
    ]


def test_utterances_timed_in_milliseconds(fields):
    utterance = {"speaker": "A", "text": "hi", "start": 96_000, "end": 97_000, "confidence": 0.9}
    assert fields({"text": "hi", "utterances": [utterance]}, "time") == ["00:01:36"]


def test_a_row_of_totals_and_a_cell_in_error(fields):
    assert fields("id,speaker,text,reply_to\n1,Bo,hi,#N/A\nTotal,,,\n", "text reply_to") == [("hi", None)]


def test_an_id_that_is_a_string_in_json_stays_as_written(fields):
    rows = [
        {"id": "1", "text": "a", "speaker_id": "7"},
        {"id": "1.0", "text": "b", "speaker_id": "7.0"},
        {"id": 2.0, "text": "c", "speaker_id": 7.0, "reply_to": "1.0"},
    ]
    expected = [("1", "7", None), ("1.0", "7.0", None), ("2", "7", "1.0")]
    assert fields(rows, "id speaker_id reply_to") == expected
    assert [(each.id, each.speaker_id, each.reply_to) for each in read(rows)] == expected
    assert fields("id,speaker_id,text\n1.0,7.0,a\n", "id speaker_id") == [("1", "7")]
