"""From the chance of a change of subject at each message to topic boundaries."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.encoders.runtime import Graph
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.topics.features import topic_inputs

SHORTEST_DIVISIBLE = 6
"""A thread of fewer messages is left whole."""
LONGEST_TOPIC = 50
_TANGLED_ODDS = 0.4
"""In tangled chat a new subject mostly gets a new thread, so a break within one is less likely."""
_GROWING_LONG = (12, 30)
"""Between these numbers of messages, that ceases to hold."""
_LONG_CHAT_ODDS = 2.0
"""Real chat marks a change of subject less clearly than the dialogues that the segmenter learns from."""
_SHORTEST_PAUSE, _LONGEST_PAUSE = 300, 6 * 3600
_LONGEST_REACH = 60
_SURE_ENOUGH = 1e-3


def find_boundaries(
    graph: Graph,
    chat: Chat,
    threads: Sequence[Ints],
    parents: Ints,
    detail: float,
    pause_weight: float | None,
    short_chat_odds: float = 1.0,
) -> set[int]:
    """A head that has a `pause_weight` also finds more in long threads, and after their silences.

    One that learnt from threads run together expects too many breaks in a short one: hence `short_chat_odds`.
    """
    is_tangled = len(threads) > 1
    threads = [thread for thread in threads if len(thread) >= SHORTEST_DIVISIBLE]
    if not threads:
        return set()
    detail *= _TANGLED_ODDS if is_tangled else 1
    odds = detail * np.exp(np.minimum(graph(topic_inputs(chat, threads, parents))[0], 30))
    if pause_weight is not None:
        odds *= np.concatenate([_prior(chat.seconds[thread], is_tangled, pause_weight) for thread in threads])
    sizes = [len(thread) for thread in threads]
    if is_tangled or not np.isnan(chat.seconds[0]):
        odds *= np.repeat(short_chat_odds ** np.interp(sizes, _GROWING_LONG, (1, 0)), sizes)
    chances = np.split(odds / (1 + odds), np.cumsum(sizes)[:-1])
    choose = choose_boundaries if pause_weight is None else _without_long_topics
    return {int(thread[b]) for thread, p in zip(threads, chances, strict=True) for b in choose(p)}


def _prior(seconds: np.ndarray, is_tangled: bool, pause_weight: float) -> np.ndarray:
    """What the odds at each message of a thread are multiplied by."""
    if len(seconds) <= _GROWING_LONG[0]:
        return np.ones(len(seconds))
    length = np.interp(len(seconds), _GROWING_LONG, (0, 1))
    odds = 1 / _TANGLED_ODDS if is_tangled else 1
    if np.isnan(seconds[0]):
        return np.full(len(seconds), odds**length)
    pauses = np.diff(seconds, prepend=seconds[0]).clip(0, _LONGEST_PAUSE)
    silence = np.maximum(pauses / (_SHORTEST_PAUSE + median(pauses.tolist())), 1)
    return (odds * _LONG_CHAT_ODDS * silence**pause_weight) ** length


def _without_long_topics(chances: Floats) -> list[int]:
    """A subject can drift with no sharp change, so what stays too long is cut at its likeliest place."""
    boundaries = choose_boundaries(chances)
    topics = list(pairwise([0, *boundaries, len(chances)]))
    while topics:
        start, stop = topics.pop()
        if stop - start > LONGEST_TOPIC:
            margin = LONGEST_TOPIC // 5
            boundaries.append(start + margin + int(chances[start + margin : stop - margin].argmax()))
            topics += [(start, boundaries[-1]), (boundaries[-1], stop)]
    return boundaries


def choose_boundaries(chances: Floats) -> list[int]:
    """The boundaries with the fewest expected errors about which nearby messages share a topic.

    A threshold fails on long meetings, where the chance of one change is spread thinly over many turns.
    Here every span of half an expected segment is either said to hold a boundary or not, as in Pk.
    """
    gaps = chances[1:].astype(np.float64)
    expected = float(gaps.sum())
    reach = min(max(round(len(chances) / (1 + expected) / 2), 2), _LONGEST_REACH)
    if len(gaps) < reach or expected < 0.5:
        return []
    # Neighbouring chances are rivals for one boundary more than they are independent, so they add up.
    holds_boundary = np.minimum(np.convolve(gaps, np.ones(reach), mode="valid"), 1)
    return [gap + 1 for gap in best_cover(2 * holds_boundary - 1, reach, _SURE_ENOUGH * (gaps - 1))]


def best_cover(gains: np.ndarray, reach: int, bonuses: np.ndarray) -> list[int]:
    """The gaps that maximise their `bonuses` plus the `gains` of the spans that hold any of them.

    Span s is the `reach` gaps from gap s on.
    """
    if gains.max() <= 0:
        return []
    gaps = np.arange(len(bonuses))
    totals = np.append(0, gains.cumsum())
    first, past = np.maximum(gaps - reach + 1, 0), np.minimum(gaps + 1, len(gains))
    # Entry g + 1 is the best choice that ends with gap g; entry 0 is no gap at all.
    best, before = np.zeros(len(gaps) + 1), np.zeros(len(gaps) + 1, dtype=np.int64)
    covered = np.append(0, past)
    for gap in gaps:
        options = best[: gap + 1] - totals[np.maximum(covered[: gap + 1], first[gap])]
        before[gap + 1] = options.argmax()
        best[gap + 1] = options[before[gap + 1]] + totals[past[gap]] + bonuses[gap]
    chosen, entry = [], int(best.argmax())
    while entry:
        chosen.append(entry - 1)
        entry = int(before[entry])
    return chosen[::-1]
