"""A message's text as the heads read it.

Stored models depend on every detail here: a change needs a new `FEATURE_VERSION`.
"""

import re
import zlib
from functools import lru_cache
from typing import NamedTuple

_COMMON = """
? ! . , ... : ) ( url a about actually after again agree ah all already alright also always am an and
another any anybody anyone anything anyway are as ask at back bad be because been before being best better
both btw but by bye can can't cheers cool could did didn't different do does doesn't doing don't done either
else even ever everyone fine first for from get getting give go going good got great guess guys had haha has
have haven't having he heh hello help her here hey hi him his hm hmm how however i i'd i'll i'm i've idea if
im in instead into is isn't it it's its just know last let let's like lol look looking looks make many may
maybe me mean might more most much must my need never new next nice no nope not nothing now np of off oh ok
okay on one only or other our out over people please probably problem question quite really right said same
say see seems she should so some someone something sorry sounds still such sure take tell than thank thanks
that that's thats the their them then there there's these they thing things think this those though thought
thx time to too tried true try trying u uh um up us use used using very wait want was way we we're welcome
well were what what's when where which while who why will with without won't work working works would wow
yea yeah yep yes yet you you'll you're your yup dont cant doesnt mm mm-hmm gonna kind sort yo morning night
lot bit two
"""
COMMON_WORDS = {word: number for number, word in enumerate(_COMMON.split(), start=2)}
"""Words that say how a message functions rather than what it is about, with their token ids."""

PADDING, RARE = 0, 1
COMMON_TOKENS = len(COMMON_WORDS) + 2
ALL_TOKENS = 4096
LEADING, TRAILING = 18, 2
"""A message's tokens are its first `LEADING` and its last `TRAILING`."""

_READ_CHARACTERS = 1000
_URL = re.compile(r"(?:https?://|www\.)\S+")
_SPLIT_CLITIC = re.compile(r" (n't|'(?:s|m|re|ve|ll|d))\b")
_SALUTATION = re.compile(r"^[^\s:]{2,32}: +")
_TOKEN = re.compile(r"\w+(?:['./-]\w+)*|\.{2,}|[^\w\s]")
_CUES = tuple(
    re.compile(pattern)
    for pattern in (
        r"\?",
        r"\?\W*$",
        r"^(?:(?:so|and|but|ok|hi|hey)\W+)?(?:how|what|why|where|when|who|which)\b",
        r"^(?:is|are|can|could|do|does|did|has|have|will|would|should)\b",
        r"\b(?:any|some)(?:one|body)\b|\bguys\b|\beveryone\b",
        r"^(?:hi|hey|hello|hiya|yo|(?:good )?(?:morning|evening))\b",
        r"\b(?:thanks?|thx|ty|cheers)\b",
        r"\b(?:lol|lmao|haha+|hehe*|rofl|xd)\b|[:;=]-?[)(dp](?!\w)|[\U0001f300-\U0001faff]",
        r"\byour?\b|\bu\b",
        r"\b(?:i|my|me)\b",
        r"^(?:and|but|or|also|so|because|then|which)\b",
        r"^[!/]\w",
        r"\burl\b",
        r"[`{}=$]|\w/\w| --?\w",
        r"^\*\w|\w\*$|^s/",
    )
)
CUE_COUNT = len(_CUES)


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
    return _SPLIT_CLITIC.sub(r"\1", " ".join(text.split()))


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
    content = frozenset(_stem(word) for word in words if len(word) > 1 and word not in COMMON_WORDS)
    cues = tuple(cue.search(text) is not None for cue in _CUES)
    return Words(tokens, content, len(words), cues, _SALUTATION.match(text) is not None)


def _token_id(word: str) -> int:
    if word in COMMON_WORDS:
        return COMMON_WORDS[word]
    return COMMON_TOKENS + zlib.crc32(word.encode(errors="replace")) % (ALL_TOKENS - COMMON_TOKENS)


def _stem(word: str) -> str:
    for suffix in ("ing", "ed", "s"):
        if word.endswith(suffix) and len(word) > len(suffix) + 2:
            return word.removesuffix(suffix).removesuffix("e")
    return word.removesuffix("e")
