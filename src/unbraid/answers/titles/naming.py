"""A title that names: for speech, whose sentences are seldom fit to quote."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile

from unbraid.answers.titles.phrases import TOKEN, Phrase, joined, noun_phrases, parts
from unbraid.answers.titles.vocabulary import VAGUEST, Vocabulary
from unbraid.text.languages.english_chairing import opening_strength
from unbraid.text.languages.english_titles import BEFORE_ITEM, HESITATION, NAMES_ITEM
from unbraid.text.languages.english_vocabulary import root

_ROOM = 72
_OPENING_WORDS = 160
_OPENING_SENTENCES = 8
_HALF_AS_LIKELY = 35
"""After this many words, a phrase is half as likely to be the item's name."""
_ANNOUNCED = 2.0
_NAMED_BY_CHAIR = 1.5
"""The least that the chair's own name for an item is worth, though nobody repeats it."""
_NUMBERED = re.compile(r"\b(?:[A-Z]{2,5}[ -]?|(?:[A-Z]\w{1,20} ){1,2}#)\d{3,6}\b")
"""A ticket, a bill or a proposal."""
_QUOTED = re.compile(r'["“]([^"“”]{15,76})["”]')


def name(sentences: Sequence[str], vocabulary: Vocabulary) -> str:
    """What the item was introduced as, and then the phrases that the discussion kept returning to."""
    sentences = [HESITATION.sub("", sentence) for sentence in sentences]
    opening = " ".join(sentences[:3])
    if NAMES_ITEM.search(opening) and (read_out := _QUOTED.search(opening)) and read_out[1][0].isupper():
        return read_out[1].rstrip(".,")
    phrases = [list(noun_phrases(TOKEN.findall(sentence), vocabulary.names)) for sentence in sentences]
    introduced = max(_introductions(sentences, phrases, vocabulary), default=(0, ""))[1]
    recurring: list[str] = []
    ranked = _key_phrases(phrases, vocabulary)[:16]
    for score, phrase in ranked:
        so_far = " and ".join([introduced, *recurring])
        said, own = vocabulary.terms(so_far), vocabulary.terms(phrase)
        is_new = not own.keys() & said.keys()
        # A lone common word adds more doubt than meaning.
        is_clear = not (phrase.isalpha() and phrase.islower()) or (
            sum(said.values()) <= 1 and 1 in own.values()
        )
        if is_new and is_clear and score > 0.3 * ranked[0][0] and len(so_far + phrase) <= _ROOM:
            recurring.append(phrase)
            if len(recurring) == 2:
                break
    return ": ".join(filter(None, [introduced, " and ".join(recurring)]))


def _introductions(
    sentences: Sequence[str], phrases: Sequence[list[Phrase]], vocabulary: Vocabulary
) -> Iterator[tuple[float, str]]:
    """The phrases of the opening, each with how likely it is to be the item's name."""
    spoken = list(accumulate((sentence.count(" ") + 1 for sentence in sentences), initial=0))
    # The last words on one item often fall within the next.
    early = takewhile(lambda at: spoken[at] < _OPENING_WORDS // 2, range(len(sentences)))
    announcement = next((at for at in early if opening_strength(sentences[at]) >= 2), None)
    first = announcement or 0
    for at, sentence in enumerate(sentences):
        if spoken[at] - spoken[first] >= _OPENING_WORDS:
            return
        standing = 1 / (1 + (spoken[at] - spoken[first]) / _HALF_AS_LIKELY) if at >= first else 0.6
        tokens = TOKEN.findall(sentence)
        weights = {0: 1.6} if not at else {}
        for cue in NAMES_ITEM.finditer(sentence):
            start = len(TOKEN.findall(sentence[: cue.end()]))
            while start < len(tokens) and tokens[start].casefold() in BEFORE_ITEM:
                start += 1
            # "Anything else on the budget?" names the item before.
            weights[start] = 0.5 if "else" in cue[0] else _ANNOUNCED * (1.5 if at == announcement else 1)
        for start, words in [*phrases[at], *joined(tokens, phrases[at])]:
            phrase = " ".join(words)
            if worth := _worth(phrase, vocabulary):
                if at == announcement and start in weights and len(words) > 1:
                    worth = max(worth, _NAMED_BY_CHAIR)
                yield standing * weights.get(start, 1) * worth, phrase
        if number := _NUMBERED.search(sentence):
            yield standing * _ANNOUNCED * (1 + vocabulary.substance(number[0]) / 2), number[0]


def _key_phrases(phrases: Sequence[list[Phrase]], vocabulary: Vocabulary) -> list[tuple[float, str]]:
    """The best first: frequent, of several words, written as names, and first heard early."""
    spellings: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    early = set()
    for at, found in enumerate(phrases):
        for words in (part for phrase in found for part in parts(phrase.words)):
            key = tuple(root(word.casefold()) for word in words)
            spellings[key][" ".join(words)] += 1
            if at < _OPENING_SENTENCES:
                early.add(key)
    ranked = []
    for key, counts in spellings.items():
        if counts.total() > 1 or key in early:
            spelling = max(counts, key=counts.__getitem__)
            spread = math.log(1 + counts.total()) ** 0.5 if len(key) > 1 else 0.8
            standing = (1.8 if key in early else 1) * (1 if counts.total() > 1 else 0.6)
            ranked.append((spread * standing * _worth(spelling, vocabulary), spelling))
    return sorted(ranked, reverse=True)


def _worth(phrase: str, vocabulary: Vocabulary) -> float:
    if max(vocabulary.terms(phrase).values(), default=0) <= VAGUEST:
        return 0.0
    return vocabulary.substance(phrase, 0.55) * (1 if phrase.islower() else 1.2)
