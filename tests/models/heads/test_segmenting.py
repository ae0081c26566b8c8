from itertools import combinations

import numpy as np
import pytest

from unbraid.core.message import Message
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.topics.features import GAP_FEATURES, topic_inputs
from unbraid.models.heads.topics.segmenting import (
    LONGEST_TOPIC,
    best_cover,
    choose_boundaries,
    find_boundaries,
)


@pytest.mark.parametrize("seed", range(20))
def test_the_cover_is_the_best_of_all_subsets(seed):
    rng = np.random.default_rng(seed)
    gaps, reach = 8, int(rng.integers(1, 5))
    gains, bonuses = rng.uniform(-1, 1, gaps - reach + 1), -rng.uniform(0, 0.1, gaps)

    def value(chosen):
        covered = [any(span <= gap < span + reach for gap in chosen) for span in range(len(gains))]
        return gains[covered].sum() + bonuses[list(chosen)].sum()

    best = max(value(chosen) for count in range(gaps + 1) for chosen in combinations(range(gaps), count))
    assert value(best_cover(gains, reach, bonuses)) == pytest.approx(best)


def test_a_chance_spread_over_many_turns_gives_one_boundary():
    chances = np.full(200, 0.001)
    chances[95:105] = 0.09
    (boundary,) = choose_boundaries(chances)
    assert 95 <= boundary < 105


def test_sure_boundaries_are_kept_and_unlikely_ones_are_not():
    assert choose_boundaries(np.array([0.9, 0, 0.1, 0, 0.9, 0, 0, 0.95, 0, 0.1, 0])) == [4, 7]


def test_a_thread_reads_the_same_whatever_it_is_tangled_with():
    rng = np.random.default_rng(0)
    messages = [Message("well then", speaker=f"p{index % 3}") for index in range(16)]
    chat = Chat.of(messages, lambda texts: rng.normal(size=(len(texts), 4)).astype(np.float32))
    even, odd, parents = np.arange(0, 16, 2), np.arange(1, 16, 2), np.maximum(np.arange(16) - 2, -1)
    together, alone = topic_inputs(chat, [even, odd], parents), topic_inputs(chat, [odd], parents)
    assert alone["gaps"].shape == (8, GAP_FEATURES)
    np.testing.assert_allclose(together["gaps"][8:], alone["gaps"], atol=1e-4)


@pytest.mark.parametrize(("pause_weight", "expected"), [(None, set()), (0.5, {20})])
def test_a_silence_divides_a_long_thread_only_where_the_head_says_so(pause_weight, expected):
    times = [f"2025-03-0{1 + n // 20}T10:{n:02}" for n in range(40)]
    chat, rows = Chat.of([Message("kiln", time=time) for time in times], None), np.arange(40)
    scores = np.where(rows == 20, -2.0, -9)
    assert find_boundaries(lambda _: [scores], chat, [rows, rows[:1]], rows - 1, 1, pause_weight) == expected


@pytest.mark.parametrize(
    ("size", "time", "expected"), [(10, "10:00", set()), (10, None, {5}), (40, "10:00", {5})]
)
def test_only_a_short_thread_of_chat_takes_more_evidence_to_divide(size, time, expected):
    chat, rows = Chat.of([Message("kiln", time=time)] * size, None), np.arange(size)
    scores = np.where(rows == 5, 1.0, -9)
    assert find_boundaries(lambda _: [scores], chat, [rows], rows - 1, 1, 0.5, 0.25) == expected


def test_a_thread_that_only_drifts_is_still_divided():
    chat, rows = Chat.of([Message("kiln")] * 290, None), np.arange(290)
    scores = np.random.default_rng(0).normal(-9, 1, 290)
    found = find_boundaries(lambda _: [scores], chat, [rows], rows - 1, 1, 0.5)
    assert min(lengths := np.diff([0, *sorted(found), 290])) >= 10 and max(lengths) <= LONGEST_TOPIC
