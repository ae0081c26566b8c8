"""Training the readers of words, on labelled lines and on the far more lines whose thread alone is known.

Each reader is kept from a share of the labelled lines, and reads those for the heads that train after it. The
heads so learn how far to trust a reading of words that no reader has seen.
"""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from unbraid.core.arrays import Floats, Ints
from unbraid.corpora.labelled import TangledLog
from unbraid.corpora.requests import RequestLog
from unbraid.models.heads.requests.reading import (
    ACTS,
    PARTS,
    READING_FILE,
    VOCABULARY_FILE,
    reading_inputs,
)
from unbraid.text.mentions import find_mentions
from unbraid.training.fitting.loop import Schedule, fit
from unbraid.training.fitting.run import Run
from unbraid.training.heads.requests.word_vectors import choose_vocabulary, word_vectors
from unbraid.training.networks.batching import as_tensors
from unbraid.training.networks.export import export_graph
from unbraid.training.networks.reading import Reading, Readings

_MEMBERS, _BATCH, _READ_AT_ONCE = 3, 128, 512
_NOT_LETTERS = re.compile(r"@\S+|[\W\d]")

Read = Callable[[Sequence[str]], Floats]


class Line(NamedTuple):
    text: str
    label: str
    """One of `ACTS` or `PARTS`."""
    weight: float = 1.0


def act_lines(logs: Iterable[RequestLog], weight: float) -> Iterator[Line]:
    for log in logs:
        acts = {at: "solved" for each in log.requests.values() for at in each.solved_at}
        acts |= {at: "answer" for each in log.requests.values() for at in each.answers}
        acts |= dict.fromkeys(log.requests, "request")
        for at, text in enumerate(find_mentions(log.messages).texts):
            if at >= log.first and log.messages[at].kind not in ("system", "bot"):
                yield Line(text, acts.get(at, "other"), weight)


def part_lines(logs: Iterable[TangledLog], weight: float) -> Iterator[Line]:
    for log in logs:
        messages = {at: log.messages[at] for at in sorted(log.threads)}
        openings: dict[int, int] = {}
        for (at, message), text in zip(
            messages.items(), find_mentions([*messages.values()]).texts, strict=True
        ):
            if message.kind not in ("system", "bot"):
                opening = openings.setdefault(log.threads[at], at)
                is_opener = messages[opening].speaker == message.speaker
                yield Line(text, "opening" if opening == at else "opener" if is_opener else "guest", weight)


class Readers:
    def __init__(self, acts: Sequence[Line], parts: Sequence[Line]) -> None:
        self._acts, self._parts = acts, parts
        self._vocabulary = choose_vocabulary((line.text, line.weight) for line in (*acts, *parts))
        self._numbered = {line.text: self._vocabulary.numbers(line.text) for line in (*acts, *parts)}
        vectors = word_vectors([*self._numbered.values()], len(self._vocabulary))
        self._members = [Reading(vectors) for _ in range(_MEMBERS)]
        self._held_out: dict[str, Floats] = {}

    def fit(self, steps: int, run: Run) -> None:
        for number, member in enumerate(self._members):
            acts = [line for line in self._acts if _kept_from(line.text) != number]
            self._fit(member.to(run.device), acts, steps, replace(run, seed=run.seed + number), number)
            member.cpu()

    def _fit(self, member: Reading, acts: Sequence[Line], steps: int, run: Run, number: int) -> None:
        pools = [(lines, np.cumsum([line.weight for line in lines])) for lines in (acts, self._parts)]

        def loss(_: int, rng: Generator) -> Tensor:
            drawn = [
                lines[at] for lines, ends in pools for at in ends.searchsorted(rng.random(_BATCH) * ends[-1])
            ]
            inputs = as_tensors(reading_inputs([self._numbered[line.text] for line in drawn]), run.device)
            labels = torch.tensor([(ACTS + PARTS).index(line.label) for line in drawn], device=run.device)
            return nn.functional.nll_loss(member(**inputs), labels)

        schedule = Schedule(steps, 4e-3, score_every=steps, warmup=0.03, decay=True, weight_decay=0.1)
        fit(member, loss, lambda: 0.0, schedule, run, f"requests-reader-{number}")

    def read(self, texts: Sequence[str]) -> Floats:
        """As the exported graph does."""
        return _read(Readings(self._members), [self._vocabulary.numbers(text) for text in texts])

    def read_unseen(self, texts: Sequence[str]) -> Floats:
        """Each text by the reader that was kept from it."""
        new = [text for text in dict.fromkeys(texts) if text not in self._held_out]
        for number, member in enumerate(self._members):
            if its := [text for text in new if _kept_from(text) == number]:
                self._held_out.update(
                    zip(its, _read(member, [*map(self._vocabulary.numbers, its)]), strict=True)
                )
        return np.array([self._held_out[text] for text in texts])

    def files(self) -> dict[str, bytes]:
        # The exporter tells the axis of rows by its length, which no other axis may have.
        sample = {
            name: np.resize(array, (997, *array.shape[1:]))
            for name, array in reading_inputs([np.arange(3)]).items()
        }
        graph, _ = export_graph(Readings(self._members), sample, apart={"spans"})
        return {READING_FILE: graph, VOCABULARY_FILE: " ".join(self._vocabulary.words).encode()}


def _kept_from(text: str) -> int:
    """Two spellings of one line go to the same reader."""
    return zlib.crc32(_NOT_LETTERS.sub("", text.lower()).encode(errors="replace")) % _MEMBERS


@torch.no_grad()
def _read(network: nn.Module, numbered: Sequence[Ints]) -> Floats:
    starts = range(0, len(numbered), _READ_AT_ONCE)
    batches = (as_tensors(reading_inputs(numbered[at : at + _READ_AT_ONCE]), "cpu") for at in starts)
    return np.concatenate([network(**batch).numpy() for batch in batches])
