"""A Parquet table, or a data set of several parts."""

from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from typing import Any

from unbraid.core.errors import InputError, require_extra
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.layouts import Layout
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.records import find_columns, missing_column, oldest_first

_BATCH_ROWS = 4096


def resembles(source: Source) -> bool:
    """It is Parquet, whatever its columns."""
    with source.open() as stream:
        return stream.read(5) == b"PAR1\x15"


def _holds_chat(source: Source) -> bool:
    if not resembles(source):
        return False
    try:
        # Without the library, reading says what to install.
        return find_spec("pyarrow") is None or next(_rows(source, {}), None) is not None
    except InputError:
        return False


_LAYOUT = Layout(
    _holds_chat,
    chat=r"(?:part[-._]\d|\d{4,}\.|.*-\d{5}-of-\d{5}).*",
    beside=r"_SUCCESS|_(?:common_)?metadata",
)
recognises, exports = _LAYOUT.recognises, _LAYOUT.exports


def read(source: Source, context: Context) -> Iterator[Message]:
    require_extra("parquet", f"Reading {source.name}", "pyarrow")
    parts = list(_LAYOUT.chats(source, context))
    named = context.options.columns or {}
    source.unit = "row"

    def records() -> Iterator[dict[str, Any]]:
        for source.place, row in enumerate((row for part in parts for row in _rows(part, named)), 1):
            yield row

    return oldest_first(records, source, context, typed=True)


def _rows(part: Source, named: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    import pyarrow
    import pyarrow.parquet

    try:
        with part.seekable() as stream:
            table = pyarrow.parquet.ParquetFile(stream)
            names = table.schema_arrow.names
            columns = find_columns(names, named)
            if "text" not in columns:
                raise part.error(missing_column("text", named, names))
            # `confidence` marks a table whose `parent` was inferred.
            wanted = [name for name in names if name in (*columns.values(), "confidence")]
            for batch in table.iter_batches(_BATCH_ROWS, columns=wanted, use_threads=False):
                values = [_python_values(column) for column in batch.columns]
                yield from (
                    dict(zip(batch.schema.names, row, strict=True)) for row in zip(*values, strict=True)
                )
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise part.error(f"the table is damaged or cut short ({str(error)[:80]}). Write it again.") from error


def _python_values(column: Any) -> list[Any]:
    import pyarrow

    if pyarrow.types.is_timestamp(column.type):  # Python's times have no nanoseconds.
        column = column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
    elif pyarrow.types.is_binary(column.type):  # Some writers do not mark their strings.
        column = column.cast(pyarrow.string())
    return column.to_pylist()
