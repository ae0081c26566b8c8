"""Make a digest from analysed messages."""

import logging
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

import numpy as np

from unbraid.answers.digest.content import Digest, Helper, Quote, Totals, Waiting
from unbraid.answers.digest.conversations import top_conversations
from unbraid.answers.digest.period import Period, When, check_bounds, moment_of
from unbraid.answers.digest.period import history_start as history_start
from unbraid.answers.digest.recurring import recurring_questions
from unbraid.answers.digest.writing import written_by
from unbraid.answers.requests.bursts import Bursts
from unbraid.answers.requests.choosing import Judge, choose_heads
from unbraid.answers.requests.copies import group_copies
from unbraid.answers.requests.finding import Question, find_questions
from unbraid.answers.requests.roles import Names, Roles, is_person
from unbraid.core.errors import UnbraidError
from unbraid.core.message import AnalyzedMessage
from unbraid.engine.llm.client import LanguageModel

log = logging.getLogger(__name__)

_UNDATED = datetime.fromisoformat("2000-01-01T00:00+00:00")
"""In a chat with no dates, everything happens at this one moment."""


def make_digest(
    messages: Iterable[AnalyzedMessage],
    *,
    since: When = "7d",
    until: When = None,
    limit: int = 10,
    model: Judge = None,
    bots: Names = (),
    staff: Names = (),
    questions: Iterable[Question] | None = None,
    llm: LanguageModel | None = None,
) -> Digest:
    """What happened in a period: the main conversations, who is waiting, what keeps being asked, who helped.

    Args:
        messages: Analysed messages. Those of the weeks before the period feed the trend and the recurring
            questions.
        since: A span such as "36h", "7d" or "2w", counted back from the end; a date; or "all".
        until: The end, by default the last message. Nothing later is looked at.
        limit: The most entries in each list.
        model, bots, staff: As for `find_questions`.
        questions: The requests among `messages`, if they are known already.
        llm: A language model to write the conversations' titles and summaries. Their text is sent to it.
    """
    check_bounds(since, until)
    if limit < 1:
        raise UnbraidError(f"A limit of {limit} leaves the digest empty. Give 1 or more.")
    roles, heads = Roles(bots, staff), choose_heads(model)
    chat = _Timeline(list(roles.with_bots(messages)), since, until)
    if questions is None:
        questions = find_questions(chat.records, model=heads)
    chat.add_questions(question for question in questions if not roles.is_staff(question.message))

    period, bursts = chat.period, Bursts(chat.records)
    said, asked = chat.messages_in(period), chat.questions_in(period)
    waiting = _still_waiting(asked)
    recurring = recurring_questions(
        chat.questions, lambda q: chat.moment(q.message) in period, bursts, heads.embed
    )
    talks = top_conversations(said, asked, bursts, limit)
    # A period that the chat covers only in part would make a false comparison.
    has_previous = chat.is_dated and chat.first <= period.previous.start + (period.end - period.start) / 7
    return Digest(
        channels=tuple(dict.fromkeys(message.channel for message in said)),
        totals=chat.totals(period),
        previous=chat.totals(period.previous) if has_previous and chat.first < period.start else None,
        conversations=tuple(written_by(llm, talks, chat.records) if llm else talks),
        waiting=tuple(_waiting(question, chat, bursts) for question in waiting[:limit]),
        waiting_count=len(waiting),
        recurring=tuple(recurring[:limit]),
        helpers=tuple(_helpers(chat, roles)[:limit]),
        trend=tuple(map(chat.totals, period.steps(chat.first))) if chat.is_dated else (),
    )


