"""Follow each request for help to its outcome. Memory grows with the requests, not the messages."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from unbraid.answers.requests.bursts import LiveBursts
from unbraid.answers.requests.choosing import Judge, choose_heads
from unbraid.answers.requests.roles import Names, Roles, is_person
from unbraid.core.clock import seconds
from unbraid.core.message import AnalyzedMessage, Message
from unbraid.models.heads.requests.judging import Verdict, judge_stream
from unbraid.models.heads.requests.scene import person

Status = Literal["open", "too-recent", "withdrawn", "answered"]

WAIT_MINUTES = 15.0
_WAIT_MESSAGES = 40
"""A busy channel has moved on after this many messages, however few minutes they took."""
_WAIT_MESSAGES_WITHOUT_TIMES = 5
_NEARLY_AS_LIKELY = 0.6
"""The answer is the first reply whose probability is at least this share of the highest."""
_SOMEONE_HELPED = 0.3
"""Where the asker says that it is solved, this probability of an answer gives someone else the credit."""
_REMEMBERED_REPLIES = 2000


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """A request for help, and what became of it."""

    message: AnalyzedMessage
    status: Status
    """`withdrawn`: the asker wrote "never mind", or solved it alone."""
    confidence: float
    """The probability that it is a request, and has this status."""
    replies: int
    """How many messages other people wrote in reply, answers or not."""
    answer: AnalyzedMessage | None = None
    seconds_to_answer: float | None = None
    confirmation: AnalyzedMessage | None = None
    """Where the asker says that it is solved."""
    burst: Sequence[AnalyzedMessage] = field(default=(), compare=False, repr=False)
    """The request among the lines that were sent with it, where those are known."""


def find_questions(
    messages: Iterable[AnalyzedMessage],
    *,
    wait_minutes: float = WAIT_MINUTES,
    model: Judge = None,
    bots: Names = (),
    staff: Names = (),
) -> list[Question]:
    """Every request for help among analysed messages, in the order asked.

    Args:
        messages: The records of whole channels, in order.
        wait_minutes: An unanswered request this close to the end of the log is `too-recent`.
        model: Whose heads judge. By default those of `default` if its encoder is on this machine, else those
            of `lite`, which are quicker. They also stand in for a model that has none.
        bots: Names or ids of speakers who never ask or answer, besides those that the export marks as bots.
        staff: Names or ids of speakers whose questions are not requests.
    """
    roles, heads, log = Roles(bots, staff), choose_heads(model).requests, _Log()
    for verdict in judge_stream(log.noting(roles.with_bots(messages)), heads):
        log.channels[verdict.message.channel].hear(verdict)
    requests = (request for channel in log.channels.values() for request in channel.requests.values())
    return [
        request.question(heads.open_threshold, log.is_recent(request, wait_minutes))
        for request in sorted(requests, key=lambda request: request.position)
        if not roles.is_staff(request.message)
    ]


@dataclass(slots=True)
class _Evidence:
    """Of an answer, or of the asker's "solved"."""

    absent: float = 1.0
    """The probability that none of the messages so far is one."""
    leaders: list[tuple[float, AnalyzedMessage]] = field(default_factory=list)
    """Each message that was likelier than all before it."""

    def add(self, chance: float, message: AnalyzedMessage) -> None:
        self.absent *= 1 - chance
        if not self.leaders or chance > self.leaders[-1][0]:
            self.leaders.append((chance, message))

    def first(self) -> AnalyzedMessage:
        return next(
            each for chance, each in self.leaders if chance >= _NEARLY_AS_LIKELY * self.leaders[-1][0]
        )


