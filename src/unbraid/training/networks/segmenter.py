"""The network that scores a change of subject before each message."""

import torch
from torch import Tensor, nn

from unbraid.models.heads.topics.features import DILATIONS, GAP_FEATURES, LINK_FEATURES
from unbraid.training.networks.reader import MessageReader, feed_forward

_SIZE = 80


class SegmenterNetwork(nn.Module):
    """Dilated convolutions along each thread: they see 31 messages each way, and no further."""

    def __init__(self, uses_encoder: bool, sees_links: bool) -> None:
        super().__init__()
        self.features = GAP_FEATURES if sees_links else GAP_FEATURES - LINK_FEATURES
        self.read = MessageReader(
            self.features, _SIZE, token_size=24, vector_size=96 * uses_encoder, rare_words=False, dropout=0.35
        )
        steps = [0, *range(len(DILATIONS)), 0]
        self.sides = [slice(2 * step, 2 * step + 2) for step in steps]
        self.layers = nn.ModuleList(feed_forward(3 * _SIZE, _SIZE, _SIZE, dropout=0.15) for _ in steps)
        self.norms = nn.ModuleList(nn.LayerNorm(_SIZE) for _ in steps)
        self.score = nn.Linear(_SIZE, 1)

    def forward(self, gaps: Tensor, tokens: Tensor, vectors: Tensor, neighbours: Tensor) -> Tensor:
        """The log odds (n,) that each message opens a topic."""
        states = self.read(gaps[:, : self.features], tokens, vectors)
        for sides, layer, norm in zip(self.sides, self.layers, self.norms, strict=True):
            normed = norm(states)
            around = nn.functional.embedding(
                neighbours[:, sides], torch.cat([normed, torch.zeros_like(normed[:1])])
            )
            states = states + layer(torch.cat([normed, around.flatten(1)], dim=1))
        return self.score(states).squeeze(1)
