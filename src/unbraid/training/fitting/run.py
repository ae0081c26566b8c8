"""One invocation of a recipe: where its data is, where it writes, and what the user overrode."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from unbraid.core.errors import UnbraidError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

RecipeSettings = TypeVar("RecipeSettings", bound="DataclassInstance")
T = TypeVar("T")

_TRIAL_STEPS = 50


@dataclass(frozen=True)
class Run:
    recipe: str
    data: Path
    output: Path
    max_steps: int | None = None
    """Caps each stage. Recipes also shrink their preparation and dev scoring to suit a very short run."""
    seed: int = 42
    device: str = "cpu"
    overrides: Mapping[str, str] = field(default_factory=dict)
    edition: int = 1
    """Of the recipe's defaults. Checkpoints record it, so that a run ends as it began."""

    @property
    def checkpoints(self) -> Path:
        """Beside the output, so that a model folder only ever holds a finished model."""
        output = self.output.resolve()
        return output.with_name(f"{output.name}.checkpoints")

    def checkpoint(self, stage: str) -> Path:
        return self.checkpoints / f"{stage}.safetensors"

    def affordable(self, examples: Sequence[T]) -> list[T]:
        """All the examples, or in a run of a few steps an even sample, so that trying a recipe is quick."""
        if self.max_steps is None or self.max_steps >= _TRIAL_STEPS:
            return list(examples)
        return list(examples[:: max(1, len(examples) // 2)][:2])

    def settings(self, defaults: RecipeSettings) -> RecipeSettings:
        """The recipe's settings, with the user's `--set NAME=VALUE` applied."""
        known = {setting.name: getattr(defaults, setting.name) for setting in fields(defaults)}
        changes = {}
        for name, text in self.overrides.items():
            if name not in known:
                raise UnbraidError(f"{self.recipe} has no setting '{name}'. It has: {', '.join(known)}.")
            changes[name] = _parse_like(known[name], name, text)
        return replace(defaults, **changes)


def _parse_like(default: object, name: str, text: str) -> object:
    try:
        if isinstance(default, bool):
            return bool(json.loads(text.lower()))
        return type(default)(text) if isinstance(default, int | float) else text
    except ValueError:
        raise UnbraidError(f"--set {name}={text}: expected a value like {json.dumps(default)}.") from None
