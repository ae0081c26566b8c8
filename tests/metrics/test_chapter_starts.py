from hypothesis import given
from hypothesis import strategies as st

from unbraid.metrics.chapters import matched, score_starts

STARTS = st.lists(st.integers(0, 400), max_size=5)


def most_pairs(gold, found):
    if not gold:
        return 0
    near = [at for at, start in enumerate(found) if abs(start - gold[0]) <= 60]
    paired = [1 + most_pairs(gold[1:], found[:at] + found[at + 1 :]) for at in near]
    return max([most_pairs(gold[1:], found), *paired])


@given(STARTS, STARTS)
def test_the_matching_is_the_largest(gold, found):
    assert matched(gold, found) == most_pairs(gold, found)


def test_scores_are_pooled():
    assert score_starts([[100], [100, 500, 900]], [[150], []]) == {"precision": 100, "recall": 25, "f1": 40}
