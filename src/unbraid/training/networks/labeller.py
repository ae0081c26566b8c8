"""The network that names the relation of a link."""

import torch
from torch import Tensor, nn

from unbraid.core.relations import RELATIONS
from unbraid.models.heads.features.messages import WORDING_FEATURES
from unbraid.models.heads.relations.labelling import LINK_FEATURES, RELATIVES
from unbraid.training.networks.reader import MessageReader, feed_forward

_SIZE, _CONTEXT_SIZE = 128, 32


class LabellerNetwork(nn.Module):
    def __init__(self, uses_encoder: bool) -> None:
        super().__init__()
        self.read = MessageReader(
            WORDING_FEATURES,
            _SIZE,
            token_size=24,
            vector_size=96 * uses_encoder,
            rare_words=True,
            dropout=0.3,
        )
        self.as_parent, self.as_context = nn.Linear(_SIZE, _SIZE), nn.Linear(_SIZE, _CONTEXT_SIZE)
        width = 3 * _SIZE + (RELATIVES - 1) * _CONTEXT_SIZE + LINK_FEATURES
        self.classify = feed_forward(width, _SIZE, len(RELATIONS), dropout=0.3)

    def forward(
        self, messages: Tensor, tokens: Tensor, vectors: Tensor, relatives: Tensor, links: Tensor
    ) -> Tensor:
        """The scores (n, relations) of each message's link to its parent."""
        nodes = self.read(messages, tokens, vectors)
        or_nothing = torch.cat([nodes, torch.zeros_like(nodes[:1])])
        parents = self.as_parent(or_nothing)[relatives[:, 0]]
        context = self.as_context(or_nothing)[relatives[:, 1:]].flatten(1)
        return self.classify(torch.cat([nodes, parents, nodes * parents, context, links], dim=1))
