"""The settings of the shipped models' recipes. `--set NAME=VALUE` changes any of them."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class HeadSettings:
    heads: str = "threads,parser,relations,topics"
    """The heads to train."""
    base: str = ""
    """A model that supplies the other heads."""
    encoder: bool = True
    learning_rate: float = 3e-3

    teachers: int = 4
    """Linkers that learn from the labelled logs alone, and then label the unannotated lines of the logs."""
    teacher: str = "accurate"
    """A model whose first linkers are those teachers. If empty, they are trained."""
    teacher_steps: int = 1800
    teacher_dropout: float = 0.35
    students: int = 1
    """Linkers that learn from both kinds of label. Linker n, counting the teachers, has the seed plus n."""
    thread_steps: int = 6000
    dropout: float = 0.25
    model_labelled_share: float = 0.65
    keep_teachers: bool = False
    """Store the teachers too, as an ensemble with their students."""
    varied_share: float = 0.45
    """The share of the other examples that are not Ubuntu IRC as it was logged."""
    regulars_share: float = 0.6
    """The share of quietened IRC that is recast among a few regulars."""
    invented_share: float = 0.25
    """The share of the labelled examples that come from the invented chats."""
    muon: bool = True
    """Train the linkers' matrices with Muon, at twice the learning rate."""
    echoes: bool = True
    """Show the linkers how messages echo each other, which costs time."""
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


_LITE = HeadSettings(
    encoder=False,
    echoes=False,
    dropout=0.15,
    width=56,
    shortlist=8,
    rounds=2,
    size=80,
    parser_steps=1200,
    relation_steps=900,
    topic_steps=1600,
    topics_see_links=False,
)
DEFAULTS = {
    "default": HeadSettings(),
    "lite": _LITE,
    "accurate": HeadSettings(teacher="", keep_teachers=True),
    "stac-parser": HeadSettings(heads="parser,relations", stac=True, parser_steps=900, relation_steps=600),
}


def _first_edition(settings: HeadSettings) -> HeadSettings:
    return replace(
        settings,
        teachers=2,
        thread_steps=2400,
        model_labelled_share=0.5,
        regulars_share=0.0,
        invented_share=0.0,
        muon=False,
        echoes=False,
    )


EDITIONS = {1: {recipe: _first_edition(settings) for recipe, settings in DEFAULTS.items()}, 2: DEFAULTS}
"""Earlier defaults are kept for the checkpoints that were begun with them."""