@dataclass(slots=True)
class _Request:
    message: AnalyzedMessage
    chance: float
    position: int
    """In the whole log."""
    rank: int
    """In its channel."""
    burst: list[AnalyzedMessage]
    replies: int = 0
    answered: _Evidence = field(default_factory=_Evidence)
    solved: _Evidence = field(default_factory=_Evidence)

    def question(self, open_threshold: float, is_recent: bool) -> Question:
        answered, solved = 1 - self.answered.absent, 1 - self.solved.absent
        status: Status = "too-recent" if is_recent else "open"
        chance, answer, confirmation = (1 - answered) * (1 - solved), None, None
        if chance <= open_threshold:
            if answered >= min(solved, _SOMEONE_HELPED):
                status, chance, answer = "answered", answered, self.answered.first()
            else:
                status, chance = "withdrawn", solved * (1 - answered)
            confirmation = self.solved.first() if solved > 0.5 or answer is None else None
        return Question(
            message=self.message,
            status=status,
            confidence=round(self.chance * chance, 3),
            replies=max(self.replies, int(answer is not None)),
            answer=answer,
            seconds_to_answer=_elapsed(self.message, answer),
            confirmation=confirmation,
            burst=self.burst,
        )


@dataclass
class _Channel:
    count: int = 0
    last_timed: AnalyzedMessage | None = None
    unheard: deque[int] = field(default_factory=deque)
    """The positions of the messages whose verdicts are still to come."""
    requests: dict[str, _Request] = field(default_factory=dict)
    descends_from: dict[str, _Request] = field(default_factory=dict)
    """For the latest replies, the nearest request among their ancestors."""
    bursts: LiveBursts = field(default_factory=LiveBursts)

    def hear(self, verdict: Verdict) -> None:
        message, position = verdict.message, self.unheard.popleft()
        self.count += 1
        burst = self.bursts.add(message)
        for request, chance in verdict.answers:
            self.requests[request.id].answered.add(chance, message)
        for request, chance in verdict.solves:
            self.requests[request.id].solved.add(chance, message)
        if earlier := self.requests.get(message.parent or "") or self.descends_from.get(message.parent or ""):
            is_own = person(message) == person(earlier.message) != ""
            earlier.replies += is_person(message) and not (is_own or verdict.request)
            # In a meeting everything descends from what came before, so an answer ends the count.
            if not (message.single_thread and earlier.answered.absent < 0.5):
                self.descends_from[message.id] = earlier
            if len(self.descends_from) > _REMEMBERED_REPLIES:
                del self.descends_from[next(iter(self.descends_from))]
        if verdict.request:
            self.requests[message.id] = _Request(message, verdict.request, position, self.count, burst)


class _Log:
    def __init__(self) -> None:
        self.channels: dict[str, _Channel] = defaultdict(_Channel)
        self._end: AnalyzedMessage | None = None

    def noting(self, messages: Iterable[AnalyzedMessage]) -> Iterator[AnalyzedMessage]:
        """The messages that are judged. Even a notice shows how long the log went on."""
        for position, message in enumerate(messages):
            channel = self.channels[message.channel]
            if message.time:
                channel.last_timed = message
            if message.kind != "system":
                channel.unheard.append(position)
                yield message
        for last in (channel.last_timed for channel in self.channels.values()):
            if last and _is_dated(last) and (self._end is None or _elapsed(self._end, last)):
                self._end = last

    def is_recent(self, request: _Request, wait_minutes: float) -> bool:
        channel = self.channels[request.message.channel]
        followed_by = channel.count - request.rank
        # A quiet channel was still being logged for as long as any other was.
        waited = _elapsed(request.message, self._end if _is_dated(request.message) else channel.last_timed)
        if waited is None:
            return wait_minutes > 0 and followed_by < _WAIT_MESSAGES_WITHOUT_TIMES
        return waited < wait_minutes * 60 and followed_by < _WAIT_MESSAGES * wait_minutes / WAIT_MINUTES


def _is_dated(message: Message) -> bool:
    return message.time is not None and ":" not in message.time[:4]


def _elapsed(earlier: Message, later: Message | None) -> float | None:
    if later is None or not (earlier.time and later.time):
        return None
    elapsed = float(seconds([earlier, later])[1])
    return None if math.isnan(elapsed) else elapsed
