"""The report: one HTML file that needs nothing else and contacts nothing."""

from collections.abc import Iterable
from typing import TextIO

from unbraid.answers.requests.finding import Question
from unbraid.core.message import AnalyzedMessage
from unbraid.outputs.report.content import report_content
from unbraid.outputs.report.page import render_page


def write_report(
    records: Iterable[AnalyzedMessage],
    file: TextIO,
    name: str = "",
    questions: Iterable[Question] | None = None,
) -> None:
    """`name` heads the page, unless the chat is one channel that has a name of its own."""
    file.writelines(render_page(name, report_content(records, questions)))
