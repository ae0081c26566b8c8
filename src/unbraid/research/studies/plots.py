"""The studies' figures. Matplotlib comes with the `train` extra."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

from unbraid.core.errors import UnbraidError, require_extra
from unbraid.core.files import open_output
from unbraid.outputs.tables import Table
from unbraid.research.studies.agreement import METRICS, Points

SUFFIXES = (".png", ".svg", ".pdf")


@contextmanager
def drawing(path: Path | None) -> Iterator[Any]:
    """A Matplotlib figure that is saved to `path` if the block ends well, or None without a path.

    Compute inside the block: a path that cannot be written is then refused before the work, not after.
    """
    if path is None:
        yield None
        return
    if path.suffix.lower() not in SUFFIXES:
        raise UnbraidError(f"{path} is not a name for a plot. End it with one of: {', '.join(SUFFIXES)}.")
    require_extra("train", "Drawing a plot", "matplotlib")
    import matplotlib
    from matplotlib.figure import Figure

    with open_output(path) as file, matplotlib.rc_context({"text.parse_math": False}):
        figure, image = Figure(layout="constrained"), io.BytesIO()
        yield figure
        figure.savefig(image, format=path.suffix[1:].lower(), dpi=120)
        file.buffer.write(image.getvalue())


def draw_distances(figure: Any, tables: Sequence[Table]) -> None:
    figure.set_size_inches(11, 4)
    labels = (("nearest gold", "Accuracy (%)"), ("chosen", "Precision (%)"))
    for axes, table, (parent, measure) in zip(figure.subplots(1, 2), tables, labels, strict=True):
        rows = [row for row in table.rows if row.kind == "model"]
        lines = [
            axes.plot(
                list(table.columns), [row.scores.get(band, float("nan")) for band in table.columns], "o-"
            )[0]
            for row in rows
        ]
        axes.set(xlabel=f"Lines back to the {parent} parent", ylabel=measure, ylim=(-2, 102))
        axes.grid(alpha=0.3)
    figure.legend(lines, [row.name for row in rows], loc="outside upper center", ncols=min(len(rows), 4))


def draw_scatter_matrix(figure: Any, points: Points) -> None:
    figure.set_size_inches(10, 10)
    headings = list(METRICS.values())
    grid = figure.subplots(len(headings), len(headings), sharex="col")
    for row, column in product(range(len(headings)), repeat=2):
        axes = grid[row, column]
        if row == column:
            axes.hist([scores[:, row] for scores in points.values()], stacked=True)
            axes.set_yticks([])
        else:
            dots = [axes.scatter(scores[:, column], scores[:, row], s=12) for scores in points.values()]
        axes.set(xlabel=headings[column] * (row == len(headings) - 1), ylabel=headings[row] * (column == 0))
    figure.legend(dots, list(points), loc="outside upper center", ncols=min(len(points), 4))
