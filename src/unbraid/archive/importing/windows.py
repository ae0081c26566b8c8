"""Keep a channel cut into the windows that `analyze` would cut, and know which of them need the models."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import orjson

from unbraid.archive.store.database import Connection, scalar
from unbraid.archive.store.rows import extent, messages_between
from unbraid.core.message import Message
from unbraid.core.window import AHEAD, BEHIND, Window
from unbraid.engine.cutting import LONGEST_CORE
from unbraid.engine.pipeline import Pipeline

_REACH = LONGEST_CORE + AHEAD
"""Where a window ends depends on this many messages from its start."""


class Core(NamedTuple):
    channel: str
    start: int
    stop: int


def recut(database: Connection, pipeline: Pipeline, channel: str, changed: Sequence[range]) -> None:
    """Cut again around the changes, until the cuts fall into step with the old ones."""
    positions = extent(database, channel)
    query = "SELECT position, digest FROM windows WHERE channel = ? ORDER BY position"
    digests = dict(database.execute(query, (channel,)))
    starts = sorted({positions.start, *digests})
    stale = {positions.start} - digests.keys()
    for change in changed:
        # From the window that holds the change, or the first that could see it, to the last that sees it.
        first = min(bisect_left(starts, change.start - _REACH), bisect_right(starts, change.start) - 1)
        stale.update(starts[first : bisect_right(starts, change.stop + BEHIND)])
    reached = positions.start
    for restart in sorted(stale):
        if restart < reached:
            continue
        cut = []
        for core in _cores(database, pipeline, channel, range(restart, positions.stop)):
            known = digests.get(core.start)
            unchanged = known is not None and known == digest(load_window(database, core))
            cut.append((channel, core.start, known if unchanged else None))
            reached = core.stop
            if reached in digests and reached not in stale:
                break
        old = "DELETE FROM windows WHERE channel = ? AND position >= ? AND position < ?"
        database.execute(old, (channel, restart, reached))
        database.executemany("INSERT INTO windows VALUES (?, ?, ?)", cut)


def waiting_cores(database: Connection) -> list[Core]:
    query = "SELECT channel, position FROM windows JOIN channels ON name = channel WHERE digest IS NULL"
    following = "SELECT min(position) FROM windows WHERE channel = ? AND position > ?"
    cores = []
    for channel, start in database.execute(f"{query} ORDER BY channels.rowid, position").fetchall():
        stop = scalar(database, following, channel, start)
        cores.append(Core(channel, start, extent(database, channel).stop if stop is None else stop))
    return cores


def load_window(database: Connection, core: Core) -> Window:
    before = messages_between(database, core.channel, core.start - BEHIND, core.start)
    rest = messages_between(database, core.channel, core.start, core.stop + AHEAD)
    return Window(before + rest, len(before), len(before) + core.stop - core.start)


def digest(window: Window) -> bytes:
    return hashlib.blake2b(
        orjson.dumps([window.start, window.stop, window.messages]), digest_size=16
    ).digest()


def _cores(database: Connection, pipeline: Pipeline, channel: str, positions: range) -> Iterator[Core]:
    def messages() -> Iterator[Message]:
        for start in positions[::_REACH]:
            yield from messages_between(database, channel, start, start + _REACH)

    for stretch in pipeline.cutter().cut(messages()):
        yield Core(channel, positions[stretch.positions[0]], positions[stretch.positions[-1]] + 1)
