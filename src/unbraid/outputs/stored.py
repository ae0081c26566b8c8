"""Read back an analysis that was written as JSON Lines, CSV or Parquet."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any

from unbraid.core.errors import InputError
from unbraid.core.message import AnalyzedMessage
from unbraid.formats.inputs.opening import open_source
from unbraid.formats.inputs.source import Source
from unbraid.outputs.records import RECORD_FIELDS, VERSION
from unbraid.text.escaping import from_spreadsheet

_REMEDY = (
    "`load` reads what `unbraid analyze` wrote as a table of messages; for a chat export, use `analyze`."
)
_REQUIRED = ("id", "text", "thread")
_MARKS = {*_REQUIRED, "parent", "source", "confidence", "relation", "topic", "version"}
_PARQUET = b"PAR1"
_HEAD_BYTES = 2**20
_LONGEST_CELL = 2**31 - 1


def is_saved_analysis(path: str | Path) -> bool:
    """Whether a file, or standard input for "-", begins with the fields of an analysed record."""
    with _reporting(path):
        head = _head(path)
    if head.startswith(_PARQUET):
        return (
            path != "-"
            and find_spec("pyarrow") is not None
            and next(_parquet_rows(path), {}).keys() >= _MARKS
        )
    # The names are ASCII, which this finds in any encoding.
    first = head.replace(b"\0", b"").decode("ascii", "ignore").lstrip().partition("\n")[0]
    try:
        names = json.loads(first) if first.startswith("{") else re.findall(r"\w+", first.lower())
    except (ValueError, RecursionError):
        return False
    return set(names) >= _MARKS


def read_records(path: str | Path) -> Iterator[AnalyzedMessage]:
    with _reporting(path):
        if path != "-" and _head(path).startswith(_PARQUET):
            try:
                yield from map(_record, _parquet_rows(path))
            except ValueError as error:
                raise InputError(f"{path}: {error}. {_REMEDY}") from None
        else:
            source = Source.on_disk(str(path), Path(path)) if Path(path).is_file() else open_source(path)
            if source.files:
                raise InputError(f"{path} holds several files. {_REMEDY}")
            yield from _records(_lines(source), path)


def _head(path: str | Path) -> bytes:
    """The first bytes, where they can be seen without using them up."""
    if path == "-":
        pipe = getattr(sys.stdin, "buffer", None)
        return pipe.peek(_HEAD_BYTES) if isinstance(pipe, io.BufferedReader) else b""
    if not Path(path).is_file():
        return b""
    with Path(path).open("rb") as file:
        return file.read(_HEAD_BYTES)


def _lines(source: Source) -> Iterator[str]:
    """With their own ends, which a cell of CSV may hold."""
    pending: list[str] = []
    for block in source.blocks():
        *whole, rest = block.split("\n")
        for line in whole:
            yield "".join([*pending, line, "\n"])
            pending.clear()
        pending.append(rest)
    yield "".join(pending)


@contextmanager
def _reporting(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except _Newer as version:
        raise InputError(
            f"{path} has record version {version}, and this unbraid reads up to {VERSION}. Upgrade unbraid."
        ) from None


def _parquet_rows(path: str | Path) -> Iterator[dict[str, Any]]:
    from unbraid.outputs.parquet import read_parquet

    return read_parquet(path)


def _records(file: Iterator[str], path: str | Path) -> Iterator[AnalyzedMessage]:
    number = 0

    def counted() -> Iterator[str]:
        nonlocal number
        for line in file:
            number += 1
            yield line

    lines = counted()
    first = next((line for line in lines if line.strip()), "")
    try:
        if first.lstrip().startswith("{"):
            rows = (json.loads(line) for line in chain([first], lines) if line.strip())
            yield from (_record(row) for row in rows if row.get("final", True))
        elif first:
            yield from map(_record, _csv_rows(first, lines))
    except (ValueError, TypeError, AttributeError, csv.Error) as error:
        problem = "it is not valid JSON" if isinstance(error, json.JSONDecodeError) else error
        raise InputError(f"{path}, line {number}: {problem}. {_REMEDY}") from None


class _Newer(Exception):
    pass


def _csv_rows(header: str, lines: Iterator[str]) -> Iterator[dict[str, Any]]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    separator = max(",;\t", key=header.count)
    names = [name.strip().lower() for name in next(csv.reader([header], delimiter=separator))]
    if "thread" not in names:
        raise ValueError("there is no 'thread' column")
    for cells in filter(any, csv.reader(lines, delimiter=separator, strict=True)):
        if len(cells) != len(names):
            raise ValueError(f"it has {len(cells)} cells where the header has {len(names)}")
        row: dict[str, Any] = {"text": ""}
        row.update((name, from_spreadsheet(cell)) for name, cell in zip(names, cells, strict=True) if cell)
        row["single_thread"] = row.get("single_thread", "").lower() == "true"
        if "confidence" in row:
            row["confidence"] = float(row["confidence"].replace(",", "."))
        yield row


def _record(row: dict[str, Any]) -> AnalyzedMessage:
    if int(row.get("version", VERSION)) > VERSION:
        raise _Newer(row["version"])
    for name in _REQUIRED:
        if not isinstance(row.get(name), str):
            raise ValueError(f"the record has no {name!r}")
    return AnalyzedMessage(**{name: row[name] for name in RECORD_FIELDS if name in row})
