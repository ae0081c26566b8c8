"""Tables of scores, for a person or as JSON."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import orjson
import rich.table
from rich.align import Align
from rich.console import Console
from rich.text import Text

from unbraid.text.escaping import for_terminal, for_terminal_line

JSON_VERSION = 1
_WIDTH = 110
_NAME_WIDTH = 24
_MARKS = {"rule": " (rule)", "published": " *"}

Score = float | tuple[float, float]
"""A figure, a count (an `int`) or an interval."""


@dataclass(frozen=True)
class Row:
    name: str
    scores: Mapping[str, Score]
    kind: Literal["model", "rule", "published", "group"] = "model"
    """A `group` is a part of the data, such as one relation."""


@dataclass(frozen=True)
class Table:
    name: str
    """How a program finds it in the JSON."""
    title: str
    columns: Mapping[str, str]
    """The heading for each key of the rows' scores. A column that no row fills is left out."""
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    more_columns: Mapping[str, str] = field(default_factory=dict)
    """Printed as a second block, for width."""


def as_text(tables: Sequence[Table]) -> str:
    return "\n\n\n".join(map(_table_text, tables)) + "\n"


def as_json(tables: Sequence[Table], **context: Any) -> str:
    """`model` and `scores` repeat the first model's row of the first table, which most programs want."""
    first = next((row for row in tables[0].rows if row.kind == "model"), None)
    content = {
        "version": JSON_VERSION,
        **context,
        **({"model": first.name, "scores": first.scores} if first else {}),
        "tables": [{"name": t.name, "title": t.title, "rows": t.rows, "notes": t.notes} for t in tables],
    }
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    return orjson.dumps(content, option=options).decode()


def as_grid(rows: Sequence[Sequence[str]], *, figures: bool = False, width: int = 10_000) -> str:
    """Plain text in columns, folded to `width`. With `figures`, all but the first align to the right."""
    grid = rich.table.Table.grid(padding=(0, 2))
    for _ in rows[0]:
        grid.add_column(overflow="fold")
    for row in rows:
        name, *cells = (Text(for_terminal(cell)) for cell in row)
        grid.add_row(name, *(map(Align.right, cells) if figures else cells))
    output = io.StringIO()
    Console(file=output, width=width, color_system=None, force_jupyter=False).print(grid)
    return "\n".join(line.rstrip() for line in output.getvalue().splitlines())


def _table_text(table: Table) -> str:
    blocks = (_block(columns, table.rows) for columns in (table.columns, table.more_columns))
    notes = "\n".join(textwrap.fill(note, _WIDTH, subsequent_indent="  ") for note in table.notes)
    return for_terminal("\n\n".join(filter(None, [table.title, *blocks, notes])))


def _block(columns: Mapping[str, str], rows: Sequence[Row]) -> str:
    keys = [key for key in columns if any(key in row.scores for row in rows)]
    if not keys:
        return ""
    grid = [["", *(columns[key] for key in keys)]] + [
        [name + _MARKS.get(row.kind, ""), *(_cell(row, key) for key in keys)]
        for name, row in zip(_short_names(rows), rows, strict=True)
        if any(key in row.scores for key in keys)
    ]
    return as_grid(grid, figures=True)


def _short_names(rows: Sequence[Row]) -> list[str]:
    """Long paths lose their start, as long as that keeps them apart."""
    names = [for_terminal_line(row.name) for row in rows]
    short = [f"...{name[-_NAME_WIDTH:]}" if "/" in name[:-_NAME_WIDTH] else name for name in names]
    return short if len(set(short)) == len(set(names)) else names


def _cell(row: Row, key: str) -> str:
    score = row.scores.get(key)
    if score is None:
        return "-"
    if isinstance(score, tuple):
        return f"{score[0]:.1f}-{score[1]:.1f}"
    if isinstance(score, int):
        return f"{score:,}"
    if row.kind == "published":
        # No more digits than its authors gave.
        return f"{score:.1f} " if round(score, 1) == score else f"{score:.2f}"
    return f"{score:.3f}" if key == "ece" else f"{score:.2f}"
