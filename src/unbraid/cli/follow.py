import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unbraid.cli.options import Columns, Encoding, Format, ModelOptions, NoLlm, column_names
from unbraid.core.errors import InputError

log = logging.getLogger(__name__)


def follow(
    source: Annotated[
        str, Argument(metavar="FILE|-", help="An IRC log or JSON Lines; - for standard input.")
    ],
    models: ModelOptions,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="ARCHIVE", readable=False, help="Add to this archive instead."),
    ] = None,
    until_end: Annotated[
        bool, Option("--until-end", help="Stop at the end of the file, with the records that analyze gives.")
    ] = False,
    provisional: Annotated[
        bool, Option("--provisional", help='Also answer each message at once, marked "final": false.')
    ] = False,
    quiet_time: Annotated[
        float, Option(metavar="SECONDS", min=0, help="Finish a channel's records after this much silence.")
    ] = 30,
    format: Format = None,
    column: Columns = None,
    encoding: Encoding = None,
    llm: NoLlm = None,
) -> None:
    """Write JSON Lines, or add to an archive, as a log grows.

    A message's record is final once 40 more have followed it in its channel, or after the quiet time.
    Ctrl-C writes the records that are still waiting, and stops.
    """
    from unbraid.engine.live.follower import Follower
    from unbraid.engine.live.following import arrivals, live_records
    from unbraid.formats import read_lines
    from unbraid.outputs.records import as_dict, json_line, write_jsonl

    name = "standard input" if source == "-" else source
    reading = read_lines(
        _lines(source, name, until_end),
        name=name,
        format=format,
        columns=column_names(column),
        encoding=encoding,
    )
    if output is not None:
        from unbraid.archive.importing.following import follow_into

        if provisional:
            raise InputError("An archive revises its records itself. Leave out --provisional, or -o.")
        with _stop_on_signals() as stop:
            log.info("%s", follow_into(output, arrivals(reading, stop), models.settings()))
    elif until_end and not provisional and source != "-" and Path(source).is_file():
        # There is nothing to wait for, so every core can work.
        write_jsonl(models.settings().load().run(reading), sys.stdout)
    else:
        follower = Follower(
            model=models.model,
            tasks=models.tasks,
            single_thread=models.single_thread,
            topic_detail=models.topic_detail,
            device=models.device,
        )
        with _stop_on_signals() as stop:
            batches = arrivals(reading, stop)
            for records, final in live_records(
                follower, batches, quiet_seconds=quiet_time, provisional=provisional, settle=not until_end
            ):
                mark = {"final": final} if provisional else {}
                sys.stdout.writelines(json_line(as_dict(record) | mark) for record in records)
                sys.stdout.flush()
    log.info("%s", reading.summary)


def _lines(source: str, name: str, until_end: bool) -> Iterator[bytes]:
    from unbraid.engine.live.tail import growing_lines, stream_lines

    path = Path(source)
    if source == "-":
        yield from stream_lines(sys.stdin.buffer, name)
    elif path.is_dir() or not path.exists():
        problem = "this is a folder" if path.is_dir() else "there is no such file"
        raise InputError(f"{path}: {problem}. Name the log to follow, or - for standard input.")
    elif path.is_file() and not until_end:
        yield from growing_lines(path)
    else:
        with path.open("rb") as file:
            yield from stream_lines(file, name)


@contextmanager
def _stop_on_signals() -> Iterator[threading.Event]:
    """The first interrupt asks for an orderly end; a second one has its usual effect."""
    stop = threading.Event()
    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def ask_to_stop(*_: object) -> None:
        stop.set()
        restore()

    for number in usual:
        signal.signal(number, ask_to_stop)
    try:
        yield stop
    finally:
        restore()
