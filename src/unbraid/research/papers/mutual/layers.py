"""A pretrained encoder split into frozen lower layers, whose output can be kept, and tuned upper ones."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn

from unbraid.core.errors import ModelError
from unbraid.research.papers.encoders import Pretrained, encoder_layers

Tokens = tuple[int, ...]

_READ_CHARACTERS = 2000
_BATCH_TOKENS = 1024


class Tokenizing:
    """Token ids without `transformers`' per-call settings, which are not safe between threads."""

    def __init__(self, tokenizer: Any) -> None:
        self.start, self.end = tokenizer.cls_token_id, tokenizer.sep_token_id
        self.padding, self._unknown = tokenizer.pad_token_id, tokenizer.unk_token_id
        self._backend = tokenizer.backend_tokenizer
        self._backend.no_truncation()
        self._backend.no_padding()

    def __call__(self, text: str, limit: int) -> Tokens:
        """At least one token, so that every utterance has a state."""
        text = " " + text[:_READ_CHARACTERS].lower().encode(errors="replace").decode()
        return tuple(self._backend.encode(text, add_special_tokens=False).ids[:limit]) or (self._unknown,)

    def pad(self, sequences: Sequence[Tokens], device: torch.device) -> tuple[Tensor, Tensor]:
        """The ids, and which of them are real: both (sequences, tokens)."""
        longest = max(map(len, sequences))
        ids = torch.tensor([tokens + (self.padding,) * (longest - len(tokens)) for tokens in sequences])
        real = torch.arange(longest) < torch.tensor([len(tokens) for tokens in sequences])[:, None]
        return ids.to(device), real.to(device)


class SplitEncoder(nn.Module):
    def __init__(self, pretrained: Pretrained, frozen_layers: int, half: bool = False) -> None:
        super().__init__()
        network = pretrained.network
        self.config = network.config
        self.tokenize = Tokenizing(pretrained.tokenizer)
        layers = encoder_layers(network)
        if frozen_layers >= len(layers):
            raise ModelError(
                f"An encoder has {len(layers)} layers, so frozen_layers={frozen_layers} leaves none to tune. "
                "Set a lower number."
            )
        self.upper = nn.ModuleList(layers[frozen_layers:])
        del layers[frozen_layers:]
        if self.config.is_encoder_decoder:
            self.config.decoder_layers = 0  # So that a stored model is rebuilt without them.
            self.lower = network.get_encoder()
        else:
            self.lower = network.base_model
            self.lower.pooler = None
        self.lower.requires_grad_(False).to(torch.bfloat16 if half else torch.float32)
        self.kept: dict[Tokens, Tensor] | None = None
        """Set it to a dictionary to compute the lower layers once for each sequence."""

    @property
    def device(self) -> torch.device:
        return next(self.lower.parameters()).device

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.lower.eval()
        return self

    def lower_states(self, sequences: Sequence[Tokens], **inputs: Tensor) -> Tensor:
        """(sequences, tokens, width). The encoder's other `inputs` are each (sequences, tokens)."""
        kept = {} if self.kept is None else self.kept
        if rows := [row for row, tokens in enumerate(sequences) if tokens not in kept]:
            ids, real = self.tokenize.pad([sequences[row] for row in rows], self.device)
            inputs = {name: values[rows, : ids.shape[1]] for name, values in inputs.items()}
            with torch.no_grad():
                states = self.lower(input_ids=ids, attention_mask=real, **inputs).last_hidden_state
            for row, own in zip(rows, states, strict=True):
                kept[sequences[row]] = own[: len(sequences[row])].clone()
        return nn.utils.rnn.pad_sequence([kept[tokens] for tokens in sequences], batch_first=True).float()

    def read_ahead(self, sequences: Iterable[Tokens]) -> None:
        """Fill `kept` in batches of like length, which is several times faster than one by one."""
        if self.kept is None:
            return
        pending = sorted((tokens for tokens in dict.fromkeys(sequences) if tokens not in self.kept), key=len)
        while pending:
            count = max(1, _BATCH_TOKENS // len(pending[-1]))
            self.lower_states(pending[-count:])
            del pending[-count:]


def mean_over(states: Tensor, members: Tensor) -> Tensor:
    """The mean of the (sequences, tokens, width) states that the (sequences, tokens) mask picks."""
    return (states * members[..., None]).sum(dim=1) / members.sum(dim=1, keepdim=True)
