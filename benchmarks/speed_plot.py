"""The plot of accuracy against cost."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

PUBLISHED_EXACT_F1 = 51.7
"""The structural model's on the Ubuntu IRC test set; see docs/research/structural-paper.md."""


def draw(points: dict[str, tuple[float, float]], split: str, path: Path) -> None:
    """`points` gives each system's messages a second and its exact-match F1."""
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for index, (name, (rate, score)) in enumerate(points.items()):
        place = (1000 / rate, score)
        axes.scatter(*place, s=50, color="#2457a6" if index else "#777777", zorder=2)
        # Neighbours can nearly coincide, so labels go below and above in turn.
        offset, side = ((0, 8), "bottom") if index % 2 else ((0, -9), "top")
        axes.annotate(name, place, xytext=offset, textcoords="offset points", ha="center", va=side)
    scores = [score for _, score in points.values()]
    axes.set(xscale="log", ylim=(min(scores) - 6, max(scores) + 4))
    axes.set(xlabel="Milliseconds a message (log scale)", ylabel=f"Exact-match F1, Ubuntu IRC {split}")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.margins(x=0.15)
    axes.grid(color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})
