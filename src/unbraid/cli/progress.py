"""Tell the user how reading is going, and at the end what was read."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any, Protocol, TextIO, TypeVar, cast

if TYPE_CHECKING:
    from rich.progress import Progress

    from unbraid.formats import Summary

T = TypeVar("T")
log = logging.getLogger(__name__)

CLEAR_LINE = "\r\x1b[K"
_SILENT_SECONDS = 1.0
_REFRESH_SECONDS = 0.25


class Measured(Protocol):
    @property
    def summary(self) -> "Summary": ...
    @property
    def progress(self) -> float | None: ...


@contextmanager
def tracked(items: Iterable[T], reading: Measured) -> Iterator[Iterator[T]]:
    """`items`, one for each message of `reading`, with a progress bar on a terminal."""
    with ExitStack() as stack:
        if sys.stderr.isatty():
            bar = _bar()
            stack.callback(bar.live.stop)
            if sys.stdout.isatty():
                stack.enter_context(redirect_stdout(cast(TextIO, _SharedTerminal(sys.stdout, bar.live.stop))))
            items = _advancing(items, reading, bar)
        yield iter(items)
    log.info("%s", reading.summary)


@contextmanager
def counted() -> Iterator[Callable[[int, int], None] | None]:
    """On a terminal, a function that shows how many messages are done, and of how many."""
    if not sys.stderr.isatty():
        yield None
        return
    with _bar() as bar:
        task = bar.add_task("Reading", total=None)
        bar.refresh()
        yield lambda done, total: bar.update(
            task, completed=done, total=total, description=f"{done:,} of {total:,} messages", refresh=True
        )


def _bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    return Progress(
        BarColumn(20),
        TaskProgressColumn(),
        "{task.description}",
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )


def _advancing(items: Iterable[T], reading: Measured, bar: "Progress") -> Iterator[T]:
    task = bar.add_task("", total=None)
    started = time.monotonic()
    due = started + _SILENT_SECONDS
    for count, item in enumerate(items, 1):
        if (now := time.monotonic()) >= due:
            due = now + _REFRESH_SECONDS
            # Reading runs ahead of the results.
            total = max(count, reading.summary.messages) / reading.progress if reading.progress else None
            description = f"{count:,} message{'s' * (count > 1)}, {count / (now - started):,.0f} a second"
            bar.update(task, completed=count, total=total, description=description)
            bar.start()
            bar.refresh()
        yield item
    bar.live.stop()


class _SharedTerminal:
    """Standard output, which takes the bar off the screen before it writes there."""

    def __init__(self, file: TextIO, make_room: Callable[[], None]) -> None:
        self._file, self._make_room = file, make_room

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def write(self, text: str) -> int:
        self._make_room()
        return self._file.write(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)
