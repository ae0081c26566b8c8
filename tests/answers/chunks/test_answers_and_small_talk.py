from datetime import timedelta

import pytest
from invented_records import START, chat

import unbraid

ASK = "how do I rotate the signing keys on the build server?"
FIX = "run keytool rotate as the build user and restart the agent"
ASIDE = "the office printer on the second floor has new toner since this morning"


def test_a_cut_falls_before_a_request_rather_than_after_it():
    lines = [("cy", ASIDE, None), ("di", ASIDE, 0), ("ann", ASK, 1, {"confidence": 0.3}), ("bo", FIX, 2)]
    chunks = list(unbraid.make_chunks(chat(*lines), max_chars=270))
    assert [chunk.messages for chunk in chunks] == [("0", "1"), ("2", "3")]


def test_an_answer_in_another_thread_quotes_its_request():
    lines = [
        ("ann", ASK, None),
        ("bo", f"ann: {FIX}", None, {"confidence": 0.4}),
        ("ann", "thanks, that worked", 1),
    ]
    _, answer = unbraid.make_chunks(chat(*lines))
    assert answer.text.startswith(f"(in answer to: ann: {ASK})\n")
    assert answer.messages == ("1", "2")


@pytest.mark.parametrize(
    ("small_talk", "expected"),
    [
        ("merge", [["0", "1", "3"], ["2"], ["4"]]),
        ("drop", [["2"]]),
        ("keep", [["0", "1"], ["2"], ["3"], ["4"]]),
    ],
)
def test_small_talk(small_talk, expected):
    next_day = {"time": (START + timedelta(days=1)).isoformat()}
    lines = [("ann", "hi all", None), ("bo", "hello ann", 0), ("cy", ASIDE, None), ("di", "lol", None)]
    chunks = unbraid.make_chunks(chat(*lines, ("ed", "gm", None, next_day)), small_talk=small_talk)
    assert sorted(list(chunk.messages) for chunk in chunks) == expected


def test_an_unknown_fate_for_small_talk_is_refused_at_once():
    with pytest.raises(unbraid.UnbraidError, match="merge, drop, keep"):
        unbraid.make_chunks([], small_talk="hide")
