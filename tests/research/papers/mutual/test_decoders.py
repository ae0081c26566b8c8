import subprocess
import sys
from itertools import combinations, product

import numpy as np
import pytest

from unbraid.core.message import Message
from unbraid.core.window import Window
from unbraid.research.papers.mutual.decoding import RandomMatrix
from unbraid.research.papers.mutual.eisner import eisner
from unbraid.research.papers.mutual.tiling import depths, text_tiling


def projective_trees(size):
    for heads in product(*(range(unit) for unit in range(1, size))):
        arcs = [(head, unit) for unit, head in enumerate(heads, 1)]
        if not any(a < c < b < d for (a, b), (c, d) in combinations(arcs, 2)):
            yield [-1, *heads]


@pytest.mark.parametrize("size", range(1, 8))
def test_eisner_finds_the_tree_that_brute_force_finds(size):
    trees = list(projective_trees(size))
    for seed in range(20):
        scores = np.random.default_rng(seed).normal(-1, 2, (size, size))
        best = max(trees, key=lambda tree: sum(scores[tree[unit], unit] for unit in range(1, size)))
        assert eisner(scores).tolist() == best


def test_eisner_breaks_ties_towards_the_previous_unit():
    assert eisner(np.ones((5, 5))).tolist() == [-1, 0, 1, 2, 3]


def test_depths_match_climbing_step_by_step():
    def climb(gaps, at, step):
        while 0 <= at + step < len(gaps) and gaps[at + step] >= gaps[at]:
            at += step
        return gaps[at]

    for seed in range(50):
        gaps = np.random.default_rng(seed).integers(0, 4, 9).astype(np.float32)
        expected = [(climb(gaps, at, -1) + climb(gaps, at, 1)) / 2 - gaps[at] for at in range(9)]
        assert depths(gaps).tolist() == expected


def test_text_tiling_cuts_the_deepest_valleys():
    gaps = np.array([0.9, 0.1, 0.9, 0.8, 0.9, 0.2, 0.9], dtype=np.float32)
    assert text_tiling(gaps) == [2, 6]
    assert text_tiling(gaps, cuts=1) == text_tiling(gaps, detail=0.5) == [2]
    assert text_tiling(gaps, detail=3) == [2, 4, 6]
    assert text_tiling(np.ones(6, dtype=np.float32), cuts=4) == text_tiling(gaps[:0]) == []


def test_random_matrix_gives_one_repeatable_tree_and_cuts_within_threads():
    window = Window.whole([Message(f"line {number}") for number in range(30)])
    band = RandomMatrix().parse(window)
    assert (band == RandomMatrix().parse(window)).all()
    assert np.flatnonzero(band.argmax(axis=1) == 0).tolist() == [0]
    cuts = RandomMatrix().segment(window, [np.arange(1, 30, 2), np.array([0])], np.full(30, -1), 1.0)
    assert cuts and cuts <= set(range(3, 30, 2))


def test_random_matrix_needs_no_pytorch():
    check = "import sys, unbraid.research.papers.mutual.decoding; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
