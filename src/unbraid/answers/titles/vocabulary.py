"""Which words say what a passage is about."""

import math
import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from unbraid.core.message import Message
from unbraid.text.glossing import gloss
from unbraid.text.languages.english_titles import CALLS_BY_NAME
from unbraid.text.languages.english_vocabulary import ADVERB, EVERYDAY, GLUE, QUALITIES, VAGUE, VERBS, root

WORD = re.compile(r"\w(?:[\w'+#-]|[./](?=\w))*")
VAGUEST = 0.2


@lru_cache(maxsize=16384)
def specificity(word: str) -> float:
    """0 for a word of grammar or small talk, and 1 for one that could name a subject. In lower case."""
    word = word if word in GLUE else word.removesuffix("'s")
    if word in GLUE or (len(word) < 2 and word.isascii()) or (not word.isascii() and gloss(word).isascii()):
        return 0.0
    if word in VERBS or word in VAGUE or word in QUALITIES or ADVERB.fullmatch(word):
        return VAGUEST
    if not any(map(str.isalpha, word)):
        return 0.6 if word.isdigit() and len(word) > 3 else VAGUEST
    return 0.6 if word in EVERYDAY else 1.0


def terms(text: str, names: Container[str] = ()) -> dict[str, float]:
    """The root and the specificity of each word that has any."""
    words = WORD.findall(text.casefold())
    return {root(word): weight for word in words if (weight := specificity(word)) and word not in names}


class Background:
    """A whole meeting. What is said throughout it does not tell one chapter from another."""

    def __init__(self, messages: Sequence[Message], sentences: Sequence[str]) -> None:
        called = {(a or b).casefold() for sentence in sentences for a, b in CALLS_BY_NAME.findall(sentence)}
        self.names = _speakers_names(messages) | called
        self.size = len(sentences)
        self.uses = _uses(sentences)


@dataclass(frozen=True)
class Vocabulary:
    """Weighs a passage's words by how specific they are, and by how much it dwells on them."""

    names: set[str]
    """Of people, who are no subject."""
    prominence: dict[str, float]

    @classmethod
    def of_chat(cls, messages: Sequence[Message], texts: Sequence[str]) -> "Vocabulary":
        # Within bounds, or the later part of a long thread would choose its title.
        repeated = {term: 1.3 if uses == 2 else 1.5 for term, uses in _uses(texts).items() if uses > 1}
        return cls(_speakers_names(messages), repeated)

    @classmethod
    def of_speech(cls, sentences: Sequence[str], size: int, meeting: Background) -> "Vocabulary":
        """`size` counts the passage's sentences, of which these may be only the first."""
        against_rest = min(len(sentences) / max(meeting.size - size, 1), 1)
        prominence = {}
        for term, uses in _uses(sentences).items():
            elsewhere = max(0, meeting.uses[term] - uses * size / len(sentences))
            own_share = uses / (uses + (0.3 * against_rest + 0.01) * elsewhere)
            prominence[term] = (0.7 + 0.8 * math.log(uses)) * own_share
        return cls(meeting.names, prominence)

    def terms(self, text: str) -> dict[str, float]:
        return terms(text, self.names)

    def substance(self, text: str, fading: float = 0.7) -> float:
        """About 1 for a specific word. Each further word counts for less, by `fading`."""
        weights = [weight * self.prominence.get(term, 1) for term, weight in self.terms(text).items()]
        return sum(weight * fading**rank for rank, weight in enumerate(sorted(weights, reverse=True)))


def _uses(texts: Iterable[str]) -> Counter[str]:
    return Counter(term for text in texts for term in terms(text))


def _speakers_names(messages: Iterable[Message]) -> set[str]:
    names = {speaker.casefold() for speaker in {message.speaker for message in messages} if speaker}
    return names | {name.split()[0] for name in names if name.split()}
