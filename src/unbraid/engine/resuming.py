"""Resume a long run that was killed.

The journal holds the decisions made so far, each under a digest of its window. A second run reads the
input again and writes the whole output again, but consults the models only where the journal ends or no
longer matches. So it cannot lose or repeat a record, whatever happened to the first run or to the input.
"""

import hashlib
import logging
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import orjson

from unbraid.core.assembling import field_values
from unbraid.core.errors import UnbraidError
from unbraid.core.files import beside, reporting_failure
from unbraid.core.window import Window
from unbraid.engine.joining import Decision
from unbraid.engine.pipeline import Decider

VERSION = 1
log = logging.getLogger(__name__)


class Journal:
    """A `Decider` that keeps notes beside `output`. Leaving its block without an error removes them."""

    def __init__(self, output: Path, fingerprint: str, decider: Decider) -> None:
        self._output = output
        self._path = beside(output, "resume")
        self._header = orjson.dumps({"version": VERSION, "settings": fingerprint}) + b"\n"
        self._decider = decider
        self._entries = 0

    def __enter__(self) -> "Journal":
        if self._path.is_symlink():
            raise UnbraidError(f"{self._path} is a link, where unbraid keeps its progress. Remove it.")
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None:
            self._path.unlink(missing_ok=True)
        elif self._entries:
            log.info("The work so far is kept in %s; the same command will resume from it.", self._path)

    def __call__(self, windows: Iterable[Window]) -> Iterator[list[Decision]]:
        remaining = iter(windows)
        trusted_bytes = 0
        if self._path.is_file():
            with self._path.open("rb") as file:
                if file.readline() == self._header:
                    for window in remaining:
                        trusted_bytes = file.tell()
                        decisions = _next_entry(file, _digest(window))
                        if decisions is None:
                            remaining = chain([window], remaining)
                            break
                        if not self._entries:
                            log.info("Resuming an interrupted run.")
                        self._entries += 1
                        yield decisions
        yield from self._decide_and_note(remaining, trusted_bytes)

    def _decide_and_note(self, windows: Iterator[Window], trusted_bytes: int) -> Iterator[list[Decision]]:
        digests: deque[str] = deque()

        def noted(window: Window) -> Window:
            digests.append(_digest(window))
            return window

        for index, decisions in enumerate(self._decider(map(noted, windows))):
            entry = orjson.dumps([digests.popleft(), list(map(tuple, decisions))]) + b"\n"
            with reporting_failure(self._output), self._path.open("ab") as file:
                if index == 0:
                    file.truncate(trusted_bytes)
                    entry = entry if trusted_bytes else self._header + entry
                file.write(entry)
            self._entries += 1
            yield decisions


def _next_entry(file: BinaryIO, digest: str) -> list[Decision] | None:
    line = file.readline()
    try:
        noted, decisions = orjson.loads(line)
        return [Decision(*each) for each in decisions] if noted == digest and line.endswith(b"\n") else None
    except (ValueError, TypeError):  # The end of the journal, or the line that the run died in.
        return None


def _digest(window: Window) -> str:
    serialized = orjson.dumps([window.start, window.stop, list(map(field_values, window.messages))])
    return hashlib.sha256(serialized).hexdigest()[:32]
