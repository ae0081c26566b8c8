"""The noun phrases of a spoken sentence, found from the words that cannot be part of one."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from unbraid.answers.titles.vocabulary import WORD, specificity
from unbraid.text.languages.english_titles import ARTICLES, BEFORE_INFINITIVE, BEFORE_VERB, JOINERS
from unbraid.text.languages.english_vocabulary import ADVERB, QUALITIES, VAGUE, VERBS

TOKEN = re.compile(rf"#\d+|{WORD.pattern}|[^\w\s]")
_LONGEST_JOINED = 7
_LONGEST_PART = 4


class Phrase(NamedTuple):
    start: int
    """Its place among the sentence's tokens."""
    words: list[str]


def noun_phrases(tokens: Sequence[str], names: Container[str]) -> Iterator[Phrase]:
    """Each run of naming words, up to the last that could end a phrase. People's `names` are none."""
    start = stop = 0
    words = ["", "", *map(str.casefold, tokens), "."]
    for at, (earlier, before, word) in enumerate(zip(words, words[1:], words[2:], strict=False)):
        is_verb = before in BEFORE_VERB or (before == "to" and earlier in BEFORE_INFINITIVE)
        is_count = at == start and _is_count(word)
        if not _is_naming(word) or is_verb or is_count or word == before or word in names:
            if stop > start:
                first = max(start, stop - _LONGEST_JOINED)
                yield Phrase(first, _spelled(tokens, first, stop))
            start = stop = at + 1
        elif _ends_phrase(word):
            stop = at + 1


def joined(tokens: Sequence[str], phrases: Sequence[Phrase]) -> Iterator[Phrase]:
    """The pairs of them with a preposition between: "timeline for the launch"."""
    for first, second in pairwise(phrases):
        between = [token.casefold() for token in tokens[first.start + len(first.words) : second.start]]
        words = [*first.words, *between, *second.words]
        is_link = len(between) in (1, 2) and between[0] not in ARTICLES and JOINERS.issuperset(between)
        if is_link and len(words) <= _LONGEST_JOINED:
            yield Phrase(first.start, words)


def parts(words: Sequence[str]) -> Iterator[Sequence[str]]:
    """The shorter phrases within one, and itself if it is short."""
    for stop in range(1, len(words) + 1):
        if _ends_phrase(words[stop - 1].casefold()):
            starts = range(max(0, stop - _LONGEST_PART), stop)
            yield from (words[start:stop] for start in starts if not _is_count(words[start]))


@lru_cache(maxsize=16384)
def _is_naming(word: str) -> bool:
    if not word[-1].isalnum() or "'" in word or ADVERB.fullmatch(word):
        return False
    is_noun = word in VAGUE and not word.endswith(("ed", "ing"))
    return word.isdigit() or (specificity(word) > 0 and (is_noun or word not in VERBS))


def _is_count(word: str) -> bool:
    return word.isdigit() and len(word) < 4


def _ends_phrase(word: str) -> bool:
    return word not in QUALITIES and (word.endswith("eed") or not word.endswith("ed"))


def _spelled(tokens: Sequence[str], start: int, stop: int) -> list[str]:
    """Without the capital that only opens a sentence."""
    words = list(tokens[start:stop])
    if not start and words[0].istitle() and not (words[1:] and words[1].istitle()):
        words[0] = words[0].lower()
    return words
