"""Who speaks, and whom each message names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from unbraid.core.arrays import Bools, Ints
from unbraid.core.message import Message
from unbraid.text.words import COMMON_WORDS

NOBODY = -1

_READ_CHARACTERS = 1000
_LONGEST_NAME = 100
_NAME = re.compile(r"[\w\[\]{}^`\\]+(?:[|.-]+[\w\[\]{}^`\\]+)*[|-]*")
_STATUS_SUFFIX = re.compile(r"(?:[|\[{#].*|[_`^\d-]+)$")
_AFTER_NAME = re.compile(r"\s*[:,;>]*\s*")


@dataclass(frozen=True)
class Mentions:
    speakers: Ints
    """Each message's speaker, numbered from 0. A message without one has a number to itself."""
    addressees: Ints
    """The speaker that each message is addressed to, or `NOBODY`."""
    named: Bools
    """(messages, speakers): whom each message names anywhere in its text."""
    texts: list[str]
    """Each text without those names."""


def find_mentions(messages: Sequence[Message]) -> Mentions:
    """Only the speakers of `messages` can be named: by nick, `@Name`, full name or first name."""
    speakers = _number_speakers(messages)
    directory = _Directory(messages, speakers)
    named = np.zeros((len(messages), max(speakers, default=0) + 1), dtype=bool)
    addressees, texts = [], []
    for index, message in enumerate(messages):
        found, addressee, text = directory.search(message.text[:_READ_CHARACTERS], speakers[index])
        if found:
            named[index, found] = True
        addressees.append(addressee)
        texts.append(text)
    return Mentions(np.array(speakers, dtype=np.int64), np.array(addressees, dtype=np.int64), named, texts)


def _number_speakers(messages: Sequence[Message]) -> list[int]:
    numbers: dict[object, int] = {}
    speakers = []
    for index, message in enumerate(messages):
        key = (message.speaker_id or message.speaker or "").lower() or index
        speakers.append(numbers.setdefault(key, len(numbers)))
    return speakers


class _Directory:
    """The ways of writing each speaker's name."""

    def __init__(self, messages: Sequence[Message], speakers: list[int]) -> None:
        names = {m.speaker.lower(): number for m, number in zip(messages, speakers, strict=True) if m.speaker}
        self.words: dict[str, int] = {}
        self.phrases: dict[str, list[tuple[str, int]]] = {}
        for name, number in names.items():
            if (first := _NAME.search(name[:_LONGEST_NAME])) is None:
                continue
            self.words.setdefault(first[0], number)
            if len(short := _STATUS_SUFFIX.sub("", first[0]).strip("_")) > 2:
                self.words.setdefault(short, number)
            if first[0] != name:
                self.phrases.setdefault(first[0], []).append((name[first.start() :], number))
        self.words.update((name, number) for name, number in names.items() if name in self.words)

    def search(self, text: str, speaker: int) -> tuple[list[int], int, str]:
        """The speakers that `text` names, the one it addresses, and what is left of it."""
        lowered = text.lower()
        if len(lowered) != len(text):
            text = lowered
        found, kept = [], []
        addressee, position = NOBODY, 0
        for match in _NAME.finditer(lowered):
            word, (start, end) = match[0], match.span()
            if start < position or (start > 1 and word not in self.words):
                continue
            tagged = lowered[start - 1 : start] == "@"
            saluted = start <= 1 and lowered[end : end + 2].strip() in (":", ",")
            number, end = self._identify(lowered, word, start, tagged or saluted)
            if number in (NOBODY, speaker):
                continue
            found.append(number)
            closes = len(lowered) - end < 4
            if addressee == NOBODY and (start <= 1 or tagged or closes):
                addressee = number
            kept.append(text[position : start - tagged])
            position = after.end() if (after := _AFTER_NAME.match(text, end)) else end
        return found, addressee, ("".join(kept) + text[position:]).strip() if found else text

    def _identify(self, text: str, word: str, start: int, is_address: bool) -> tuple[int, int]:
        for phrase, number in sorted(self.phrases.get(word, ()), reverse=True):
            if text.startswith(phrase, start):
                return number, start + len(phrase)
        end = start + len(word)
        if word in self.words and (is_address or (len(word) > 2 and word not in COMMON_WORDS)):
            return self.words[word], end
        if is_address and len(word) > 2 and word not in COMMON_WORDS:
            alike = [name for name in self.words if name[0] == word[0]]
            guesses = [name for name in alike if name.startswith(word)]
            if guesses := guesses or get_close_matches(word, alike, n=1, cutoff=0.8):
                return self.words[guesses[-1]], end
        return NOBODY, end
