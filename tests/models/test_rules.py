import numpy as np
import pytest

from unbraid.core.message import Message
from unbraid.core.window import Window
from unbraid.models.rules import RULES

CHAT = [
    Message("hello", speaker="ada", time="10:00"),
    Message("anyone?", speaker="ada", time="10:01"),
    Message("bo has joined", kind="system"),
    Message("hi", speaker="bo", time="10:05"),
    Message("good night", speaker="bo", time="11:00"),
]


@pytest.mark.parametrize(
    ("rule", "distances"),
    [("previous", [0, 1, 0, 2, 1]), ("previous-other", [0, 0, 0, 2, 3]), ("time-gap", [0, 1, 0, 2, 0])],
)
def test_link_rules(rule, distances):
    band = RULES[rule]().link(Window.whole(CHAT))
    assert band.argmax(axis=1).tolist() == distances
    assert (band.sum(axis=1) == 1).all()


@pytest.mark.parametrize("rule", ["previous-other", "time-gap"])
def test_without_speakers_or_times_they_take_the_previous_message(rule):
    assert RULES[rule]().link(Window.whole([Message("text")] * 3)).argmax(axis=1).tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("rule", "detail", "openings"),
    [
        ("no-boundary", 1, set()),
        ("every-fourth", 1, {8, 16}),
        ("every-fourth", 0.5, {16}),
        ("evenly-spaced", 1, {4, 8, 12, 16}),
        ("evenly-spaced", 0.4, {10}),
    ],
)
def test_topic_rules_count_within_a_thread(rule, detail, openings):
    window = Window.whole([Message("text")] * 20)
    assert RULES[rule]().segment(window, [np.arange(0, 20, 2)], np.full(20, -1), detail) == openings
