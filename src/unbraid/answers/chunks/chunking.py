"""Gather a stream of analysed messages into threads, and cut each into chunks."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from unbraid.answers.chunks.layout import Passage, cut
from unbraid.answers.chunks.limits import Limit, choose_limit
from unbraid.answers.titles import shorten, title
from unbraid.core.disk_map import DiskMap
from unbraid.core.message import AnalyzedMessage
from unbraid.text.prose import content_words

VERSION = 1
"""Of the JSON Lines form, and of the way that ids are derived."""
QUIET = 1000
"""A thread is written out once this many messages of its channel have passed it by."""
LONGEST_RUN = 2000
"""A thread that never falls quiet is written out about this often."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Chunk:
    """One thread, or a part of one."""

    id: str
    """Follows from the channel and the first message alone, so a longer export gives the same one."""
    channel: str
    thread: str
    title: str
    """That of its thread; in a single conversation, its own."""
    text: str
    messages: tuple[str, ...]
    """The ids of the messages in `text`, not counting the quoted opening."""
    speakers: tuple[str, ...]
    first_time: str | None
    last_time: str | None
    permalink: str | None


def make_chunks(
    messages: Iterable[AnalyzedMessage],
    *,
    max_chars: int | None = None,
    max_tokens: int | None = None,
    tokenizer: str | Path | Callable[[str], int] | None = None,
) -> Iterator[Chunk]:
    """Chunks of at most `max_chars` characters (2,000 by default) or `max_tokens` tokens, lazily.

    `tokenizer` is a `tokenizer.json`, or a function that counts the tokens of a text; by default,
    that of all-MiniLM-L6-v2. Only system notices, such as joins, are left out.
    """
    return _chunks(messages, choose_limit(max_chars, max_tokens, tokenizer))


def _chunks(messages: Iterable[AnalyzedMessage], limit: Limit) -> Iterator[Chunk]:
    # A native reply can revive a thread at any distance, and its chunk must still quote the opening.
    openings = DiskMap()
    for run in _runs(message for message in messages if message.kind != "system"):
        key = json.dumps([run[0].channel, run[0].thread])
        earlier = openings.get(key)
        if earlier is None:
            openings[key] = json.dumps([_opening(run), title(run)])
        opening, thread_title = json.loads(openings[key])
        for passage in cut(run, limit, opening, resumed=earlier is not None):
            yield _chunk(passage, title(passage.messages) if run[0].single_thread else thread_title)


class _Run(NamedTuple):
    began: int
    spoke: int
    messages: list[AnalyzedMessage]


def _runs(messages: Iterable[AnalyzedMessage]) -> Iterator[list[AnalyzedMessage]]:
    """Each thread's messages, in several runs only if it is revived or very long."""
    counts: dict[str, int] = defaultdict(int)
    # For each channel, its unfinished threads, the quietest first.
    unfinished: dict[str, dict[str, _Run]] = defaultdict(dict)
    for message in messages:
        counts[message.channel] += 1
        now, threads = counts[message.channel], unfinished[message.channel]
        began, _, run = threads.pop(message.thread, _Run(now, now, []))
        if len(run) >= LONGEST_RUN and (message.topic != run[-1].topic or len(run) >= 2 * LONGEST_RUN):
            yield run
            run = []
        run.append(message)
        threads[message.thread] = _Run(began, now, run)
        quietest = next(iter(threads))
        if now - threads[quietest].spoke >= QUIET:
            yield threads.pop(quietest).messages
    for threads in unfinished.values():
        yield from (run.messages for run in sorted(threads.values()))


def _opening(run: Sequence[AnalyzedMessage]) -> str:
    """The first message with a subject: "hi all" would explain nothing."""
    first = next((message for message in run[:5] if len(content_words(message.text)) > 1), run[0])
    return shorten(f"{first.speaker}: {first.text}" if first.speaker else first.text, 300)


def _chunk(passage: Passage, heading: str) -> Chunk:
    messages, first = passage.messages, passage.messages[0]
    times = [message.time for message in messages if message.time]
    return Chunk(
        id=hashlib.sha256(json.dumps([first.channel, first.id, passage.piece]).encode()).hexdigest()[:32],
        channel=first.channel,
        thread=first.thread,
        title=heading,
        text=passage.text,
        messages=tuple(message.id for message in messages),
        speakers=tuple(dict.fromkeys(message.speaker for message in messages if message.speaker)),
        first_time=times[0] if times else None,
        last_time=times[-1] if times else None,
        permalink=next((message.permalink for message in messages if message.permalink), None),
    )
