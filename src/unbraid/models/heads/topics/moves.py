"""What a sentence does to the course of a meeting: a linear classifier over its wording."""

import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from unbraid.core.arrays import Floats
from unbraid.text.languages.english_chairing import CUES, plain

MOVES = ("other", "open", "close", "hand over", "take over")
_HASHED = 4096
_FEATURES = 1 + len(CUES) + _HASHED
_CUE_SCALE = 2.0


def move_features(texts: Sequence[str]) -> sparse.csr_array:
    """For each sentence: a constant, its cues, and its words and their pairs."""
    rows, columns, values = [], [], []
    for row, text in enumerate(map(plain, texts)):
        words = text.split()
        grams = {*words, *map(" ".join, pairwise(["^", *words, "$"]))}
        hashed = sorted(1 + len(CUES) + zlib.crc32(gram.encode(errors="replace")) % _HASHED for gram in grams)
        cues = [0, *(at for at, cue in enumerate(CUES.values(), 1) if cue.search(text))]
        rows += [row] * (len(cues) + len(hashed))
        columns += cues + hashed
        values += [_CUE_SCALE] * len(cues) + [2 / len(hashed) ** 0.5] * len(hashed)
    return sparse.csr_array((values, (rows, columns)), (len(texts), _FEATURES), np.float32)


def move_chances(features: sparse.csr_array, weights: Floats) -> Floats:
    """(sentences, MOVES)"""
    scores = features @ weights
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
