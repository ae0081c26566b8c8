"""Dask workers that take whole files: they read, cut, decide and join, and this process only writes.

The workers first survey the files, so that those which belong together can go to one of them. A plain run
gives the channels of several inputs one after another, so a shard's records are the same as there.
"""

import heapq
import logging
import pickle
import threading
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, groupby, islice
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np

from unbraid.core.arrays import Ints
from unbraid.core.assembling import assembled, record_values
from unbraid.core.errors import InputError, UnbraidError
from unbraid.core.message import AnalyzedMessage, Message
from unbraid.core.window import Window
from unbraid.engine.executors.batches import batches
from unbraid.engine.executors.dask import map_on_workers, workers_pipeline
from unbraid.engine.executors.worker_warnings import Warnings, noting_warnings
from unbraid.engine.joining import Decision
from unbraid.engine.options import AnalysisOptions
from unbraid.engine.pipeline import BATCH_MESSAGES
from unbraid.formats import Context, Reading, ReadOptions, Summary
from unbraid.formats.inputs.claims import Input
from unbraid.formats.inputs.merging import merged_channels
from unbraid.formats.inputs.pairing import from_paths
from unbraid.formats.inputs.sharding import Outline, shards, survey

_CHUNK_RECORDS = 5000
_SAME_FILES = "With --by-file, every worker must find the same files at the same paths."

log = logging.getLogger(__name__)
_found = threading.local()


class _Channel(NamedTuple):
    first_input: int
    number: int
    chunks: list[bytes]
    """Its records, compressed, since a whole shard's wait in memory."""


class ByFile:
    """The records of a reading, and like it a summary and the progress so far. `settings` are pinned."""

    def __init__(self, reading: Reading, settings: AnalysisOptions) -> None:
        options = reading.options
        if options.channels or options.since or options.until or options.with_chat:
            raise UnbraidError(
                "--by-file reads each file whole and apart, so it takes no --channel, --since, --until or "
                "--with-chat. Leave it out, and the workers will take windows."
            )
        if not all(Path(path).is_file() or Path(path).is_dir() for path in reading.paths):
            raise InputError("--by-file needs files or folders that exist, and no pipe. Check the paths.")
        context = Context(options)
        inputs, warned = noting_warnings(from_paths(list(reading.paths)), context)
        if len(inputs) < 2:
            raise UnbraidError(
                "--by-file needs several exports. Leave it out, and workers will share this one."
            )
        self._files = _Files(reading.paths, options, _listing(inputs))
        self._sizes = [each.source.size for each in inputs]
        self._settings = settings
        self._warned = set(warned)
        self.summary = context.summary
        self.progress = 0.0

    def records(self, client: Any) -> Iterator[AnalyzedMessage]:
        groups = self._shards(client)
        log.info("%s inputs make %s separate jobs.", f"{len(self._sizes):,}", f"{len(groups):,}")
        analyze = partial(
            noting_warnings, _analyze, self._files, self._settings, self._settings.fingerprint()
        )
        waiting: list[_Channel] = []
        next_inputs = [*(group[0] for group in groups[1:]), len(self._sizes)]
        results = zip(groups, next_inputs, map_on_workers(client, analyze, groups), strict=True)
        for group, next_input, ((channels, summary), warnings) in results:
            self._note(summary, warnings)
            self.progress += sum(self._sizes[number] for number in group) / max(sum(self._sizes), 1)
            for channel in channels:
                heapq.heappush(waiting, channel)
            while waiting and waiting[0].first_input < next_input:
                yield from decompressed(heapq.heappop(waiting).chunks)
        if not self.summary.messages:
            raise InputError(f"No messages were found. {self.summary} Check the exports, or --format.")

    def _shards(self, client: Any) -> list[list[int]]:
        # The fingerprints stay on the workers.
        surveys = client.map(
            partial(noting_warnings, _survey, self._files), range(len(self._sizes)), pure=False
        )
        outlines = []
        for outline, warnings in client.gather(client.map(_without_fingerprints, surveys)):
            outlines.append(outline)
            self._note(Summary(), warnings)
        if not any(outline.has_unnamed for outline in outlines):
            return shards(outlines, [])
        openings = np.fromiter(set().union(*(outline.openings for outline in outlines)), np.int64)
        held = client.map(_openings_held, surveys, openings=client.submit(np.sort, openings))
        return shards(outlines, client.gather(held))

    def _note(self, summary: Summary, warnings: Warnings) -> None:
        self.summary.messages += summary.messages
        self.summary.channels.update(summary.channels)
        self.summary.formats.update(summary.formats)
        self.summary.skipped.update(summary.skipped)
        for problem, warning in warnings.items():
            if problem not in self._warned:
                self._warned.add(problem)
                log.warning("%s", warning)


