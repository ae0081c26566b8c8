"""The settings of the shipped models' recipes. `--set NAME=VALUE` changes any of them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    heads: str = "threads,parser,relations,topics"
    """The heads to train."""
    base: str = ""
    """A model that supplies the other heads."""
    encoder: bool = True
    learning_rate: float = 3e-3

    teachers: int = 2
    """Linkers that learn from people's labels alone, and then label the unannotated lines of the logs."""
    teacher: str = "accurate"
    """A model whose first linkers are those teachers. If empty, they are trained."""
    teacher_steps: int = 1800
    teacher_dropout: float = 0.35
    students: int = 1
    """Linkers that learn from both kinds of label. Linker n, counting the teachers, has the seed plus n."""
    thread_steps: int = 2400
    dropout: float = 0.25
    model_labelled_share: float = 0.5
    keep_teachers: bool = False
    """Store the teachers too, as an ensemble with their students."""
    varied_share: float = 0.45
    """The share of thread examples that are not Ubuntu IRC as it was logged."""
    width: int = 96
    shortlist: int = 10
    rounds: int = 3
    cell_size: int = 32
    size: int = 112

    parser_steps: int = 1500
    relation_steps: int = 1200
    stac: bool = False
    """Train on STAC too. Its licence forbids commercial use, so no shipped model does."""

    topic_steps: int = 2400
    topics_see_links: bool = True


DEFAULTS = {
    "default": Settings(),
    "lite": Settings(
        encoder=False,
        dropout=0.15,
        width=56,
        shortlist=8,
        rounds=2,
        size=80,
        parser_steps=1200,
        relation_steps=900,
        topic_steps=1600,
        topics_see_links=False,
    ),
    "accurate": Settings(teacher="", keep_teachers=True),
    "stac-parser": Settings(heads="parser,relations", stac=True, parser_steps=900, relation_steps=600),
}
