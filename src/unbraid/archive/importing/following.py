"""Add a live log to an archive. What it holds is passed over, so a new run takes up where one stopped."""

from collections.abc import Iterable
from pathlib import Path
from time import monotonic

from unbraid.archive.importing.importer import Importer
from unbraid.archive.results import ImportReport
from unbraid.core.message import Message
from unbraid.engine.options import AnalysisOptions

_LARGEST_STEP = 50_000
_REST_SECONDS = 1.0
"""Each step decides the channel's last window again, so steps are at least this far apart."""
_PATIENCE_SECONDS = 5.0


def follow_into(path: Path, batches: Iterable[list[Message]], options: AnalysisOptions) -> ImportReport:
    """An empty batch is a pause in the log."""
    importer = Importer(path, options, live=True)
    importer.add([])
    waiting: list[Message] = []
    stored = oldest = monotonic() - _REST_SECONDS
    try:
        for batch in batches:
            if not waiting:
                oldest = monotonic()
            waiting += batch
            paused = not batch and monotonic() - stored >= _REST_SECONDS
            if waiting and (
                paused or len(waiting) >= _LARGEST_STEP or monotonic() - oldest > _PATIENCE_SECONDS
            ):
                step, waiting = waiting, []
                importer.add(step)
                stored = monotonic()
    finally:  # What was read before a bad line is kept too.
        if waiting:
            importer.add(waiting)
    return importer.report
