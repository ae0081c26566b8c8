import json
import re
from dataclasses import replace
from datetime import datetime, timedelta
from html.parser import HTMLParser
from io import StringIO

import pytest
from invented_records import chat

import unbraid
from unbraid.answers.digest.making import history_start
from unbraid.cli.main import main
from unbraid.outputs.digest import write_digest

END = datetime(2025, 3, 30, 12, 0)
FIX = "open the console, choose Keys, then press Rotate and restart the agent"


def day(days_ago, *lines, **common):
    """Ids and threads are prefixed, so that several days make one channel."""
    records = chat(*lines, start=END - timedelta(days=days_ago, hours=2), **common)
    renamed = ("id", "parent", "thread", "topic")
    return [
        replace(r, **{n: getattr(r, n) and f"{days_ago}.{getattr(r, n)}" for n in renamed}) for r in records
    ]


def asked(records, at, answer=None, confirmation=None, status=None):
    by_id = {record.id: record for record in records}
    return unbraid.Question(
        message=by_id[at],
        status=status or ("answered" if answer else "open"),
        confidence=0.9,
        replies=int(bool(answer)),
        answer=by_id.get(answer),
        seconds_to_answer=answer and 60.0 * (int(answer[-1]) - int(at[-1])),
        confirmation=by_id.get(confirmation),
    )


RECORDS = [
    *day(200, ("old", "how do I rotate the signing keys?", None)),
    *day(10, ("ann", "how do I rotate the signing keys?", None), ("bo", FIX, 0), ("ann", "that worked", 1)),
    *day(
        3,
        ("cy", "how can I rotate my signing keys?", None, {"permalink": "https://chat.example/3"}),
        ("di", "no idea", 0),
        ("di", "try the wiki page on key rotation, it lists every step", 1),
        ("bo", "the wiki page is outdated since the console moved", 2),
    ),
    *day(2, ("ed", "the nightly backup fails with error 28, any ideas?", None), ("helper", "Welcome!", 0)),
    *day(1, ("ann", "hi", None), ("bo", "hello", 0), ("cy", "morning", 1)),
    *day(0, ("zed", "good night", None, {"time": END.isoformat()})),
]
QUESTIONS = [
    asked(RECORDS, "200.0"),
    asked(RECORDS, "10.0", "10.1", "10.2"),
    asked(RECORDS, "3.0", "3.2"),
    asked(RECORDS, "2.0"),
]


def digest(**options):
    return unbraid.make_digest(RECORDS, **{"questions": QUESTIONS, "model": "lite", **options})


def test_the_week_is_counted_back_from_the_last_message():
    made = digest(bots="Helper")
    assert (made.totals.start, made.totals.end) == ("2025-03-23T12:00:00", "2025-03-30T12:00:00")
    assert (made.totals.messages, made.totals.people, made.totals.requests, made.totals.answered) == (
        9,
        6,
        2,
        1,
    )
    assert (made.totals.median_seconds, made.previous.median_seconds, made.previous.messages) == (120, 60, 3)
    assert sum(step.messages for step in made.trend) == 12


@pytest.mark.parametrize(
    ("bounds", "messages"),
    [
        ({"since": "all"}, 14),
        ({"since": "36h"}, 4),
        ({"since": "2025-03-28"}, 6),
        ({"since": "1w", "until": "2025-03-20"}, 3),
    ],
)
def test_other_periods(bounds, messages):
    assert digest(**bounds).totals.messages == messages


@pytest.mark.parametrize("since", ["soon", "0d", "2025-04-02", "0001-01-01"])
def test_a_period_that_cannot_be_had_is_refused(since):
    with pytest.raises(unbraid.UnbraidError, match="--since"):
        digest(since=since)


def test_a_conversation_comes_with_its_outcome_and_greetings_are_none():
    (talk,) = digest(bots=["helper"]).conversations
    assert (talk.state, talk.outcome.id, talk.opening.permalink) == (
        "answered",
        "3.2",
        "https://chat.example/3",
    )
    assert talk.speakers == ("di", "cy", "bo")


def test_a_question_that_came_back_has_the_answer_that_helped():
    (group,) = digest().recurring
    assert [quote.id for quote in group.asked] == ["3.0", "10.0"]
    assert (group.answer.text, group.confirmed, group.people) == (FIX, True, 2)
    assert not digest(since="1d").recurring


def test_waiting_and_helpers():
    made = digest(staff="@DI")
    assert [(each.request.id, each.seconds) for each in made.waiting] == [("2.0", 50 * 3600)]
    assert [(each.name, each.answers, each.is_staff) for each in made.helpers] == [("di", 1, True)]
    assert not digest(staff="ed").waiting


def test_leaving_out_what_is_older_than_the_history_changes_no_list():
    start = history_start("7d", END.isoformat())
    recent = [record for record in RECORDS if record.time >= start]
    assert len(recent) < len(RECORDS)
    shorter, whole = unbraid.make_digest(recent, questions=QUESTIONS, model="lite"), digest()
    assert replace(shorter, trend=(), previous=None) == replace(whole, trend=(), previous=None)


