"""The recipes that `unbraid train` knows."""

import shutil
from pkgutil import resolve_name

from unbraid.core.errors import UnbraidError, require_extra
from unbraid.models.folder import ModelFolder, check_destination
from unbraid.training.fitting.run import Run

RECIPES = {
    "default": "unbraid.training.heads.recipe:train",
    "lite": "unbraid.training.heads.recipe:train",
    "accurate": "unbraid.training.heads.recipe:train",
    "multilingual": "unbraid.training.heads.recipe:train",
    "stac-parser": "unbraid.training.heads.recipe:train",
    "structural": "unbraid.research.papers.structural.recipe:train",
    "structural-small": "unbraid.research.papers.structural.recipe:train",
    "structural-cached": "unbraid.research.papers.structural.recipe:train",
    "mutual": "unbraid.research.papers.mutual.recipe:train",
    "mutual-small": "unbraid.research.papers.mutual.recipe:train",
    "mutual-bart": "unbraid.research.papers.mutual.recipe:train",
    "mutual-plus": "unbraid.research.papers.mutual.plus.recipe:train",
}
"""Each names a function that takes a `Run` and returns the `ModelFolder` that it wrote."""


def train(run: Run) -> ModelFolder:
    if run.recipe not in RECIPES:
        raise UnbraidError(f"There is no recipe '{run.recipe}'. Choose one of: {', '.join(RECIPES)}.")
    require_extra("train", "Training", "torch", "transformers", "safetensors", "onnx")
    check_destination(run.output)
    from unbraid.training.fitting.loop import prepare_torch

    prepare_torch(run)
    folder = resolve_name(RECIPES[run.recipe])(run)
    shutil.rmtree(run.checkpoints, ignore_errors=True)
    return folder
