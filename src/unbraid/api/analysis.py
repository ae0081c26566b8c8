"""The result of an analysis: its records, and threads and topics as views over them."""

import io
from collections.abc import Iterable
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from unbraid.answers.threads import Thread, group_threads
from unbraid.core.errors import require_extra
from unbraid.core.message import AnalyzedMessage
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

    def to_dataframe(self) -> "pandas.DataFrame":
        """One row a message and one column a field."""
        require_extra("pandas", "A data frame", "pandas")
        import pandas

        names = [field.name for field in fields(AnalyzedMessage)]
        return pandas.DataFrame({name: [getattr(row, name) for row in self.messages] for name in names})

    def __repr__(self) -> str:
        return f"<Analysis: {len(self.messages)} messages in {len(self.threads)} threads>"

    def _repr_html_(self) -> str:
        import html

        from unbraid.outputs.report import write_report

        page = io.StringIO()
        write_report(self.messages, page)
        # A frame keeps the report's styles and the notebook's apart.
        style = "width: 100%; height: 640px; border: 0"
        return f'<iframe title="Threads" style="{style}" srcdoc="{html.escape(page.getvalue())}"></iframe>'


def load(path: str | Path) -> Analysis:
    """The analysis that `unbraid analyze -o` or `unbraid follow` stored in a JSON Lines or CSV file."""
    return Analysis(read_records(path))
