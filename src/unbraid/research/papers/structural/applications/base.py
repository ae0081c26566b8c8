"""What the applications share: their settings, and an encoder that also gives a vector for each message."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.core.arrays import Bools, Ints
from unbraid.core.errors import UnbraidError
from unbraid.research.papers.encoders import Pretrained
from unbraid.research.papers.structural.pair_encoder import without_pooler
from unbraid.research.papers.structural.settings import StructuralSettings, require_at_least
from unbraid.research.papers.structural.tokens import Pair, PairTokenizer

NO_MESSAGE = -1

Item = TypeVar("Item")
Example = TypeVar("Example")


@dataclass(frozen=True)
class ApplicationSettings:
    """The paper names only the encoder. The rest is the usual for tuning BERT."""

    encoder: str = StructuralSettings.encoder
    encoder_layers: int = 0
    frozen_layers: int = -1
    tokens: int = 384
    message_tokens: int = 64
    """The most for a question, an option, or a message of a selection's context."""
    negatives: int = 3
    """How many wrong options a selection is trained against."""
    dropout: float = 0.1
    epochs: float = 2.0
    batch: int = 8
    learning_rate: float = 3e-5
    head_rate_factor: float = 1.0
    mixed_precision: bool = True
    train_dialogues: int = 0
    """Train on this many, evenly spaced; 0 for all."""
    scored_dialogues: int = 0
    dev_dialogues: int = 100
    """How many choose among the checkpoints."""
    dev_scorings: int = 2

    def __post_init__(self) -> None:
        require_at_least(self, 0, "dropout", "head_rate_factor", "train_dialogues", "scored_dialogues")
        require_at_least(self, 1, "message_tokens", "negatives", "batch", "dev_dialogues", "dev_scorings")
        require_at_least(self, 2 * self.message_tokens + 8, "tokens")
        require_at_least(self, 1e-9, "epochs", "learning_rate")
        if self.dropout >= 1:
            raise UnbraidError("The setting dropout is a share: keep it below 1.")


@dataclass(frozen=True)
class Excerpt:
    """One input of the encoder, which holds all or part of a dialogue of U messages."""

    pair: Pair
    owners: list[int]
    """For each token, the message that it is from, or `NO_MESSAGE`."""
    related: Bools
    """(U, U): what the thread model predicted."""


@dataclass(frozen=True)
class Encoded:
    tokens: Tensor
    """(N, L, D)"""
    members: Tensor
    """(N, U, L): which tokens are each message's."""
    messages: Tensor
    """(N, U, D): their means."""
    related: Tensor
    """(N, U, U), among the messages that have a token in the excerpt."""


@dataclass(frozen=True)
class Outcome:
    name: str
    prediction: str
    scores: dict[str, float]


class Application(nn.Module, Generic[Item, Example]):
    """A network, with the way it reads a corpus's items and is scored on them."""

    measures: ClassVar[dict[str, str]]
    """Each score's heading. The last one chooses among checkpoints."""

    def __init__(self, encoder: Pretrained, settings: ApplicationSettings) -> None:
        super().__init__()
        self.settings = settings
        self.tokenizer = PairTokenizer(encoder, settings.tokens)
        self.transformer: Any = without_pooler(encoder.network)
        self.width: int = encoder.network.config.hidden_size

    def prepare(self, item: Item, parents: Ints) -> list[Example]:
        """`parents` has each message's predicted parent, or its own position where it has none."""
        raise NotImplementedError

    def loss(self, examples: Sequence[Example], generator: np.random.Generator) -> Tensor:
        raise NotImplementedError

    def attempt(self, example: Example) -> Outcome:
        raise NotImplementedError

    @staticmethod
    def trivial_rule(item: Item) -> list[Outcome]:
        raise NotImplementedError

    def encode(self, excerpts: Sequence[Excerpt]) -> Encoded:
        device = self.transformer.device
        inputs = self.tokenizer.pad([excerpt.pair for excerpt in excerpts], device)
        tokens = self.transformer(**inputs).last_hidden_state
        size = max(len(excerpt.related) for excerpt in excerpts)
        owners = np.full(tokens.shape[:2], NO_MESSAGE)
        related = np.zeros((len(excerpts), size, size), dtype=bool)
        for row, excerpt in enumerate(excerpts):
            owners[row, : len(excerpt.owners)] = excerpt.owners
            related[row, : len(excerpt.related), : len(excerpt.related)] = excerpt.related
        members = torch.from_numpy(owners[:, None] == np.arange(size)[:, None]).to(device)
        counts = members.sum(dim=-1, keepdim=True)  # (N, U, 1)
        messages = (members / counts.clamp(min=1)).to(tokens.dtype) @ tokens
        among_present = torch.from_numpy(related).to(device) & (counts > 0) & (counts > 0).mT
        return Encoded(tokens, members, messages, among_present)
