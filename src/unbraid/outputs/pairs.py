"""Questions with their answers, as JSON Lines, CSV or an FAQ in Markdown."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import TextIO

from unbraid.answers.requests.pairs import VERSION, Pair
from unbraid.answers.titles import shorten
from unbraid.outputs.links import markdown_link
from unbraid.outputs.records import json_line, write_rows
from unbraid.text.escaping import for_markdown

FORMS = ("jsonl", "csv", "markdown")


def write_pairs(pairs: Sequence[Pair], file: TextIO, form: str) -> None:
    rows = ({**asdict(pair), "version": VERSION} for pair in pairs)
    if form == "jsonl":
        file.writelines(map(json_line, rows))
    elif form == "csv":
        flat = (row | {name: " ".join(row[name]) for name in ("question_ids", "answer_ids")} for row in rows)
        write_rows(flat, file, [*(field.name for field in fields(Pair)), "version"])
    else:
        file.write("\n".join(map(_entry, pairs)))


def _entry(pair: Pair) -> str:
    heading = shorten(pair.question, 120)
    credit = f"Answered by {pair.answerer or 'someone'}" + ", and confirmed by the asker" * pair.confirmed
    blocks = [
        f"## {for_markdown(heading)}",
        _quoted(pair.question) if heading.endswith("…") else "",
        _quoted(pair.answer),
        markdown_link(credit, pair.permalink),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _quoted(text: str) -> str:
    return "\\\n".join(f"> {for_markdown(line)}" for line in text.splitlines() if line.strip())