class _Timeline:
    """The period and the weeks before it. What people wrote and asked there can be looked up by time."""

    def __init__(self, records: Sequence[AnalyzedMessage], since: When, until: When) -> None:
        self._moments = _moments(records)
        self.is_dated = bool(self._moments)
        first, last = (end(self._moments.values(), default=_UNDATED) for end in (min, max))
        if not self.is_dated and (since not in (None, "all", "7d") or until):
            log.warning("The messages have no dates, so the digest covers them all.")
        self.period = Period.of(since, until, first, last) if self.is_dated else Period(first, last)
        self.first = max(first, self.period.history_start)
        self._known = Period(self.first, self.period.end)
        if undated := self.is_dated and len(records) - len(self._moments):
            log.warning("%d messages have no date, and are left out of the digest.", undated)
        self.records = [record for record in records if self.moment(record) in self._known]
        self._messages = sorted(filter(is_person, self.records), key=self.moment)
        self._is_zoned = any(
            datetime.fromisoformat(m.time or "").tzinfo for m in records if moment_of(m.time)
        )
        self.questions: list[Question] = []

    def moment(self, message: AnalyzedMessage) -> datetime:
        missing = _UNDATED.replace(year=1) if self.is_dated else _UNDATED
        return self._moments.get((message.channel, message.id), missing)

    def add_questions(self, questions: Iterable[Question]) -> None:
        known = (question for question in questions if self.moment(question.message) in self._known)
        self.questions = sorted(known, key=self._asked_at)

    def messages_in(self, period: Period) -> list[AnalyzedMessage]:
        start = bisect_left(self._messages, period.start, key=self.moment)
        return self._messages[start : bisect_right(self._messages, period.end, key=self.moment)]

    def questions_in(self, period: Period) -> list[Question]:
        return [question for question in self.questions if self._asked_at(question) in period]

    def totals(self, period: Period) -> Totals:
        said, asked = self.messages_in(period), self.questions_in(period)
        delays = [each.seconds_to_answer for each in asked if each.seconds_to_answer is not None]
        return Totals(
            start=self._stamp(period.start),
            end=self._stamp(period.end),
            messages=len(said),
            people=len({message.speaker_id or message.speaker for message in said} - {None}),
            requests=len(asked),
            answered=sum(question.status == "answered" for question in asked),
            median_seconds=float(np.median(delays).round()) if delays else None,
            slowest_tenth_seconds=float(np.quantile(delays, 0.9).round()) if len(delays) >= 10 else None,
        )

    def waited(self, question: Question) -> timedelta | None:
        return self.period.end - self._asked_at(question) if self.is_dated else None

    def _asked_at(self, question: Question) -> datetime:
        return self.moment(question.message)

    def _stamp(self, moment: datetime) -> str | None:
        shown = moment.astimezone(self.period.end.tzinfo) if self._is_zoned else moment.replace(tzinfo=None)
        return shown.isoformat(timespec="seconds") if self.is_dated else None


def _moments(records: Iterable[AnalyzedMessage]) -> dict[tuple[str, str], datetime]:
    """A line with no date of its own, such as a join notice, goes with the one before it."""
    moments = {}
    latest: dict[str, datetime] = {}
    for record in records:
        if moment := moment_of(record.time) or latest.get(record.channel):
            moments[record.channel, record.id] = latest[record.channel] = moment
    return moments


def _still_waiting(asked: Iterable[Question]) -> list[Question]:
    """The surest first. What was posted in several places is one request, and an answer in any will do."""
    waiting = []
    for copies in group_copies(asked):
        settled = {each.message.channel for each in copies if each.answer or each.confirmation}
        unsettled = [each for each in copies if each.status == "open" and settled <= {each.message.channel}]
        if unsettled:
            waiting.append(max(unsettled, key=lambda each: each.confidence))
    return sorted(waiting, key=lambda each: -each.confidence)


def _waiting(question: Question, chat: _Timeline, bursts: Bursts) -> Waiting:
    waited = chat.waited(question)
    return Waiting(
        request=Quote.of(question.message, bursts.text(question.message)),
        replies=question.replies,
        seconds=None if waited is None else waited.total_seconds(),
        confidence=question.confidence,
    )


def _helpers(chat: _Timeline, roles: Roles) -> list[Helper]:
    """Whoever answered the most people in the period comes first."""
    given: dict[str, list[tuple[AnalyzedMessage, Question]]] = defaultdict(list)
    for question in chat.questions:
        if (answer := question.answer) and answer.speaker and chat.moment(answer) in chat.period:
            given[answer.speaker_id or answer.speaker].append((answer, question))
    helpers = [
        Helper(
            name=pairs[-1][0].speaker or "",
            answers=len(pairs),
            people=len({question.message.speaker for _, question in pairs}),
            confirmed=sum(question.confirmation is not None for _, question in pairs),
            is_staff=roles.is_staff(pairs[-1][0]),
        )
        for pairs in given.values()
    ]
    return sorted(helpers, key=lambda helper: (-helper.people, -helper.answers, -helper.confirmed))
