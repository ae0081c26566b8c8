"""Replace people's names with numbers: as speakers, in the text, and wherever else a record repeats them."""

import pickle
import re
import tempfile
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from unbraid.core.disk_map import DiskMap
from unbraid.core.message import Message
from unbraid.formats.identity import Ids, fingerprint
from unbraid.text.languages.english import FUNCTION_WORDS
from unbraid.text.words import COMMON_WORDS

M = TypeVar("M", bound=Message)

_LONGEST_NAME = 8
"""In words."""
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])+")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,4}")
_PHONE = re.compile(
    r"(?<![\w+])(?:\+\d(?:[ ().\u00a0\u2011-]{0,2}\d){7,14}|\(?\d{3}\)?[ .-]\d{3}[.-]\d{4})(?!\d)"
)
_HANDLE = re.compile(r"(?<![\w/])@(?!Person\d|(?:everyone|here|channel|all|room)\b)!?(\w(?:[\w.-]{0,38}\w)?)")
_REFERENCES = ("reply_to", "thread_root", "parent", "thread", "topic")


class Pseudonyms:
    """Numbers people in the order that they first speak. Names are looked up only through `key`."""

    def __init__(
        self, numbers: dict[Any, int] | None = None, key: Callable[..., Hashable] = lambda *parts: parts
    ) -> None:
        self.numbers = numbers or {}
        self._key = lru_cache(maxsize=65_536)(key)
        self._count = max(self.numbers.values(), default=0)
        self._met: set[tuple[str | None, str | None]] = set()

    def meet(self, speaker: str | None, speaker_id: str | None) -> None:
        if (speaker, speaker_id) in self._met or not (speaker or speaker_id):
            return
        self._met.add((speaker, speaker_id))
        number = self._number(*_identity(speaker, speaker_id))
        for name in filter(None, (speaker, speaker_id)):
            self.numbers.setdefault(self._key("person", name.casefold()), number)
            words = _words(name)[:_LONGEST_NAME]
            if name == speaker or len(name) > 6:  # A short id would be taken for any number.
                self._learn(words, number)
        for word in _words(speaker or ""):
            if len(word) > 2 and not word.isdigit():
                self.numbers.setdefault(self._key("part", word), number)

    def known_as(self, name: str) -> str | None:
        number = self.numbers.get(self._key("person", name.strip().casefold()))
        return _pseudonym(number) if number else None

    def of(self, speaker: str | None, speaker_id: str | None) -> str:
        return _pseudonym(self._number(*_identity(speaker, speaker_id)))

    def in_text(self, text: str) -> str:
        text = self.in_names(_EMAIL.sub("[email]", text) if "@" in text else text)
        return _HANDLE.sub(self._stranger, _PHONE.sub("[phone]", text))

    def in_names(self, text: str, *, parts: bool = True) -> str:
        matches = list(_WORD.finditer(text))
        words = [_folded(match[0]) for match in matches]
        pieces, written, index = [], 0, 0
        while index < len(words):
            length, number = self._name_at(words, index, parts)
            start = matches[index].start()
            if number and (length > 1 or _can_be_name(text, matches[index])):
                pieces += [text[written:start], _pseudonym(number)]
                written = matches[index + length - 1].end()
            index += length
        return "".join(pieces) + text[written:]

    def _learn(self, words: list[str], number: int) -> None:
        for length in range(1, len(words)):
            self.numbers[self._key("start", *words[:length])] = 0
        self.numbers.setdefault(self._key("whole", *words), number)

    def _name_at(self, words: list[str], index: int, parts: bool) -> tuple[int, int | None]:
        """The longest name that starts here, in words, and whose it is."""
        found = 1, self.numbers.get(self._key("part", words[index])) if parts else None
        for stop in range(index + 1, min(index + _LONGEST_NAME, len(words)) + 1):
            if number := self.numbers.get(self._key("whole", *words[index:stop])):
                found = stop - index, number
            if self._key("start", *words[index:stop]) not in self.numbers:
                break
        return found

    def _stranger(self, handle: re.Match[str]) -> str:
        return "@" + _pseudonym(self._number("name", handle[1].casefold()))

    def _number(self, *identity: str) -> int:
        if (key := self._key(*identity)) not in self.numbers:
            self.numbers[key] = self._count = self._count + 1
        return self.numbers[key]


