"""A title that names: for speech, whose sentences are seldom fit to quote."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from unbraid.answers.titles.vocabulary import WORD, Vocabulary, specificity
from unbraid.text.languages.english import stem
from unbraid.text.languages.english_titles import ADVERB, ARTICLES, JOINERS, NAMES_ITEM, VERBS

_LONGEST_NAME = 7
_LONGEST_PHRASE = 4
_ROOM = 60
_ANNOUNCED_WITHIN = 120
"""Words from the start."""
_TOKEN = re.compile(rf"{WORD.pattern}|[^\w\s]")
_NUMBERED = re.compile(r"\b(?:[A-Z]{2,5}[ -]?|(?:[A-Z]\w{1,20} ){1,2}#)\d{3,6}\b")
"""A ticket, a bill or a proposal."""
_QUOTED = re.compile(r'["“]([^"“”]{15,76})["”]')
_HESITATION = re.compile(r",? \b(?:u[hm]+|like|you know|kind of|sort of|yeah)\b,?", re.IGNORECASE)


def name(sentences: Sequence[str], vocabulary: Vocabulary) -> str:
    """What the chair called the item, and then the phrase that the discussion kept returning to."""
    sentences = [_HESITATION.sub("", sentence) for sentence in sentences]
    opening = " ".join(sentences[:3])
    if NAMES_ITEM.search(opening) and (read_out := _QUOTED.search(opening)) and read_out[1][0].isupper():
        return read_out[1].rstrip(".,")
    announced = _announced(sentences, vocabulary)
    parts = [announced] if announced else []
    for phrase in _key_phrases(sentences, vocabulary)[:8]:
        so_far = " ".join(parts)
        says_enough = sum(weight == 1 for weight in vocabulary.terms(so_far).values()) >= 3
        if len(parts) == 2 or (says_enough and not _NUMBERED.fullmatch(so_far)):
            break
        is_new = not vocabulary.terms(phrase).keys() & vocabulary.terms(so_far).keys()
        if (
            is_new
            and (not parts or " " in phrase or (" " not in so_far and not phrase.islower()))
            and len(so_far) + len(phrase) <= _ROOM
        ):
            parts.append(phrase)
    return (": " if announced else " and ").join(parts)


def _announced(sentences: Sequence[str], vocabulary: Vocabulary) -> str:
    best, spoken = (1.1, ""), 0
    for at, sentence in enumerate(sentences):
        # "Anything else on the budget?" names an item at its end, but at its start it names the one before.
        is_closing = at >= max(len(sentences) - 4, len(sentences) // 2)
        if spoken < _ANNOUNCED_WITHIN or is_closing:
            for cue in NAMES_ITEM.finditer(sentence):
                if ("else" in cue[0]) == is_closing or len(sentences) < 8:
                    words = _noun_phrase(_TOKEN.findall(sentence[cue.end() :]), vocabulary)
                    weights = vocabulary.weights(phrase := " ".join(words))
                    substance = sum(weight * 0.7**rank for rank, weight in enumerate(weights))
                    substance *= len(weights) > 1 or substance > 1.5
                    best = max(best, (substance * (0.7 if is_closing else 1 - spoken / 200), phrase))
        if spoken < _ANNOUNCED_WITHIN and (number := _NUMBERED.search(sentence)):
            best = max(best, ((1 + sum(vocabulary.weights(number[0]))) * (1 - spoken / 200), number[0]))
        spoken += sentence.count(" ") + 1
    return best[1]


def _noun_phrase(tokens: Sequence[str], vocabulary: Vocabulary) -> list[str]:
    """The words that open `tokens` and name something, with the prepositions between them."""
    words: list[str] = []
    for at, token in enumerate(tokens):
        lower = token.casefold()
        if _is_naming(token, vocabulary) and not (words and words[-1] == "to" and stem(lower) in VERBS):
            words.append(token)
        elif words and lower in JOINERS:
            words.append(lower)
        elif words or at > 4 or lower not in ARTICLES | JOINERS | {",", "is", "was", "then", "here"}:
            break
    if len(words) > _LONGEST_NAME:
        del words[
            max((at for at in range(_LONGEST_NAME + 1) if words[at] in JOINERS), default=_LONGEST_NAME) :
        ]
    while words and (words[-1] in JOINERS or stem(words[-1].casefold()) in VERBS):
        words.pop()
    return words


def _is_naming(token: str, vocabulary: Vocabulary) -> bool:
    lower = token.casefold()
    if lower in vocabulary.names or ADVERB.fullmatch(lower) or not token[0].isalnum():
        return False
    return token.isdigit() or (specificity(lower) > 0 and stem(lower) not in VERBS and "'" not in lower)


def _key_phrases(sentences: Sequence[str], vocabulary: Vocabulary) -> list[str]:
    """The best first: frequent, of several words, written as names, and first heard early."""
    counts: Counter[tuple[str, ...]] = Counter()
    spellings: dict[tuple[str, ...], Counter[str]] = {}
    first: dict[tuple[str, ...], int] = {}
    for at, sentence in enumerate(sentences):
        for words in _runs(sentence, vocabulary):
            key = tuple(stem(word.casefold()) for word in words)
            counts[key] += 1
            spellings.setdefault(key, Counter())[" ".join(words)] += 1
            first.setdefault(key, at)

    def score(key: tuple[str, ...]) -> float:
        spelling = spellings[key].most_common(1)[0][0]
        weights = vocabulary.weights(spelling)
        is_name = not spelling.islower()
        spread = math.log(0.4 + counts[key]) * (1 if len(key) > 1 else 0.35 + 0.2 * is_name)
        return spread * sum(weights[:3]) ** 0.7 * (1.3 if first[key] < 8 else 1)

    specific = [key for key in counts if 1 in vocabulary.terms(next(iter(spellings[key]))).values()]
    specific = [key for key in specific if counts[key] > 1] or specific
    return [spellings[key].most_common(1)[0][0] for key in sorted(specific, key=score, reverse=True)]


def _runs(sentence: str, vocabulary: Vocabulary) -> Iterator[list[str]]:
    """Every few naming words in a row that could end a noun phrase."""
    run: list[str] = []
    for at, token in enumerate(_TOKEN.findall(sentence)):
        if not _is_naming(token, vocabulary) or (run and run[-1].casefold() == token.casefold()):
            run = []
            continue
        run.append(token.lower() if not at and token.istitle() else token)
        if not token.endswith("ed"):
            starts = range(max(0, len(run) - _LONGEST_PHRASE), len(run))
            yield from (run[start:] for start in starts if not run[start].isdigit() or len(run[start]) > 3)
