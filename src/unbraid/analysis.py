"""The result of an analysis: its records, and threads and topics as views over them."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING

from unbraid.errors import require_extra
from unbraid.message import AnalyzedMessage

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, repr=False)
class _Passage:
    id: str
    """The id of its first message."""
    messages: list[AnalyzedMessage]

    @cached_property
    def title(self) -> str:
        """A key phrase or the central question, in the speakers' own words."""
        from unbraid.topics.titles import title

        return title(self.messages)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id!r}: {self.title!r}, {len(self.messages)} messages>"


class Topic(_Passage):
    """A stretch of a thread that keeps to one subject."""


class Thread(_Passage):
    """One conversation, with its messages in their original order."""

    @property
    def channel(self) -> str:
        return self.messages[0].channel

    @cached_property
    def topics(self) -> list[Topic]:
        """Its topics in order; empty if the `topics` task was not run."""
        members: dict[str, list[AnalyzedMessage]] = {}
        for message in self.messages:
            if message.topic is not None:
                members.setdefault(message.topic, []).append(message)
        return [Topic(first, messages) for first, messages in members.items()]


class Analysis:
    """Every message of a chat with its place in the structure."""

    def __init__(self, messages: Iterable[AnalyzedMessage]) -> None:
        self.messages = list(messages)

    @cached_property
    def threads(self) -> list[Thread]:
        """The threads in the order that they began. Each message is in exactly one."""
        members: dict[tuple[str, str], list[AnalyzedMessage]] = {}
        for message in self.messages:
            members.setdefault((message.channel, message.thread), []).append(message)
        return [Thread(first, messages) for (_, first), messages in members.items()]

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
