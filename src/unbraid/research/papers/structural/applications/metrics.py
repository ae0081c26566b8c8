"""The measures of Table 5, for one example, from 0 to 1."""

import re
import string
from collections import Counter
from collections.abc import Sequence

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")


def score_ranking(scores: Sequence[float], answer: int) -> dict[str, float]:
    """A tie counts against the answer, so that scoring every option alike earns nothing."""
    rank = len(scores) - sum(score < scores[answer] for score in scores)
    return {"r_at_1": float(rank == 1), "mrr": 1 / rank}


def score_answer(predicted: str, answers: Sequence[str]) -> dict[str, float]:
    """As in SQuAD 2.0: against the closest answer, and only the empty string fits a question with none."""
    found = _words(predicted)
    accepted = [words for words in map(_words, answers) if words] or [[]]
    return {"em": float(found in accepted), "f1": max(_overlap(found, words) for words in accepted)}


def _words(text: str) -> list[str]:
    return _ARTICLE.sub(" ", text.lower().translate(_PUNCTUATION)).split()


def _overlap(found: list[str], gold: list[str]) -> float:
    if not found or not gold:
        return float(found == gold)
    return 2 * (Counter(found) & Counter(gold)).total() / (len(found) + len(gold))
