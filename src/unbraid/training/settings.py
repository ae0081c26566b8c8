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
    cell_size: int = 32
    size: int = 96
    dropout: float = 0.2
    varied_share: float = 0.45
    """The share of thread examples that are not Ubuntu IRC as it was logged."""
    teacher: str = ""
    """A model that labels the unannotated lines of the training logs."""
    teacher_share: float = 0.5

    parser_steps: int = 1500
    relation_steps: int = 1200
    stac: bool = False
    """Train on STAC too. Its licence forbids commercial use, so no shipped model does."""

    topic_steps: int = 1500
    topics_see_links: bool = True
    topic_detail: float = 1.0


DEFAULTS = {
    "default": Settings(),
    "lite": Settings(encoder=False, size=80),
    "accurate": Settings(members=3, thread_steps=1800, width=96, shortlist=10, size=112, dropout=0.35),
    "stac-parser": Settings(heads="parser,relations", stac=True),
}
