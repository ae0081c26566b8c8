"""Any table with a header and one row a message."""

import re
from collections.abc import Iterator, Mapping

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.records import find_columns, is_log, missing_column, oldest_first
from unbraid.formats.parsing.table import Header, find_header, read_rows
from unbraid.text.escaping import from_spreadsheet

_COLUMN_NAME = re.compile(r"(?:[^\W\d]|#)[\w .()/#-]{0,40}|")
_PROSE = re.compile(r"\d:\d\d|^[^:]+: \D|^<")
_CHAT_LINE = re.compile(r"\W{0,2}\d.{0,25}?\d\d\b.{0,80}(?::\s|:$|> )")


def recognises(source: Source) -> bool:
    header = _header(source, None)
    if header is None or "text" not in find_columns(header.names) or is_log(header.names):
        return False
    # Below a line of chat, what looks like a header is the rest of that message.
    return not any(map(_CHAT_LINE.match, source.head.split("\n", header.line)[: header.line]))


def resembles(source: Source) -> bool:
    """It is a table, whatever its columns."""
    return _header(source, None) is not None


def read(source: Source, context: Context) -> Iterator[Message]:
    named = context.options.columns or {}
    header = _header(source, named)
    if header is None:
        raise source.error(
            "there is no header row. Add one that names the columns, such as speaker,time,text."
        )
    columns = find_columns(header.names, named)
    for field in ("text", *(field for field, name in named.items() if name)):
        if field not in columns:
            source.place = header.line + 1
            raise source.error(missing_column(field, named, header.names))
    if header.names.count(columns["text"]) > 1:
        source.place = header.line + 1
        raise source.error(f"two columns are called {columns['text']!r}. Rename one of them.")
    return oldest_first(lambda: _rows(source, header, context), source, context)


def _rows(source: Source, header: Header, context: Context) -> Iterator[dict[str, str]]:
    rows = read_rows(source, header, context)
    if not {"single_thread", "version"} <= set(header.names):
        return rows
    # Our own tables guard their cells against being run as formulas.
    return ({name: from_spreadsheet(cell) for name, cell in row.items()} for row in rows)


def _header(source: Source, named: Mapping[str, str] | None) -> Header | None:
    def known_names(names: list[str]) -> float:
        columns = find_columns(names, named)
        if not named and any(map(_PROSE.search, names)):
            return 0
        if (
            len(names) > 1
            and sum(map(bool, names)) == 1
            and source.head_lines(1)[0].strip('" ,;\t|') not in names
        ):
            return 0  # a line of prose that ends in a comma
        if len(names) == 1:
            return 0.5 * (
                "text" in columns and (bool(named) or source.head_lines(1)[0].strip('" ') == names[0])
            )
        return len(columns) if len(columns) > 1 or all(map(_COLUMN_NAME.fullmatch, names)) else 0

    return find_header(source, known_names) or _unfamiliar_header(source)


def _unfamiliar_header(source: Source) -> Header | None:
    """A first row of short names over a row as wide, so that the error can ask for --column."""
    header = find_header(source, lambda names: len(names) > 1 and all(map(_COLUMN_NAME.fullmatch, names)))
    below = source.head_lines(3)[1:]
    if header and header.line == 0 and below:
        return header if below[0].count(header.delimiter) >= len(header.names) - 1 else None
    return None
