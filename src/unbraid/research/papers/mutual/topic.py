"""The topic matrix (section 3.1.2, equations 2 and 3): topic consistency plus coherence, after DialSTART."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, normalize

from unbraid.core.errors import ModelError
from unbraid.encoders.encoder import DIMENSIONS
from unbraid.research.papers.encoders import Pretrained, freeze_lower_layers
from unbraid.research.papers.mutual.dialogues import Embed, embed_privately
from unbraid.research.papers.mutual.layers import SplitEncoder, Tokenizing, mean_over
from unbraid.research.papers.mutual.rhetoric import mirrored
from unbraid.text.words import encoder_text

_UTTERANCE_TOKENS = 62
"""Two utterances and three special tokens fit DialSTART's 128."""
_BATCH, _SORTED_BATCH = 64, 24
_IS_NEXT = 0


class States(NamedTuple):
    """One row for each utterance."""

    topic: Tensor
    leading: Tensor
    """Its coherence state when read before the next utterance."""
    following: Tensor
    """Its coherence state when read after the previous one."""


class SentenceEncoder(nn.Module):
    """A pretrained encoder, or for None the shipped frozen one, under a linear layer."""

    def __init__(self, pretrained: Pretrained | None, frozen_layers: int) -> None:
        super().__init__()
        self.network = pretrained.network if pretrained else None
        self.width = pretrained.network.config.hidden_size if pretrained else DIMENSIONS
        if pretrained:
            freeze_lower_layers(self.network, frozen_layers)
            self.tokenize = Tokenizing(pretrained.tokenizer)
        self.embed: Embed = embed_privately
        self.pooler = nn.Linear(self.width, self.width, bias=False)
        nn.init.eye_(self.pooler.weight)

    def forward(self, texts: Sequence[str]) -> Tensor:
        if self.network is None:
            vectors = torch.tensor(self.embed([encoder_text(text) for text in texts]))
        else:
            batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
            vectors = torch.cat([self._encode(batch) for batch in batches])
        # At unit variance, like the coherence states, so that the graph network treats both alike.
        return self.pooler(normalize(vectors.to(self.pooler.weight)) * self.width**0.5)

    def _encode(self, texts: Sequence[str]) -> Tensor:
        assert self.network is not None
        tokenize = self.tokenize
        sequences = [(tokenize.start, *tokenize(text, _UTTERANCE_TOKENS), tokenize.end) for text in texts]
        ids, real = tokenize.pad(sequences, self.pooler.weight.device)
        return mean_over(self.network(input_ids=ids, attention_mask=real).last_hidden_state, real)


