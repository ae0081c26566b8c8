"""Read an agenda, and find where a meeting takes up each of its items."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import numpy as np

from unbraid.core.errors import InputError
from unbraid.formats.inputs.encodings import decode, encoding_of, telling_part
from unbraid.text.languages.english import FUNCTION_WORDS, stem
from unbraid.text.languages.english_chairing import opening_strength
from unbraid.text.speech import SpokenSentence

MOST_ITEMS = 200
_MOST_BYTES = 200_000
_MARKER = re.compile(
    r"(?:[-*+•◦▪–]|\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-z]|[ivx]{1,4})[.)]|\d{1,2}\.\d{1,2})\s+(?:\[[ x]\]\s)?"
)
_CLOCK = re.compile(r"^\d\d?:\d\d(?: ?[ap]m)?(?: ?[-–] ?\d\d?:\d\d(?: ?[ap]m)?)? ?[-–:]? ", re.IGNORECASE)
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_NOT_TITLE = re.compile(r"\(?<?https?://\S+|[(\[]\d+ ?min\w*[)\]]|\*\*|`|^#+ ")
_TERM = re.compile(r"[^\W\d_]+|\d+")

_OPENING, _BODY = 40, 240
"""Seconds: an item is named in the first, and discussed in the second."""
_APART = 45
_TOPIC_BONUS = 0.45
_ENOUGH = 0.7


def read_agenda(path: Path) -> list[str]:
    """Where some lines are a list, those are the items. Otherwise every line is one."""
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise InputError(f"{path} is too long for an agenda. Give a text file with one item a line.")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path of the agenda.") from None
    text = decode(content, encoding_of(telling_part(content))).lstrip("\ufeff")
    if "\0" in text:
        raise InputError(f"{path} is not text. Save the agenda as plain text, with one item a line.")
    lines = [" ".join(line.split())[:500] for line in text.splitlines()]
    unheaded = [line.lstrip("# ") for line in lines]
    listed = [line[marker.end() :] for line in unheaded if (marker := _MARKER.match(line))]
    items = [item for item in map(_title, listed or lines) if _TERM.search(item) and item.lower() != "agenda"]
    if not items:
        raise InputError(f"{path} has no items. Write the agenda with one item a line.")
    return items


def _title(line: str) -> str:
    return " ".join(_NOT_TITLE.sub("", _LINK.sub(r"\1", _CLOCK.sub("", line))).split()).strip(" :-–")


def align(
    items: Sequence[str], sentences: Sequence[SpokenSentence], starts: Collection[int]
) -> dict[int, int | None]:
    """The first sentence of each chapter, with the index of its item where it has one.

    An item begins where it is named and then discussed: best at one of the `starts` found without the agenda,
    else at an announcement. Items keep their order unless the words clearly say otherwise.
    """
    if len(items) > MOST_ITEMS:
        raise InputError(f"The agenda has {len(items):,} items, and the limit is {MOST_ITEMS}. Shorten it.")
    seconds = np.array([each.seconds for each in sentences])
    mentions = _Mentions(items, sentences)
    strengths = np.array([opening_strength(each.text) for each in sentences])
    is_start = np.isin(np.arange(len(sentences)), list(starts))
    begins_turn = np.diff([each.turn for each in sentences], prepend=-1) > 0
    places = np.flatnonzero(is_start | begins_turn | (strengths > 0))
    at = seconds[places]
    named, discussed = mentions.share(at, at + _OPENING), mentions.share(at, at + _BODY)
    evidence = named + 0.4 * discussed - 0.4 * mentions.share(at - _BODY / 2, at - _OPENING / 2)
    scores = evidence + (_TOPIC_BONUS * is_start + 0.08 * strengths)[places] * (discussed > 0.15) - _ENOUGH

    chosen = {int(places[place]): item for item, place in _in_order(scores, at)}
    free = [
        start for start in sorted(starts) if all(abs(seconds[start] - seconds[c]) >= _APART for c in chosen)
    ]
    for start in free:
        left = [item for item in range(len(items)) if item not in chosen.values()]
        column = scores[:, np.searchsorted(places, start)]
        if left and column[best := max(left, key=column.__getitem__)] > 0.2:
            chosen[start] = best
    chapters: dict[int, int | None] = dict.fromkeys([0, *free]) | chosen
    return _without_digressions(_filled_by_order(dict(sorted(chapters.items()))), mentions, seconds)


class _Mentions:
    def __init__(self, items: Sequence[str], sentences: Sequence[SpokenSentence]) -> None:
        wanted = [_terms(item) for item in items]
        sharing = Counter(term for terms in wanted for term in sorted(terms))
        said = [_terms(each.text) for each in sentences]
        self._times = {
            term: np.array(
                [each.seconds for each, terms in zip(sentences, said, strict=True) if term in terms]
            )
            for term in sharing
        }
        minutes = (sentences[-1].seconds - sentences[0].seconds) / 60 + 1
        # A word that is never heard was probably misheard, and one that is heard all the time marks nothing.
        weights = {
            term: math.log(1.5 + minutes / 3 / len(set(times // 60))) / sharing[term] ** 0.5
            if len(times)
            else 0.4
            for term, times in self._times.items()
        }
        self._weights = np.array([[weights[term] * (term in terms) for term in sharing] for terms in wanted])
        self._weights /= self._weights.sum(axis=1, keepdims=True) + 0.2

    def share(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """(items, stretches): how much of each item's wording is heard in each stretch of time."""
        heard = [
            np.searchsorted(times, stops) > np.searchsorted(times, starts) for times in self._times.values()
        ]
        return self._weights @ np.array(heard).reshape(len(heard), len(starts))


