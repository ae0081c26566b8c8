"""Whose heads judge the requests."""

import os
from collections.abc import Sequence
from pathlib import Path

from unbraid.encoders.fetching import is_fetched
from unbraid.models.base import Model
from unbraid.models.heads.model import Heads
from unbraid.models.loading import load_model, open_folder

Judge = str | Path | Model | Sequence[str | Path | Model] | None


def choose_heads(model: Judge) -> Heads:
    """The last of the named models that has heads for requests, else `lite`.

    With none named, `default` if its encoder is on this machine: reading stored records downloads nothing.
    """
    named = [model] if isinstance(model, str | os.PathLike | Model) else list(model or ())
    if not named and (encoder := open_folder("default").encoder) and is_fetched(encoder):
        named = ["default"]
    loaded = (each if isinstance(each, Model) else load_model(each) for each in reversed(["lite", *named]))
    return next(each for each in loaded if isinstance(each, Heads) and "requests" in each.heads)
