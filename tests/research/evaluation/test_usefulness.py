import math

import numpy as np
import pytest

from unbraid.core.message import Message
from unbraid.corpora.conversations import conversations
from unbraid.corpora.labelled import TangledLog
from unbraid.research.evaluation.usefulness import questions
from unbraid.research.evaluation.usefulness.collection import Collection
from unbraid.research.evaluation.usefulness.records import gold_records
from unbraid.research.evaluation.usefulness.retrieval import distance_closed
from unbraid.research.evaluation.usefulness.search import Entry, bm25, read_in_order

LINES = [
    ("ann", "how do I mount a drive?", 0),
    ("bo", "why is my printer slow?", 1),
    ("ann", "it is NTFS", 0),
    ("bot", "please be patient", 1),
    *(("di", f"noise {n} " * 20, n) for n in range(4, 30)),
    ("cy", "use udisksctl", 2),
    *(("di", "noise", n) for n in range(31, 80)),
]


@pytest.fixture
def log():
    parents = {at: [parent] for at, (_, _, parent) in enumerate(LINES)}
    messages = [
        Message(
            text, speaker=who, kind="bot" if who == "bot" else "message", time=f"{at // 60:02}:{at % 60:02}"
        )
        for at, (who, text, _) in enumerate(LINES)
    ]
    return TangledLog("log", messages, conversations(parents, parents), parents)


def test_a_reply_may_come_through_a_follow_up_but_not_from_a_bot(log):
    assert questions.has_reply(log, 0)
    assert not questions.has_reply(log, 1)
    assert questions.silent_questions(gold_records(log)) == {1}


def test_questions_are_scored_against_the_links_except_at_the_end(log):
    scores = questions.score([log], [{0, 1, 79}], [{1}])
    assert (scores["listed"], scores["precision"], scores["recall"]) == (2, 50, 100)


def test_bm25_follows_its_formula():
    scores = bm25(["Disk?"], [Entry("disk disk full", []), Entry("printer", [])])
    expected = math.log(2) * 2 * 2.2 / (2 + 1.2 * (0.25 + 0.75 * 3 / 2))
    assert scores.tolist() == [[pytest.approx(expected), 0]]


def test_the_budget_charges_overhead_but_not_repeats():
    entries = [Entry("", [1, 2, 3]), Entry("", [0, 1], overhead=5)]
    assert read_in_order(np.array([1, 2]), entries, [10] * 4, 44) == {0: 15, 1: 25, 2: 35}


def test_threads_reach_a_distant_answer_that_windows_miss(log):
    index = Collection([log], lambda text: len(text.split()), lambda texts: np.ones((len(texts), 2)))
    cuttings = [index.single_messages(), index.windows(256, 0.5), index.sessions(256, 5)]
    for entries in cuttings:
        assert {message for entry in entries for message in entry.messages} == set(range(len(LINES)))
    assert index.recalls(cuttings[1])[0, 0].tolist() == [0.5]
    assert index.recalls(index.chunks(index.gold, 256))[0, 0].tolist() == [1.0]


def test_distance_is_measured_from_the_best_baseline():
    closed = distance_closed(np.array([[0.1], [0.4]]), np.array([0.7]), np.array([0.8]))
    assert closed == pytest.approx(75)
