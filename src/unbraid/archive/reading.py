"""An archive as the input of a command, which then has nothing to analyse."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import cast

from unbraid.answers.requests.bursts import LiveBursts
from unbraid.answers.requests.finding import WAIT_MINUTES, Question, find_questions
from unbraid.answers.requests.roles import Names
from unbraid.archive.archive import Archive
from unbraid.archive.correcting import MARKS
from unbraid.archive.importing.models import completed, requests_model, stored_options
from unbraid.archive.store.database import Connection, Database, scalar
from unbraid.archive.store.filters import Filters
from unbraid.archive.store.rows import channel_names, extent, select_rows
from unbraid.core.errors import InputError
from unbraid.core.message import AnalyzedMessage
from unbraid.engine.options import AnalysisOptions
from unbraid.formats import Context, Reading, ReadOptions
from unbraid.formats.archive_file import is_archive
from unbraid.formats.dates.times import instant
from unbraid.formats.inputs.selection import OTHER_CHANNELS, OTHER_DATES, Selection

log = logging.getLogger(__name__)

_ANY_ZONE = 2 * 86_400


class ArchivedRecords:
    """Like a `Reading`, with the channels and dates that were asked for."""

    progress = None

    def __init__(self, path: str | os.PathLike[str], options: ReadOptions | None = None) -> None:
        self._path = Path(path)
        self._context = Context(options or ReadOptions())
        self.summary = self._context.summary
        self.summary.formats["archive"] = 1

    def __iter__(self) -> Iterator[AnalyzedMessage]:
        with closing(Database(self._path)) as file, file.reading() as database:
            for record in Selection(self._context).apply(self._candidates(database), str(self._path)):
                self.summary.messages += 1
                self.summary.channels[record.channel] += 1
                yield cast(AnalyzedMessage, record)
            if scalar(database, "SELECT 1 FROM windows WHERE digest IS NULL"):
                log.warning("An import into %s is unfinished. If none is running, run it again.", self._path)
        options = self._context.options
        if not self.summary.messages and (options.channels or options.since or options.until):
            raise InputError(f"{self._path}: no messages were found. Widen --channel, --since or --until.")

    def _candidates(self, database: Connection) -> Iterator[AnalyzedMessage]:
        """Without what is plainly not wanted, so that a recent week of a long archive comes quickly."""
        context = self._context
        for channel in channel_names(database):
            context.known_channels.add(channel)
            positions = extent(database, channel)
            if not context.wants(channel):
                context.skip(OTHER_CHANNELS, len(positions))
                continue
            start = positions.start
            since, _ = Filters(channel, since=context.options.since, until=context.options.until).dates(
                database
            )
            if since and (moment := instant(since.isoformat())) is not None:
                start = _first_since(database, channel, moment - _ANY_ZONE, start)
                context.skip(OTHER_DATES, start - positions.start)
            clauses = "channel = ? AND position >= ? ORDER BY position"
            yield from (row.record for row in select_rows(database, clauses, channel, start))


def archived_records(reading: Reading, asked: AnalysisOptions) -> ArchivedRecords | None:
    if is_as_asked(reading.paths, asked):
        return ArchivedRecords(reading.paths[0], reading.options)
    if any(map(is_archive, reading.paths)):
        log.info("Analysing again, as the other inputs or options ask. The archive is not changed.")
    return None


def is_as_asked(paths: Sequence[str], asked: AnalysisOptions) -> bool:
    """Whether the input is one archive, and no other analysis than its own is asked for."""
    if len(paths) != 1 or not is_archive(paths[0]):
        return False
    with closing(Database(Path(paths[0]))) as file, file.reading() as database:
        stored = stored_options(database)
    if stored is None:
        return True
    if list(map(_resolved, asked.models)) == list(map(_resolved, stored.models)):
        asked = replace(asked, models=())
    return replace(completed(asked, stored), device=stored.device) == stored


def archived_questions(
    path: str,
    records: Iterable[AnalyzedMessage],
    *,
    wait_minutes: float = WAIT_MINUTES,
    bots: Names = (),
    staff: Names = (),
) -> list[Question]:
    """The requests among an archive's records, as its readers have marked them."""
    with Archive(path) as archive:
        if wait_minutes == WAIT_MINUTES and not bots and not staff:
            stored = {
                (each.message.channel, each.message.id): each for each in archive.requests(None, limit=2**30)
            }
            bursts = LiveBursts()
            lines = (((record.channel, record.id), bursts.add(record)) for record in records)
            return [replace(stored[key], burst=burst) for key, burst in lines if key in stored]
        marks = {(each.channel, each.id): each.kind for each in archive.corrections() if each.kind in MARKS}
    found = find_questions(
        records, wait_minutes=wait_minutes, model=judging_models(path), bots=bots, staff=staff
    )
    marked = ((each, marks.get((each.message.channel, each.message.id))) for each in found)
    return [
        replace(each, status="answered", confidence=1.0) if mark and each.status != "answered" else each
        for each, mark in marked
        if mark != "no-request"
    ]


def judging_models(path: str) -> list[str]:
    with closing(Database(Path(path))) as file, file.reading() as database:
        return requests_model(database)


def last_time(path: str, channels: Sequence[str] | None) -> str | None:
    with closing(Database(Path(path))) as file, file.reading() as database:
        return Filters(channels or None).last_time(database)


def corrected_records(path: str, options: ReadOptions) -> list[AnalyzedMessage]:
    """The records whose link a reader has set, where both ends are among those asked for."""
    corrected, ids = [], set()
    for record in ArchivedRecords(path, options):
        ids.add((record.channel, record.id))
        if record.source == "corrected" and (record.parent is None or (record.channel, record.parent) in ids):
            corrected.append(record)
    return corrected


def _first_since(database: Connection, channel: str, moment: float, otherwise: int) -> int:
    """Where the earliest thread begins that goes on until that moment."""
    query = (
        "SELECT min((SELECT min(position) FROM messages WHERE channel = ?1 AND thread = threads.id)) "
        "FROM threads WHERE channel = ?1 AND last_instant >= ?2"
    )
    found = scalar(database, query, channel, moment)
    if found is None and scalar(database, "SELECT 1 FROM days WHERE channel = ?", channel):
        return extent(database, channel).stop - 1
    return otherwise if found is None else found


def _resolved(model: object) -> str:
    name = getattr(model, "name", model) if not isinstance(model, os.PathLike) else model
    return str(Path(str(name)).resolve())
