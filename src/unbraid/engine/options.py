"""What a user asked for, checked, and the pipeline that does it."""

import hashlib
import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from unbraid import __version__
from unbraid.core.errors import UnbraidError
from unbraid.engine.pipeline import Pipeline, needed_tasks
from unbraid.models.base import TASKS, Model, Task
from unbraid.models.folder import MANIFEST
from unbraid.models.loading import SHIPPED, load_model, open_folder
from unbraid.models.rules import RULES

ModelChoice = str | Path | Model | Sequence[str | Path | Model] | None


@dataclass(frozen=True)
class AnalysisOptions:
    models: tuple[str | Path | Model, ...]
    tasks: tuple[Task, ...]
    single_thread: bool
    topic_detail: float
    device: str

    @classmethod
    def of(
        cls,
        model: ModelChoice,
        tasks: str | Iterable[str],
        single_thread: bool,
        topic_detail: float,
        device: str,
    ) -> "AnalysisOptions":
        if not (math.isfinite(topic_detail) and topic_detail > 0):
            raise UnbraidError(
                f"The topic detail must be above 0, not {topic_detail}. "
                "Try 0.5 for coarser topics or 2 for finer ones."
            )
        models = (model,) if isinstance(model, str | os.PathLike | Model) else tuple(model or ())
        return cls(models, _checked_tasks(tasks), single_thread, topic_detail, device)

    def load(self) -> Pipeline:
        """Load the named models, and the default one only if they leave a task undone."""
        models = [each if isinstance(each, Model) else load_model(each, self.device) for each in self.models]
        needed = needed_tasks(self.tasks, models, self.single_thread)
        if not self.single_thread:
            needed.add("threads")
        if needed.difference(*(model.tasks for model in models)):
            # Someone who names only trivial rules is not made to wait for a download.
            only_rules = models and all(model.name in RULES for model in models)
            models.insert(0, load_model("lite" if only_rules else None, self.device))
        return Pipeline(models, self.tasks, self.single_thread, self.topic_detail)

    def pinned_to(self, pipeline: Pipeline) -> "AnalysisOptions":
        """Options that load the same models in any process: no fallback, and no relative path."""
        implied = [model.name for model in pipeline.models[: len(pipeline.models) - len(self.models)]]
        named = [
            Path(choice).resolve() if _is_folder(choice) else model.name
            for choice, model in zip(map(str, self.models), pipeline.models[len(implied) :], strict=True)
        ]
        return replace(self, models=(*implied, *named))

    def fingerprint(self) -> str:
        """Equal for pinned settings that give the same decisions."""
        models = [
            (open_folder(each).path / MANIFEST).read_bytes()
            if isinstance(each, Path) or each in SHIPPED
            else each
            for each in self.models
            if not isinstance(each, Model)
        ]
        return hashlib.sha256(repr((__version__, models, replace(self, models=()))).encode()).hexdigest()


def _is_folder(choice: str) -> bool:
    return choice not in (*RULES, *SHIPPED) and (Path(choice) / MANIFEST).is_file()


def _checked_tasks(tasks: str | Iterable[str]) -> tuple[Task, ...]:
    names = {name.strip().lower() for name in (tasks.split(",") if isinstance(tasks, str) else tasks)} - {""}
    unknown = sorted(names.difference(TASKS))
    if unknown or not names:
        problem = f"There is no task called {unknown[0]!r}" if unknown else "No task was named"
        raise UnbraidError(f"{problem}. Choose from: {', '.join(TASKS)}.")
    return tuple(task for task in TASKS if task in names)
