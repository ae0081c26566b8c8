"""A message's text as the heads read it.

Stored models depend on every detail here: a change needs a new `FEATURE_VERSION`.
"""

import re
import zlib
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from unbraid.text.languages import english

COMMON_WORDS = {word: number for number, word in enumerate(english.COMMON.split(), start=2)}
"""Words that say how a message functions rather than what it is about, with their token ids."""

PADDING, RARE = 0, 1
COMMON_TOKENS = len(COMMON_WORDS) + 2
ALL_TOKENS = 4096
LEADING, TRAILING = 18, 2
"""A message's tokens are its first `LEADING` and its last `TRAILING`."""

_READ_CHARACTERS = 1000
_URL = re.compile(r"(?:https?://|www\.)\S+")
_SALUTATION = re.compile(r"^[^\s:]{2,32}: +")
_TOKEN = re.compile(r"\w+(?:['./-]\w+)*|\.{2,}|[^\w\s]")
_ASCII_TOKEN = re.compile(_TOKEN.pattern, re.ASCII)
"""The same on such text, and much quicker."""
CUE_COUNT = len(english.CUES)
_WORD_CUES = [(number, cue.words) for number, cue in enumerate(english.CUES) if cue.words]
_CUE_WORD = re.compile(rf"\b(?:{'|'.join(f'({words})' for _, words in _WORD_CUES)})\b")
_CUE_MARKS = [
    (number, re.compile(mark).search) for number, cue in enumerate(english.CUES) for mark in cue.marks
]


class Words(NamedTuple):
    tokens: tuple[int, ...]
    content: frozenset[str]
    """The stems of the words that are not common."""
    length: int
    cues: tuple[bool, ...]
    salutes: bool
    """It opens as if addressed to someone."""


@lru_cache(maxsize=1024)
def _normalize(text: str) -> str:
    text = _URL.sub("url", text[:_READ_CHARACTERS].lower().replace("’", "'"))
    # Corpora that were tokenised must read the same as text that was not.
    return english.SPLIT_CLITIC.sub(itemgetter(1), " ".join(text.split()))


@lru_cache(maxsize=4096)
def encoder_text(text: str) -> str:
    """What the encoder is given. Case and closing punctuation vary by community, so it sees neither."""
    text = _SALUTATION.sub("", _normalize(text))
    return text.rstrip(".?! ") or text


@lru_cache(maxsize=4096)
def read_words(text: str) -> Words:
    text = _normalize(text)
    words = (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text)
    ids, stems, cued = zip(*map(_read_word, words), strict=True) if words else ((), (), ())
    leading, trailing = ids[:LEADING], ids[-TRAILING:]
    tokens = leading + (PADDING,) * (LEADING - len(leading) + TRAILING - len(trailing)) + trailing
    cues = [False] * CUE_COUNT
    for number in chain([number for number, search in _CUE_MARKS if search(text)], *filter(None, cued)):
        cues[number] = True
    content = frozenset(filter(None, stems))
    return Words(tokens, content, len(words), tuple(cues), _SALUTATION.match(text) is not None)


@lru_cache(maxsize=16384)
def _read_word(word: str) -> tuple[int, str, list[int]]:
    """Its token, its stem unless it is common, and the numbers of its cues."""
    cues = [_WORD_CUES[(match.lastindex or 0) - 1][0] for match in _CUE_WORD.finditer(word)]
    if word in COMMON_WORDS:
        return COMMON_WORDS[word], "", cues
    token = COMMON_TOKENS + zlib.crc32(word.encode(errors="replace")) % (ALL_TOKENS - COMMON_TOKENS)
    return token, english.stem(word) if len(word) > 1 else "", cues