@pytest.mark.parametrize("form", ["text", "markdown", "html", "json"])
@pytest.mark.parametrize("records", [[], chat(("ann", "where is the style guide?", None), time=None)])
def test_a_chat_with_no_dates_is_covered_whole(records, form):
    made, file = unbraid.make_digest(records, model="lite"), StringIO()
    write_digest(made, file, form)
    assert (made.totals.messages, made.totals.start, made.trend) == (len(records), None, ())
    assert "messages" in file.getvalue()


def test_times_in_different_zones_are_compared_as_instants():
    times = ["2025-03-01T23:30:00-08:00", "2025-03-02T08:00:00+01:00", "2025-03-02T09:00:00+01:00"]
    records = chat(*[("ann", "the build is green", None, {"time": time}) for time in times])
    assert unbraid.make_digest(records, since="1h", model="lite").totals.messages == 2


HOSTILE = (
    "<script>alert(1)</script> ![x](https://evil.example/p.png) \x1b[2J the deploy pipeline keeps failing"
)


def written(form):
    records = day(
        1, (HOSTILE, HOSTILE, None), ("bo", HOSTILE, 0), permalink="javascript:alert(1)", channel=HOSTILE
    )
    file = StringIO()
    write_digest(
        unbraid.make_digest(records, model="lite", questions=[asked(records, "1.0", "1.1")]), file, form
    )
    return file.getvalue()


def test_what_people_wrote_stays_text():
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.feed(written("html"))
    assert "blockquote" in tags
    assert not {"script", "a", "img"} & set(tags)
    assert "pipeline" in written("markdown")
    assert not re.search(r"(?<!\\)[<\[]", written("markdown"))
    assert all("\x1b" not in written(form) for form in ("text", "markdown", "html", "json"))


def test_the_command_reads_an_export_and_the_suffix_chooses_the_form(tmp_path):
    rows = [{"speaker": r.speaker, "text": r.text, "time": r.time} for r in RECORDS]
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(SystemExit, match="0"):
        main(
            [
                "digest",
                str(tmp_path / "chat.jsonl"),
                "--since=5d",
                "--model=lite",
                "-o",
                str(tmp_path / "d.json"),
            ]
        )
    made = json.loads((tmp_path / "d.json").read_text())
    assert (made["version"], made["totals"]["messages"]) == (1, 10)
    assert [each["request"]["speaker"] for each in made["waiting"]] == ["ed"]


@pytest.mark.parametrize("placeholder", ["0001-01-01T00:00:00", "9999-12-31T23:59:59"])
def test_a_placeholder_is_no_date(placeholder):
    first, *rest = day(1, ("ann", "hello", None), ("bo", "the kiln is hot", None), ("cy", "good", 1))
    digest = unbraid.make_digest([replace(first, time=placeholder), *rest], since="all", model="lite")
    assert (digest.totals.messages, digest.totals.start[:10]) == (2, "2025-03-29")


def test_a_request_that_was_posted_twice_waits_once():
    records = day(1, *((who, "is the build server down?", None) for who in ("ann", "ann", "bo")))
    digest = unbraid.make_digest(records, questions=[asked(records, r.id) for r in records], model="lite")
    assert [waiting.request.speaker for waiting in digest.waiting] == ["ann", "bo"]
    assert digest.waiting_count == 2


def test_nobody_waits_whose_copy_was_answered_in_another_channel():
    here = chat(("ann", "how do I rotate the signing keys?", None), channel="a")
    there = chat(("ann", "how do I rotate the signing keys?", None), ("bo", FIX, 0), channel="b")
    waiting = [
        unbraid.make_digest(here + there, model="lite", questions=[asked(here, "0"), copy]).waiting_count
        for copy in (asked(there, "0"), asked(there, "0", "1"))
    ]
    assert waiting == [1, 0]


@pytest.mark.parametrize(("thing", "groups"), [("my PR", 0), ("the signing keys", 1)])
def test_pleas_for_a_review_are_no_recurring_question(thing, groups):
    records = chat(*[(name, f"could someone please review {thing} for the agent?", None) for name in "abc"])
    questions = [asked(records, record.id) for record in records]
    assert len(unbraid.make_digest(records, model="lite", questions=questions).recurring) == groups


@pytest.mark.parametrize(("confidence", "state"), [(0.95, "answered"), (0.4, "discussed")])
def test_an_answer_with_a_doubtful_link_is_not_quoted_as_one(confidence, state):
    records = chat(
        ("ann", "how do I rotate the signing keys?", None), ("bo", FIX, 0, {"confidence": confidence})
    )
    (talk,) = unbraid.make_digest(records, model="lite", questions=[asked(records, "0", "1")]).conversations
    assert talk.state == state
