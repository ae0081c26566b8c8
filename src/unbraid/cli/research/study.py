"""`unbraid study`: the analyses and experiments of the two papers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from unbraid.cli.options import Device
from unbraid.cli.research.evaluate import Data, Json, Split, WithoutMentions
from unbraid.research.evaluation.registry import Request

if TYPE_CHECKING:
    from unbraid.outputs.tables import Table
    from unbraid.research.studies.comparison import Comparison

# Each is "module:function". The module imports heavy things only when the function is called.
STUDIES = {
    "corpus": "unbraid.cli.research.study:corpus",
    "distance": "unbraid.cli.research.study:distance",
    "errors": "unbraid.cli.research.study:errors",
    "metrics": "unbraid.cli.research.study:metrics",
    "adaptation": "unbraid.cli.adapt:adaptation",
    "ablation": "unbraid.cli.research.study_structural:ablation",
    "application": "unbraid.cli.research.study_structural:application",
    "mutual-table": "unbraid.cli.research.study_mutual:table",
    "mutual-controls": "unbraid.cli.research.study_mutual:controls",
    "mutual-oracles": "unbraid.cli.research.study_mutual:oracles",
    "mutual-attention": "unbraid.cli.research.study_mutual:attention",
    "mutual-analyses": "unbraid.cli.research.study_mutual:analyses",
    "mutual-case": "unbraid.cli.research.study_mutual:case",
    "mutual-ablation": "unbraid.cli.research.study_mutual:ablation",
}

Plot = Annotated[
    Path | None, Option("-o", "--output", metavar="FILE", help="Draw it here: .png, .svg or .pdf.")
]


def show(tables: "Sequence[Table]", json: bool) -> None:
    from unbraid.outputs.tables import as_json, as_text

    print(as_json(tables) if json else as_text(tables), end="")


@dataclass(frozen=True)
class Sources:
    names: Annotated[
        list[str],
        Argument(metavar="SOURCE...", help="Thread models, by name or folder, or files of predictions."),
    ]
    data: Data
    corpus: Annotated[str, Option(metavar="NAME", help="A corpus of tangled chat.")] = "irc"
    split: Split = "dev"
    without_mentions: WithoutMentions = False
    device: Device = "cpu"

    def compare(self, *, needs_links: bool = True) -> "Comparison":
        from unbraid.research.studies.comparison import compare

        request = Request(
            self.corpus, self.data, self.split, without_mentions=self.without_mentions, device=self.device
        )
        return compare(self.names, request, needs_links=needs_links)


def corpus(
    name: Annotated[str, Argument(metavar="CORPUS", help="A corpus that `unbraid evaluate` knows.")],
    data: Data,
    json: Json = False,
) -> None:
    """Count the messages, links and speakers of a corpus."""
    from unbraid.research.studies.sizes import corpus_statistics

    show([corpus_statistics(name, data)], json)


def distance(sources: Sources, output: Plot = None, json: Json = False) -> None:
    """Show how often the parent is right, by its distance."""
    from unbraid.research.studies.links import by_distance
    from unbraid.research.studies.plots import draw_distances, drawing

    with drawing(output) as figure:
        tables = by_distance(sources.compare())
        if figure:
            draw_distances(figure, tables)
    show(tables, json)


def errors(sources: Sources, json: Json = False) -> None:
    """Group a baseline's errors, and count those that others repair.

    The first source is the baseline.
    """
    from unbraid.research.studies import links

    show(links.errors(sources.compare()), json)


def metrics(sources: Sources, output: Plot = None, json: Json = False) -> None:
    """Compare the metrics with each other, in a scatter matrix."""
    from unbraid.research.studies.agreement import correlations, score_each_log
    from unbraid.research.studies.plots import draw_scatter_matrix, drawing

    with drawing(output) as figure:
        comparison = sources.compare(needs_links=False)
        points = score_each_log(comparison)
        table = correlations(comparison.name, points)
        if figure:
            draw_scatter_matrix(figure, points)
    show([table], json)