@dataclass(frozen=True)
class _Files:
    """How a worker finds the inputs for itself."""

    paths: list[str]
    options: ReadOptions
    listing: int
    run: str = field(default_factory=lambda: uuid4().hex)

    def inputs(self) -> list[Input]:
        """Found once by each thread, since a folder may hold thousands."""
        if getattr(_found, "run", None) != self.run:
            try:
                inputs = from_paths(list(self.paths))(Context(self.options).for_trial())
            except InputError as error:
                raise InputError(f"On a worker: {error} {_SAME_FILES}") from None
            if _listing(inputs) != self.listing:
                raise InputError(f"A worker finds other inputs, or of another size. {_SAME_FILES}")
            _found.run, _found.inputs = self.run, inputs
        return _found.inputs


def _listing(inputs: list[Input]) -> int:
    return zlib.crc32(ascii([(each.source.name, each.source.size, each.format) for each in inputs]).encode())


_Survey = tuple[tuple[Outline, Ints], Warnings]


def _survey(files: _Files, number: int) -> tuple[Outline, Ints]:
    return survey(files.inputs()[number], files.options)


def _without_fingerprints(surveyed: _Survey) -> tuple[Outline, Warnings]:
    (outline, _), warnings = surveyed
    return outline, warnings


def _openings_held(surveyed: _Survey, openings: Ints) -> list[int]:
    (_, fingerprints), _ = surveyed
    return np.intersect1d(fingerprints, openings).tolist()


def _analyze(
    files: _Files, settings: AnalysisOptions, fingerprint: str, group: list[int]
) -> tuple[list[_Channel], Summary]:
    pipeline, context = workers_pipeline(settings, fingerprint), Context(files.options)
    inputs = [files.inputs()[number] for number in group]
    numbers = {id(each.source): number for each, number in zip(inputs, group, strict=True)}
    first_inputs: dict[str, int] = {}

    def messages() -> Iterator[Message]:
        for source, channel in merged_channels(inputs, context):
            for message in channel:
                first_inputs.setdefault(message.channel, numbers[id(source)])
                context.summary.channels[message.channel] += 1
                yield message

    def decide(windows: Iterable[Window]) -> Iterator[list[Decision]]:
        return chain.from_iterable(map(pipeline.decide_batch, batches(windows, BATCH_MESSAGES)))

    channels: list[_Channel] = []
    for name, records in groupby(pipeline.run(messages(), decide), attrgetter("channel")):
        channels.append(_Channel(first_inputs[name], len(channels), list(compressed(records))))
    context.summary.messages = context.summary.channels.total()
    return channels, context.summary


def compressed(records: Iterator[AnalyzedMessage]) -> Iterator[bytes]:
    while rows := list(map(record_values, islice(records, _CHUNK_RECORDS))):
        yield zlib.compress(pickle.dumps(rows), level=1)


def decompressed(chunks: Iterable[bytes]) -> Iterator[AnalyzedMessage]:
    for chunk in chunks:
        for row in pickle.loads(zlib.decompress(chunk)):
            yield assembled(AnalyzedMessage, row, {})
