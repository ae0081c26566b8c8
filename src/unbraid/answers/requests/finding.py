"""Follow each request for help through its thread. Memory grows with the requests, not the messages."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from unbraid.answers.requests.silence import HORIZON, Signs, chance_of_silence, read_signs
from unbraid.answers.requests.wording import is_answer, is_request, is_withdrawal
from unbraid.core.clock import seconds
from unbraid.core.message import AnalyzedMessage, Message

Status = Literal["open", "too-recent", "withdrawn", "answered"]

WAIT_MINUTES = 15.0
_WAIT_MESSAGES = 40
"""A busy channel has moved on after this many messages, however few minutes they took."""
_WAIT_MESSAGES_WITHOUT_TIMES = 5
_DOUBTFUL = 0.3
_ANSWER = "question-answer_pair"
_QUESTIONS_BACK = ("clarification_question", "q-elab")


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """A request for help, and what became of it."""

    message: AnalyzedMessage
    status: Status
    """`withdrawn`: the asker wrote "never mind", or solved it alone."""
    confidence: float
    """With no reply, the probability that there truly is none; otherwise that of the reply's link."""
    replies: int
    """How many messages other people wrote in reply, answers or not."""
    answer: AnalyzedMessage | None = None
    seconds_to_answer: float | None = None
    confirmation: AnalyzedMessage | None = None
    """Where the asker says that it is solved."""


def find_questions(
    messages: Iterable[AnalyzedMessage], *, wait_minutes: float = WAIT_MINUTES
) -> list[Question]:
    """Every request for help among analysed messages, in the order asked.

    One that is unanswered and less than `wait_minutes` older than the end of the log is `too-recent`.
    """
    tracker = RequestTracker()
    for message in messages:
        tracker.add(message)
    return tracker.questions(wait_minutes)


@dataclass(slots=True)
class Request:
    message: AnalyzedMessage
    position: int
    owns_thread: bool
    """If not, only the messages that descend from it count as replies."""
    replies: int = 0
    reply_confidence: float = 0.0
    answer: AnalyzedMessage | None = None
    withdrawn: bool = False
    signs: Signs | None = None

    def hear(self, message: AnalyzedMessage) -> None:
        if same_person(message, self.message):
            self.withdrawn |= self.answer is None and is_withdrawal(message.text)
            return
        self.replies += 1
        self.reply_confidence = max(self.reply_confidence, _link_confidence(message))
        better = self.answer is None or self._merit(message) > self._merit(self.answer)
        if better and (message.kind == "media" or is_answer(message.text, self.message.speaker)):
            self.answer = message

    def _merit(self, message: AnalyzedMessage) -> tuple[bool, bool]:
        direct = message.relation == _ANSWER and message.parent == self.message.id
        return direct, message.relation not in _QUESTIONS_BACK


@dataclass
class _Channel:
    count: int = 0
    last_timed: AnalyzedMessage | None = None
    recent: deque[AnalyzedMessage] = field(default_factory=lambda: deque(maxlen=HORIZON))
    watched: deque[Request] = field(default_factory=deque)
    """The requests that fewer than `HORIZON` messages have followed."""
    by_thread: dict[str, Request] = field(default_factory=dict)
    by_message: dict[str, Request] = field(default_factory=dict)
    """The requests themselves, and what descends from an unanswered one that does not own its thread."""

    def add(self, message: AnalyzedMessage) -> Request | None:
        """The request that `message` makes, if it makes a new one."""
        self.count += 1
        self.recent.append(message)
        if message.time:
            self.last_timed = message
        if self.watched and self.count - self.watched[0].position == HORIZON:
            self.read_signs(self.watched.popleft())
        if message.kind in ("system", "bot", "deleted"):
            return None

        earlier = self.by_message.get(message.parent or "") or self.by_thread.get(message.thread)
        if earlier is not None and not _asks_anew(message, earlier):
            earlier.hear(message)
            if earlier.answer is None and not earlier.owns_thread:
                self.by_message[message.id] = earlier
            return None
        owns_thread = earlier is None and not message.single_thread and self._takes_initiative(message)
        if not ((owns_thread or _is_loosely_linked(message)) and is_request(message.text)):
            return None
        request = Request(message, self.count, owns_thread)
        self.watched.append(request)
        self.by_message[message.id] = request
        if owns_thread:
            self.by_thread[message.thread] = request
        return request

    def read_signs(self, request: Request) -> None:
        if not request.replies:
            skipped = len(self.recent) - (self.count - request.position)
            request.signs = read_signs(request.message, list(islice(self.recent, skipped, None)))

    def _takes_initiative(self, message: AnalyzedMessage) -> bool:
        """False for a question back to somebody else, such as a helper's "which version?"."""
        if message.parent is None:
            return True
        others = (m for m in self.recent if m.thread == message.thread and m.kind not in ("system", "bot"))
        opener = next(others)
        return same_person(opener, message) and (opener is not message or message.source != "native")