def _terms(text: str) -> set[str]:
    """Only a word's beginning counts, since captions misspell names."""
    words = (word for word in _TERM.findall(text.casefold()) if word not in FUNCTION_WORDS)
    return {stem(word)[:6] for word in words if len(word) > 1 or word.isdigit()}


def _in_order(scores: np.ndarray, seconds: np.ndarray) -> Iterable[tuple[int, int]]:
    """The (item, place) pairs of the highest total, with both rising."""
    earlier = np.searchsorted(seconds, seconds - _APART, side="right")
    # best[i, p] is the highest total for the first i items among the first p places.
    best = np.zeros((len(scores) + 1, len(seconds) + 1))
    for item, row in enumerate(scores):
        best[item + 1, 1:] = np.maximum.accumulate(np.maximum(best[item, 1:], best[item, earlier] + row))
    item, place = len(scores), len(seconds)
    while item and place:
        if best[item, place] == best[item, place - 1]:
            place -= 1
        elif best[item, place] == best[item - 1, place]:
            item -= 1
        else:
            yield item - 1, place - 1
            item, place = item - 1, earlier[place - 1]


def _filled_by_order(chapters: dict[int, int | None]) -> dict[int, int | None]:
    """Between two items that were found, as many chapters as there are items must be those items."""
    previous = None
    unnamed: list[int] = []
    for start, item in list(chapters.items()):
        if item is None:
            unnamed.append(start)
            continue
        between = range(item if previous is None else previous + 1, item)
        if len(between) == len(unnamed) and not set(between) & set(chapters.values()):
            chapters.update(zip(unnamed, between, strict=True))
        previous, unnamed = item, []
    return chapters


def _without_digressions(
    chapters: dict[int, int | None], mentions: _Mentions, seconds: np.ndarray
) -> dict[int, int | None]:
    """A chapter that is no item, and goes on in the words of the item before it, is part of that item."""
    times = seconds[list(chapters)]
    shares = mentions.share(times, np.minimum(np.append(times[1:], np.inf), times + _BODY))
    kept: dict[int, int | None] = {}
    current = None
    for column, (start, item) in enumerate(chapters.items()):
        if item is not None or current is None or shares[current, column] < 0.5:
            kept[start] = current = item
    return kept
