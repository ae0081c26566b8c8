"""The stream that a reader scrolls through: a channel after another, narrowed by the filters of threads."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from unbraid.archive.store.database import IN_LIST, Connection, as_json, column, setting
from unbraid.archive.store.filters import Filters
from unbraid.archive.store.rows import channel_names, extent, find_row, select_records
from unbraid.core.message import AnalyzedMessage

_KEPT = 8


@dataclass(frozen=True)
class Stream:
    """The positions of its messages in each channel, so that a page at any offset costs the same."""

    positions: dict[str, NDArray[np.int64]]

    @classmethod
    def of(cls, database: Connection, filters: Filters) -> Self:
        if filters == Filters(filters.channel):
            chosen = filters.on_messages(database)
            query = f"SELECT name AS channel FROM channels WHERE {chosen} ORDER BY rowid"
            names = column(database, query, *chosen.values)
            return cls({name: _analysed(database, name) for name in names})
        threads = filters.on_threads(database)
        since, until = filters.dates(database)
        dates = Filters(since=since, until=until).on_messages(database)
        found: dict[str, list[int]] = {name: [] for name in channel_names(database)}
        query = (
            f"SELECT channel, position FROM (SELECT channel, id AS thread FROM threads WHERE {threads}) "
            f"CROSS JOIN messages USING (channel, thread) WHERE {dates}"
        )
        for channel, position in database.execute(query, (*threads.values, *dates.values)):
            found[channel].append(position)
        return cls({name: np.sort(np.array(each, np.int64)) for name, each in found.items()})

    def __len__(self) -> int:
        return sum(map(len, self.positions.values()))

    def page(self, database: Connection, limit: int, offset: int) -> list[AnalyzedMessage]:
        records: list[AnalyzedMessage] = []
        for channel, positions in self.positions.items():
            if wanted := positions[offset : offset + limit - len(records)].tolist():
                clauses = f"channel = ? AND position {IN_LIST} ORDER BY position"
                records += select_records(database, clauses, channel, as_json(wanted))
            offset = max(0, offset - len(positions))
        return records

    def offset(self, database: Connection, channel: str, id: str) -> int | None:
        position, passed = find_row(database, channel, id).position, 0
        for name, positions in self.positions.items():
            if name == channel and position in positions:
                return passed + int(np.searchsorted(positions, position))
            passed += len(positions)
        return None


class Streams:
    """The last few streams. Each holds until the next write."""

    def __init__(self) -> None:
        self._kept: dict[tuple[int, str], Stream] = {}

    def get(self, database: Connection, filters: Filters) -> Stream:
        key = (setting(database, "revision"), repr(filters))
        if (stream := self._kept.get(key)) is None:
            stream = Stream.of(database, filters)
            # Replaced and never changed, because threads share it.
            self._kept = dict([*self._kept.items(), (key, stream)][-_KEPT:])
        return stream


def _analysed(database: Connection, channel: str) -> NDArray[np.int64]:
    stored = extent(database, channel)
    waiting = column(database, "SELECT position FROM messages WHERE channel = ? AND thread IS NULL", channel)
    return np.delete(np.arange(stored.start, stored.stop), np.array(waiting, np.int64) - stored.start)
