"""How well the models find a chat's own replies."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from unbraid.core.arrays import Bools
from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.formats import Reading, read
from unbraid.metrics.hidden_links import recover_links
from unbraid.models.loading import load_model

RULE = "previous-other"
MESSAGES = 5000


@dataclass(frozen=True)
class Check:
    """One model's score on a chat whose native links were hidden from it."""

    model: str
    replies: int
    """How many recorded replies there were to find."""
    replies_found: float | None
    """The percentage for which it chose the very message that was answered."""
    thread_replies: int
    """How many messages lay in a recorded thread, after its first."""
    threads_found: float | None
    """The percentage of those that it linked to a message of that thread."""
    starts: float
    """The percentage of all messages at which it started a thread."""


def check(
    source: Any, *, models: Sequence[str | Path] = (), messages: int = MESSAGES, device: str = "cpu"
) -> list[Check]:
    """Hide a chat's own replies and threads, and count how often each model and a trivial rule find them.

    Args:
        source: Whatever `analyze` takes.
        models: Names or folders; `default` and `lite` if empty.
        messages: How many to use: the latest, of the channels with most links.
        device: "cpu" or "cuda", for the encoder.
    """
    loaded = {str(name): load_model(name, device) for name in models}
    loaded = loaded or {model.name: model for model in (load_model(None, device), load_model("lite"))}
    loaded.setdefault(RULE, load_model(RULE))
    channels = _most_linked(source if isinstance(source, Reading) else read(source), messages)
    if not channels:
        raise InputError(
            "This chat records no replies or threads, so there is nothing to check against. "
            "Discord, Telegram, Slack and Matrix record them; export in a form that keeps them, such as JSON."
        )
    recoveries = {name: recover_links(model, channels) for name, model in loaded.items()}
    return [
        Check(
            name,
            len(found.replies),
            _percent(found.replies),
            len(found.thread_replies),
            _percent(found.thread_replies),
            _percent(found.starts) or 0.0,
        )
        for name, found in recoveries.items()
    ]


def _percent(hits: Bools) -> float | None:
    return float(100 * hits.mean()) if len(hits) else None


def _most_linked(messages: Iterable[Message], room: int) -> list[list[Message]]:
    latest: dict[str, deque[Message]] = defaultdict(lambda: deque(maxlen=max(room, 0)))
    for message in messages:
        latest[message.channel].append(message)
    chosen = []
    for channel in sorted(map(list, latest.values()), key=_links, reverse=True):
        if room > 0 and _links(part := channel[-room:]):
            chosen.append(part)
            room -= len(part)
    return chosen


def _links(channel: Sequence[Message]) -> int:
    """How many messages have a recorded parent or thread among those before them."""
    count, earlier = 0, set()
    for message in channel:
        count += message.reply_to in earlier or message.thread_root in earlier
        earlier.add(message.id)
    return count
