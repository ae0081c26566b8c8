"""The settings of the shipped models' recipes. `--set NAME=VALUE` changes any of them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    heads: str = "threads,parser,relations,topics"
    """The heads to train."""
    base: str = ""
    """A model that supplies the other heads, and the first members of the thread ensemble."""
    encoder: bool = True

    members: int = 1
    thread_steps: int = 3000
    learning_rate: float = 3e-3
    width: int = 64
    shortlist: int = 8
    rounds: int = 3
    cell_size: int = 40
    size: int = 96
    dropout: float = 0.2
    varied_share: float = 0.45
    """The share of thread examples that are not Ubuntu IRC as it was logged."""
    hold_out: int = 0
    """Keep every n-th training log aside, as more development data."""

    parser_steps: int = 1500
    relation_steps: int = 1200
    stac: bool = False
    """Train on STAC too. Its licence forbids commercial use, so no shipped model does."""

    topic_steps: int = 1500
    topics_see_links: bool = True
    topic_detail: float = 1.0
    meeting_stride: int = 2
    """Train on every n-th meeting: encoding them all takes longer than the training."""


DEFAULTS = {
    "default": Settings(),
    "lite": Settings(encoder=False, size=80, cell_size=32),
    "accurate": Settings(members=4),
    "stac-parser": Settings(heads="parser,relations", stac=True),
}
