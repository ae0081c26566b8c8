"""An open archive."""

import logging
import os
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal, Self

from unbraid.answers.digest.content import Digest
from unbraid.answers.digest.making import history_start, make_digest
from unbraid.answers.digest.period import check_bounds
from unbraid.answers.requests.finding import Question
from unbraid.archive import browsing, correcting, forgetting
from unbraid.archive.importing.models import requests_model
from unbraid.archive.results import Correction, Hit, Status, ThreadSummary, TopicSummary
from unbraid.archive.search.searcher import Searcher
from unbraid.archive.store.database import IN_LIST, Database, NotFoundError, as_json, scalar, setting
from unbraid.archive.store.filters import Conditions, Filters
from unbraid.archive.store.locking import sole_writer
from unbraid.archive.store.rows import (
    channel_names,
    extent,
    find_channels,
    find_row,
    select_records,
    select_rows,
)
from unbraid.archive.streaming import Streams
from unbraid.core.errors import UnbraidError
from unbraid.core.message import AnalyzedMessage

log = logging.getLogger(__name__)

Day = str | date | None
_LARGEST = 2**31


class Archive:
    """What `unbraid.index` stored. Threads may share one, and each call sees one moment of the file.

    `since` and `until` are ISO dates or times, and both ends are included. `since` may be a span: "7d".
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._database = Database(self.path)
        self._searcher = Searcher()
        self._streams = Streams()

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def revision(self) -> int:
        """A number that rises with each write."""
        with self._database.reading() as database:
            return setting(database, "revision")

    def status(self) -> Status:
        with self._database.reading() as database:
            return browsing.read_status(database)

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        offset: int = 0,
        channel: str | Sequence[str] | None = None,
        person: str | None = None,
        since: Day = None,
        until: Day = None,
        open_requests: bool = False,
    ) -> list[Hit]:
        """The conversations that match best. What stands in double quotes must occur as written."""
        _check_page(limit, offset)
        with self._database.reading() as database:
            filters = Filters(channel, person, since, until, open_requests)
            return self._searcher.search(database, query, filters, limit, offset)

    def excerpt(self, hit: Hit, size: int) -> list[AnalyzedMessage]:
        """That many of a hit's messages, from just before the one that matched best."""
        start = max(0, min(hit.messages.index(hit.best) - size // 4, len(hit.messages) - size))
        with self._database.reading() as database:
            clauses = f"id {IN_LIST} AND +channel = ? ORDER BY +position"
            return select_records(database, clauses, as_json(hit.messages[start : start + size]), hit.channel)

    def digest(
        self, *, since: Day = "7d", until: Day = None, channel: str | None = None, limit: int = 10
    ) -> Digest:
        """As `make_digest`, from the stored requests. Only the period and the weeks before it are read."""
        check_bounds(since, until)
        with self._database.reading() as database:
            start = history_start(since, Filters(channel, until=until).last_time(database), until)
            model = requests_model(database)
        questions = self.requests(None, channel=channel, since=start, until=until, limit=_LARGEST - 1)
        records = self.records(channel=channel, since=start, until=until)
        return make_digest(records, since=since, until=until, limit=limit, model=model, questions=questions)

    def threads(
        self,
        *,
        channel: str | None = None,
        person: str | None = None,
        since: Day = None,
        until: Day = None,
        open_requests: bool = False,
        min_size: int = 1,
        sort: browsing.Sort = "recent",
        limit: int = 50,
        offset: int = 0,
    ) -> list[ThreadSummary]:
        """By their last message, their first, their size, or how many people took part."""
        _check_page(limit, offset)
        with self._database.reading() as database:
            filters = Filters(channel, person, since, until, open_requests)
            conditions = browsing.thread_conditions(database, filters, min_size)
            return browsing.list_threads(database, conditions, sort, limit, offset)

    def count_threads(
        self,
        *,
        channel: str | None = None,
        person: str | None = None,
        since: Day = None,
        until: Day = None,
        open_requests: bool = False,
        min_size: int = 1,
    ) -> int:
        with self._database.reading() as database:
            filters = Filters(channel, person, since, until, open_requests)
            conditions = browsing.thread_conditions(database, filters, min_size)
            return scalar(database, f"SELECT count(*) FROM threads WHERE {conditions}", *conditions.values)

    def thread(self, channel: str, id: str) -> ThreadSummary:
        """The thread that holds this message."""
        with self._database.reading() as database:
            conditions = Conditions()
            conditions.add("channel = ? AND id = ?", channel, find_row(database, channel, id).record.thread)
            for thread in browsing.list_threads(database, conditions, "recent", 1, 0):
                return thread
        raise NotFoundError(f"The message {id!r} is a notice, and is in no conversation.")

    def topics(self, channel: str, thread: str) -> list[TopicSummary]:
        with self._database.reading() as database:
            query = "SELECT id, title, size FROM topics WHERE channel = ? AND thread = ? ORDER BY number"
            return [TopicSummary(*row) for row in database.execute(query, (channel, thread))]

    def messages(
        self, channel: str, thread: str | None = None, *, limit: int = 200, offset: int = 0
    ) -> list[AnalyzedMessage]:
        """A page of a thread, or of the channel's whole stream."""
        _check_page(limit, offset)
        with self._database.reading() as database:
            channel = find_channels(database, channel)[0]
            if thread is not None:
                clauses = "channel = ? AND thread = ? ORDER BY position LIMIT ? OFFSET ?"
                return select_records(database, clauses, channel, thread, limit, offset)
            start = extent(database, channel).start + offset
            return select_records(database, _BETWEEN, channel, start, start + limit)

    def offset(self, channel: str, id: str) -> int:
        """Where a message is in its channel's stream."""
        with self._database.reading() as database:
            return find_row(database, channel, id).position - extent(database, channel).start

    def stream(
        self, *, limit: int = 200, offset: int = 0, **filters: Any
    ) -> tuple[int, list[AnalyzedMessage]]:
        """The length and a page of the stream: the messages, within the dates, of the threads that pass."""
        _check_page(limit, offset)
        with self._database.reading() as database:
            stream = self._streams.get(database, Filters(**filters))
            return len(stream), stream.page(database, limit, offset)

    def offset_in_stream(self, channel: str, id: str, /, **filters: Any) -> int | None:
        """None if the filters, which are those of `threads`, leave the message out."""
        with self._database.reading() as database:
            return self._streams.get(database, Filters(**filters)).offset(database, channel, id)

    def threads_of(self, records: Sequence[AnalyzedMessage]) -> list[ThreadSummary]:
        with self._database.reading() as database:
            conditions = Conditions()
            pairs = "SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)"
            conditions.add(
                f"(channel, id) IN ({pairs})", as_json((each.channel, each.thread) for each in records)
            )
            return browsing.list_threads(database, conditions, "oldest", len(records), 0)

    def records_of(self, hit: Hit) -> list[AnalyzedMessage]:
        with self._database.reading() as database:
            clauses = f"id {IN_LIST} AND +channel = ? ORDER BY position"
            return select_records(database, clauses, as_json(hit.messages), hit.channel)

    def around(self, channel: str, id: str, *, before: int = 10, after: int = 10) -> list[AnalyzedMessage]:
        """A message with its neighbours in the channel, of whatever thread."""
        _check_page(before, after)
        with self._database.reading() as database:
            position = find_row(database, channel, id).position
            return select_records(database, _BETWEEN, channel, position - before, position + after + 1)

    def records(
        self, *, channel: str | None = None, since: Day = None, until: Day = None
    ) -> Iterator[AnalyzedMessage]:
        """The stored records, a channel after another, in flat memory."""
        with self._database.reading() as database:
            conditions = Filters(since=since, until=until).on_messages(database)
            clauses = f"channel = ? AND {conditions} ORDER BY position"
            for name in channel_names(database) if channel is None else find_channels(database, channel):
                yield from (row.record for row in select_rows(database, clauses, name, *conditions.values))

    def requests(
        self,
        status: str | Sequence[str] | None = "open",
        *,
        channel: str | None = None,
        thread: str | None = None,
        person: str | None = None,
        since: Day = None,
        until: Day = None,
        limit: int = 50,
        offset: int = 0,
    ) -> list[Question]:
        """The requests for help, newest first. One that a reader marked as solved counts as answered."""
        _check_page(limit, offset)
        with self._database.reading() as database:
            conditions = browsing.request_conditions(
                database, Filters(channel, person, since, until), status, thread
            )
            return browsing.list_requests(database, conditions, limit, offset)

    def count_requests(
        self,
        status: str | Sequence[str] | None = "open",
        *,
        channel: str | None = None,
        thread: str | None = None,
        person: str | None = None,
        since: Day = None,
        until: Day = None,
    ) -> int:
        with self._database.reading() as database:
            conditions = browsing.request_conditions(
                database, Filters(channel, person, since, until), status, thread
            )
            query = f"SELECT count(*) FROM requests AS this WHERE {conditions}"
            return scalar(database, query, *conditions.values)

    def activity(
        self,
        *,
        channel: str | None = None,
        since: Day = None,
        until: Day = None,
        by: Literal["day", "month"] = "day",
    ) -> list[tuple[str, int]]:
        """How many messages were written in each day or month that has any."""
        with self._database.reading() as database:
            conditions = Filters(channel).on_messages(database)
            first, last = Filters(channel, since=since, until=until).dates(database)
            conditions.add("day BETWEEN ? AND ?", str(first or "0")[:10], str(last or "9999-99")[:10])
            query = f"SELECT substr(day, 1, ?), sum(messages) FROM days WHERE {conditions} GROUP BY 1"
            return database.execute(query, (7 if by == "month" else 10, *conditions.values)).fetchall()

    def people(self, limit: int = 100) -> list[tuple[str, int]]:
        """Those who wrote most, with how many messages."""
        _check_page(limit)
        with self._database.reading() as database:
            query = (
                "SELECT speaker, sum(messages) FROM passage_speakers GROUP BY folded ORDER BY 2 DESC LIMIT ?"
            )
            return database.execute(query, (limit,)).fetchall()

    def relink(self, channel: str, id: str, parent: str) -> Correction:
        """Say which earlier message this one responds to. Its own replies go with it."""
        with self._database.writing() as database:
            return correcting.correct_link(database, channel, id, parent)

    def split(self, channel: str, id: str) -> Correction:
        """Say that this message starts a thread. Its replies go with it."""
        with self._database.writing() as database:
            return correcting.correct_link(database, channel, id, None)

    def mark(self, channel: str, id: str, mark: Literal["solved", "no-request"]) -> Correction:
        with self._database.writing() as database:
            return correcting.mark_request(database, channel, id, mark)

    def corrections(self) -> list[Correction]:
        """Oldest first. Of several for one link or request, the latest stands."""
        with self._database.reading() as database:
            return correcting.list_corrections(database)

    def undo(self, number: int) -> None:
        with self._database.writing() as database:
            correcting.undo(database, number)

    def forget(self, *, person: str | None = None, channel: str | None = None) -> int:
        """Remove a person's messages or a channel for good, and return how many messages went."""
        if (person is None) == (channel is None):
            raise UnbraidError("Name either a person (--person) or a channel (--channel) to forget.")
        with sole_writer(self.path):
            with self._database.writing() as database:
                if person is not None:
                    count = forgetting.forget_person(database, person)
                else:
                    count = forgetting.forget_channel(database, channel or "")
            if not self._database.scrub():
                log.warning(
                    "Copies stay in %s-wal until the programs that read it have closed it.", self.path
                )
        return count


_BETWEEN = "channel = ? AND position >= ? AND position < ? ORDER BY position"


def _check_page(*numbers: int) -> None:
    if not all(0 <= number < _LARGEST for number in numbers):
        raise UnbraidError(f"A limit or an offset must be from 0 to {_LARGEST - 1:,}.")
