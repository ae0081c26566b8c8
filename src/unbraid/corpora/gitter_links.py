"""The Gitter corpus with model-labelled reply links."""

from pathlib import Path

from unbraid.corpora import gitter, model_links
from unbraid.corpora.labelled import TangledLog

CREDIT, SPLITS = f"{gitter.CREDIT}; {model_links.CREDIT}", gitter.SPLITS


def load(data: Path, split: str) -> list[TangledLog]:
    return [model_links.with_links(log) for log in gitter.load(data, split)]
