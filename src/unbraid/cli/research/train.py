"""`unbraid train`, and the options of every command that trains."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unbraid.cli.options import Device
from unbraid.core.errors import UnbraidError

ModelOutput = Annotated[Path, Option("-o", "--output", metavar="DIR", help="The model folder to write.")]
MaxSteps = Annotated[int | None, Option(min=1, metavar="N", help="Stop each stage of training early.")]
Seed = Annotated[int, Option(min=0, metavar="N", help="The seed of every random choice.")]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting. May repeat.")
]


def train(
    recipe: Annotated[
        str,
        Argument(
            metavar="RECIPE", help="default, lite, multilingual, stac-parser, structural, mutual and others."
        ),
    ],
    data: Annotated[Path, Option(metavar="DIR", help="The folder that holds the corpora.")],
    output: ModelOutput,
    max_steps: MaxSteps = None,
    seed: Seed = 42,
    device: Device = "cpu",
    overrides: Overrides = None,
) -> None:
    """Train a model. Run the same command again to resume it."""
    from unbraid.training import recipes
    from unbraid.training.fitting.run import Run

    folder = recipes.train(Run(recipe, data, output, max_steps, seed, device, parse_overrides(overrides)))
    for name, score in folder.manifest.scores.items():
        print(f"{name}, on development data: {score:.1f}")
    print(f"Wrote {folder.path}. Use it with --model {folder.path}")


def parse_overrides(overrides: list[str] | None) -> dict[str, str]:
    settings = {}
    for override in overrides or []:
        name, equals, value = override.partition("=")
        if not equals:
            raise UnbraidError(f"--set {override}: write it as NAME=VALUE.")
        settings[name.replace("-", "_")] = value
    return settings
