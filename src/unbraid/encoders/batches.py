"""Group tokenised texts into batches, and lay a batch out for the graph of `bert_graph.py`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbraid.encoders.bert_weights import Embeddings

Tokens = Sequence[int]

_WIDTH_STEP = 4
_IGNORED = np.float32(-1e4)


def group(texts: Sequence[Tokens], tokens: int) -> Iterator[list[int]]:
    """The places of texts that pad to one width, in even batches of about that many tokens at most."""
    by_width = defaultdict(list)
    for place, text in enumerate(texts):
        by_width[_width(text)].append(place)
    for places in by_width.values():
        count = min(len(places), -(-sum(len(texts[place]) for place in places) // tokens))
        yield from (places[first::count] for first in range(count))


def _width(text: Tokens) -> int:
    # By the text alone: padding changes the order of attention's sums, and so their rounding.
    return -(-len(text) // _WIDTH_STEP) * _WIDTH_STEP


class Batch:
    """Texts of one width. With `without_opening`, they share a last row in place of their first tokens."""

    def __init__(self, texts: Sequence[Tokens], without_opening: bool = False) -> None:
        lengths = np.array(list(map(len, texts)))
        self._filled = np.arange(_width(texts[0])) < lengths[:, None]
        self._computed = self._filled.copy()
        self._computed[:, 0] = not without_opening
        self._tokens = np.fromiter(chain.from_iterable(texts), np.int64)[self._computed[self._filled]]
        counts = lengths - without_opening
        self.starts = counts.cumsum() - counts
        """Each text's first row."""

    def inputs(self, embeddings: Embeddings, head_counts: Iterable[int]) -> dict[str, NDArray[Any]]:
        count, width = self._filled.shape
        texts, positions = self._computed.nonzero()
        rows = np.full((count, 1, width), -1)
        rows[texts, 0, positions] = np.arange(len(texts))
        inputs: dict[str, NDArray[Any]] = {
            "embeddings": embeddings.words(self._tokens) + embeddings.positions[positions],
            "padding": (~self._filled * _IGNORED)[:, None, None].repeat(width, axis=2),
        }
        for heads in head_counts:
            queries = rows * 3 * heads + np.arange(heads)[:, None]
            inputs |= {
                f"queries{heads}": queries,
                f"keys{heads}": queries + heads,
                f"values{heads}": queries + 2 * heads,
                f"packing{heads}": (texts[:, None] * heads + np.arange(heads)) * width + positions[:, None],
            }
        return inputs
