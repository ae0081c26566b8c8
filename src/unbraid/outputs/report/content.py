"""What the report shows, as plain data. Messages are stored by column, which parses fastest."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any

from unbraid.answers.requests.finding import Question, find_questions
from unbraid.answers.threads import Thread, group_threads
from unbraid.core.message import AnalyzedMessage

NO_PARENT, PARENT_ELSEWHERE = -1, -2

Positions = dict[tuple[str, str], int]


def report_content(
    records: Iterable[AnalyzedMessage], questions: Iterable[Question] | None = None
) -> dict[str, Any]:
    channels: dict[str, list[AnalyzedMessage]] = {}
    for record in records:
        channels.setdefault(record.channel, []).append(record)
    messages = [message for channel in channels.values() for message in channel]
    positions = {(message.channel, message.id): at for at, message in enumerate(messages)}
    threads = [t for t in group_threads(messages) if any(m.kind != "system" for m in t.messages)]
    numbers = {(thread.channel, thread.id): number for number, thread in enumerate(threads)}

    marks: dict[int, str] = {}
    # The heads of lite do nearly as well, and spare the page a second encoding of every message.
    for question in find_questions(messages, model="lite") if questions is None else questions:
        marks[_position(question.message, positions)] = question.status
    return {
        "id": [message.id for message in messages],
        "text": [message.text for message in messages],
        "time": [_shown_time(message.time) for message in messages],
        "thread": [numbers.get((message.channel, message.thread), -1) for message in messages],
        "parent": [_parent(message, positions) for message in messages],
        "percent": [None if m.confidence is None else round(100 * m.confidence) for m in messages],
        "channel": _coded([message.channel for message in messages]),
        "speaker": _coded([message.speaker or "" for message in messages]),
        "kind": _coded([message.kind for message in messages]),
        "source": _coded([message.source or "" for message in messages]),
        "relation": _coded([message.relation or "" for message in messages]),
        "meetings": [name for name, channel in channels.items() if channel[0].single_thread],
        "requests": marks,
        "topics": {
            _position(topic.messages[0], positions): topic.title
            for thread in threads
            if len(thread.topics) > 1
            for topic in thread.topics
        },
        "threads": [_thread(thread) for thread in threads],
    }


def _thread(thread: Thread) -> dict[str, str | None]:
    link = thread.messages[0].permalink or ""
    return {
        "id": thread.messages[0].id,
        # What links into the reports of version 0.1 name.
        "anchor": "t-" + hashlib.sha256(json.dumps([thread.channel, thread.id]).encode()).hexdigest()[:12],
        "title": thread.title,
        "permalink": link if link.startswith(("https://", "http://")) else None,
    }


def _coded(values: Sequence[str]) -> dict[str, Any]:
    codes = {value: code for code, value in enumerate(dict.fromkeys(values))}
    return {"names": list(codes), "codes": [codes[value] for value in values]}


def _position(message: AnalyzedMessage, positions: Positions) -> int:
    return positions[message.channel, message.id]


def _parent(message: AnalyzedMessage, positions: Positions) -> int:
    if message.parent is None:
        return NO_PARENT
    return positions.get((message.channel, message.parent), PARENT_ELSEWHERE)


def _shown_time(time: str | None) -> str:
    """To the second, on the clock of the export itself."""
    time = time or ""
    return time[:8] if ":" in time[:4] else time[:19]
