"""The wording of a digest, which its forms share. Nothing here is escaped yet."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from unbraid.answers.digest.content import Conversation, Digest, Helper, Quote, Recurring, Totals, Waiting
from unbraid.answers.titles import shorten
from unbraid.outputs.amounts import counted, duration
from unbraid.outputs.links import web_address

_STATES = {"solved": "Solved", "answered": "Answered", "waiting": "No answer yet", "discussed": ""}
_OUTCOMES = {"solved": "Solution", "answered": "Answer", "discussed": "Near the end"}


@dataclass(frozen=True)
class Line:
    """Somebody's words."""

    label: str
    text: str
    link: str | None = None


@dataclass(frozen=True)
class Entry:
    title: str
    facts: str
    link: str | None = None
    lines: Sequence[Line] = ()
    badge: str = ""


@dataclass(frozen=True)
class Section:
    name: str
    heading: str
    entries: Sequence[Entry]
    note: str = ""


@dataclass(frozen=True)
class Figure:
    value: str
    label: str
    before: str
    """Its value in the period before, if that is known."""


@dataclass(frozen=True)
class Outline:
    title: str
    dates: str
    figures: Sequence[Figure]
    sections: Sequence[Section]


def outline(digest: Digest) -> Outline:
    channels, totals = digest.channels, digest.totals
    where = _Entries(len(channels) > 1)
    unlisted = digest.waiting_count - len(digest.waiting)
    waiting_note = f"And {unlisted:,} more: `unbraid questions` lists them all." if unlisted else ""
    if totals.requests and not digest.waiting_count:
        waiting_note = "Nobody."
    sections = [
        Section("conversations", "What was discussed", [where.conversation(c) for c in digest.conversations]),
        Section("waiting", "Still waiting", [where.waiting(each) for each in digest.waiting], waiting_note),
        Section("recurring", "Questions that keep coming back", [_recurring(r) for r in digest.recurring]),
        Section("helpers", "Who helped most", [_helper(each) for each in digest.helpers]),
    ]
    named = ", ".join(channels) if len(channels) <= 3 else counted(len(channels), "channel")
    return Outline(
        f"Digest of {named}" if named else "Digest",
        f"{day(totals.start, clock=True)} to {day(totals.end, clock=True, year=True)}" if totals.end else "",
        _figures(totals, digest.previous),
        [section for section in sections if section.entries or section.note],
    )


def day(stamp: str | None, *, clock: bool = False, year: bool = False) -> str:
    """On the export's own clock."""
    if not stamp or stamp[4:5] != "-":
        return (stamp or "")[:5]
    moment = datetime.fromisoformat(stamp)
    return f"{moment.day} {moment:%b}" + f" {moment.year}" * year + f", {moment:%H:%M}" * clock


def _figures(totals: Totals, previous: Totals | None) -> list[Figure]:
    measures: dict[str, Callable[[Totals], str]] = {
        "messages": lambda each: f"{each.messages:,}",
        "people": lambda each: f"{each.people:,}",
        "requests for help": lambda each: f"{each.requests:,}",
        "answered": lambda each: f"{each.answered / each.requests:.0%}" if each.requests else "",
        "to a first answer, median": lambda each: _delay(each.median_seconds),
        "for nine answers in ten": lambda each: _delay(each.slowest_tenth_seconds),
    }
    figures = (Figure(of(totals), label, of(previous) if previous else "") for label, of in measures.items())
    return [figure for figure in figures if figure.value]


def _delay(seconds: float | None) -> str:
    return "" if seconds is None else "< 1 min" if seconds < 60 else duration(seconds)


@dataclass(frozen=True)
class _Entries:
    """The entries that name their channel, where there are several."""

    several: bool

    def conversation(self, talk: Conversation) -> Entry:
        lines = [_said(talk.opening)]
        if talk.summary:
            cited = f", from messages {', '.join(talk.cites)}" if talk.cites else ""
            lines = [Line(f"Title and summary written by {talk.written_by}{cited}", talk.summary)]
        if talk.outcome:
            lines.append(_said(talk.outcome, _OUTCOMES[talk.state]))
        others = len(talk.speakers) - 3
        people = ", ".join(talk.speakers[:3]) + (f" and {counted(others, 'other')}" if others > 0 else "")
        facts = self._facts(
            talk.opening, day(talk.opening.time), counted(len(talk.messages), "message"), people
        )
        return Entry(talk.title, facts, web_address(talk.opening.permalink), lines, _STATES[talk.state])

    def waiting(self, waiting: Waiting) -> Entry:
        request = waiting.request
        waited = day(request.time) if waiting.seconds is None else f"waiting {duration(waiting.seconds)}"
        replies = f"{counted(waiting.replies, 'reply', 'replies')}, no answer" if waiting.replies else ""
        return Entry(
            request.text,
            self._facts(request, request.speaker, waited, replies),
            web_address(request.permalink),
        )

    def _facts(self, quote: Quote, *facts: str | None) -> str:
        return _joined([quote.channel if self.several else "", *facts])


def _recurring(group: Recurring) -> Entry:
    others = [quote for quote in group.asked if quote != group.question][:2]
    lines = [
        Line(f"Also {quote.speaker or 'asked'}", shorten(quote.text, 140), web_address(quote.permalink))
        for quote in others
    ]
    if group.answer:
        lines.append(_said(group.answer, "Best answer"))
    first, last = day(group.asked[-1].time), day(group.asked[0].time)
    facts = [
        f"asked {len(group.asked)} times by {group.people} people",
        " to ".join(dict.fromkeys((first, last))),
    ]
    badge = "Solved" if group.confirmed else "" if group.answer else "No clear answer"
    return Entry(
        shorten(group.question.text, 200), _joined(facts), web_address(group.question.permalink), lines, badge
    )


def _helper(helper: Helper) -> Entry:
    facts = f"{counted(helper.answers, 'answer')} to {counted(helper.people, 'person', 'people')}"
    confirmed = f", {helper.confirmed} confirmed" if helper.confirmed else ""
    return Entry(helper.name, facts + confirmed, badge="Staff" if helper.is_staff else "")


def _said(quote: Quote, role: str = "") -> Line:
    return Line(", ".join(filter(None, (role, quote.speaker))), quote.text, web_address(quote.permalink))


def _joined(facts: Iterable[str | None]) -> str:
    return " · ".join(filter(None, facts))
