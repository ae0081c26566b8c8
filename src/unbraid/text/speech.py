"""The turns of a meeting as sentences, each with the moment at which it was said."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate, islice, pairwise
from statistics import median
from typing import NamedTuple

from unbraid.core import clock
from unbraid.core.message import Message
from unbraid.text.languages.english_chairing import HONORIFICS

WORDS_A_MINUTE = 150
"""The pace that is assumed where a transcript has no times."""

_SLOWEST_PACE = 80
"""Words a minute. Whatever more time passes before the next turn is silence."""
_SHORTEST_MEETING = 900
"""Words. Without times to go by, anything shorter is read as a dialogue."""
_LONGEST_SENTENCE = 36
"""Words. Live captions may run on for a minute without a full stop."""
_MOST_SENTENCES = 200
_NO_HONORIFIC = "".join(rf"(?<!\b{title}\.)" for title in HONORIFICS)
_SENTENCE = re.compile(rf"\S.*?(?:[.?!…؟]{_NO_HONORIFIC}[\"'”’)]{{0,2}}(?=\s)|[。？！]|$)", re.MULTILINE)
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{1,2}|[^\W\u3040-\u30ff\u4e00-\u9fff][\w'’-]*")


class SpokenSentence(NamedTuple):
    text: str
    words: int
    turn: int
    """The index of its message."""
    nearest_turn: int
    """The turn that begins nearest to it: its own, or the next."""
    seconds: float
    """On the scale of `clock.seconds`; from the first turn where there are no times."""


def count_words(text: str) -> int:
    """Two characters make a word in the scripts that have no spaces."""
    return len(_WORD.findall(text))


def is_spoken(message: Message) -> bool:
    return message.kind == "message" and _WORD.search(message.text) is not None


def is_speech(messages: Sequence[Message]) -> bool:
    """Whether one conversation was spoken: nobody types at this pace, and no dialogue runs this long."""
    turns = [message for message in messages if is_spoken(message)]
    if not turns or any(message.kind == "bot" for message in messages):
        return False
    words = [count_words(turn.text) for turn in turns]
    if len({turn.time for turn in turns}) < 3:
        return sum(words) >= _SHORTEST_MEETING
    starts = _starts(turns, words)
    # The median passes over breaks, and a run of turns over the short ones and a coarse clock.
    runs = [(at, min(at + 8, len(turns) - 1)) for at in range(0, len(turns) - 1, 8)]
    paces = [60 * sum(words[at:end]) / max(starts[end] - starts[at], 1) for at, end in runs]
    return median(paces) >= _SLOWEST_PACE


def spoken_sentences(messages: Sequence[Message]) -> list[SpokenSentence]:
    """What was said, without notices and the meeting's chat. Within a turn, time is shared out by words."""
    indices = [index for index, message in enumerate(messages) if is_spoken(message)]
    texts = [split_sentences(messages[index].text) for index in indices]
    words = [[count_words(text) for text in turn] for turn in texts]
    starts = _starts([messages[index] for index in indices], [sum(turn) for turn in words])
    sentences = []
    for at, index in enumerate(indices):
        total, span = sum(words[at]), starts[at + 1] - starts[at]
        pace = min(span / total, 60 / _SLOWEST_PACE)
        for text, count, before in zip(texts[at], words[at], accumulate(words[at], initial=0), strict=False):
            is_late = 2 * before * pace > span and at + 1 < len(indices)
            nearest = indices[at + 1] if is_late else index
            sentences.append(SpokenSentence(text, count, index, nearest, starts[at] + before * pace))
    return sentences


def split_sentences(text: str) -> list[str]:
    """All of a turn but its white space, in order."""
    found = _SENTENCE.finditer(text)
    pieces, end = [], 0
    for sentence in islice(found, _MOST_SENTENCES):
        words, end = sentence[0].split(), sentence.end()
        count = math.ceil(len(words) / _LONGEST_SENTENCE)
        edges = [len(words) * piece // count for piece in range(count + 1)]
        pieces += [" ".join(words[start:stop]) for start, stop in pairwise(edges)]
    return [*pieces, rest] if (rest := " ".join(text[end:].split())) else pieces


def _starts(turns: Sequence[Message], words: Sequence[int]) -> list[float]:
    """When each turn began, and when the last one ended. Turns with no time of their own share the gap."""
    stamps = clock.seconds(turns).tolist()
    spoken = [count * 60 / WORDS_A_MINUTE for count in accumulate(words, initial=0)]
    known = [at for at, stamp in enumerate(stamps) if stamp > (stamps[at - 1] if at else -math.inf)]
    if not known:
        return spoken
    starts: list[float] = []
    for at, end in pairwise([*known, len(turns)]):
        scale = (stamps[end] - stamps[at]) / (spoken[end] - spoken[at]) if end < len(turns) else 1
        starts += [stamps[at] + (each - spoken[at]) * scale for each in spoken[at:end]]
    return [*starts, starts[-1] + spoken[-1] - spoken[-2]]