class RequestTracker:
    """`find_questions` for a caller that has other uses for the same pass over the messages."""

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self._channels: dict[str, _Channel] = defaultdict(_Channel)

    def add(self, message: AnalyzedMessage) -> None:
        if request := self._channels[message.channel].add(message):
            self.requests.append(request)

    def questions(self, wait_minutes: float = WAIT_MINUTES) -> list[Question]:
        """Call it once the log has ended."""
        end = None
        for channel in self._channels.values():
            while channel.watched:
                channel.read_signs(channel.watched.popleft())
            if (last := channel.last_timed) and _is_dated(last) and (end is None or _elapsed(end, last)):
                end = last
        return [self._judge(request, end, wait_minutes) for request in self.requests]

    def _judge(self, request: Request, end: Message | None, wait_minutes: float) -> Question:
        message, answer = request.message, request.answer
        confidence = chance_of_silence(request.signs) if request.signs else 1.0
        if request.replies:
            confidence = _link_confidence(answer) if answer else request.reply_confidence
        status: Status = "open"
        if answer:
            status = "answered"
        elif request.withdrawn:
            status = "withdrawn"
        elif self._is_recent(request, end, wait_minutes):
            status = "too-recent"
        return Question(
            message=message,
            status=status,
            confidence=round(confidence, 3),
            replies=request.replies,
            answer=answer,
            seconds_to_answer=_elapsed(message, answer) if answer else None,
        )

    def _is_recent(self, request: Request, end: Message | None, wait_minutes: float) -> bool:
        channel = self._channels[request.message.channel]
        followed_by = channel.count - request.position
        # A quiet channel was still being logged for as long as any other was.
        waited = _elapsed(request.message, end if _is_dated(request.message) else channel.last_timed)
        if waited is None:
            return wait_minutes > 0 and followed_by < _WAIT_MESSAGES_WITHOUT_TIMES
        return waited < wait_minutes * 60 and followed_by < _WAIT_MESSAGES * wait_minutes / WAIT_MINUTES


def _is_loosely_linked(message: AnalyzedMessage) -> bool:
    """Its link is doubtful, or it is in a single conversation, where even a new subject has a parent."""
    return message.single_thread or _link_confidence(message) < _DOUBTFUL


def _asks_anew(message: AnalyzedMessage, earlier: Request) -> bool:
    if earlier.answer is None:
        asks_back = message.single_thread and message.relation in _QUESTIONS_BACK
        if asks_back or same_person(message, earlier.message):
            return False
    return _is_loosely_linked(message) and is_request(message.text)


def same_person(one: Message, other: Message) -> bool:
    # IRC adds an underscore to the nick of someone who reconnects.
    names = [(m.speaker_id or m.speaker or "").casefold().rstrip("_") for m in (one, other)]
    return one is other or (names[0] == names[1] != "")


def _link_confidence(message: AnalyzedMessage) -> float:
    return 1.0 if message.confidence is None or message.thread_root else message.confidence


def _is_dated(message: Message) -> bool:
    return message.time is not None and ":" not in message.time[:4]


def _elapsed(earlier: Message, later: Message | None) -> float | None:
    if later is None or not (earlier.time and later.time):
        return None
    elapsed = float(seconds([earlier, later])[1])
    return None if math.isnan(elapsed) else elapsed
