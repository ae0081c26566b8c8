"""The topic module's self-supervised training: DialSTART (Gao et al. 2023), and coherence scoring alone."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity, relu

from unbraid.core.message import Message
from unbraid.research.papers.mutual.dialogues import Unlabelled, texts_of
from unbraid.research.papers.mutual.settings import MutualSettings
from unbraid.research.papers.mutual.tiling import text_tiling
from unbraid.research.papers.mutual.topic import TopicModule, consistency
from unbraid.training.fitting.loop import History, Schedule, fit
from unbraid.training.fitting.run import Run

CONTEXT = 2
"""DialSTART compares this many utterances on each side of a gap."""
_NEIGHBOURS = 5
_REACH = 8
_MARGIN = 1.0


class Example(NamedTuple):
    """An utterance, those around it, and two that might have been put in its place."""

    texts: list[str]
    anchor: int
    distant: int
    """A position in `texts` as far from the anchor as `CONTEXT`, where there is one."""

    @classmethod
    def draw(cls, texts: list[str], generator: np.random.Generator) -> "Example":
        anchor = int(generator.integers(1, len(texts)))
        start = max(0, anchor - _REACH)
        texts, anchor = texts[start : anchor + _REACH], anchor - start
        distances = np.abs(np.arange(len(texts)) - (anchor - 0.5))
        distant = generator.choice(np.flatnonzero(distances >= min(CONTEXT, distances.max())))
        return cls(texts, anchor, int(distant))


Objective = Callable[[TopicModule, Sequence[Example]], Tensor]


def dialstart_loss(module: TopicModule, examples: Sequence[Example]) -> Tensor:
    """The true continuation outscores false ones, and an utterance resembles its neighbours in its topic."""
    vectors = module.sentences([text for example in examples for text in example.texts])
    dialogues = vectors.split([len(example.texts) for example in examples])

    def blocks(starts: Sequence[int]) -> Tensor:
        spans = (slice(max(0, start), start + CONTEXT) for start in starts)
        return torch.stack([rows[span].mean(dim=0) for rows, span in zip(dialogues, spans, strict=True)])

    after = blocks([example.anchor for example in examples])
    continuations = torch.stack([after, blocks([example.distant for example in examples]), after.roll(1, 0)])
    before = blocks([example.anchor - CONTEXT for example in examples])
    scores = cosine_similarity(before, continuations, dim=-1) + _coherence(module, examples)
    relevance = relu(_MARGIN - scores[0] + scores[1:]).mean()

    matching = []
    for index, example in enumerate(examples):
        own = dialogues[index]
        positive, negative = _neighbours_in_topic(own, example.anchor)
        if positive.any():
            others = torch.cat([own[negative], *dialogues[:index], *dialogues[index + 1 :]])
            near, far = (cosine_similarity(own[example.anchor], rows) for rows in (own[positive], others))
            matching.append(relu(_MARGIN - near[:, None] + far).mean())
    return relevance + sum(matching) / max(1, len(matching))


def coherence_loss(module: TopicModule, examples: Sequence[Example]) -> Tensor:
    """Xing and Carenini (2021): the next utterance, then a distant one, then one from another dialogue."""
    scores = _coherence(module, examples)
    return relu(_MARGIN - scores[[0, 0, 1]] + scores[[1, 2, 2]]).mean()


def _coherence(module: TopicModule, examples: Sequence[Example]) -> Tensor:
    """(3, examples): the logits of the true, the distant and the foreign continuation."""
    previous = [example.texts[example.anchor - 1] for example in examples]
    true = [example.texts[example.anchor] for example in examples]
    distant = [example.texts[example.distant] for example in examples]
    pairs = list(zip(3 * previous, [*true, *distant, true[-1], *true[:-1]], strict=True))
    return module.coherence.score(*module.coherence(pairs)).view(3, -1)


def _neighbours_in_topic(vectors: Tensor, anchor: int) -> tuple[Tensor, Tensor]:
    """Those both near the anchor and in its topic, as the encoder now cuts them; and those neither."""
    boundaries = text_tiling(consistency(vectors.detach(), CONTEXT).cpu().numpy())
    positions = np.arange(len(vectors))
    topics = np.searchsorted(boundaries, positions, side="right")
    near, together = np.abs(positions - anchor) <= _NEIGHBOURS, topics == topics[anchor]
    return torch.tensor(near & together & (positions != anchor)), torch.tensor(~near & ~together)


def pretrain(
    module: TopicModule,
    data: Unlabelled,
    settings: MutualSettings,
    run: Run,
    objective: Objective = dialstart_loss,
) -> History:
    def batch_loss(dialogues: Sequence[Sequence[Message]], generator: np.random.Generator) -> Tensor:
        size = settings.pretraining_batch
        chosen = generator.choice(len(dialogues), size, replace=len(dialogues) < size)
        return objective(module, [Example.draw(texts_of(dialogues[index]), generator) for index in chosen])

    def score() -> float:
        generator = np.random.default_rng(run.seed)
        return -float(
            np.mean([batch_loss(data.dev, generator).item() for _ in range(1 + len(data.dev) // 4)])
        )

    steps = settings.pretraining_steps
    schedule = Schedule(steps, settings.pretraining_rate, max(1, steps // 3), warmup=0.1, decay=True)
    stage = objective.__name__.removesuffix("_loss")
    return fit(module, lambda _, generator: batch_loss(data.train, generator), score, schedule, run, stage)
