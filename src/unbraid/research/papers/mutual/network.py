"""The mutual learning module (section 3.1.3): each matrix fused with the other, and the loss between them."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from unbraid.models.folder import ModelFolder
from unbraid.research.papers.encoders import (
    Pretrained,
    encoder_files,
    has_bfloat16,
    load_pretrained,
    restore_encoder,
)
from unbraid.research.papers.mutual.graph import GraphAttention, GraphLayer
from unbraid.research.papers.mutual.rhetoric import RhetoricModule, upper_cells
from unbraid.research.papers.mutual.settings import SHIPPED_ENCODER, MutualSettings
from unbraid.research.papers.mutual.topic import CoherenceEncoder, SentenceEncoder, States, TopicModule

_NEXT_SENTENCE = "AutoModelForNextSentencePrediction"
_SMALLEST_MEAN = 1e-3


class Matrices(NamedTuple):
    """Each is (n, n), and the cell (i, j) with i < j is about the earlier i and the later j."""

    rhetoric: Tensor
    topic: Tensor
    fused_rhetoric: Tensor
    fused_topic: Tensor


class TopicMixing(nn.Module):
    """W_r. A cell depends only on its distance from the diagonal, so it fits a dialogue of any length."""

    def __init__(self, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.diagonals = nn.Parameter(torch.empty(2 * reach + 1))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """The identity: the fused matrix starts as the plain sum."""
        nn.init.zeros_(self.diagonals)
        nn.init.ones_(self.diagonals[self.reach])

    def forward(self, topic: Tensor) -> Tensor:
        positions = torch.arange(topic.shape[-1], device=topic.device)
        shifts = positions - positions[:, None]
        band = self.diagonals[(shifts + self.reach).clamp(0, 2 * self.reach)] * (shifts.abs() <= self.reach)
        return band @ topic


class MutualNetwork(nn.Module):
    def __init__(self, encoders: dict[str, Pretrained], settings: MutualSettings) -> None:
        super().__init__()
        self.encoders, self.settings = encoders, settings
        frozen = settings.frozen_layers
        self.rhetoric = RhetoricModule(
            encoders["rhetoric"], max(frozen, settings.frozen_rhetoric_layers), settings.half_rhetoric
        )
        self.topic = TopicModule(
            SentenceEncoder(encoders.get("topic"), frozen), CoherenceEncoder(encoders["coherence"], frozen)
        )
        graph = (settings.graph_layers, settings.graph_heads, settings.graph_dropout)
        self.topic_graph = GraphAttention(self.topic.sentences.width, *graph)
        self.coherence_graph = GraphAttention(self.topic.coherence.width, *graph)
        self.mixing = TopicMixing(settings.max_turns - 1)
        self.eval()

    @classmethod
    def pretrained(cls, settings: MutualSettings) -> "MutualNetwork":
        encoders = {
            "rhetoric": load_pretrained(
                settings.rhetoric_encoder, layers=settings.attention_layer, untrained=settings.random_rhetoric
            ),
            "coherence": load_pretrained(settings.coherence_encoder, auto_class=_NEXT_SENTENCE),
        }
        if settings.topic_encoder != SHIPPED_ENCODER:
            encoders["topic"] = load_pretrained(settings.topic_encoder)
        return cls(encoders, settings)

    @classmethod
    def described_in(cls, folder: ModelFolder, settings: MutualSettings) -> "MutualNetwork":
        """The stored network, before its weights are loaded."""
        encoders = {
            "rhetoric": restore_encoder(folder, "rhetoric"),
            "coherence": restore_encoder(folder, "coherence", auto_class=_NEXT_SENTENCE),
        }
        if settings.topic_encoder != SHIPPED_ENCODER:
            encoders["topic"] = restore_encoder(folder, "topic")
        return cls(encoders, settings)

    def description_files(self) -> dict[str, bytes]:
        files: dict[str, bytes] = {}
        for role, encoder in self.encoders.items():
            files |= encoder_files(encoder, role)
        return files

    def tuned_weights(self) -> dict[str, Tensor]:
        """A copy of every weight that training can change."""
        named = self.named_parameters()
        return {name: weight.detach().cpu().clone() for name, weight in named if weight.requires_grad}

    def keep_lower_states(self) -> None:
        """Trade memory for time, where the same dialogues are read again."""
        if self.settings.frozen_layers or self.settings.frozen_rhetoric_layers:
            self.rhetoric.encoder.kept = {}
        if self.settings.frozen_layers:
            self.topic.coherence.encoder.kept = {}

    def reset_fusion(self, seed: int) -> None:
        """Draw the weights that only mutual learning trains."""
        torch.manual_seed(seed)
        for module in self.modules():
            if isinstance(module, GraphLayer | TopicMixing):
                module.reset_parameters()

    def forward(
        self, texts: Sequence[str], rhetoric: Tensor | None = None, detach_guides: bool = False
    ) -> Matrices:
        """The matrices of two or more utterances. A given `rhetoric` replaces the encoder's."""
        given = None if rhetoric is None else rhetoric[None]
        return Matrices(*(matrices[0] for matrices in self.batched([texts], given, detach_guides)))

    def batched(
        self, dialogues: Sequence[Sequence[str]], rhetoric: Tensor | None = None, detach_guides: bool = False
    ) -> Matrices:
        """The same for dialogues of one length, along a first dimension."""
        rhetoric = self.rhetoric.batched(dialogues) if rhetoric is None else rhetoric
        states = self.topic.batched(dialogues)
        topic = self.topic.matrix(states)
        guide, mixed = (rhetoric.detach(), topic.detach()) if detach_guides else (rhetoric, topic)
        is_half = self.training and self.settings.half_graphs and has_bfloat16(topic.device)
        with torch.autocast(topic.device.type, torch.bfloat16, is_half):
            leading, following = self.coherence_graph(torch.stack([states.leading, states.following]), guide)
            guided = States(self.topic_graph(states.topic, guide), leading, following)  # Equation 4.
        return Matrices(rhetoric, topic, rhetoric + self.mixing(mixed), self.topic.matrix(guided))


def alignment_loss(matrices: Matrices, settings: MutualSettings) -> Tensor:
    """Equation 6, with the penalties of equations 14 and 15, over the pairs i < j; of a batch, its mean."""
    sides = {"topic": matrices.fused_topic, "rhetoric": matrices.fused_rhetoric}
    fused = torch.stack(
        [upper_cells(side.detach() if name == settings.detach else side) for name, side in sides.items()]
    )
    spread = (fused.var(dim=-1) + 1e-12).sqrt().sum(dim=0).mean()
    inverse_means = fused.mean(dim=-1).clamp(min=_SMALLEST_MEAN).reciprocal().sum(dim=0).mean()
    return mse_loss(*fused) - settings.spread_penalty * spread - settings.mean_penalty * inverse_means
