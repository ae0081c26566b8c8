"""The result of an analysis: its records, and threads and topics as views over them."""

import html
import io
from collections.abc import Iterable, Iterator
from dataclasses import fields
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unbraid.answers.threads import Thread, group_threads
from unbraid.archive.reading import ArchivedRecords
from unbraid.core.errors import require_extra
from unbraid.core.files import open_output
from unbraid.core.message import AnalyzedMessage
from unbraid.formats.archive_file import is_archive
from unbraid.outputs import summaries
from unbraid.outputs.forms import choose_analysis_form, write_records
from unbraid.outputs.stored import read_records

if TYPE_CHECKING:
    import pandas


class Analysis:
    """Every message of a chat with its place in the structure."""

    def __init__(self, messages: Iterable[AnalyzedMessage]) -> None:
        self.messages = list(messages)

    @cached_property
    def threads(self) -> list[Thread]:
        """The threads in the order that they began. Each message is in exactly one."""
        return group_threads(self.messages)

    def __iter__(self) -> Iterator[AnalyzedMessage]:
        return iter(self.messages)

    def save(self, path: str | Path, *, table: str = "messages") -> None:
        """Write what `unbraid analyze -o` would: the suffix is .jsonl, .csv, .parquet, .html or .txt.

        `load` reads the first three back. `table` may also be "threads" or "links", for those three.
        """
        path = Path(path)
        form = choose_analysis_form(None if path.suffix else "jsonl", path, table)
        with open_output(path) as file:
            write_records(self.messages, file, form, table)

    def to_html(self, path: str | Path | None = None) -> str:
        """The report, as one self-contained page. With `path`, it is written there too."""
        page = io.StringIO()
        write_records(self.messages, page, "html")
        if path is not None:
            with open_output(Path(path)) as file:
                file.write(page.getvalue())
        return page.getvalue()

    def to_dataframe(self, table: str = "messages", *, timestamps: bool | None = None) -> "pandas.DataFrame":
        """One row a message and one column a field; or a row for each of the "threads" or "links".

        With `timestamps`, times are datetimes and not ISO text: in UTC if any has a zone, and missing
        where there is no date. That is the default for threads and links.
        """
        require_extra("pandas", "A data frame", "pandas")
        import pandas

        columns = summaries.columns_of(table)
        names = (
            [field.name for field in fields(AnalyzedMessage)]
            if table == "messages"
            else summaries.TABLES[table]
        )
        rows = list(summaries.rows_of(table, self.messages))
        values: dict[str, Any] = {name: [row[name] for row in rows] for name in names}
        if table != "messages" if timestamps is None else timestamps:
            for name in (name for name in names if columns[name] is datetime):
                moments, in_utc = summaries.timestamps(values[name])
                values[name] = pandas.to_datetime(moments, utc=in_utc)
        return pandas.DataFrame(values)

    def __repr__(self) -> str:
        return f"<Analysis: {len(self.messages)} messages in {len(self.threads)} threads>"

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and the notebook's apart.
        style = "width: 100%; height: 640px; border: 0"
        return f'<iframe title="Threads" style="{style}" srcdoc="{html.escape(self.to_html())}"></iframe>'


def load(path: str | Path) -> Analysis:
    """The analysis that `unbraid analyze -o` or `unbraid follow` stored in JSON Lines, CSV or Parquet.

    An archive gives its records too.
    """
    return Analysis(ArchivedRecords(path) if is_archive(path) else read_records(path))
