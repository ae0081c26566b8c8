"""Which request each message answers, so that a chunk need not hold an answer without it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from unbraid.answers.requests.choosing import choose_heads
from unbraid.core.message import AnalyzedMessage
from unbraid.models.heads.requests.judging import judge_stream

_LIKELY = 0.35


class Line(NamedTuple):
    message: AnalyzedMessage
    is_request: bool
    answers: AnalyzedMessage | None


def with_requests(messages: Iterable[AnalyzedMessage]) -> Iterator[Line]:
    """By `lite`'s heads, which are quick and cut the same chunks on every machine."""
    for verdict in judge_stream(messages, choose_heads("lite").requests):
        request, chance = max(verdict.answers, key=lambda pair: pair[1], default=(None, 0.0))
        yield Line(verdict.message, bool(verdict.request), request if chance >= _LIKELY else None)
