import csv
import io
import json
from functools import partial

import pytest
from invented_records import chat

import unbraid
from unbraid.answers.requests.choosing import choose_heads
from unbraid.cli.main import main
from unbraid.models.heads.model import Heads
from unbraid.outputs.questions import write_text

ASK = ("ann", "how do I rotate the signing keys?", None)
MUCH_LATER = ("zed", "good night", None, {"time": "2025-03-04T23:00:00"})
find = partial(unbraid.find_questions, model="lite")


def outcomes(*lines, **common):
    return [(q.message.id, q.status, q.replies) for q in find(chat(*lines, **common))]


@pytest.mark.parametrize(
    ("reply", "status", "replies"),
    [
        (("bo", "run keytool rotate", 0), "answered", 1),
        (("greeter", "Welcome! Someone will be with you soon.", 0, {"kind": "bot"}), "open", 0),
        (("ann", "I am on version 3. Can anyone help with the keys?", 0), "open", 0),
        (("ann_", "I am on version 3", 0), "open", 0),
        (("bo", "same here", 0), "open", 1),
        (("bo", "which version?", 0), "open", 1),
        (("bo", "for what", 0, {"reply_to": "0"}), "open", 1),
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
    (question,) = find(chat(ASK, ("cy", "+1", 0), *noise, ("di", "use keytool", 0)))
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
    assert [q.status for q in find(quiet)] == ["too-recent"]
    assert [q.status for q in find(quiet, wait_minutes=0)] == ["open"]
    assert [q.status for q in find(chat(MUCH_LATER, channel="b") + quiet)] == ["open"]


def test_without_times_recency_is_counted_in_messages():
    assert outcomes(ASK, *[("bo", "noise", None)] * 8, ASK, time=None) == [
        ("0", "open", 0),
        ("9", "too-recent", 0),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "How do I reset my password?",
        "how do i reset my password",
        "anyone here? my build fails with error 137, what does it mean?",
        "Is anyone here using Postgres 16?",
        "does anyone know a good PDF editor",
        "I can't log in since the update.",
        "my wifi stopped working after the upgrade",
        "what does this mean? https://paste.example/1",
        "Who knows how to rotate the keys?",
        "打印机为什么不工作？",
        "Подскажите, как настроить прокси?",
    ],
)
def test_requests(text):
    assert outcomes(("ann", text, None), MUCH_LATER) == [("0", "open", 0)]


@pytest.mark.parametrize(
    "text",
    [
        "anyone here?",
        "Hello? Is anybody around today?",
        "Who would have thought?",
        "Deploying on a Friday, what could possibly go wrong?",
        "Isn't the new logo great?",
        "Mondays, am I right?",
        "how are you all?",
        "I can't wait for the release",
        "trying to enjoy the sunshine while it lasts",
        "the docs are at https://docs.example/?q=keys",
        "> how do I reset my password?\nthat is in the FAQ",
        "???",
        "ha" * 500,
        "",
    ],
)
def test_not_requests(text):
    assert outcomes(("ann", text, None), MUCH_LATER) == []


def test_a_thread_may_hold_several_requests():
    lines = [
        ASK,
        ("bo", "run keytool rotate", 0),
        ("ann", "that didn't work, now I get error 13", 1),
        MUCH_LATER,
    ]
    assert outcomes(*lines) == [("0", "answered", 1), ("2", "open", 0)]


def test_a_request_after_a_pause_is_a_new_one():
    again = ("ann", "and how do I revoke the old keys?", 0, {"time": "2025-03-04T15:00:00"})
    assert [id for id, *_ in outcomes(ASK, again, MUCH_LATER)] == ["0", "1"]


def test_the_text_has_one_row_for_a_request_posted_in_several_places():
    records = chat(ASK, channel="a") + chat(ASK, MUCH_LATER, channel="b")
    write_text(find(records), page := io.StringIO(), ["open"])
    assert page.getvalue().count("signing keys") == 1
    assert "a, b · posted 2 times" in page.getvalue()


def test_an_answer_with_no_link_is_found_in_another_thread():
    stray = ("bo", "ann: you can rotate the signing keys with keytool rotate", None, {"confidence": 0.4})
    (question,) = find(chat(ASK, ("cy", "lunch is here", None), stray, ("ann", "thanks, that worked", 2)))
    assert (question.status, question.answer.id, question.confirmation.id) == ("answered", "2", "3")


@pytest.mark.parametrize("distance", [100, 700])
def test_a_native_reply_answers_from_beyond_the_window(distance):
    reply = ("di", "use keytool rotate", 0, {"reply_to": "0", "source": "native", "confidence": 1.0})
    assert outcomes(ASK, *[("bo", "noise", None)] * distance, reply) == [("0", "answered", 1)]


def test_a_forum_post_asks_in_its_title():
    post = {"thread_root": "0", "thread_title": "Glaze cracks at cone 6"}
    assert outcomes(("ann", "it happens on every mug", None, post), MUCH_LATER) == [("0", "open", 0)]


def test_the_user_names_bots_and_staff(caplog):
    records = chat(ASK, ("Faq", "run keytool rotate", 0, {"speaker_id": "B7"}), MUCH_LATER)
    statuses = [
        [q.status for q in find(records, **names)] for names in ({}, {"bots": "b7"}, {"bots": ["@faq"]})
    ]
    assert statuses == [["answered"], ["open"], ["open"]]
    assert find(records, staff=["Ann", "nobody"]) == []
    assert "'nobody'" in caplog.text


def test_channels_are_judged_apart_and_listed_in_the_order_asked():
    first, second = (
        chat(ASK, MUCH_LATER, channel="a"),
        chat(ASK, ("bo", "run keytool rotate", 0), channel="b"),
    )
    found = find([first[0], *second, first[1]])
    assert [(q.message.channel, q.status) for q in found] == [("a", "open"), ("b", "answered")]


def test_a_model_without_the_heads_borrows_those_of_lite():
    lite = choose_heads("lite")
    older = Heads("older", {name: head for name, head in lite.heads.items() if name != "requests"}, None)
    assert choose_heads([older, "previous"]) is lite


def test_a_pair_has_the_whole_question_and_the_whole_answer():
    lines = [("ann", "I am on version 3 of the agent", None), (*ASK[:2], 0), ("bo", "run keytool rotate", 1)]
    (pair,) = unbraid.find_pairs(
        chat(*lines, ("bo", "then restart it", 2), ("ann", "that worked, thanks", 3)), model="lite"
    )
    assert (pair.question_ids, pair.answer, pair.confirmed) == (
        ("0", "1"),
        "run keytool rotate\nthen restart it",
        True,
    )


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

    def run(*options, command="questions"):
        with pytest.raises(SystemExit, match="0"):
            main([command, str(tmp_path / "chat.jsonl"), "--model=previous", "--tasks=threads", *options])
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


def test_pairs_in_each_form(run):
    assert json.loads(run(command="pairs"))["answer_ids"] == ["3"]
    (row,) = csv.DictReader(run("--to=csv", command="pairs").splitlines())
    assert (row["question"], row["answer"]) == ("where is the style guide?", "'@bo in the wiki")
    assert run("--to=markdown", command="pairs") == (
        "## where is the style guide?\n\n> @bo in the wiki\n\n[Answered by cy](https://chat.example/3)\n"
    )


def test_the_text_shows_every_line_of_a_request_and_nothing_after_it():
    lines = [("ann", "I have just moved to version 3", None), (*ASK[:2], 0), ("ann", "the RSA ones", 1)]
    records = chat(*lines, ("bo", "same here", 2), ("ann", "what a pity", 3), MUCH_LATER)
    write_text(find(records), page := io.StringIO(), ["open"])
    assert page.getvalue().splitlines()[3:7] == [*(f"    {text}" for _, text, _ in lines), ""]
