"""Gather a stream of analysed messages into threads, and cut each into chunks."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from unbraid.answers.chunks.answering import Line, with_requests
from unbraid.answers.chunks.layout import Passage, cut, quoted
from unbraid.answers.chunks.limits import Limit, choose_limit
from unbraid.answers.chunks.small_talk import TITLE, Pools, says_nothing
from unbraid.answers.titles import title
from unbraid.core.disk_map import DiskMap
from unbraid.core.errors import UnbraidError
from unbraid.core.message import AnalyzedMessage
from unbraid.text.prose import content_words

VERSION = 1
"""Of the JSON Lines form, and of the way that ids are derived."""
QUIET = 1000
"""A thread is written out once this many messages of its channel have passed it by."""
LONGEST_RUN = 2000
"""A thread that never falls quiet is written out about this often."""
SMALL_TALK = ("merge", "drop", "keep")


@dataclass(frozen=True, slots=True, kw_only=True)
class Chunk:
    """One thread, a part of one, or a day's small talk."""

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
    small_talk: str = "merge",
) -> Iterator[Chunk]:
    """Chunks of at most `max_chars` characters (2,000 by default) or `max_tokens` tokens, lazily.

    `tokenizer` is a `tokenizer.json`, or a function that counts the tokens of a text; by default,
    that of all-MiniLM-L6-v2. System notices, such as joins, are left out. `small_talk` says what becomes
    of the threads that say nothing: "merge" a day's into one chunk, "drop" them, or "keep" a chunk for each.
    """
    if small_talk not in SMALL_TALK:
        raise UnbraidError(f"Small talk takes one of {', '.join(SMALL_TALK)}, not {small_talk!r}.")
    return _chunks(messages, choose_limit(max_chars, max_tokens, tokenizer), small_talk)


def _chunks(messages: Iterable[AnalyzedMessage], limit: Limit, small_talk: str) -> Iterator[Chunk]:
    # A native reply can revive a thread at any distance, and its chunk must still quote the opening.
    openings, pools = DiskMap(), Pools()
    for lines in _runs(with_requests(message for message in messages if message.kind != "system")):
        run = [line.message for line in lines]
        key = json.dumps([run[0].channel, run[0].thread])
        earlier = openings.get(key)
        if earlier is None:
            openings[key] = json.dumps([_opening(run), title(run)])
            if small_talk != "keep" and not run[0].single_thread and says_nothing(lines):
                yield from _pooled(pools.add(lines) if small_talk == "merge" else [], limit)
                continue
        opening, thread_title = json.loads(openings[key])
        for passage in cut(lines, limit, opening, resumed=earlier is not None):
            yield _chunk(passage, title(passage.messages) if run[0].single_thread else thread_title)
    for pool in pools.remaining():
        yield from _pooled(pool, limit)


def _pooled(pool: Sequence[Line], limit: Limit) -> Iterator[Chunk]:
    for passage in cut(pool, limit, opening="", resumed=False):
        is_one_thread = len({message.thread for message in passage.messages}) == 1
        yield _chunk(passage, title(passage.messages) if is_one_thread else TITLE)


class _Run(NamedTuple):
    began: int
    spoke: int
    lines: list[Line]


def _runs(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Each thread's messages, in several runs only if it is revived or very long."""
    counts: dict[str, int] = defaultdict(int)
    # For each channel, its unfinished threads, the quietest first.
    unfinished: dict[str, dict[str, _Run]] = defaultdict(dict)
    for line in lines:
        message = line.message
        counts[message.channel] += 1
        now, threads = counts[message.channel], unfinished[message.channel]
        began, _, run = threads.pop(message.thread, _Run(now, now, []))
        if len(run) >= LONGEST_RUN and (
            message.topic != run[-1].message.topic or len(run) >= 2 * LONGEST_RUN
        ):
            yield run
            run = []
        run.append(line)
        threads[message.thread] = _Run(began, now, run)
        quietest = next(iter(threads))
        if now - threads[quietest].spoke >= QUIET:
            yield threads.pop(quietest).lines
    for threads in unfinished.values():
        yield from (run.lines for run in sorted(threads.values()))


def _opening(run: Sequence[AnalyzedMessage]) -> str:
    """The first message with a subject: "hi all" would explain nothing."""
    return quoted(next((message for message in run[:5] if len(content_words(message.text)) > 1), run[0]))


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
