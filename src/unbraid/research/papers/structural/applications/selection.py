"""Section 6.1: response selection, with self-attention within each predicted thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.core.arrays import Bools, Ints
from unbraid.research.papers.encoders import Pretrained
from unbraid.research.papers.structural.applications.base import (
    NO_MESSAGE,
    Application,
    ApplicationSettings,
    Excerpt,
    Outcome,
)
from unbraid.research.papers.structural.applications.metrics import score_ranking
from unbraid.research.papers.structural.applications.selection_corpora import Selection
from unbraid.research.papers.structural.buckets import in_buckets
from unbraid.research.papers.structural.masked_attention import MaskedAttention

_REMEMBERED_TEXTS = 2**16


@dataclass(frozen=True)
class Context:
    selection: Selection
    tokens: list[int]
    owners: list[int]
    same_thread: Bools


def same_thread(parents: Ints) -> Bools:
    roots = parents.copy()
    for position, parent in enumerate(parents):
        roots[position] = roots[parent]
    return roots[:, None] == roots


class Selector(Application[Selection, Context]):
    """Reads `[CLS] context [SEP] option [SEP]`, and scores [CLS] together with the context's messages."""

    measures: ClassVar[dict[str, str]] = {"r_at_1": "R@1", "mrr": "MRR"}

    def __init__(self, encoder: Pretrained, settings: ApplicationSettings) -> None:
        super().__init__(encoder, settings)
        heads = encoder.network.config.num_attention_heads
        self.threads = MaskedAttention(self.width, heads, settings.dropout)
        self._tokens = lru_cache(_REMEMBERED_TEXTS)(lambda text: self.tokenizer.encode([text])[0])
        self.score = nn.Sequential(
            nn.Linear(2 * self.width, self.width), nn.Tanh(), nn.Linear(self.width, 1, bias=False)
        )

    def forward(self, excerpts: Sequence[Excerpt]) -> Tensor:
        """A logit for each excerpt: (N,)."""
        lengths = [len(excerpt.pair.ids) for excerpt in excerpts]
        return in_buckets(self._logits, excerpts, lengths, self.transformer)

    def _logits(self, excerpts: Sequence[Excerpt]) -> Tensor:
        encoded = self.encode(excerpts)
        itself = torch.eye(encoded.related.shape[1], dtype=torch.bool, device=encoded.related.device)
        messages = self.threads(encoded.messages, encoded.related | itself)  # (N, U, D)
        absent = ~encoded.members.any(dim=-1, keepdim=True)
        context = messages.masked_fill(absent, -torch.inf).max(dim=1).values
        with torch.autocast(context.device.type, enabled=False):  # In bfloat16, many options would tie.
            return self.score(torch.cat([encoded.tokens[:, 0], context], dim=-1).float()).squeeze(-1)

    def prepare(self, item: Selection, parents: Ints) -> list[Context]:
        lines = self._short([f"{message.speaker}: {message.text}" for message in item.messages])
        tokens = [token for line in lines for token in line]
        owners = [position for position, line in enumerate(lines) for _ in line]
        # The oldest tokens go first, and every option is judged against the same ones.
        room = self.tokenizer.room - self.settings.message_tokens
        return [Context(item, tokens[-room:], owners[-room:], same_thread(parents))]

    def loss(self, examples: Sequence[Context], generator: np.random.Generator) -> Tensor:
        groups = []
        for context in examples:
            options, answer = context.selection.options, context.selection.answer
            wrong = generator.permutation(np.delete(np.arange(len(options)), answer))
            offered = [options[place] for place in (answer, *wrong[: self.settings.negatives])]
            groups.append(self._excerpts(context, offered))
        logits = self([excerpt for group in groups for excerpt in group]).split(list(map(len, groups)))
        return -torch.stack([each.log_softmax(dim=0)[0] for each in logits]).mean()

    def attempt(self, example: Context) -> Outcome:
        excerpts = self._excerpts(example, example.selection.options)
        return _outcome(example.selection, self(excerpts).tolist())

    @staticmethod
    def trivial_rule(item: Selection) -> list[Outcome]:
        """Rank the options by the share of their words that the context has."""
        seen = {word for message in item.messages for word in message.text.lower().split()}
        words = [set(option.lower().split()) for option in item.options]
        return [_outcome(item, [len(own & seen) / (len(own) + 1) for own in words])]

    def _short(self, texts: Sequence[str]) -> list[list[int]]:
        return [self._tokens(text)[: self.settings.message_tokens] for text in texts]

    def _excerpts(self, context: Context, options: Sequence[str]) -> list[Excerpt]:
        owners = [NO_MESSAGE] * len(self.tokenizer.opening) + context.owners
        pairs = (self.tokenizer.pair(context.tokens, option) for option in self._short(options))
        return [Excerpt(pair, owners, context.same_thread) for pair in pairs]


def _outcome(selection: Selection, scores: list[float]) -> Outcome:
    best = selection.options[int(np.argmax(scores))]
    return Outcome(selection.name, best, score_ranking(scores, selection.answer))
