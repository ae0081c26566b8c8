"""How likely it is that nobody replied to a question whose thread holds no reply.

The threads can be wrong. The messages that follow give that away, and a logistic regression weighs them.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from unbraid.core.message import AnalyzedMessage
from unbraid.text.mentions import NOBODY, find_mentions

HORIZON = 60
"""How many of the following messages are looked at."""


class Signs(NamedTuple):
    """Signs of a reply that was put in another thread."""

    named: float
    """Somebody names the asker."""
    elsewhere: float
    """The asker speaks in another thread, by a link that was inferred."""
    doubt: float
    """How doubtful the links of other people's next messages are, the nearest counting most."""


# From benchmarks/fit_silence.py, on Ubuntu IRC train.
_BIAS = 3.59
_WEIGHTS = Signs(named=-1.19, elsewhere=-0.49, doubt=-2.02)


def read_signs(question: AnalyzedMessage, following: Sequence[AnalyzedMessage]) -> Signs:
    people = [message for message in following if message.kind not in ("system", "bot")]
    mentions = find_mentions([question, *people])
    asker = mentions.speakers[0]
    named = elsewhere = False
    doubts = []
    for index, message in enumerate(people, start=1):
        if message.source == "native" or message.thread_root or message.thread == question.thread:
            continue
        if mentions.speakers[index] == asker:
            elsewhere = True
        else:
            named |= mentions.named[index, asker]
            if message.confidence is not None and mentions.addressees[index] == NOBODY:
                doubts.append((1 - message.confidence) * 0.8 ** (index - 1))
    return Signs(float(named), float(elsewhere), max(doubts, default=0.0))


def chance_of_silence(signs: Signs) -> float:
    logit = _BIAS + sum(weight * sign for weight, sign in zip(_WEIGHTS, signs, strict=True))
    return 1 / (1 + math.exp(-logit))
