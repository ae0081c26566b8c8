"""An Excel workbook, each of whose sheets is a table like any other."""

import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from datetime import datetime, timedelta
from functools import partial
from itertools import islice
from typing import Any

from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.identity import amended
from unbraid.formats.inputs.archives import WORKBOOK
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.records import find_columns, missing_column, oldest_first

_TITLE_ROWS = 20
_EXACT_DIGITS = 15


def recognises(source: Source) -> bool:
    if not resembles(source):
        return False
    with suppress(InputError), source.seekable() as stream, closing(_workbook(stream, source)) as workbook:
        return any("text" in find_columns(_header(sheet, source, {})[1]) for sheet in workbook.worksheets)
    return False


def resembles(source: Source) -> bool:
    """It is a workbook, whatever its columns."""
    with source.open() as stream:
        if stream.read(2) != b"PK":
            return False
    try:
        with source.seekable() as stream, zipfile.ZipFile(stream) as archive:
            return WORKBOOK in archive.namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return False


def read(source: Source, context: Context) -> Iterator[Message]:
    named = context.options.columns or {}
    source.unit = "row"
    with source.seekable() as stream, closing(_workbook(stream, source)) as workbook:
        headers = {sheet: _header(sheet, source, named) for sheet in workbook.worksheets}
        chats = {
            sheet: header for sheet, header in headers.items() if "text" in find_columns(header[1], named)
        }
        if not chats:
            source.place = 0
            raise source.error(missing_column("text", named, next(iter(headers.values()), (0, []))[1]))
        context.skip("sheets with no column of text", len(headers) - len(chats))
        for sheet, (above, names) in chats.items():
            context.skip("lines above the header", sum(map(any, islice(_rows(sheet, source), above))))
            records = partial(_records, sheet, above, names, source, context)
            for message in oldest_first(records, source, context):
                yield amended(message, channel=message.channel or sheet.title) if len(chats) > 1 else message


def _workbook(stream: Any, source: Source) -> Any:
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and charts
            return load_workbook(stream, read_only=True, data_only=True)
    except Exception as error:  # A damaged workbook fails in the zip, XML and schema libraries alike.
        raise _damaged(source, error) from error


def _rows(sheet: Any, source: Source) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # Some writers state a wrong size, which would cut rows off.
    try:
        yield from sheet.iter_rows(values_only=True)
    except Exception as error:
        raise _damaged(source, error) from error


def _damaged(source: Source, error: Exception) -> InputError:
    return source.error(f"the workbook is damaged ({str(error)[:80]}). Save it again, or as CSV.")


def _header(sheet: Any, source: Source, named: Mapping[str, str]) -> tuple[int, list[str]]:
    """The row near the top with the most known names, and how many stand above it."""
    rows = [[str(cell or "").strip() for cell in row] for row in islice(_rows(sheet, source), _TITLE_ROWS)]
    scores = [(len(find_columns(row, named)), any(row)) for row in rows]
    return (scores.index(max(scores)), rows[scores.index(max(scores))]) if rows else (0, [])


def _records(
    sheet: Any, above: int, names: list[str], source: Source, context: Context
) -> Iterator[dict[str, Any]]:
    id_column = find_columns(names, context.options.columns).get("id")
    for number, row in islice(enumerate(_rows(sheet, source), 1), above + 1, None):
        source.place = number
        if any(cell not in (None, "") for cell in row):
            record = dict.fromkeys(names) | dict(zip(names, map(_value, row), strict=False))
            if isinstance(id := record.get(id_column or ""), int | float) and id >= 10**_EXACT_DIGITS:
                context.warn(source.where, "Excel keeps only 15 digits of a number. Store long ids as text.")
            yield record


def _value(cell: Any) -> Any:
    from openpyxl.utils.escape import unescape

    if isinstance(cell, str):
        return unescape(cell).replace("\r\n", "\n")
    if isinstance(cell, datetime):  # A day number is a little off the second that was meant.
        return (cell + timedelta(milliseconds=500)).replace(microsecond=0)
    return cell.total_seconds() if isinstance(cell, timedelta) else cell
