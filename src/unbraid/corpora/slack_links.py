"""The Slack corpus with model-labelled reply links."""

from pathlib import Path

from unbraid.corpora import model_links, slack
from unbraid.corpora.labelled import TangledLog

CREDIT, SPLITS = f"{slack.CREDIT}; {model_links.CREDIT}", slack.SPLITS


def load(data: Path, split: str) -> list[TangledLog]:
    return [model_links.with_links(log) for log in slack.load(data, split)]
