"""The rhetorical matrix (section 3.1.1): attention between utterances, after Li et al. (2023)."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import torch
from torch import Tensor, nn

from unbraid.core.errors import ModelError
from unbraid.research.papers.encoders import Pretrained, has_bfloat16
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
        self.is_half = half
        self.capacity = self.encoder.config.max_position_embeddings - 2

    def forward(self, texts: Sequence[str]) -> Tensor:
        """A_rhe, (n, n): symmetric, from 0 to 1, with ones on the diagonal."""
        return self.batched([texts])[0]

    def batched(self, dialogues: Sequence[Sequence[str]]) -> Tensor:
        """(dialogues, n, n), for dialogues of one length."""
        attention = torch.stack([self._over_windows(texts) for texts in dialogues]).triu()
        norms = torch.linalg.matrix_norm(attention, keepdim=True)
        return mirrored(_rescaled((attention / norms.clamp(min=1e-12)).mean(dim=1)))

    def read_ahead(self, dialogues: Iterable[Sequence[str]]) -> None:
        self.encoder.read_ahead(self._joined(each) for texts in dialogues for _, each in self._windows(texts))

    def _windows(self, texts: Sequence[str]) -> list[tuple[slice, list[Tokens]]]:
        limit = min(_UTTERANCE_TOKENS, self.capacity // 2)
        utterances = [self.encoder.tokenize(text, limit) for text in texts]
        spans = overlapping_spans([len(tokens) for tokens in utterances], self.capacity)
        return [(span, utterances[span]) for span in spans]

    def _joined(self, utterances: Sequence[Tokens]) -> Tokens:
        return (self.encoder.tokenize.start, *chain(*utterances), self.encoder.tokenize.end)

    def _over_windows(self, texts: Sequence[str]) -> Tensor:
        windows = self._windows(texts)
        if len(windows) == 1:
            return self._attention(windows[0][1])
        heads = self.encoder.config.num_attention_heads
        total = torch.zeros(heads, len(texts), len(texts), device=self.encoder.device)
        seen = torch.zeros_like(total[0])
        for span, utterances in windows:
            total[:, span, span] += self._attention(utterances)
            seen[span, span] += 1
        return total / seen.clamp(min=1)

    def _attention(self, utterances: Sequence[Tokens]) -> Tensor:
        """(heads, n, n): the mean attention from the tokens of utterance i to those of utterance j."""
        states = self.encoder.lower_states([self._joined(utterances)])
        for layer in self.encoder.upper:
            states = layer(states, None)
        is_half = self.training and self.is_half and has_bfloat16(states.device)
        with torch.autocast(states.device.type, torch.bfloat16, is_half):
            projected = self.query(states[0]), self.key(states[0])
        heads = self.encoder.config.num_attention_heads
        queries, keys = (each.float().unflatten(-1, (heads, -1)).transpose(0, 1) for each in projected)
        weights = (queries / queries.shape[-1] ** 0.5 @ keys.mT).softmax(dim=-1)
        lengths = torch.tensor([len(tokens) for tokens in utterances])
        pooling = (torch.eye(len(lengths)) / lengths).repeat_interleave(lengths, dim=1).to(weights)
        pooling = nn.functional.pad(pooling, (1, 1))  # The start and end tokens are no utterance's.
        return pooling @ (weights @ pooling.T)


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
    """The cells of the pairs i < j, for one matrix or a batch."""
    earlier, later = torch.triu_indices(matrix.shape[-1], matrix.shape[-1], 1, device=matrix.device)
    return matrix[..., earlier, later]


def mirrored(matrix: Tensor) -> Tensor:
    """The strict upper triangle on both sides of a diagonal of ones."""
    upper = matrix.triu(1)
    return upper + upper.mT + torch.eye(matrix.shape[-1], device=matrix.device)


def _rescaled(matrices: Tensor) -> Tensor:
    if matrices.shape[-1] < 3:
        return torch.ones_like(matrices)
    cells = upper_cells(matrices)[:, None]
    low, high = cells.amin(dim=-1, keepdim=True), cells.amax(dim=-1, keepdim=True)
    return (matrices - low) / (high - low).clamp(min=1e-12)
