"""The benchmarks of `unbraid evaluate`, and what each is asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from unbraid.core.errors import UnbraidError

if TYPE_CHECKING:
    from unbraid.models.base import Model
    from unbraid.outputs.tables import Table

# Each is "module:function", where the function takes a `Request` and returns a list of `Table`.
BENCHMARKS = {
    "communities": "unbraid.research.evaluation.communities:evaluate",
    "llm": "unbraid.research.evaluation.llm:evaluate",
    "irc": "unbraid.research.evaluation.threads:evaluate",
    "gitter": "unbraid.research.evaluation.threads:evaluate",
    "slack": "unbraid.research.evaluation.threads:evaluate",
    "gitter-links": "unbraid.research.evaluation.threads:evaluate",
    "slack-links": "unbraid.research.evaluation.threads:evaluate",
    "stac-games": "unbraid.research.evaluation.threads:evaluate",
    "invented": "unbraid.research.evaluation.threads:evaluate",
    "transfer": "unbraid.research.evaluation.transfer:evaluate",
    "stac": "unbraid.research.evaluation.discourse:evaluate",
    "molweni": "unbraid.research.evaluation.discourse:evaluate",
    "msdc": "unbraid.research.evaluation.discourse:evaluate",
    "tiage": "unbraid.research.evaluation.topics:evaluate",
    "doc2dial": "unbraid.research.evaluation.topics:evaluate",
    "dialseg711": "unbraid.research.evaluation.topics:evaluate",
    "qmsum": "unbraid.research.evaluation.topics:evaluate",
    "long-threads": "unbraid.research.evaluation.topics:evaluate",
    "chapters-ethereum": "unbraid.research.evaluation.chapters:evaluate",
    "chapters-optech": "unbraid.research.evaluation.chapters:evaluate",
    "chapters-podcasts": "unbraid.research.evaluation.chapters:evaluate",
    "chapters-tc39": "unbraid.research.evaluation.chapters:evaluate",
    "chapters-zoom": "unbraid.research.evaluation.chapters:evaluate",
    "retrieval": "unbraid.research.evaluation.usefulness.retrieval:evaluate",
    "search": "unbraid.research.evaluation.usefulness.archive_search:evaluate",
    "requests": "unbraid.research.evaluation.usefulness.requests:evaluate",
    "questions": "unbraid.research.evaluation.usefulness.questions:evaluate",
}


@dataclass(frozen=True)
class Request:
    benchmark: str
    data: Path
    split: str = "test"
    models: Sequence[str] = ()
    predictions: Sequence[Path] = ()
    save_predictions: Path | None = None
    without_mentions: bool = False
    device: str = "cpu"

    def load_models(self) -> "dict[str, Model]":
        """The models by the name of their row: the default one if nothing at all was named."""
        from unbraid.models.loading import load_model

        if not self.models and not self.predictions:
            default = load_model(None, self.device)
            return {default.name: default}
        return {name: load_model(name, self.device) for name in self.models}

    def refuse(self, *options: str) -> None:
        """Stop if any of these fields is set: the benchmark would ignore it."""
        for option in options:
            if getattr(self, option):
                flag = f"--{option.replace('_', '-')}"
                raise UnbraidError(f"{flag} does not apply to the {self.benchmark} benchmark. Leave it out.")


def run(request: Request) -> "list[Table]":
    if request.benchmark not in BENCHMARKS:
        raise UnbraidError(
            f"There is no benchmark '{request.benchmark}'. Choose from: {', '.join(BENCHMARKS)}."
        )
    return resolve_name(BENCHMARKS[request.benchmark])(request)
