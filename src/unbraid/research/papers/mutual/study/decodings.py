"""The ways of reading a structure from a network, and the baselines that need none."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from unbraid.core.arrays import Floats
from unbraid.core.errors import ModelError
from unbraid.core.message import Message
from unbraid.models.folder import ModelFolder
from unbraid.research.papers.mutual.dialogues import texts_of
from unbraid.research.papers.mutual.dialstart import CONTEXT
from unbraid.research.papers.mutual.eisner import eisner
from unbraid.research.papers.mutual.model import as_array
from unbraid.research.papers.mutual.network import MutualNetwork
from unbraid.research.papers.mutual.study.scoring import PARSED, SEGMENTED, Benchmarks, Predictions
from unbraid.research.papers.mutual.tiling import text_tiling
from unbraid.research.papers.mutual.topic import TopicModule
from unbraid.text.words import read_words

AUTHORS_CUTS = 4
"""The authors' code cuts every dialogue at this many gaps."""


def open_trained(path: Path) -> ModelFolder:
    folder = ModelFolder.open(path)
    if folder.manifest.kind != "mutual":
        raise ModelError(f"{path} is not from mutual, mutual-small or mutual-bart. Train one of those first.")
    return folder


@torch.no_grad()
def decode_matrices(network: MutualNetwork, benchmarks: Benchmarks) -> dict[str, Predictions]:
    """One pass over the corpora gives the predictions of every way of decoding."""
    results: dict[str, Predictions] = {way: {} for way in ("unfused", "fused", "sum", "four cuts")}
    for corpus, dialogues in benchmarks.dialogues.items():
        network.rhetoric.read_ahead(texts_of(dialogue.messages) for dialogue in dialogues)
        for dialogue in dialogues:
            found: Mapping[str, list[int]] = {way: [] for way in results}
            if len(dialogue.messages) > 1:
                matrices = map(as_array, network(texts_of(dialogue.messages)))
                found = _decode(corpus in PARSED, network.settings.cuts, *matrices)
            for way in results:
                if corpus in SEGMENTED or way != "four cuts":
                    results[way].setdefault(corpus, []).append(found[way])
    return results


def _decode(is_parsed: bool, cuts: int, *matrices: Floats) -> dict[str, list[int]]:
    rhetoric, topic, fused_rhetoric, fused_topic = matrices
    total = rhetoric + mean_of_gaps(topic.diagonal(1))
    if is_parsed:
        trees = {"unfused": rhetoric, "fused": fused_rhetoric, "sum": total}
        return {way: eisner(matrix).tolist() for way, matrix in trees.items()}
    tilings = {"unfused": topic, "fused": fused_topic, "sum": total}
    found = {way: text_tiling(matrix.diagonal(1), cuts) for way, matrix in tilings.items()}
    return found | {"four cuts": text_tiling(topic.diagonal(1), AUTHORS_CUTS)}


def mean_of_gaps(gaps: Floats) -> Floats:
    """The topic matrix of the plain-sum baseline: each pair's mean over the gaps between them."""
    running, positions = np.pad(gaps, (1, 0)).cumsum(), np.arange(len(gaps) + 1)
    return (running - running[:, None]) / np.maximum(positions - positions[:, None], 1)


@torch.no_grad()
def tile(benchmarks: Benchmarks, gaps: Callable[[Sequence[Message]], Floats]) -> Predictions:
    return {
        name: benchmarks.predict(name, lambda messages: text_tiling(gaps(messages))) for name in SEGMENTED
    }


def lexical_gaps(messages: Sequence[Message]) -> Floats:
    """Hearst's own scores: the cosine between the content words on the two sides of each gap."""
    words = [read_words(message.text).content for message in messages]
    gaps = []
    for gap in range(1, len(words)):
        sides = (words[max(0, gap - CONTEXT) : gap], words[gap : gap + CONTEXT])
        left, right = (Counter(word for utterance in side for word in utterance) for side in sides)
        norms = np.linalg.norm(list(left.values())) * np.linalg.norm(list(right.values()))
        gaps.append(sum(left[word] * right[word] for word in left) / max(float(norms), 1.0))
    return np.array(gaps, dtype=np.float32)


def coherence_gaps(module: TopicModule, messages: Sequence[Message]) -> Floats:
    states = module(texts_of(messages))
    return as_array(module.coherence.score(states.leading[:-1], states.following[1:]).sigmoid())


def dialstart_gaps(module: TopicModule, messages: Sequence[Message]) -> Floats:
    return as_array(module.gaps(module(texts_of(messages)), CONTEXT))
