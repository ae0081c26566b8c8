"""The evidence that a chapter of a meeting begins at a sentence. Distances are in words.

Stored models depend on every detail here, and on `content_words`.
"""

from collections import Counter

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.models.heads.topics.speech import Speech
from unbraid.text.languages.english import stem
from unbraid.text.prose import content_words

_BLOCKS = (100, 250, 600)
_BAG_WIDTH = 1024


def chapter_features(speech: Speech, moves: Floats) -> Floats:
    """(sentences, features). `moves` holds each sentence's chances of `MOVES`."""
    edges = np.append(0, speech.words.cumsum())
    stems = [{stem(word) for word in content_words(each.text)} for each in speech.sentences]
    voices = (speech.speakers[:, None] == np.arange(speech.speakers.max() + 1)) * speech.words[:, None]
    columns = [
        np.ones(len(speech)),
        *_chairing(speech, moves, edges),
        *_contrasts(_bags(stems), edges),
        *_contrasts(voices, edges),
        *_novelty(stems, edges),
    ]
    return np.column_stack(columns).astype(np.float32)


def _reached(edges: Ints, distance: int) -> Ints:
    """For each sentence, the first that starts at least `distance` words after it, or before if negative."""
    return np.minimum(np.searchsorted(edges, edges[:-1] + distance), len(edges) - 1)


def _chairing(speech: Speech, moves: Floats, edges: Ints) -> list[np.ndarray]:
    rows = np.arange(len(speech))
    _, opens, closes, hands_over, takes_over = moves.T

    def within(chances: Floats, start: Ints, stop: Ints) -> np.ndarray:
        """The chance that any sentence in the range makes the move."""
        totals = np.append(0, np.log1p(-0.99 * chances.astype(np.float64)).cumsum())
        return 1 - np.exp(totals[np.maximum(stop, start)] - totals[start])

    chairing = np.bincount(speech.speakers, opens + closes + hands_over)
    chair = (chairing / (chairing.max() + 1e-6))[speech.speakers]
    at = {distance: _reached(edges, distance) for distance in (-200, -120, -40, 40, 100, 200)}
    changes = np.append(False, speech.speakers[1:] != speech.speakers[:-1])
    return [
        opens,
        np.sqrt(opens),
        opens * chair,
        chair,
        changes,
        hands_over,
        closes,
        within(opens, rows + 1, at[40]),
        within(opens, at[-40], rows),
        within(opens, at[-200], at[-40]),
        within(opens, at[40], at[200]),
        within(closes, at[-40], rows),
        within(closes, at[-120], at[-40]),
        within(closes, rows + 1, at[100]),
        within(hands_over, rows + 1, at[100]),
        within(hands_over + takes_over, at[-120], rows),
        within(takes_over, rows, at[100]),
    ]


def _bags(stems: list[set[str]]) -> Floats:
    """The words that recur, each weighted by how rare it is here."""
    counts = Counter(word for each in stems for word in sorted(each))
    columns = {word: at % _BAG_WIDTH for at, word in enumerate(w for w in counts if counts[w] > 1)}
    bags = np.zeros((len(stems), min(len(columns), _BAG_WIDTH)), dtype=np.float32)
    for row, each in enumerate(stems):
        for word in sorted(each & columns.keys()):
            bags[row, columns[word]] += np.log(1 + len(stems) / 8 / counts[word])
    return bags


def _contrasts(rows: np.ndarray, edges: Ints) -> list[np.ndarray]:
    """How much less alike than usual the blocks before and after each sentence are."""
    totals = np.pad(rows.cumsum(axis=0, dtype=np.float32), ((1, 0), (0, 0)))
    columns = []
    for size in _BLOCKS:
        before, after = (
            totals[:-1] - totals[_reached(edges, -size)],
            totals[_reached(edges, size)] - totals[:-1],
        )
        norms = np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1)
        columns.append(_unusual(-(before * after).sum(axis=1) / (norms + 1e-6), edges, size))
    return columns


def _novelty(stems: list[set[str]], edges: Ints) -> list[np.ndarray]:
    """The share of the next words that were long unsaid, and of the last ones that will long stay so."""
    uses = [(row, word) for row, each in enumerate(stems) for word in sorted(each)]
    rows = np.array([row for row, _ in uses], dtype=np.int64)
    counts = np.append(0, np.bincount(rows, minlength=len(stems)).cumsum())
    columns = []
    for order, reach in ((1, 100), (-1, -100)):
        latest: dict[str, int] = {}
        fresh = []
        for row, word in uses[::order]:
            fresh.append(word not in latest or abs(edges[row] - edges[latest[word]]) > 1000)
            latest[word] = row
        totals = np.append(0, np.cumsum(fresh[::order]))
        shares = [
            (totals[far] - totals[counts[:-1]]) / np.where(far == counts[:-1], 1, far - counts[:-1])
            for far in (counts[_reached(edges, reach)], counts[_reached(edges, -reach)])
        ]
        columns.append(_unusual(shares[0] - shares[1], edges, 100))
    return columns


def _unusual(values: np.ndarray, edges: Ints, size: int) -> np.ndarray:
    """Standard scores, faded out towards the ends, where one block is too short to judge by."""
    trust = np.minimum(np.minimum(edges[:-1], edges[-1] - edges[:-1]) / size, 1) + 1e-6
    centred = values - np.average(values, weights=trust)
    return trust * centred / np.sqrt(np.average(centred**2, weights=trust) + 1e-4)
