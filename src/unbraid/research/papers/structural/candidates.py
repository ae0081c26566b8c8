"""A chat as the network reads it: token pairs, and the two structure matrices of section 3.2.2."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from unbraid.core.arrays import Ints
from unbraid.core.message import Message
from unbraid.research.papers.structural.tokens import Pair, PairTokenizer
from unbraid.text.mentions import find_mentions

_CLOCK = re.compile(r"\d\d:\d\d")


def as_line(message: Message, short: bool = False) -> str:
    """A message as an IRC log shows it, since the encoder reads times and speakers from the text."""
    if message.kind == "system":
        return f"{'=' if short else '==='} {message.text}"
    clock = found[0] if (found := _CLOCK.search(message.time or "")) else "00:00"
    if short:
        mark = "*" if message.kind == "action" else ">"
        return f"{clock.replace(':', ' ')} {message.speaker or ''} {mark} {message.text}"
    speaker = f"* {message.speaker}" if message.kind == "action" else f"<{message.speaker or ''}>"
    return f"[{clock}] {speaker} {message.text}"


class Chat:
    """Consecutive messages, each tokenised once however many pairs it is in."""

    def __init__(self, messages: Sequence[Message], tokenizer: PairTokenizer, short: bool = False) -> None:
        self.tokenizer = tokenizer
        self.lines = tokenizer.encode([as_line(message, short) for message in messages])
        self.mentions = find_mentions(messages)


Target = tuple[Chat, int]
"""A message to decide, by its position."""
Choice = tuple[Chat, Ints]
"""The positions of a message's candidates: the message itself, then earlier ones, the nearest first."""


@dataclass(frozen=True)
class Structure:
    present: Tensor
    """(B, C): false where a candidate would lie before the start of the chat."""
    same_speaker: Tensor
    """(B, C, C): equation 2. A message without a speaker, or an absent one, matches only itself."""
    references: Tensor
    """(B, C, C): the row's message names the speaker of the column's, be that earlier or later."""

    def arrange(self, vectors: Tensor) -> Tensor:
        """The vectors of `pairs_of`, as H1 (B, C, D)."""
        arranged = vectors.new_zeros(*self.present.shape, vectors.shape[-1])
        arranged[self.present] = vectors
        return arranged


def windows(targets: Sequence[Target], count: int) -> list[Choice]:
    """Each target's `count` candidates, or as many as its chat has."""
    return [(chat, position - np.arange(min(count, position + 1))) for chat, position in targets]


def pairs_of(choices: Sequence[Choice]) -> list[Pair]:
    """`[CLS] candidate [SEP] message [SEP]`, message by message."""
    return [
        chat.tokenizer.pair(chat.lines[other], chat.lines[positions[0]])
        for chat, positions in choices
        for other in positions.tolist()
    ]


def structure_of(choices: Sequence[Choice], device: torch.device) -> Structure:
    count = max(len(positions) for _, positions in choices)
    present = np.zeros((len(choices), count), dtype=bool)
    same_speaker = np.tile(np.eye(count, dtype=bool), (len(choices), 1, 1))
    references = np.zeros_like(same_speaker)
    for row, (chat, positions) in enumerate(choices):
        size, speakers = len(positions), chat.mentions.speakers[positions]
        present[row, :size] = True
        same_speaker[row, :size, :size] = speakers[:, None] == speakers
        references[row, :size, :size] = chat.mentions.named[positions][:, speakers]
    return Structure(*(torch.from_numpy(a).to(device) for a in (present, same_speaker, references)))
