"""Learning from native links without learning their bias.

People press Reply on someone else's message, and seldom on their own; a message with no link may
still be a reply. So a native link only teaches *which* message is answered, among those of its kind.
How often a message starts a thread, follows up on its speaker's own or answers someone else is held
to what the base model believes, unless a person's correction says otherwise. A base model that knows what
it means not to press Reply is shown the replies, and so believes more truly.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from unbraid.core.arrays import Bools
from unbraid.models.heads.features.chat import Chat, Embed
from unbraid.models.heads.features.pairs import band_candidates
from unbraid.models.heads.features.turns import Turns
from unbraid.models.heads.threads.linking import link_inputs
from unbraid.training.adapting.labels import LabelledChannel
from unbraid.training.heads.links.linker import miss
from unbraid.training.heads.variation import with_replies
from unbraid.training.networks.linker import LinkerNetwork, LinkerShape

_START, _OWN, _OTHER = range(3)
_KIND_ANCHOR, _LINK_ANCHOR = 2.0, 0.1


@dataclass(frozen=True)
class Example:
    chat: Chat
    gold: Bools
    """A band, with empty rows for the messages without a label."""
    is_native: Bools
    is_reply: Bools

    @classmethod
    def of(cls, stretch: LabelledChannel, embed: Embed | None, shape: LinkerShape) -> "Example":
        chat, width = Chat.of(stretch.messages, embed), shape.width
        chat = chat.glossed() if shape.flow else chat
        is_spoken = chat.kinds != "system"
        rows = is_spoken.cumsum() - 1
        gold = np.zeros((is_spoken.sum(), width), dtype=bool)
        is_native, is_reply = np.zeros((2, len(gold)), dtype=bool)
        for label in stretch.labels:
            distances = [rows[label.position] - rows[parent] for parent in label.parents if is_spoken[parent]]
            gold[rows[label.position], [distance for distance in distances if distance < width]] = True
            is_native[rows[label.position]] = label.is_native
            is_reply[rows[label.position]] = label.is_reply and shape.flow
        return cls(chat.take(np.flatnonzero(is_spoken)), gold, is_native, is_reply)

    def around(self, row: int, before: int, after: int) -> "Example":
        rows = slice(max(0, row - before), row + after)
        return Example(self.chat.take(rows), self.gold[rows], self.is_native[rows], self.is_reply[rows])

    def reading(self, shape: LinkerShape, *, shows_replies: bool) -> tuple[dict[str, np.ndarray], Turns]:
        chat, rows = self.chat, np.arange(len(self.chat))
        allowed = np.arange(shape.width) <= rows[:, None]
        if shows_replies:
            is_shown = self.is_reply & (self.gold & allowed).any(axis=1)
            parents = np.where(is_shown, rows - self.gold.argmax(axis=1), -1)
            chat, allowed = (
                with_replies(chat, self.is_reply, parents),
                np.where(is_shown[:, None], self.gold, allowed),
            )
        turns = Turns(chat)
        return link_inputs(chat, turns, allowed, shape.extras), turns


def adaptation_loss(
    network: LinkerNetwork, base: LinkerNetwork, example: Example, *, shows_replies: bool
) -> Tensor:
    """With `shows_replies` the network reads the chat as it will in use, which keeps it right there too."""
    chat, (size, width) = example.chat, example.gold.shape
    allowed = np.arange(width) <= np.arange(size)[:, None]
    kinds = torch.as_tensor(
        np.where(chat.speakers[band_candidates(size, width)] == chat.speakers[:, None], _OWN, _OTHER)
    )
    kinds[:, 0] = _START
    gold, is_native = torch.as_tensor(example.gold & allowed), torch.as_tensor(example.is_native)[:, None]
    is_labelled = gold.any(dim=1, keepdim=True)
    has_gold_kind = torch.zeros(size, 3).scatter_add(1, kinds, gold.float()).gather(1, kinds) > 0
    out_of_contest = is_native & ~has_gold_kind

    with torch.no_grad():
        _, base_distances, base_rounds = base(*example.reading(base.shape, shows_replies=True))
        believed = torch.zeros(size, width).scatter(1, base_distances, base_rounds[-1].softmax(dim=1))
        believed_kinds = torch.zeros(size, 3).scatter_add(1, kinds, believed)

    def loss(scores: Tensor, distances: Tensor) -> Tensor:
        contest = scores.masked_fill(out_of_contest.gather(1, distances), -1e4)
        from_labels = miss(contest, gold.gather(1, distances)) / is_labelled.sum().clamp(min=1)
        kind_chances = torch.zeros(size, 3).scatter_add(1, kinds.gather(1, distances), scores.softmax(dim=1))
        kind_drift = -(believed_kinds * (kind_chances + 1e-4).log() * (is_native | ~is_labelled)).sum() / size
        link_drift = -(believed.gather(1, distances) * scores.log_softmax(dim=1) * ~is_labelled).sum() / size
        return from_labels + _KIND_ANCHOR * kind_drift + _LINK_ANCHOR * link_drift

    band, distances, rounds = network(*example.reading(network.shape, shows_replies=shows_replies))
    return loss(rounds[-1], distances) + 0.3 * loss(band, torch.arange(width).expand(size, width))
