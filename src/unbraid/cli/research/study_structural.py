"""`unbraid study ablation` and `unbraid study application`: the experiments of the structural paper."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unbraid.cli.options import Device
from unbraid.cli.research.evaluate import Data, Json
from unbraid.cli.research.train import MaxSteps, Overrides, Seed, parse_overrides
from unbraid.core.errors import require_extra

Folder = Annotated[Path, Option("-o", "--output", metavar="DIR", help="The folder for what the run writes.")]


def ablation(
    recipe: Annotated[
        str, Argument(metavar="RECIPE", help="structural, structural-small or structural-cached.")
    ],
    data: Data,
    output: Folder,
    row: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Only this row: both, baseline, speaker, reference, lstm-only, max-pooling, 2-layers or "
            "3-layers. May repeat.",
        ),
    ] = None,
    seeds: Annotated[int, Option(min=1, metavar="N", help="Train with this many seeds, from --seed.")] = 1,
    split: Annotated[str, Option(metavar="NAME", help="dev or test.")] = "dev",
    start_weight: Annotated[
        float, Option(metavar="X", help="In decoding, multiply the odds of starting a thread by this.")
    ] = 1.0,
    max_steps: MaxSteps = None,
    seed: Seed = 42,
    device: Device = "cpu",
    overrides: Overrides = None,
    json: Json = False,
) -> None:
    """Train the structural model with parts left out, and score each.

    Run the same command again to resume, or to print the table once more.
    """
    require_extra("train", "The ablation", "torch", "transformers", "safetensors")
    from unbraid.cli.research.study import show
    from unbraid.research.papers.structural.ablation import ablate
    from unbraid.research.papers.structural.settings import ROWS
    from unbraid.training.fitting.run import Run

    run = Run(recipe, data, output, max_steps, seed, device, parse_overrides(overrides))
    show(ablate(run, row or list(ROWS), seeds, split, start_weight), json)


def application(
    task: Annotated[str, Argument(metavar="TASK", help="dstc7, irc-selection, molweni or friendsqa.")],
    data: Data,
    output: Folder,
    model: Annotated[str, Option(metavar="NAME|DIR", help="The thread model whose predictions are tried.")],
    split: Annotated[str, Option(metavar="NAME", help="dev or test.")] = "dev",
    max_steps: MaxSteps = None,
    seed: Seed = 42,
    device: Device = "cpu",
    overrides: Overrides = None,
    json: Json = False,
) -> None:
    """Train a response selector or a reader, without and with predicted threads."""
    require_extra("train", "Training", "torch", "transformers", "safetensors")
    from unbraid.cli.research.study import show
    from unbraid.models.loading import load_model
    from unbraid.research.papers.structural.applications.comparison import compare
    from unbraid.training.fitting.run import Run

    run = Run(task, data, output, max_steps, seed, device, parse_overrides(overrides))
    show([compare(run, load_model(model, device), split)], json)
