"""A message's text as the heads read it.

Stored models depend on every detail here: a change needs a new `FEATURE_VERSION`.
"""

import re
import zlib
from functools import lru_cache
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
CUE_COUNT = len(english.CUES)


class Words(NamedTuple):
    tokens: tuple[int, ...]
    content: frozenset[str]
    """The stems of the words that are not common."""
    length: int
    cues: tuple[bool, ...]
    salutes: bool
    """It opens as if addressed to someone."""


def _normalize(text: str) -> str:
    text = _URL.sub("url", text[:_READ_CHARACTERS].lower().replace("’", "'"))
    # Corpora that were tokenised must read the same as text that was not.
    return english.SPLIT_CLITIC.sub(r"\1", " ".join(text.split()))


def encoder_text(text: str) -> str:
    """What the encoder is given. Case and closing punctuation vary by community, so it sees neither."""
    text = _SALUTATION.sub("", _normalize(text))
    return text.rstrip(".?! ") or text


@lru_cache(maxsize=4096)
def read_words(text: str) -> Words:
    text = _normalize(text)
    words = _TOKEN.findall(text)
    leading, trailing = words[:LEADING], words[-TRAILING:]
    tokens = (
        *map(_token_id, leading),
        *[PADDING] * (LEADING - len(leading) + TRAILING - len(trailing)),
        *map(_token_id, trailing),
    )
    content = frozenset(english.stem(word) for word in words if len(word) > 1 and word not in COMMON_WORDS)
    cues = tuple(cue.search(text) is not None for cue in english.CUES)
    return Words(tokens, content, len(words), cues, _SALUTATION.match(text) is not None)


def _token_id(word: str) -> int:
    if word in COMMON_WORDS:
        return COMMON_WORDS[word]
    return COMMON_TOKENS + zlib.crc32(word.encode(errors="replace")) % (ALL_TOKENS - COMMON_TOKENS)
