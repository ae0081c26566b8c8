"""The rhetorical matrix (section 3.1.1): attention between utterances, after Li et al. (2023)."""

from collections.abc import Iterator, Sequence
from itertools import chain

import torch
from torch import Tensor, nn

from unbraid.core.errors import ModelError
from unbraid.research.papers.encoders import Pretrained
from unbraid.research.papers.mutual.layers import SplitEncoder, Tokens

_UTTERANCE_TOKENS = 128
_PROJECTIONS = {
    "bert": ("attention.self.query", "attention.self.key"),
    "bart": ("self_attn.q_proj", "self_attn.k_proj"),
}


class RhetoricModule(nn.Module):
    def __init__(self, pretrained: Pretrained, frozen_layers: int, half: bool = False) -> None:
        super().__init__()
        family = pretrained.network.config.model_type
        if family not in _PROJECTIONS:
            raise ModelError(f"The rhetoric_encoder is a '{family}' model. Name a BART or a BERT.")
        self.encoder = SplitEncoder(pretrained, frozen_layers, half)
        # Of the top layer only the attention weights are read, so the rest of it is dropped.
        top = self.encoder.upper[-1]
        del self.encoder.upper[-1]
        self.query, self.key = (top.get_submodule(name) for name in _PROJECTIONS[family])
        self.capacity = self.encoder.config.max_position_embeddings - 2

    def forward(self, texts: Sequence[str]) -> Tensor:
        """A_rhe, (n, n): symmetric, from 0 to 1, with ones on the diagonal."""
        limit = min(_UTTERANCE_TOKENS, self.capacity // 2)
        utterances = [self.encoder.tokenize(text, limit) for text in texts]
        heads = self.encoder.config.num_attention_heads
        total = torch.zeros(heads, len(texts), len(texts), device=self.encoder.device)
        seen = torch.zeros_like(total[0])
        for span in overlapping_spans([len(tokens) for tokens in utterances], self.capacity):
            total[:, span, span] += self._attention(utterances[span])
            seen[span, span] += 1
        attention = (total / seen.clamp(min=1)).triu()
        norms = torch.linalg.matrix_norm(attention, keepdim=True)
        return mirrored(_rescaled((attention / norms.clamp(min=1e-12)).mean(dim=0)))

    def _attention(self, utterances: Sequence[Tokens]) -> Tensor:
        """(heads, n, n): the mean attention from the tokens of utterance i to those of utterance j."""
        tokenize = self.encoder.tokenize
        states = self.encoder.lower_states(((tokenize.start, *chain(*utterances), tokenize.end),))
        for layer in self.encoder.upper:
            states = layer(states, None)
        queries, keys = (
            project(states[0]).unflatten(-1, (self.encoder.config.num_attention_heads, -1)).transpose(0, 1)
            for project in (self.query, self.key)
        )
        weights = (queries @ keys.mT / queries.shape[-1] ** 0.5).softmax(dim=-1)[:, 1:-1, 1:-1]
        lengths = torch.tensor([len(tokens) for tokens in utterances])
        pooling = (torch.eye(len(lengths)) / lengths).repeat_interleave(lengths, dim=1).to(weights)
        return pooling @ weights @ pooling.T


def overlapping_spans(lengths: Sequence[int], capacity: int) -> Iterator[slice]:
    """Runs of whole utterances that fit the encoder, each starting halfway through the one before."""
    start = 0
    while True:
        stop, used = start, 0
        while stop < len(lengths) and used + lengths[stop] <= capacity:
            used += lengths[stop]
            stop += 1
        yield slice(start, stop)
        if stop == len(lengths):
            return
        start += max(1, (stop - start) // 2)


def upper_cells(matrix: Tensor) -> Tensor:
    """The cells of the pairs i < j."""
    return matrix[torch.ones_like(matrix, dtype=torch.bool).triu(1)]


def mirrored(matrix: Tensor) -> Tensor:
    """The strict upper triangle on both sides of a diagonal of ones."""
    upper = matrix.triu(1)
    return upper + upper.T + torch.eye(len(matrix), device=matrix.device)


def _rescaled(matrix: Tensor) -> Tensor:
    if len(matrix) < 3:
        return torch.ones_like(matrix)
    cells = upper_cells(matrix)
    return (matrix - cells.min()) / (cells.max() - cells.min()).clamp(min=1e-12)
