"""One module a corpus. Each has `load(data, split)`, its `SPLITS` and a `CREDIT` for its makers."""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from unbraid.core.errors import InputError

TANGLED = ("irc", "gitter", "slack", "gitter-links", "slack-links", "stac-games", "invented")
CORPORA = (*TANGLED, "stac", "molweni", "msdc", "tiage", "doc2dial", "dialseg711", "qmsum", "long-threads")


def corpus_module(name: str) -> ModuleType:
    if name not in CORPORA:
        raise InputError(f"There is no corpus '{name}'. Choose from: {', '.join(CORPORA)}.")
    return import_module(f"{__name__}.{name.replace('-', '_')}")


def load_corpus(name: str, data: Path, split: str) -> list[Any]:
    """The `TangledLog`s or `Dialogue`s of a corpus chosen by name: at least one, and none empty."""
    items = corpus_module(name).load(data, split)
    if not items or not all(item.messages for item in items):
        raise InputError(
            f"The {split} split of {name} in {data} is empty or has an empty file. Fetch it again."
        )
    return items
