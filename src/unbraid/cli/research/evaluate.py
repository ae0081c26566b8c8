"""`unbraid evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unbraid.cli.options import Device
from unbraid.research.evaluation.registry import BENCHMARKS, Request, run

Data = Annotated[
    Path, Option("--data", metavar="DIR", help="The folder of corpora; see docs/research/benchmarks.md.")
]
Split = Annotated[str, Option(metavar="NAME", help="train, dev, test, or another of the corpus's splits.")]
Json = Annotated[bool, Option("--json", help="Print JSON, not tables.")]
WithoutMentions = Annotated[
    bool, Option("--without-mentions", help="Delete the speakers' names from the text of tangled chat.")
]


def evaluate(
    benchmark: Annotated[str, Argument(metavar="BENCHMARK", help=f"One of: {', '.join(BENCHMARKS)}.")],
    data: Data,
    model: Annotated[
        list[str] | None, Option(metavar="NAME|DIR", help="The model to score. May repeat, for a row each.")
    ] = None,
    split: Split = "test",
    predictions: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Score these saved predictions. May repeat.")
    ] = None,
    save_predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the model's predictions here.")
    ] = None,
    without_mentions: WithoutMentions = False,
    json: Json = False,
    device: Device = "cpu",
) -> None:
    """Score a model on a corpus, beside the trivial rules and the published figures."""
    from unbraid.outputs.tables import as_json, as_text

    request = Request(
        benchmark, data, split, model or (), predictions or (), save_predictions, without_mentions, device
    )
    tables = run(request)
    print(as_json(tables, benchmark=benchmark, split=split) if json else as_text(tables), end="")