class CoherenceEncoder(nn.Module):
    """BERT with its next-sentence head, which here reads the sum of two utterances' states."""

    def __init__(self, pretrained: Pretrained, frozen_layers: int) -> None:
        super().__init__()
        network = pretrained.network
        if network.config.model_type != "bert":
            raise ModelError(f"The coherence_encoder is a '{network.config.model_type}' model. Name a BERT.")
        self.width = network.config.hidden_size
        self.pooler, self.classifier = network.bert.pooler.dense, network.cls.seq_relationship
        self.encoder = SplitEncoder(pretrained, frozen_layers)
        self.kept: dict[tuple[str, str], Tensor] | None = None

    def freeze_states(self, frozen: bool) -> None:
        """While frozen, only the head learns, and each pair is encoded once."""
        if frozen:
            self.encoder.requires_grad_(False)
            self.encoder.kept = None
        self.kept = (self.kept or {}) if frozen else None

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        if self.kept is not None:
            self.encoder.eval()
        return self

    def forward(self, pairs: Sequence[tuple[str, str]]) -> tuple[Tensor, Tensor]:
        """Equation 2: the mean state of each pair's first utterance, and of its second."""
        if self.kept is None:
            states = self._in_batches(pairs, _BATCH)
        else:
            if new := [pair for pair in dict.fromkeys(pairs) if pair not in self.kept]:
                new.sort(key=lambda pair: len(pair[0]) + len(pair[1]))
                self.kept.update(zip(new, self._in_batches(new, _SORTED_BATCH), strict=True))
            states = torch.stack([self.kept[pair] for pair in pairs])
        return states[:, 0], states[:, 1]

    def _in_batches(self, pairs: Sequence[tuple[str, str]], size: int) -> Tensor:
        starts = range(0, len(pairs), size)
        return torch.cat([torch.stack(self._encode(pairs[at : at + size]), dim=1) for at in starts])

    def score(self, leading: Tensor, following: Tensor) -> Tensor:
        """The logit that one follows the other. The two arguments broadcast."""
        pooled = self.pooler(leading) + following @ self.pooler.weight.T
        return self.classifier(pooled.tanh())[..., _IS_NEXT]

    def _encode(self, pairs: Sequence[tuple[str, str]]) -> tuple[Tensor, Tensor]:
        tokenize, device = self.encoder.tokenize, self.encoder.device
        tokens = {
            text: tokenize(text, _UTTERANCE_TOKENS) for text in {text for pair in pairs for text in pair}
        }
        firsts = [(tokenize.start, *tokens[first], tokenize.end) for first, _ in pairs]
        sequences = tuple(
            (*start, *tokens[pair[1]], tokenize.end) for start, pair in zip(firsts, pairs, strict=True)
        )
        middles, ends = (
            torch.tensor([[len(row)] for row in rows], device=device) for rows in (firsts, sequences)
        )
        positions = torch.arange(max(map(len, sequences)), device=device)
        states = self.encoder.lower_states(sequences, token_type_ids=(positions >= middles).long())
        mask = torch.where(positions < ends, 0.0, -torch.inf)[:, None, None]
        for layer in self.encoder.upper:
            states = layer(states, mask)
        in_first = (positions > 0) & (positions < middles - 1)
        in_second = (positions >= middles) & (positions < ends - 1)
        return mean_over(states, in_first), mean_over(states, in_second)


class TopicModule(nn.Module):
    def __init__(self, sentences: SentenceEncoder, coherence: CoherenceEncoder) -> None:
        super().__init__()
        self.sentences, self.coherence = sentences, coherence

    def forward(self, texts: Sequence[str]) -> States:
        """The states of two or more utterances."""
        return States(*(states[0] for states in self.batched([texts])))

    def batched(self, dialogues: Sequence[Sequence[str]]) -> States:
        """Each is (dialogues, n, width), for dialogues of one length."""
        read = (
            *self.coherence([pair for texts in dialogues for pair in pairwise(texts)]),
            self.sentences([text for texts in dialogues for text in texts]),
        )
        leading, following, topic = (rows.unflatten(0, (len(dialogues), -1)) for rows in read)
        # The first and the last utterance are read once, and that state stands for both of theirs.
        return States(
            topic,
            torch.cat([leading, following[:, -1:]], dim=1),
            torch.cat([leading[:, :1], following], dim=1),
        )

    def matrix(self, states: States) -> Tensor:
        """Equations 3 and 5, as probabilities: (..., n, n), symmetric, with ones on the diagonal."""
        directions, following = normalize(states.topic, dim=-1), states.following.unsqueeze(-3)
        parts = states.leading.unsqueeze(-2).split(_BATCH, dim=-3)
        coherence = torch.cat([self.coherence.score(rows, following) for rows in parts], dim=-2)
        return mirrored((directions @ directions.mT + coherence).sigmoid())

    def gaps(self, states: States, context: int = 1) -> Tensor:
        """(n - 1,): the matrix between neighbours, or with `context` utterances on each side of a gap."""
        coherence = self.coherence.score(states.leading[:-1], states.following[1:])
        return (consistency(states.topic, context) + coherence).sigmoid()


def consistency(vectors: Tensor, context: int) -> Tensor:
    """(n - 1,): the cosine between the mean of `context` vectors before each gap and of those after it."""
    blocks = nn.functional.pad(vectors, (0, 0, context - 1, context - 1)).unfold(0, context, 1).sum(dim=-1)
    return cosine_similarity(blocks[:-context], blocks[context:])
