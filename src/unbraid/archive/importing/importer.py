"""An import, in steps that each leave a whole archive.

The messages are stored in one transaction, unseen by readers. The models then work outside any transaction,
and their decisions are stored a few windows at a time. So a run that was stopped loses seconds of work.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from unbraid.archive.forgetting import without_forgotten
from unbraid.archive.importing.comparing import Comparison
from unbraid.archive.importing.judges import text_digest
from unbraid.archive.importing.linking import relink
from unbraid.archive.importing.models import adopt, completed, encoding_model, stored_options
from unbraid.archive.importing.placing import Placer
from unbraid.archive.importing.requests import refresh_recent
from unbraid.archive.importing.summaries import count_days, summarise
from unbraid.archive.importing.windows import Core, digest, load_window, recut, waiting_cores
from unbraid.archive.pseudonyms import store_pseudonyms, stored_pseudonyms
from unbraid.archive.results import ImportReport
from unbraid.archive.search.vectors import pack
from unbraid.archive.store.database import IN_LIST, Connection, Database, as_json, column, create
from unbraid.archive.store.locking import sole_writer
from unbraid.archive.store.rows import channel_names
from unbraid.core.arrays import Floats
from unbraid.core.message import Message
from unbraid.core.window import Window
from unbraid.engine.executors.threads import map_on_threads
from unbraid.engine.joining import Decision
from unbraid.engine.language import noting_language
from unbraid.engine.options import AnalysisOptions
from unbraid.formats.archive_file import is_archive
from unbraid.formats.pseudonyms import pseudonymised

Progress = Callable[[int, int], None]
"""Takes how many messages have been analysed, and of how many."""

_STEP_MESSAGES = 5000
_STEP_SECONDS = 10.0


class _Decided(NamedTuple):
    core: Core
    digest: bytes
    decisions: list[Decision]
    encoded: tuple[list[str], Floats] | None


class Importer:
    """Adds one export, or the successive batches of a live log."""

    def __init__(
        self, path: Path, options: AnalysisOptions, *, live: bool = False, pseudonymise: bool = False
    ) -> None:
        self.report = ImportReport()
        self._path = path
        self._live = live
        self._pseudonymise = pseudonymise
        self._continuing: dict[str, tuple[str, str]] = {}
        stored = None
        if is_archive(path):
            with self._opened() as database, database.reading() as connection:
                stored = stored_options(connection)
        self._options = completed(options, stored)
        self._pipeline = self._options.load()

    def add(
        self, messages: Iterable[Message], paths: Sequence[str] = (), progress: Progress | None = None
    ) -> None:
        if not self._live:
            messages = noting_language(messages, self._pipeline.models)
        with sole_writer(self._path, **({"patience": math.inf} if self._live else {})):
            is_new = not is_archive(self._path)
            if is_new:
                create(self._path)
            with self._opened() as database:
                try:
                    self._store(database, messages, [Path(path).stem for path in paths])
                except BaseException:
                    if is_new:
                        database.close()
                        self._path.resolve().unlink()
                    raise
                self._analyze(database, progress)

    @contextmanager
    def _opened(self) -> Iterator[Database]:
        database = Database(self._path)
        try:
            yield database
        finally:
            database.close()

    def _store(self, database: Database, messages: Iterable[Message], file_names: Sequence[str]) -> None:
        comparison = Comparison(self.report, file_names, self._continuing)
        with database.reading() as connection:
            names = stored_pseudonyms(connection, wanted=self._pseudonymise)
            messages = pseudonymised(messages, names) if names else messages
            comparison.read(connection, without_forgotten(connection, messages, self.report))
        with database.writing() as connection:
            if names:
                store_pseudonyms(connection, names)
            is_new_model = adopt(connection, self._options, self._pipeline)
            changed: dict[str, list[range]] = {name: [] for name in channel_names(connection) if is_new_model}
            for name, changes in comparison.channels.items():
                placer = Placer(connection, changes, self.report)
                added, edited = placer.place(comparison)
                for span in added:
                    count_days(connection, changes.name, span, 1)
                if added or edited:
                    changed[changes.name] = added + edited
                if self._live and placer.last_id:
                    self._continuing[name] = changes.name, placer.last_id
            for channel, spans in changed.items():
                recut(connection, self._pipeline, channel, spans)

    def _analyze(self, database: Database, progress: Progress | None) -> None:
        with database.reading() as connection:
            cores = waiting_cores(connection)
        total = sum(core.stop - core.start for core in cores)

        def windows() -> Iterator[tuple[Core, Window]]:
            for core in cores:
                with database.reading() as connection:
                    window = load_window(connection, core)
                yield core, window

        step: list[_Decided] = []
        done, stored, began = 0, 0, monotonic()
        for decided in map_on_threads(self._decide, windows()):
            step.append(decided)
            done += len(decided.decisions)
            if done == total or done - stored >= _STEP_MESSAGES or monotonic() - began > _STEP_SECONDS:
                with database.writing() as connection:
                    _store_decisions(connection, step)
                    if done == total:
                        refresh_recent(connection)
                self.report.analyzed += done - stored
                step, stored, began = [], done, monotonic()
            if progress:
                progress(done, total)

    def _decide(self, job: tuple[Core, Window]) -> _Decided:
        core, window = job
        decisions = self._pipeline.decide(window)
        model = encoding_model(self._pipeline)
        encoded = model.sentence_vectors(self._pipeline.as_seen(window)) if model else None
        return _Decided(core, digest(window), decisions, encoded)


def _store_decisions(database: Connection, step: list[_Decided]) -> None:
    in_core = (
        "SELECT key FROM messages WHERE channel = ? AND position >= ? AND position < ? ORDER BY position"
    )
    for channel, group in groupby(step, key=lambda decided: decided.core.channel):
        spans = []
        fresh: dict[str, Floats] = {}
        for core, window_digest, decisions, encoded in group:
            keys = column(database, in_core, *core)
            rows = [(key, *decision[:4]) for key, decision in zip(keys, decisions, strict=True)]
            database.executemany("REPLACE INTO decisions VALUES (?, ?, ?, ?, ?)", rows)
            if encoded:
                fresh.update(zip(*encoded, strict=True))
                _store_vectors(database, keys, *encoded)
            query = "UPDATE windows SET digest = ? WHERE channel = ? AND position = ?"
            database.execute(query, (window_digest, channel, core.start))
            spans.append(range(core.start, core.stop))
        touched = relink(database, channel, spans, rewritten=True)
        touched.vectors = fresh
        summarise(database, channel, touched)


def _store_vectors(database: Connection, keys: list[int], texts: list[str], vectors: Floats) -> None:
    database.execute(f"DELETE FROM vectors WHERE key {IN_LIST}", (as_json(keys),))
    rows = zip(keys, map(text_digest, texts), pack(vectors), strict=True)
    database.executemany("INSERT INTO vectors VALUES (?, ?, ?)", [row for row in rows if row[-1]])
