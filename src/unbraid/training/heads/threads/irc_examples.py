"""The batches that the linker for tangled chat trains on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from unbraid.training.heads import variation
from unbraid.training.heads.links.examples import LinkedChat

_EXCERPT = 176
_CONTEXT_BEFORE, _CONTEXT_AFTER = 56, 24
_BATCH_MESSAGES = 200


@dataclass(frozen=True)
class Mixture:
    """Ubuntu IRC as it was logged, and other chat or IRC made to resemble it."""

    ubuntu: Sequence[LinkedChat]
    social: Sequence[LinkedChat]
    gitter: Sequence[LinkedChat]
    varied_share: float
    model_labelled: Sequence[LinkedChat] = ()
    model_labelled_share: float = 0.0
    invented: Sequence[LinkedChat] = ()
    invented_share: float = 0.0
    regulars_share: float = 0.0

    def example(self, rng: Generator) -> LinkedChat:
        from_teacher = self.model_labelled and rng.random() < self.model_labelled_share
        if not from_teacher and self.invented and rng.random() < self.invented_share:
            return self._invented(rng)
        log = pick(self.model_labelled if from_teacher else self.ubuntu, rng)
        return self._varied(log, rng) if rng.random() < self.varied_share else excerpt(log, rng)

    def _invented(self, rng: Generator) -> LinkedChat:
        log = pick(self.invented, rng)
        if rng.random() < 0.15:
            log = variation.quieter(log, rng)
        example = excerpt(log, rng)
        chat = example.chat
        if rng.random() < 0.3:
            chat = variation.without_mentions(chat, 1, rng)
        if rng.random() < 0.12:
            chat = variation.without_times(chat)
        elif rng.random() < 0.6:
            chat = variation.at_another_pace(chat, rng, slowest=1)
        return replace(example, chat=chat)

    def _varied(self, log: LinkedChat, rng: Generator) -> LinkedChat:
        source = rng.choice(["ubuntu", "quiet", "social", "gitter"], p=[0.4, 0.4, 0.08, 0.12])
        if source == "quiet":
            log = variation.quieter(log, rng)
        elif source != "ubuntu":
            log = pick(self.social if source == "social" else self.gitter, rng)
        example = excerpt(log, rng)
        if source == "gitter" and rng.random() < 0.6:
            example = variation.entangled(example, rng)
        if source == "quiet" and rng.random() < self.regulars_share:
            if rng.random() < 0.6:
                example = variation.entangled(example, rng)
            example = variation.among_regulars(example, rng)
        chat = example.chat
        if rng.random() < 0.8:
            chat = variation.without_mentions(chat, min(1.0, rng.uniform(0.5, 1.5)), rng)
        if rng.random() < 0.06:
            chat = variation.without_times(chat)
        elif source != "gitter" and rng.random() < 0.5:
            chat = variation.at_another_pace(chat, rng)
        if rng.random() < 0.015:
            chat = variation.without_speakers(chat)
        return replace(example, chat=chat)


def batch(example: Callable[[Generator], LinkedChat], rng: Generator) -> list[LinkedChat]:
    examples: list[LinkedChat] = []
    while sum(map(len, examples)) < _BATCH_MESSAGES:
        examples.append(example(rng))
    return examples


def pick(logs: Sequence[LinkedChat], rng: Generator) -> LinkedChat:
    """In proportion to their labels, so that every labelled message is about as likely to be seen."""
    sizes = np.array([len(log.labelled) for log in logs])
    return logs[rng.choice(len(logs), p=sizes / sizes.sum())]


def excerpt(log: LinkedChat, rng: Generator) -> LinkedChat:
    labelled = log.labelled
    first, end = max(0, labelled[0] - _CONTEXT_BEFORE), labelled[-1] + _CONTEXT_AFTER
    start = max(first, min(int(rng.choice(labelled)) - _EXCERPT * 3 // 5, end - _EXCERPT))
    return log.take(slice(start, min(start + _EXCERPT, end)))
