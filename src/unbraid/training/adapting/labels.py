"""An export's native links and a person's corrections, as labelled stretches of chat."""

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.core.native_links import without_native_links
from unbraid.core.window import AHEAD, BEHIND
from unbraid.corpora.labelled import TangledLog
from unbraid.training.adapting.corrections import Correction

log = logging.getLogger(__name__)

MOST_MESSAGES = 20_000
"""Only the latest are used, which keeps adapting to minutes."""
_STRETCH = 400


@dataclass(frozen=True)
class Label:
    position: int
    parents: tuple[int, ...]
    """Any of these is right: the recorded parent, or the earlier messages of the recorded thread."""
    is_native: bool
    """The platform recorded it, so it is from a biased sample: only replies ever get such a label."""
    is_reply: bool = False
    """Its writer pressed Reply, where others only wrote in a thread."""


@dataclass(frozen=True)
class LabelledChannel:
    messages: list[Message]
    """With their native links hidden."""
    labels: list[Label]

    def part(self, start: float, stop: float) -> "LabelledChannel":
        """The labels between two shares of the way through."""
        count = len(self.labels)
        return replace(self, labels=self.labels[round(start * count) : round(stop * count)])

    def stretches(self) -> list["LabelledChannel"]:
        """Short pieces around the labels, each counting its positions from 0."""
        groups: dict[int, list[Label]] = defaultdict(list)
        for label in self.labels:
            groups[label.position // _STRETCH].append(label)
        pieces = []
        for labels in groups.values():
            start = max(0, labels[0].position - BEHIND)
            shifted = [
                replace(
                    label,
                    position=label.position - start,
                    parents=tuple(p - start for p in label.parents if p >= start),
                )
                for label in labels
            ]
            pieces.append(LabelledChannel(self.messages[start : labels[-1].position + AHEAD], shifted))
        return pieces

    def as_log(self) -> TangledLog:
        """For prediction, in which every message from the first label to the last gets a parent."""
        span = range(self.labels[0].position, self.labels[-1].position + 1)
        return TangledLog("", self.messages, dict.fromkeys(span, 0))


def label_channels(messages: Iterable[Message], corrections: Sequence[Correction]) -> list[LabelledChannel]:
    """The channels with most labels, up to `MOST_MESSAGES` messages in all."""
    channels: dict[str, deque[Message]] = defaultdict(lambda: deque(maxlen=MOST_MESSAGES))
    by_id = defaultdict(list)
    for correction in corrections:
        by_id[correction.id].append(correction)
    corrected: dict[str, dict[str, Correction]] = defaultdict(dict)
    matches: Counter[Correction] = Counter()
    for message in messages:
        channels[message.channel].append(message)
        for correction in by_id.get(message.id, ()):
            if correction.channel in (None, message.channel):
                corrected[message.channel][message.id] = correction
                matches[correction] += 1
    for correction in corrections:
        if matches[correction] != 1:
            problem = "several channels have a" if matches[correction] else "the input has no"
            raise InputError(
                f"{correction.where}: {problem} message with the id {correction.id!r}. "
                "Give the id and channel as `unbraid convert` shows them."
            )

    labelled = [_label(list(channels[name]), corrected[name]) for name in channels]
    chosen, room = [], MOST_MESSAGES
    for channel in sorted(labelled, key=lambda channel: -len(channel.labels)):
        if channel.labels and room > 0:
            oldest = channel.labels[-1].position - room
            labels = [label for label in channel.labels if label.position > oldest]
            chosen.append(replace(channel, labels=labels))
            room -= labels[-1].position - labels[0].position + 1
    if room <= 0:
        log.info("Using the latest %s messages of the channels with most links.", f"{MOST_MESSAGES:,}")
    return chosen


def _label(messages: list[Message], corrections: dict[str, Correction]) -> LabelledChannel:
    positions = {message.id: position for position, message in enumerate(messages)}
    threads: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=BEHIND))
    labels = []
    for position, message in enumerate(messages):
        parents: tuple[int, ...] = ()
        if correction := corrections.get(message.id):
            parent = positions.get(correction.parent or message.id)
            was_too_old_to_keep = parent is None and len(messages) == MOST_MESSAGES
            if (parent is None or parent > position) and not was_too_old_to_keep:
                raise InputError(
                    f"{correction.where}: the parent {correction.parent!r} is not an earlier message of that "
                    "channel. Correct it, or leave it empty if the message starts a thread."
                )
            parents = () if parent is None else (parent,)
        elif message.reply_to:
            parents = (parent,) if (parent := positions.get(message.reply_to, position)) < position else ()
        elif message.thread_root:
            parents = tuple(threads[message.thread_root])
        threads[message.thread_root or message.id].append(position)
        # A parent out of the model's reach can be neither learnt nor found.
        parents = tuple(parent for parent in parents if position - parent < BEHIND)
        if parents and message.kind != "system":
            is_native = correction is None
            labels.append(Label(position, parents, is_native, is_reply=is_native and bool(message.reply_to)))
    return LabelledChannel(without_native_links(messages), labels)
