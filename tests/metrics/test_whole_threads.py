from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbraid import Message
from unbraid.corpora.conversations import conversations
from unbraid.corpora.labelled import TangledLog
from unbraid.metrics.predicting import Linking
from unbraid.metrics.whole_threads import score_whole_threads

PARENTS = st.tuples(*(st.integers(0, at) for at in range(9))).map(
    lambda row: {n: [p] for n, p in enumerate(row)}
)


@given(PARENTS, PARENTS)
def test_b_cubed_agrees_with_its_definition(gold, found):
    truth, guess = (conversations(parents, range(9)) for parents in (gold, found))

    def purity(clusters, other):
        return 100 * fmean(
            fmean(other[j] == other[i] for j in clusters if clusters[j] == clusters[i]) for i in clusters
        )

    scores = score_whole_threads([TangledLog("", [Message("x")] * 9, truth, gold)], [Linking(found)])
    assert scores["b_cubed_p"] == pytest.approx(purity(guess, truth))
    assert scores["b_cubed_r"] == pytest.approx(purity(truth, guess))


def test_native_links_earn_no_credit_as_parents():
    messages = [Message("a", id="a"), Message("b", reply_to="a"), Message("c")]
    log = TangledLog("", messages, {0: 0, 1: 0, 2: 1}, {0: [0], 1: [0], 2: [2]})
    scores = score_whole_threads([log], [Linking({0: [0], 1: [0], 2: [1]})])
    assert (scores["parent_accuracy"], scores["start_p"], scores["start_r"]) == (50, 100, 50)
