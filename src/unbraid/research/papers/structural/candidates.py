"""A chat as the network reads it: token pairs, and the two structure matrices of section 3.2.2."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from unbraid.core.message import Message
from unbraid.research.papers.structural.tokens import Pair, PairTokenizer
from unbraid.text.mentions import find_mentions

_CLOCK = re.compile(r"\d\d:\d\d")


def as_line(message: Message) -> str:
    """A message as an IRC log shows it, since the encoder reads times and speakers from the text."""
    if message.kind == "system":
        return f"=== {message.text}"
    clock = _CLOCK.search(message.time or "")
    speaker = f"* {message.speaker}" if message.kind == "action" else f"<{message.speaker or ''}>"
    return f"[{clock[0] if clock else '00:00'}] {speaker} {message.text}"


class Chat:
    """Consecutive messages, each tokenised once however many pairs it is in."""

    def __init__(self, messages: Sequence[Message], tokenizer: PairTokenizer) -> None:
        self.tokenizer = tokenizer
        self.lines = tokenizer.encode([as_line(message) for message in messages])
        self.mentions = find_mentions(messages)


@dataclass(frozen=True)
class Candidates:
    pairs: list[Pair]
    """`[CLS] candidate [SEP] message [SEP]` for each true entry of `present`, row by row."""
    present: Tensor
    """(B, C): false where a candidate would lie before the start of the chat."""
    same_speaker: Tensor
    """(B, C, C): equation 2. A message without a speaker, or an absent one, matches only itself."""
    references: Tensor
    """(B, C, C): the row's message names the speaker of the column's, be that earlier or later."""


def gather_candidates(targets: Sequence[tuple[Chat, int]], count: int, device: torch.device) -> Candidates:
    """The batch that decides each target, a position in a chat, among `count` candidates."""
    count = min(count, max(position for _, position in targets) + 1)
    pairs: list[Pair] = []
    present = np.zeros((len(targets), count), dtype=bool)
    same_speaker = np.tile(np.eye(count, dtype=bool), (len(targets), 1, 1))
    references = np.zeros_like(same_speaker)
    for row, (chat, position) in enumerate(targets):
        size = min(count, position + 1)
        positions = position - np.arange(size)
        speakers = chat.mentions.speakers[positions]
        pairs += [chat.tokenizer.pair(chat.lines[other], chat.lines[position]) for other in positions]
        present[row, :size] = True
        same_speaker[row, :size, :size] = speakers[:, None] == speakers
        references[row, :size, :size] = chat.mentions.named[positions[:, None], speakers]
    return Candidates(pairs, *(torch.from_numpy(a).to(device) for a in (present, same_speaker, references)))
