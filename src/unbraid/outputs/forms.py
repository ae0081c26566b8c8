"""Choose the form of an output."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from unbraid.core.errors import UnbraidError
from unbraid.core.message import AnalyzedMessage

FORMS = ("text", "jsonl", "csv", "html")
_SUFFIXES = {
    ".txt": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".html": "html",
    ".htm": "html",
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


def write_records(records: Iterable[AnalyzedMessage], file: TextIO, form: str) -> None:
    if form == "text":
        from unbraid.outputs.text import write_text

        write_text(records, file)
    elif form == "html":
        from unbraid.outputs.report import write_report

        write_report(records, file)
    else:
        from unbraid.outputs.records import write_csv, write_jsonl

        (write_csv if form == "csv" else write_jsonl)(records, file)
