"""Threads for a person to read, one after another."""

import re
import shutil
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TextIO

from unbraid.answers.grouping import finished_threads
from unbraid.answers.threads import Thread
from unbraid.core.message import AnalyzedMessage
from unbraid.core.relations import PLAIN_NAMES
from unbraid.formats.identity import DEFAULT_CHANNEL
from unbraid.text.escaping import for_terminal, for_terminal_line

DEEPEST = 4
"""Replies are indented no further, so that a long chain stays on the page."""

_CLOCK = re.compile(r"\d\d:\d\d")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class _Page:
    width: int | None
    """Lines are wrapped only on a terminal, so that a saved page can be searched."""

    def paragraph(self, margin: str, text: str) -> Iterator[str]:
        hanging = " " * (len(margin) + 2)
        for line in text.strip("\n").split("\n"):
            if self.width is None or len(margin) + len(line) <= self.width:
                yield (margin + line).rstrip()
            else:
                yield from textwrap.wrap(
                    line,
                    self.width,
                    initial_indent=margin,
                    subsequent_indent=hanging,
                    break_long_words=False,
                    break_on_hyphens=False,
                )
            margin = hanging


def write_text(records: Iterable[AnalyzedMessage], file: TextIO) -> None:
    page = _Page(max(40, shutil.get_terminal_size().columns) if file.isatty() else None)
    channel = DEFAULT_CHANNEL  # Which the user did not name, so it needs no heading.
    threads = shown = hidden = 0
    for thread in finished_threads(records):
        answered = {message.parent for message in thread.messages if message.kind != "system"}
        visible = [each for each in thread.messages if each.kind != "system" or each.id in answered]
        shown += len(visible)
        hidden += len(thread.messages) - len(visible)
        if not visible:
            continue
        continued = thread.messages[0].id != thread.id
        threads += not continued
        lines = [*_thread_lines(Thread(thread.id, visible), continued, page), ""]
        if thread.channel != channel:
            channel = thread.channel
            if name := for_terminal_line(channel):
                lines = [name, "=" * min(len(name), 80), "", *lines]
        file.write("\n".join(lines) + "\n")
    note = f" Not shown: {_count(hidden, 'system line')}, which --to jsonl keeps." if hidden else ""
    file.write(f"{_count(shown, 'message')} in {_count(threads, 'thread')}.{note}\n")


def _thread_lines(thread: Thread, continued: bool, page: _Page) -> Iterator[str]:
    facts = [_count(len(thread.messages), "message")]
    if date := _date(thread.messages[0]):
        facts.append(date)
    if continued:
        facts.append("continued")
    yield from page.paragraph("▸ ", f"{for_terminal_line(thread.title)} ({', '.join(facts)})".lstrip())

    topics = {topic.messages[0].id: topic for topic in thread.topics} if len(thread.topics) > 1 else {}
    timed = any(message.time for message in thread.messages)
    earlier: dict[str | None, AnalyzedMessage] = {}
    depths: dict[str | None, int] = {}
    above = None
    for message in thread.messages:
        if _date(message) not in (date, None):
            date = _date(message)
            yield f"  {date}"
        if message.id in topics:
            depths.clear()
            yield from page.paragraph("  ", f"── Topic: {for_terminal_line(topics[message.id].title)}")
        parent = earlier.get(message.parent)
        depth = 0
        if parent is not None:
            goes_on = parent.speaker == message.speaker and message.speaker is not None
            depth = min(DEEPEST, max(1, depths.get(parent.id, 0) + (not goes_on)))
        clock = _CLOCK.search(message.time or "")
        margin = "  " + (f"{clock[0] if clock else '':7}" if timed else "") + "  " * depth
        yield from page.paragraph(margin, _utterance(message, parent, parent is above))
        earlier[message.id], depths[message.id], above = message, depth, message


def _utterance(message: AnalyzedMessage, parent: AnalyzedMessage | None, directly_below: bool) -> str:
    link = [PLAIN_NAMES.get(message.relation, message.relation)] if message.relation else []
    if parent and parent.speaker and not directly_below and parent.speaker != message.speaker:
        addressed = message.text.lstrip("@").startswith(parent.speaker)
        link += [] if addressed else [f"to {parent.speaker}"]
    label = for_terminal_line(f"{message.speaker or ''} {'(' + ', '.join(link) + ')' if link else ''}")
    text = for_terminal(message.text).expandtabs(4).strip() or f"[{_placeholder(message)}]"
    if message.kind == "action":
        return f"* {label} {text}"
    return f"{label}: {text}" if label else text


def _placeholder(message: AnalyzedMessage) -> str:
    return message.kind if message.kind in ("media", "deleted") else "no text"


def _date(message: AnalyzedMessage) -> str | None:
    date = _DATE.match(message.time or "")
    return date[0] if date else None


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
