"""Sections 6.2 and 6.3: span extraction, with a graph of the predicted replies."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.core.arrays import Ints
from unbraid.research.papers.encoders import Pretrained
from unbraid.research.papers.structural.applications.base import (
    NO_MESSAGE,
    Application,
    ApplicationSettings,
    Excerpt,
    Outcome,
)
from unbraid.research.papers.structural.applications.metrics import score_answer
from unbraid.research.papers.structural.applications.reading_corpora import Passage, Question
from unbraid.research.papers.structural.relational_gcn import RelationalGcn

LONGEST_ANSWER = 30
NO_ANSWER = (0, 0)
"""The span of [CLS]."""


@dataclass(frozen=True)
class Stretch:
    """`[CLS] question [SEP] part of the transcript [SEP]`."""

    excerpt: Excerpt
    offsets: list[tuple[int, int]]
    """The transcript's characters for each token from `excerpt.pair.second` on."""

    def span_of(self, question: Question) -> tuple[int, int]:
        """The first and last token of the first answer that lies wholly in this stretch."""
        starts, ends = zip(*self.offsets, strict=True)
        for answer in question.answers:
            stop = answer.start + len(answer.text.rstrip())
            first, last = bisect_right(ends, answer.start), bisect_left(starts, stop) - 1
            if starts[0] <= stop - len(answer.text.strip()) and stop <= ends[-1] and first <= last:
                return self.excerpt.pair.second + first, self.excerpt.pair.second + last
        return NO_ANSWER


@dataclass(frozen=True)
class Query:
    question: Question
    transcript: str
    stretches: list[Stretch]


class Reader(Application[Passage, Query]):
    """Each token is scored beside its message's vector, which has heard from its parent and its replies."""

    measures: ClassVar[dict[str, str]] = {"em": "EM", "f1": "F1"}
    may_abstain = True

    def __init__(self, encoder: Pretrained, settings: ApplicationSettings) -> None:
        super().__init__(encoder, settings)
        self.graph = RelationalGcn(self.width, relations=2)
        self.ends = nn.Linear(2 * self.width, 2, bias=False)

    def forward(self, excerpts: Sequence[Excerpt]) -> Tensor:
        """Logits (N, L, 2) of the answer's first and last token, which are [CLS] or in a message."""
        encoded = self.encode(excerpts)
        messages = self.graph(encoded.messages, encoded.related, encoded.related.mT)  # (N, U, D)
        of_tokens = encoded.members.mT.to(messages.dtype) @ messages  # (N, L, D)
        logits = self.ends(torch.cat([encoded.tokens, of_tokens], dim=-1)).float()
        allowed = encoded.members.any(dim=1)
        allowed[:, 0] = True
        return logits.masked_fill(~allowed[..., None], -torch.inf)

    def prepare(self, item: Passage, parents: Ints) -> list[Query]:
        """A transcript that does not fit is read in stretches that overlap by a quarter."""
        encoding = self.tokenizer.encode_whole(item.transcript)
        tokens, offsets = encoding.ids, encoding.offsets
        owners = [bisect_right(item.starts, start) - 1 for start, _ in offsets]
        replies_to = parents[:, None] == np.arange(len(parents))
        np.fill_diagonal(replies_to, False)
        queries = []
        for question in item.questions:
            asked = self.tokenizer.encode([question.text])[0][: self.settings.message_tokens]
            room = self.tokenizer.room - len(asked)
            stretches = []
            for start in range(0, max(1, len(tokens) - room // 4), room - room // 4):
                part = slice(start, start + room)
                pair = self.tokenizer.pair(asked, tokens[part])
                excerpt = Excerpt(pair, [NO_MESSAGE] * pair.second + owners[part], replies_to)
                stretches.append(Stretch(excerpt, offsets[part]))
            queries.append(Query(question, item.transcript, stretches))
        return queries

    def loss(self, examples: Sequence[Query], generator: np.random.Generator) -> Tensor:
        stretches = [(stretch, query.question) for query in examples for stretch in query.stretches]
        logits = self([stretch.excerpt for stretch, _ in stretches])
        spans = torch.tensor([stretch.span_of(question) for stretch, question in stretches])
        return nn.functional.cross_entropy(logits, spans.to(logits.device))

    def attempt(self, example: Query) -> Outcome:
        """The span that most outscores its own stretch's [CLS]; no answer if none does."""
        logits = self([stretch.excerpt for stretch in example.stretches]).cpu()
        best, text = 0.0 if self.may_abstain else -torch.inf, ""
        for stretch, margins in zip(example.stretches, logits - logits[:, :1], strict=True):
            score, first, last = best_span(margins[stretch.excerpt.pair.second :][: len(stretch.offsets)])
            if score > best:
                best, text = score, example.transcript[stretch.offsets[first][0] : stretch.offsets[last][1]]
        return _outcome(example.question, text)

    @staticmethod
    def trivial_rule(item: Passage) -> list[Outcome]:
        """Say that the dialogue does not tell."""
        return [_outcome(question, "") for question in item.questions]


class AlwaysAnsweringReader(Reader):
    """For a corpus in which every question has an answer."""

    may_abstain = False

    @staticmethod
    def trivial_rule(item: Passage) -> list[Outcome]:
        """Answer with the whole message that has most of the question's words."""
        outcomes = []
        for question in item.questions:
            asked = set(question.text.lower().split())
            closest = max(item.messages, key=lambda message: len(asked & set(message.text.lower().split())))
            outcomes.append(_outcome(question, closest.text))
        return outcomes


def best_span(logits: Tensor) -> tuple[float, int, int]:
    """The score, first token and last token of the best span, from logits (L, 2)."""
    scores = logits[:, :1] + logits[:, 1]
    possible = torch.ones_like(scores, dtype=torch.bool).triu().tril(LONGEST_ANSWER - 1)
    first, last = divmod(int(scores.masked_fill(~possible, -torch.inf).argmax()), len(scores))
    return float(scores[first, last]), first, last


def _outcome(question: Question, text: str) -> Outcome:
    return Outcome(question.name, text, score_answer(text, [answer.text for answer in question.answers]))
