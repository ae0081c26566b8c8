"""Learning from native links without learning their bias.

People press Reply on someone else's message, and seldom on their own; a message with no link may
still be a reply. So a native link only teaches *which* message is answered, among those of its kind.
How often a message starts a thread, follows up on its speaker's own or answers someone else is held
to what the base model believes, unless a person's correction says otherwise.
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
from unbraid.training.networks.linker import LinkerNetwork

_START, _OWN, _OTHER = range(3)
_KIND_ANCHOR, _LINK_ANCHOR = 2.0, 0.1


@dataclass(frozen=True)
class Example:
    chat: Chat
    gold: Bools
    """A band, with empty rows for the messages without a label."""
    is_native: Bools

    @classmethod
    def of(cls, stretch: LabelledChannel, embed: Embed | None, width: int) -> "Example":
        chat = Chat.of(stretch.messages, embed)
        is_spoken = chat.kinds != "system"
        rows = is_spoken.cumsum() - 1
        gold, is_native = (
            np.zeros((is_spoken.sum(), width), dtype=bool),
            np.zeros(is_spoken.sum(), dtype=bool),
        )
        for label in stretch.labels:
            distances = [rows[label.position] - rows[parent] for parent in label.parents if is_spoken[parent]]
            gold[rows[label.position], [distance for distance in distances if distance < width]] = True
            is_native[rows[label.position]] = label.is_native
        return cls(chat.take(np.flatnonzero(is_spoken)), gold, is_native)

    def around(self, row: int, before: int, after: int) -> "Example":
        rows = slice(max(0, row - before), row + after)
        return Example(self.chat.take(rows), self.gold[rows], self.is_native[rows])


def adaptation_loss(network: LinkerNetwork, base: LinkerNetwork, example: Example) -> Tensor:
    chat, (size, width) = example.chat, example.gold.shape
    turns = Turns(chat)
    allowed = np.arange(width) <= turns.rows[:, None]
    inputs = link_inputs(chat, turns, allowed, network.shape.extras)
    kinds = torch.as_tensor(
        np.where(chat.speakers[band_candidates(size, width)] == chat.speakers[:, None], _OWN, _OTHER)
    )
    kinds[:, 0] = _START
    gold, is_native = torch.as_tensor(example.gold & allowed), torch.as_tensor(example.is_native)[:, None]
    is_labelled = gold.any(dim=1, keepdim=True)
    has_gold_kind = torch.zeros(size, 3).scatter_add(1, kinds, gold.float()).gather(1, kinds) > 0
    out_of_contest = is_native & ~has_gold_kind

    with torch.no_grad():
        _, base_distances, base_rounds = base(inputs, turns)
        believed = torch.zeros(size, width).scatter(1, base_distances, base_rounds[-1].softmax(dim=1))
        believed_kinds = torch.zeros(size, 3).scatter_add(1, kinds, believed)

    def loss(scores: Tensor, distances: Tensor) -> Tensor:
        contest = scores.masked_fill(out_of_contest.gather(1, distances), -1e4)
        from_labels = miss(contest, gold.gather(1, distances)) / is_labelled.sum().clamp(min=1)
        kind_chances = torch.zeros(size, 3).scatter_add(1, kinds.gather(1, distances), scores.softmax(dim=1))
        kind_drift = -(believed_kinds * (kind_chances + 1e-4).log() * (is_native | ~is_labelled)).sum() / size
        link_drift = -(believed.gather(1, distances) * scores.log_softmax(dim=1) * ~is_labelled).sum() / size
        return from_labels + _KIND_ANCHOR * kind_drift + _LINK_ANCHOR * link_drift

    band, distances, rounds = network(inputs, turns)
    return loss(rounds[-1], distances) + 0.3 * loss(band, torch.arange(width).expand(size, width))
