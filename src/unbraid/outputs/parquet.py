"""Tables as Parquet, with real timestamps. Needs the `parquet` extra."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from unbraid.core.errors import InputError, require_extra
from unbraid.outputs.summaries import Columns, Row, timestamps

require_extra("parquet", "Parquet", "pyarrow")

import pyarrow  # noqa: E402
import pyarrow.parquet  # noqa: E402

_ROW_GROUP = 50_000
_TYPES = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64(), bool: pyarrow.bool_()}
_AS_WRITTEN = "{}_text"
"""Beside each timestamp, since one column cannot hold several zones or a time with no date."""


def write_parquet(rows: Iterable[Row], file: BinaryIO, columns: Columns) -> None:
    remaining = iter(rows)
    first = _table(list(islice(remaining, _ROW_GROUP)), columns)
    with pyarrow.parquet.ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        while group := list(islice(remaining, _ROW_GROUP)):
            writer.write_table(_table(group, columns).cast(first.schema))


def read_parquet(path: str | Path) -> Iterator[Row]:
    """The rows of a table of messages, with their times as they were written."""
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            for batch in file.iter_batches(1000):
                for row in batch.to_pylist():
                    yield row | {"time": row.get(_AS_WRITTEN.format("time"))}
    except pyarrow.ArrowException as error:
        raise InputError(f"{path} is not a whole Parquet file ({error}). Copy or write it again.") from None


def _table(rows: list[Row], columns: Columns) -> pyarrow.Table:
    arrays, texts = {}, {}
    for name, kind in columns.items():
        values = [row[name] for row in rows]
        if kind is datetime:
            moments, in_utc = timestamps(values)
            arrays[name] = pyarrow.array(moments, pyarrow.timestamp("us", "UTC" if in_utc else None))
            texts[_AS_WRITTEN.format(name)] = pyarrow.array(values, pyarrow.string())
        else:
            arrays[name] = pyarrow.array(values, _TYPES[kind])
    return pyarrow.table(arrays | texts)
