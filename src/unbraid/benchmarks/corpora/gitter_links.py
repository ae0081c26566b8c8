"""The Gitter corpus with model-labelled reply links."""

from pathlib import Path

from unbraid.benchmarks.corpora import gitter, model_links
from unbraid.benchmarks.corpus import TangledLog

CREDIT, SPLITS = f"{gitter.CREDIT}; {model_links.CREDIT}", gitter.SPLITS


def load(data: Path, split: str) -> list[TangledLog]:
    return [model_links.with_links(log) for log in gitter.load(data, split)]
