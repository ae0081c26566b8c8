"""Making a sentence fit a title, with the part that names its subject."""

import re
from collections.abc import Iterator
from itertools import chain

from unbraid.answers.titles.vocabulary import VAGUEST, Vocabulary, specificity, terms
from unbraid.text.languages.english_titles import (
    ASKS,
    CLAUSE,
    COURTESY,
    DEPENDENT,
    HEADLINE_GAPS,
    LEAD_IN,
    OBJECT,
    PADDING,
    PREAMBLE,
    STANDS_ALONE,
    STATES_SUBJECT,
    WAITING,
    WEAK_CLAUSE,
)

MAX_LENGTH = 80
_CLAUSES = 6
"""A title begins within this many."""
_CLAUSE_END = re.compile(r"[,;:]\s|\s[-–—(]")


def fitted(sentence: str, vocabulary: Vocabulary) -> str:
    """The sentence if it fits; else without its padding; else the run of clauses that says most."""
    if len(sentence) > MAX_LENGTH:
        sentence = PADDING.sub("", sentence)
    if len(sentence) <= MAX_LENGTH:
        return sentence

    def worth(option: tuple[float, str]) -> float:
        wholeness, text = option
        role = (1.1 if STATES_SUBJECT.search(text) else 1) * (0.8 if COURTESY.search(text) else 1)
        return wholeness * role * vocabulary.substance(text, 0.8)

    return max(chain(_clauses(sentence), _objects(sentence)), key=worth)[1]


def _clauses(sentence: str) -> Iterator[tuple[float, str]]:
    """Each with how well it stands alone."""
    breaks = list(CLAUSE.finditer(sentence))
    ends = [(0.95 if _ends_clause(sentence, each) else 0.7, each.start()) for each in breaks]
    ends += [(1.0, len(sentence))]
    whole = {end for wholeness, end in ends if wholeness > 0.9}
    ends += [(0.85, each.start()) for each in WEAK_CLAUSE.finditer(sentence)]
    for standing, start in _starts(sentence, breaks):
        for wholeness, end in ends:
            clause = sentence[start : min(end, start + 2 * MAX_LENGTH)].strip(" ,;:-")
            if len(clause) > MAX_LENGTH:
                wholeness, clause = 0.85 * wholeness, HEADLINE_GAPS.sub("", clause)
            if _fits(clause):
                last = _specificity(clause.rpartition(" ")[2])
                ends_well = end == len(sentence) or last > (0 if end in whole else VAGUEST)
                yield standing * wholeness * (1 if ends_well else 0.8), clause
        yield standing * 0.77, _cut_after_a_name(sentence[start:])
        yield standing * 0.76, _cut_after_a_name(HEADLINE_GAPS.sub("", sentence[start:]))


def _objects(sentence: str) -> Iterator[tuple[float, str]]:
    """What follows an opening that names nothing: "I wonder if there is a | way to dry mugs faster"."""
    for found in OBJECT.finditer(sentence, 0, MAX_LENGTH):
        if max(terms(sentence[: found.start()]).values(), default=0) > VAGUEST:
            return
        rest = CLAUSE.split(sentence[found.end() :], maxsplit=1)[0].partition(" and ")[0].rstrip("?")
        for end in [*(each.start() for each in WEAK_CLAUSE.finditer(rest, 0, 2 * MAX_LENGTH)), len(rest)]:
            phrase = rest[:end] if end <= MAX_LENGTH else HEADLINE_GAPS.sub("", rest[:end])
            if _fits(phrase) and _specificity(phrase.rpartition(" ")[2]):
                yield 0.85 if end == len(rest) else 0.77, phrase


def _fits(part: str) -> bool:
    """With no bracket or quotation left open."""
    is_closed = all(part.count(opens) == part.count(closes) for opens, closes in ("()", "“”"))
    return MAX_LENGTH // 4 <= len(part) <= MAX_LENGTH and is_closed and part.count('"') % 2 == 0


def _starts(sentence: str, breaks: list[re.Match[str]]) -> Iterator[tuple[float, int]]:
    clauses = [0, *(each.end() for each in breaks[:_CLAUSES] if "(" not in each[0])]
    for number, start in enumerate(clauses):
        after_comma = sentence.endswith(", ", 0, start)
        while lead_in := LEAD_IN.match(sentence, start):
            start, after_comma = lead_in.end(), False
        if start == len(sentence) or (after_comma and not STANDS_ALONE.match(sentence, start)):
            continue
        standing = 0.85 * 0.96**number * (0.7 if DEPENDENT.match(sentence, start) else 1) if number else 1
        if sentence.endswith("?") and ASKS.match(sentence, start):
            standing = 1.05
        yield standing, start
        if preamble := PREAMBLE.match(sentence[start:]):
            yield 0.97 * standing, start + preamble.end()


def _ends_clause(sentence: str, mark: re.Match[str]) -> bool:
    """Not so after "when I tried it", which waits for its main clause, or within a list."""
    is_first = not CLAUSE.search(sentence, 0, mark.start())
    return not (is_first and WAITING.match(sentence)) and "," not in sentence[mark.end() : mark.end() + 15]


def _specificity(word: str) -> float:
    return specificity(word.strip("?,.:;\"'()").casefold())


def _cut_after_a_name(text: str) -> str:
    words = text[:MAX_LENGTH].split(" ")[:-1]
    kept = next((n for n in range(len(words), 4, -1) if _specificity(words[n - 1]) > VAGUEST), 0)
    return " ".join(words[:kept]).rstrip(",;:") + "…" if kept and len(text) > MAX_LENGTH else shorten(text)


def shorten(text: str, limit: int = MAX_LENGTH) -> str:
    """`text` on one line, cut at a clause or a word where it is longer than `limit`."""
    line = " ".join(text[: limit * 20].split())
    if len(line) <= limit:
        return line
    head = line[: limit - 1]
    clauses = [found.start() for found in _CLAUSE_END.finditer(head) if found.start() > limit * 2 // 3]
    cut = clauses[-1] if clauses else head.rfind(" ")
    return (head[:cut] if cut > limit // 2 else head).rstrip(" ,;:-") + "…"
