"""From what a user names to a model."""

import logging
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

from unbraid.core.errors import ModelError, require_extra
from unbraid.models.base import Model
from unbraid.models.folder import MANIFEST, SHIPPED_MODELS, ModelFolder
from unbraid.models.rules import RULES

log = logging.getLogger(__name__)

SHIPPED = ("default", "lite", "multilingual", "accurate")
LOADERS = {
    "heads": "unbraid.models.heads.model:load",
    "structural": "unbraid.research.papers.structural.model:load",
    "mutual": "unbraid.research.papers.mutual.model:load",
    "mutual-plus": "unbraid.research.papers.mutual.plus.model:load",
}
"""For each kind of model folder, a function of the folder and the device."""


def load_model(name: str | Path | None = None, device: str = "cpu") -> Model:
    """A shipped model, a rule or a model folder. Without a name, `default` if its encoder can be had."""
    if name is None:
        return _best_available(device)
    if isinstance(name, str) and name in RULES:
        return RULES[name]()
    if isinstance(name, str) and name in SHIPPED:
        return _shipped(name, device)
    return _load(open_folder(name), device)


def open_folder(name: str | Path) -> ModelFolder:
    if isinstance(name, str) and name in SHIPPED:
        return ModelFolder.open(SHIPPED_MODELS / name)
    if not Path(name).exists():
        names = ", ".join([*SHIPPED, *RULES])
        raise ModelError(f"There is no model '{name}'. Name a model folder, or one of: {names}.")
    return ModelFolder.open(Path(name))


@cache
def _shipped(name: str, device: str) -> Model:
    return _load(open_folder(name), device)


@cache
def _best_available(device: str) -> Model:
    from unbraid.encoders.fetching import EncoderUnavailableError

    try:
        return _shipped("default", device)
    except EncoderUnavailableError as error:
        log.warning("Using the `lite` model, which needs no download. %s", error)
        return _shipped("lite", device)


def _load(folder: ModelFolder, device: str) -> Model:
    kind = folder.manifest.kind
    if kind not in LOADERS:
        raise ModelError(f"{folder.path / MANIFEST}: the kind '{kind}' is unknown. Upgrade unbraid.")
    if LOADERS[kind].startswith("unbraid.research.papers."):
        require_extra("train", f"The model in {folder.path}", "torch", "transformers", "safetensors")
    try:
        return resolve_name(LOADERS[kind])(folder, device)
    except (KeyError, TypeError) as error:
        raise ModelError(
            f"{folder.path / MANIFEST} has a missing or damaged setting ({error}). Copy the folder again."
        ) from error
