"""What the request heads read in one text: its words, cues, and hashed words and pairs of words."""

import re
import zlib
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.text.glossing import gloss
from unbraid.text.languages import english, english_requests

BUCKETS = 8192
GRAMS = 96
ASKS = len(english_requests.CUES)
"""The column of the cue for a question mark."""
CUES = ASKS + 8
MOST_WORDS = 62

_FIRST_WORDS, _LAST_WORDS = 28, 14
_LAST_IN_SEQUENCE = 28
_KNOWN = {word.replace("'", "") for word in (*english.COMMON.split(), *english.FUNCTION_WORDS)}
_KNOWN |= english_requests.TELLING_WORDS | {"code", "0", "@"}
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`|\[<-code->\]", re.DOTALL)
_LINK = re.compile(r"https?://\S+|\[<-(?:link|issue)->\]")
_QUOTED = re.compile(r"^>.*$", re.MULTILINE)
_MENTION = re.compile(r"(?<!\w)@\S+")
_SENTENCE_END = re.compile(r"(?<=[.!?])[.!?]*+(?:\s+|$)|\n")
_NUMBER = re.compile(r"\d+")
_TOKEN = re.compile(r"\w+|[?!.,:@]")
_PLAIN = str.maketrans("’？؟！。", "'??!.")


class Wording(NamedTuple):
    grams: Ints
    """Padded with 0."""
    cues: Floats
    asks: bool
    """It has a question mark outside code, links and quotations."""
    is_idle: bool
    """Its only questions are check-ins or rhetorical."""


@lru_cache(maxsize=4096)
def read_wording(text: str) -> Wording:
    """`text` is a message as `Chat` has it: shortened, and without the names of the people present."""
    text, links, blocks = _prose(text)
    sentences = _sentences(text)
    lines = "\n".join(sentences)
    questions = [sentence for sentence in sentences if "?" in sentence]
    cues = [
        *(cue.search(lines) is not None for cue in english_requests.CUES),
        bool(questions),
        len(questions) > 1,
        lines.endswith("?"),
        np.log1p(max((sentence.count(" ") for sentence in questions), default=0)) / 2,
        np.log1p(len(sentences)) / 2,
        bool(links),
        bool(blocks),
        "@" in text,
    ]
    return Wording(_grams(text), np.array(cues, dtype=np.float32), bool(questions), _is_idle(sentences))


def _is_idle(sentences: list[str]) -> bool:
    questions = [sentence for sentence in sentences if "?" in sentence.lstrip("?")]
    rest = "\n".join(sentence for sentence in sentences if "?" not in sentence)
    return (
        bool(questions)
        and all(any(cue.search(each) for cue in english_requests.IDLE_QUESTIONS) for each in questions)
        and not any(cue.search(rest) for cue in english_requests.UNMARKED_REQUESTS)
    )


@lru_cache(maxsize=4096)
def word_sequence(text: str) -> tuple[str, ...]:
    """At most `MOST_WORDS`: a long text asks at its start or at its end."""
    text = _QUOTED.sub(" quote ", gloss(text).lower().translate(_PLAIN))
    text = _MENTION.sub(" @ ", _CODE.sub(" code ", _LINK.sub(" url ", text)))
    words = [word for word, _ in groupby(_words(_NUMBER.sub("0", text)))]
    del words[MOST_WORDS - _LAST_IN_SEQUENCE : -_LAST_IN_SEQUENCE]
    return tuple(words)


def says_solved(text: str) -> bool:
    return english_requests.SOLVED.search("\n".join(_sentences(_prose(text)[0]))) is not None


def cannot_answer(text: str) -> bool:
    """It only calls someone over, or asks back in a word or two. Such replies are too rare to be learnt."""
    rest = _MENTION.sub("", text).strip(" \n,").lower()
    return english_requests.BARE_QUESTION.fullmatch(rest) is not None if rest else "@" in text


def _prose(text: str) -> tuple[str, int, int]:
    """Without quotations, links and code, and how many links and pieces of code there were."""
    text, links = _LINK.subn(" url ", _QUOTED.sub("", gloss(text).lower().translate(_PLAIN)))
    text, blocks = _CODE.subn(" code ", text)
    return text, links, blocks


def _sentences(prose: str) -> list[str]:
    parts = (" ".join(part.split()) for part in _SENTENCE_END.split(_MENTION.sub("", prose)))
    return [sentence for sentence in map(_after_pleasantries, parts) if sentence]


def _after_pleasantries(sentence: str) -> str:
    start = 0
    while found := english.PLEASANTRY.match(sentence, start):
        start = found.end()
    return sentence[start:]


def _words(text: str) -> list[str]:
    return [english_requests.SPELLINGS.get(word, word) for word in _TOKEN.findall(text.replace("'", ""))]


def _grams(text: str) -> Ints:
    words = _words(text)
    if len(words) > _FIRST_WORDS + _LAST_WORDS:
        words = words[:_FIRST_WORDS] + words[-_LAST_WORDS:]
    # A rare word counts alone, and is a blank in a pair: "how do _" holds in every community.
    frame = ["^", *(word if word in _KNOWN else "_" for word in words), "$"]
    grams = [" ".join(frame[:3]), " ".join(frame[-3:]), *map(" ".join, pairwise(frame)), *words]
    numbers = [1 + zlib.crc32(gram.encode(errors="replace")) % (BUCKETS - 1) for gram in dict.fromkeys(grams)]
    return np.array(numbers + [0] * (GRAMS - len(numbers)), dtype=np.int64)
