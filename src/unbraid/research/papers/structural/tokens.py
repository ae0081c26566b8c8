"""Pairs of token sequences, framed with any encoder's special tokens."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from tokenizers import Encoding, Tokenizer
from torch import Tensor

from unbraid.core.errors import ModelError
from unbraid.research.papers.encoders import Pretrained

_CHARACTERS_PER_TOKEN = 32
"""More than any real text has; it spares tokenising the whole of a pasted file."""


@dataclass(frozen=True, slots=True)
class Pair:
    ids: list[int]
    second: int
    """Where the second sequence starts."""


class PairTokenizer:
    """Joins sequences that were tokenised alone, within `limit` tokens. Threads may share one."""

    def __init__(self, encoder: Pretrained, limit: int) -> None:
        config = encoder.network.config
        longest = getattr(config, "max_position_embeddings", limit)
        if limit > longest:
            raise ModelError(
                f"The encoder reads at most {longest} tokens. Lower the setting tokens from {limit}."
            )
        self._backend = Tokenizer.from_str(encoder.tokenizer.backend_tokenizer.to_str())
        self._backend.no_padding()
        self._backend.no_truncation()
        self._padding = encoder.tokenizer.pad_token_id or 0
        self._has_segments = getattr(config, "type_vocab_size", 0) > 1

        example = self._backend.encode("a", "b")
        first, second = (example.sequence_ids.index(sequence) for sequence in (0, 1))
        self.opening: list[int] = example.ids[:first]
        self.separator: list[int] = example.ids[first + example.sequence_ids.count(0) : second]
        self.closing: list[int] = example.ids[second + example.sequence_ids.count(1) :]
        self.room = limit - len(self.opening + self.separator + self.closing)
        """How many tokens of text fit in a pair."""

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text's tokens, as many as could fit in a pair."""
        longest = self.room * _CHARACTERS_PER_TOKEN
        return [self.encode_whole(text[:longest]).ids[: self.room] for text in texts]

    def encode_whole(self, text: str) -> Encoding:
        # A lone surrogate, which JSON can hold, would stop the tokenizer.
        return self._backend.encode(text.encode(errors="replace").decode(), add_special_tokens=False)

    def pair(self, first: list[int], second: list[int]) -> Pair:
        """The longer side is cut first, and from its end, so that both keep their time and speaker."""
        first = first[: max(self.room // 2, self.room - len(second))]
        head = self.opening + first + self.separator
        return Pair(head + second[: self.room - len(first)] + self.closing, len(head))

    def pad(self, pairs: Sequence[Pair], device: torch.device) -> dict[str, Tensor]:
        """The encoder's arguments, each (pairs, longest pair)."""
        lengths = np.array([len(pair.ids) for pair in pairs])
        positions = np.arange(lengths.max())
        mask = positions < lengths[:, None]
        ids = np.full(mask.shape, self._padding)
        ids[mask] = [token for pair in pairs for token in pair.ids]
        inputs = {"input_ids": ids, "attention_mask": mask}
        if self._has_segments:
            inputs["token_type_ids"] = mask & (positions >= np.array([[pair.second] for pair in pairs]))
        return {name: torch.from_numpy(array).long().to(device) for name, array in inputs.items()}
