import csv
import json

import pytest
from invented_records import chat

import unbraid
from unbraid.cli.main import main

ASK = ("ann", "how do I rotate the signing keys?", None)
MUCH_LATER = ("zed", "good night", None, {"time": "2025-03-04T23:00:00"})


def outcomes(*lines, **common):
    return [(q.message.id, q.status, q.replies) for q in unbraid.find_questions(chat(*lines, **common))]


@pytest.mark.parametrize(
    ("reply", "status", "replies"),
    [
        (("bo", "run keytool rotate", 0), "answered", 1),
        (("greeter", "Welcome! Someone will be with you soon.", 0, {"kind": "bot"}), "open", 0),
        (("ann", "I am on version 3. Can anyone help with the keys?", 0), "open", 0),
        (("ann_", "I am on version 3", 0), "open", 0),
        (("bo", "same here", 0), "open", 1),
        (("bo", "which version?", 0), "open", 1),
        (("ann", "never mind, found it", 0), "withdrawn", 0),
    ],
)
def test_what_counts_as_an_answer(reply, status, replies):
    assert outcomes(ASK, reply, MUCH_LATER) == [("0", status, replies)]


def test_people_who_share_a_name_are_told_apart_by_id():
    reply = ("ann", "run keytool rotate", 0, {"speaker_id": "U2"})
    assert outcomes((*ASK, {"speaker_id": "U1"}), reply) == [("0", "answered", 1)]


def test_the_answer_comes_with_its_delay_however_late():
    noise = [("bo", "noise", None)] * 300
    (question,) = unbraid.find_questions(chat(ASK, ("cy", "+1", 0), *noise, ("di", "use keytool", 0)))
    assert (question.answer.speaker, question.seconds_to_answer) == ("di", 302 * 60)


def test_the_request_may_follow_a_greeting_that_was_answered():
    lines = [("ann", "anyone here?", None), ("bo", "yes", 0), (*ASK[:2], 1), MUCH_LATER]
    assert outcomes(*lines) == [("2", "open", 0)]


def test_a_question_back_is_not_a_request():
    assert outcomes(("ann", "the release is out", None), ("bo", "which version?", 0), MUCH_LATER) == []


def test_a_doubtful_link_does_not_hide_a_new_request():
    stray = ("cy", "where is the style guide?", 1, {"confidence": 0.2})
    found = outcomes(ASK, ("bo", "use keytool", 0), stray, ("bo", "or the console", 1), MUCH_LATER)
    assert found == [("0", "answered", 2), ("2", "open", 0)]


def test_each_question_of_a_meeting_is_followed_by_its_links():
    lines = [ASK, ("bo", "where is the budget?", 0), ("cy", "in the wiki", 1)]
    lines += [("di", "who owns the launch?", 2), (*MUCH_LATER[:2], 2, MUCH_LATER[3])]
    assert outcomes(*lines, single_thread=True) == [("0", "open", 0), ("1", "answered", 1), ("3", "open", 0)]


def test_too_recent_is_judged_by_the_end_of_the_whole_export():
    quiet = chat(ASK)
    assert [q.status for q in unbraid.find_questions(quiet)] == ["too-recent"]
    assert [q.status for q in unbraid.find_questions(quiet, wait_minutes=0)] == ["open"]
    assert [q.status for q in unbraid.find_questions(chat(MUCH_LATER, channel="b") + quiet)] == ["open"]


def test_without_times_recency_is_counted_in_messages():
    assert outcomes(ASK, *[("bo", "noise", None)] * 8, ASK, time=None) == [
        ("0", "open", 0),
        ("9", "too-recent", 0),
    ]


def test_signs_of_a_reply_in_another_thread_lower_the_confidence():
    stray = [("bo", "ann: use keytool", None, {"confidence": 0.4}), ("ann", "bo: thanks", 1)]
    (doubted,), (silent,) = (unbraid.find_questions(chat(ASK, *rest, MUCH_LATER)) for rest in (stray, []))
    assert doubted.confidence < 0.9 < silent.confidence


@pytest.fixture
def run(tmp_path, capsys):
    rows = [
        ("1", "=cmd|x", "=HYPERLINK(1) \x1b[2J why does this formula fail?", "1"),
        ("2", "bo", "where is the style guide?", "2"),
        ("3", "cy", "@bo in the wiki", "2"),
    ]
    lines = [
        {"id": n, "speaker": who, "text": text, "thread_root": root, "time": f"2025-03-04T0{n}:00:00"}
        | {"permalink": f"https://chat.example/{n}"}
        for n, who, text, root in rows
    ]
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, lines)))

    def run(*options):
        with pytest.raises(SystemExit, match="0"):
            main(["questions", str(tmp_path / "chat.jsonl"), "--model=previous", "--tasks=threads", *options])
        return capsys.readouterr().out

    return run


def test_text_lists_the_open_ones_without_escape_sequences(run):
    printed = run()
    assert "\\x1b[2J why does this formula fail?\n    https://chat.example/1" in printed
    assert "\x1b" not in printed
    assert "style guide" not in printed
    assert "→ cy, after 60 min: @bo in the wiki" in run("--all")


def test_csv_holds_no_formula(run):
    unanswered, answered = csv.DictReader(run("--all", "--to=csv").splitlines())
    assert (unanswered["speaker"], unanswered["text"][:3]) == ("'=cmd|x", "'=H")
    assert answered["answer_text"] == "'@bo in the wiki"


def test_json_lines(run):
    row = json.loads(run("--to=jsonl"))
    assert (row["id"], row["status"], row["answer_id"], row["version"]) == ("1", "open", None, 1)
