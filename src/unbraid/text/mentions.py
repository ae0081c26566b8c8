"""Who speaks, and whom each message names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from itertools import compress, count

import numpy as np

from unbraid.core.arrays import Bools, Ints
from unbraid.core.message import Message
from unbraid.text.words import COMMON_WORDS

NOBODY = -1

_READ_CHARACTERS = 1000
_LONGEST_NAME = 100
_NAME = re.compile(r"[\w\[\]{}^`\\]+(?:[|.-]+[\w\[\]{}^`\\]+)*[|-]*")
_ASCII_NAME = re.compile(_NAME.pattern, re.ASCII)
_STATUS_SUFFIX = re.compile(r"(?:[|\[{#].*|[_`^\d-]+)$")
_MAY_ADDRESS = re.compile(r"@|\s?\S*\s?[:,]")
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


def find_mentions(messages: Sequence[Message], spans: Sequence[slice] = (slice(None),)) -> Mentions:
    """Only the speakers of `messages` can be named: by nick, `@Name`, full name or first name.

    Each of the `spans` is a chat of its own, with other people.
    """
    speakers: list[int] = []
    results: list[tuple[list[int], int, str]] = []
    for span in spans:
        numbers = _number_speakers(messages[span], first=max(speakers, default=-1) + 1)
        texts = [message.text[:_READ_CHARACTERS] for message in messages[span]]
        results += map(_Directory(messages[span], numbers).search, texts, numbers)
        speakers += numbers
    named = np.zeros((len(messages), max(speakers, default=0) + 1), dtype=bool)
    for index, (found, _, _) in enumerate(results):
        for number in found:
            named[index, number] = True
    addressees = np.array([addressee for _, addressee, _ in results], dtype=np.int64)
    return Mentions(np.array(speakers, dtype=np.int64), addressees, named, [text for _, _, text in results])


def _number_speakers(messages: Sequence[Message], first: int) -> list[int]:
    numbers: dict[object, int] = {}
    keys = [
        (message.speaker_id or message.speaker or "").lower() or at for at, message in enumerate(messages)
    ]
    return [numbers.setdefault(key, first + len(numbers)) for key in keys]


@lru_cache(maxsize=4096)
def _spellings(name: str) -> tuple[list[str], str]:
    """The words that stand for a name, and the name from the first of them on."""
    if (first := _NAME.search(name[:_LONGEST_NAME])) is None:
        return [], name
    short = _STATUS_SUFFIX.sub("", first[0]).strip("_")
    return [first[0], short] if len(short) > 2 else [first[0]], name[first.start() :]


@lru_cache(maxsize=1024)
def _possible_names(lowered: str) -> list[str]:
    return (_ASCII_NAME if lowered.isascii() else _NAME).findall(lowered)


class _Directory:
    """The ways of writing each speaker's name."""

    def __init__(self, messages: Sequence[Message], speakers: list[int]) -> None:
        names = {m.speaker.lower(): number for m, number in zip(messages, speakers, strict=True) if m.speaker}
        self.words: dict[str, int] = {}
        self.phrases: dict[str, list[tuple[str, int]]] = {}
        for name, number in names.items():
            words, phrase = _spellings(name)
            for word in words:
                self.words.setdefault(word, number)
            if words and words[0] != name:
                self.phrases.setdefault(words[0], []).append((phrase, number))
        self.words.update((name, number) for name, number in names.items() if name in self.words)

    def search(self, text: str, speaker: int) -> tuple[list[int], int, str]:
        """The speakers that `text` names, the one it addresses, and what is left of it."""
        lowered = text.lower()
        if len(lowered) != len(text):
            text = lowered
        words = _possible_names(lowered)
        if self.words.keys().isdisjoint(words) and not _MAY_ADDRESS.match(lowered):
            return [], NOBODY, text
        found, kept = [], []
        addressee, position = NOBODY, 0
        for word, start in self._candidates(lowered, words):
            if start < position:
                continue
            end = start + len(word)
            tagged = lowered[start - 1 : start] == "@"
            saluted = start <= 1 and lowered[end : end + 2].strip() in (":", ",")
            if not (tagged or saluted or word in self.words):
                continue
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

    def _candidates(self, lowered: str, words: list[str]) -> Iterator[tuple[str, int]]:
        """The word that opens the text and those that are in the directory, each with its place."""
        last = max(compress(count(), map(self.words.__contains__, words)), default=0)
        end = 0
        for word in words[: last + 1]:
            start = lowered.index(word, end)
            end = start + len(word)
            if start <= 1 or word in self.words:
                yield word, start

    def _identify(self, text: str, word: str, start: int, is_address: bool) -> tuple[int, int]:
        for phrase, number in sorted(self.phrases[word], reverse=True) if word in self.phrases else ():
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
