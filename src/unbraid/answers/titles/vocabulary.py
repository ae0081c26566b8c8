"""Which words say what a passage is about."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from unbraid.core.message import Message
from unbraid.text.glossing import gloss
from unbraid.text.languages.english import stem
from unbraid.text.languages.english_titles import ADVERB, CALLS_BY_NAME, GLUE, VAGUE, VERBS

WORD = re.compile(r"\w(?:[\w'+#-]|[./](?=\w))*")


@lru_cache(maxsize=16384)
def specificity(word: str) -> float:
    """0 for a word of grammar or small talk, and 1 for one that could name a subject. In lower case."""
    if word in GLUE or word.removesuffix("'s") in GLUE or (len(word) < 2 and word.isascii()):
        return 0.0
    if not word.isascii() and gloss(word).isascii():
        return 0.0
    if (
        (word.isdigit() and len(word) != 4)
        or stem(word) in VERBS
        or stem(word) in VAGUE
        or ADVERB.fullmatch(word)
    ):
        return 0.25
    return 1.0


class Vocabulary:
    """Weighs a passage's words by how specific they are, and by how many of its parts use them."""

    def __init__(self, messages: Sequence[Message], parts: Sequence[str]) -> None:
        names = {message.speaker.casefold() for message in messages if message.speaker}
        self.names = names | {name.split()[0] for name in names if name.split()}
        self.names |= {(a or b).casefold() for part in parts for a, b in CALLS_BY_NAME.findall(part)}
        self._uses = Counter(term for part in parts for term in self.terms(part))

    def terms(self, text: str) -> dict[str, float]:
        words = (word for word in WORD.findall(text.casefold()) if word not in self.names)
        return {stem(word): weight for word in words if (weight := specificity(word))}

    def weights(self, text: str) -> list[float]:
        """Of the text's words, the highest first."""
        terms = self.terms(text).items()
        return sorted(
            (weight * (1 + math.log(self._uses[term] or 1)) for term, weight in terms), reverse=True
        )
