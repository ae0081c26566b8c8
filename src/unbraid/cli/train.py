"""`unbraid train`."""

from pathlib import Path
from typing import Annotated

import typer

from unbraid.errors import UnbraidError


def train(
    recipe: Annotated[
        str,
        typer.Argument(
            metavar="RECIPE",
            help="default, lite, accurate, stac-parser, or a paper's: structural, structural-small, mutual...",
        ),
    ],
    data: Annotated[Path, typer.Option(metavar="DIR", help="The folder that holds the corpora.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    max_steps: Annotated[int | None, typer.Option(min=1, metavar="N", help="Stop each stage early.")] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N")] = 42,
    device: Annotated[str, typer.Option(metavar="NAME", help="cpu, cuda...")] = "cpu",
    overrides: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a setting. May repeat.")
    ] = None,
) -> None:
    """Train a model. Run the same command again to resume after an interruption."""
    from unbraid.training import recipes
    from unbraid.training.run import Run

    settings = {}
    for override in overrides or []:
        name, equals, value = override.partition("=")
        if not equals:
            raise UnbraidError(f"--set {override}: write it as NAME=VALUE.")
        settings[name.replace("-", "_")] = value
    folder = recipes.train(Run(recipe, data, output, max_steps, seed, device, settings))
    for name, score in folder.manifest.scores.items():
        typer.echo(f"{name}, on development data: {score:.1f}")
    typer.echo(f"Wrote {folder.path}. Use it with --model {folder.path}")