def pseudonymised(messages: Iterable[M], pseudonyms: Pseudonyms | None = None) -> Iterator[M]:
    """All are read before the first is given, since people are named before they speak."""
    pseudonyms = pseudonyms or Pseudonyms()
    with tempfile.TemporaryFile() as held:
        count = 0
        for message in messages:
            pseudonyms.meet(message.speaker, message.speaker_id)
            pickle.dump(message, held)
            count += 1
        held.seek(0)
        rewriter = _Rewriter(pseudonyms)
        for _ in range(count):
            yield rewriter.rewrite(pickle.load(held))


class _Rewriter:
    def __init__(self, pseudonyms: Pseudonyms) -> None:
        self._pseudonyms = pseudonyms
        self._channels: dict[str, str] = {}
        self._ids, self._new_ids = Ids(), DiskMap()

    def rewrite(self, message: M) -> M:
        pseudonyms, channel = self._pseudonyms, self._channel(message.channel)
        name = (
            pseudonyms.of(message.speaker, message.speaker_id)
            if message.speaker or message.speaker_id
            else None
        )
        speaker, text, id = message.speaker and name, pseudonyms.in_text(message.text), message.id
        # An id derived from the real name and text would confirm a guess at them.
        if id.startswith(fingerprint(message.speaker, message.time, message.text)):
            id = self._ids.derive(channel, fingerprint(speaker, message.time, text))
            self._new_ids[f"{channel}\0{message.id}"] = id
        references: dict[str, Any] = {
            field: self._new_ids.get(f"{channel}\0{target}", target)
            for field in _REFERENCES
            if (target := getattr(message, field, None))
        }
        return replace(
            message,
            text=text,
            id=id,
            channel=channel,
            speaker=speaker,
            speaker_id=message.speaker_id and name,
            permalink=None,
            thread_title=message.thread_title and pseudonyms.in_text(message.thread_title),
            **references,
        )

    def _channel(self, name: str) -> str:
        """A direct chat is named after a person."""
        if name not in self._channels:
            new = self._pseudonyms.in_names(name, parts=not name.islower())
            self._channels[name] = (
                f"{new} ({len(self._channels) + 1})" if new in self._channels.values() else new
            )
        return self._channels[name]


def _identity(speaker: str | None, speaker_id: str | None) -> tuple[str, str]:
    return ("id", speaker_id) if speaker_id else ("name", (speaker or "").casefold())


def _pseudonym(number: int) -> str:
    return f"Person{number}"


def _words(name: str) -> list[str]:
    return [_folded(word) for word in _WORD.findall(name)]


@lru_cache(maxsize=65_536)
def _folded(word: str) -> str:
    """Without case and Latin accents, which people leave out when they type a name."""
    if word.isascii():
        return word.lower()
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word.casefold()))


def _can_be_name(text: str, match: re.Match[str]) -> bool:
    """An everyday word or a single letter is a name only where it is used as one."""
    word, start, end = match[0], match.start(), match.end()
    if (
        len(word) > 1
        and not word.isdigit()
        and word.lower() not in FUNCTION_WORDS
        and word.lower() not in COMMON_WORDS
    ):
        return True
    if text[start - 1 : start] == "@" or (start == 0 and text[end : end + 1] in (":", ",")):
        return True
    opens_sentence = text[max(0, start - 3) : start].rstrip()[-1:] in ("", ".", "?", "!")
    return len(word) > 2 and word.istitle() and not opens_sentence
