"""Chat as a language model is shown it: numbered lines, with no names, ids or dates."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from unbraid.core.clock import seconds
from unbraid.core.message import Message
from unbraid.formats.pseudonyms import Pseudonyms

LONGEST_TEXT = 300
_KEPT_END = 80
"""A long message keeps its end too, which often holds its question."""
_PAUSES = (("d", 86_400), ("h", 3600), ("m", 60))


def hiding_names(messages: Iterable[Message]) -> Pseudonyms:
    pseudonyms = Pseudonyms()
    for message in messages:
        pseudonyms.meet(message.speaker, message.speaker_id)
    return pseudonyms


def transcript(messages: Sequence[Message], pseudonyms: Pseudonyms, longest: int = LONGEST_TEXT) -> str:
    """A line for each message, numbered from 1. No text can break its line, and so pass for another."""
    numbers = {message.id: number for number, message in enumerate(messages, 1)}
    pauses = np.diff(seconds(messages), prepend=0).tolist()
    lines = []
    for number, (message, pause) in enumerate(zip(messages, pauses, strict=True), 1):
        is_named = message.speaker or message.speaker_id
        speaker = pseudonyms.of(message.speaker, message.speaker_id) if is_named else "Someone"
        notes = ", ".join(_notes(message, numbers))
        head = [str(number), _pause(pause), speaker, notes and f"({notes})"]
        text = _shortened(" ".join(pseudonyms.in_text(message.text).split()), longest)
        lines.append(f"{' '.join(filter(None, head))}: {text}")
    return "\n".join(lines)


def _notes(message: Message, numbers: dict[str, int]) -> Iterator[str]:
    if message.kind in ("system", "bot", "media", "deleted"):
        yield message.kind
    if message.reply_to and message.reply_to != message.id:
        yield f"reply to {numbers.get(message.reply_to, 'an older message')}"
    elif message.thread_root and message.thread_root != message.id:
        yield f"in the thread of {numbers.get(message.thread_root, 'an older message')}"


def _pause(length: float) -> str:
    return next((f"+{length // size:.0f}{unit}" for unit, size in _PAUSES if length >= size), "")


def _shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - _KEPT_END]} … {text[-_KEPT_END:]}"
