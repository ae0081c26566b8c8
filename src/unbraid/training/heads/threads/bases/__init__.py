"""Linkers as they stand after the first stage, which takes hours. The recipes start from them."""

from pathlib import Path

from unbraid.core.errors import UnbraidError
from unbraid.models.heads.model import KIND, read_heads
from unbraid.models.loading import open_folder
from unbraid.training.heads.links.linker import import_linker
from unbraid.training.networks.linker import LinkerNetwork

BASES = ("irc", "irc-lite")


def linkers_of(name: str, setting: str) -> list[LinkerNetwork]:
    """Those of a base, a shipped model or a folder, which the named setting asked for."""
    folder = open_folder(Path(__file__).with_name(name) if name in BASES else name)
    if folder.manifest.kind != KIND or "threads" not in folder.manifest.tasks:
        raise UnbraidError(f"--set {setting}={name}: it has no linker. Name irc, or nothing to train anew.")
    return import_linker("threads", read_heads(folder)["threads"])
