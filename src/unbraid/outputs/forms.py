"""Choose the form of an output."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from unbraid.core.errors import UnbraidError, require_extra
from unbraid.core.message import AnalyzedMessage

FORMS = ("text", "jsonl", "csv", "html", "parquet")
TABLE_FORMS = ("csv", "jsonl", "parquet")
_SUFFIXES = {
    ".txt": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".parquet": "parquet",
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".vtt": "vtt",
}


def choose_form(asked: str | None, output: Path | None, forms: Sequence[str] = FORMS) -> str:
    """The form asked for with --to, else the one that the output's suffix names, else the first."""
    if asked is not None:
        if asked.lower() not in forms:
            raise UnbraidError(f"--to takes one of {', '.join(forms)}, not {asked!r}.")
        return asked.lower()
    if output is None or not output.suffix:
        return forms[0]
    form = _SUFFIXES.get(output.suffix.lower())
    if form is None or form not in forms:
        known = ", ".join(suffix for suffix, each in _SUFFIXES.items() if each in forms)
        raise UnbraidError(
            f"{output}: the suffix {output.suffix} names no form of this output. "
            f"Use one of {known}, or add --to {'|'.join(forms)}."
        )
    return form


def choose_analysis_form(asked: str | None, output: Path | None, table: str) -> str:
    """Only the messages have a form to read; the other tables are only tables."""
    from unbraid.outputs.summaries import columns_of

    columns_of(table)
    form = choose_form(asked, output, FORMS if table == "messages" else TABLE_FORMS)
    if form == "parquet":
        require_extra("parquet", "Parquet", "pyarrow")
    return form


def write_records(
    records: Iterable[AnalyzedMessage], file: TextIO, form: str, table: str = "messages", name: str = ""
) -> None:
    if form == "text":
        from unbraid.outputs.text import write_text

        write_text(records, file)
    elif form == "html":
        from unbraid.outputs.report import write_report

        write_report(records, file, name)
    else:
        _write_table(records, file, form, table)


def _write_table(records: Iterable[AnalyzedMessage], file: TextIO, form: str, table: str) -> None:
    from unbraid.outputs.records import json_line, write_rows
    from unbraid.outputs.summaries import columns_of, rows_of

    rows, columns = rows_of(table, records), columns_of(table)
    if form == "csv":
        write_rows(rows, file, list(columns))
    elif form == "jsonl":
        file.writelines(map(json_line, rows))
    elif file.isatty():
        raise UnbraidError("Parquet is not for a terminal. Name a file with -o.")
    else:
        from unbraid.outputs.parquet import write_parquet

        write_parquet(rows, file.buffer, columns)
