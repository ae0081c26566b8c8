"""The settings of the shipped models' recipes. `--set NAME=VALUE` changes any of them."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class HeadSettings:
    heads: str = "threads,parser,relations,topics"
    """The heads to train."""
    base: str = ""
    """A model that supplies the other heads."""
    encoder: bool = True
    sketches: bool = True
    """Analyse from the pruned encoder, which is twice as fast."""
    multilingual: bool = False
    """Read with the multilingual encoder, which takes the head `projection`."""
    learning_rate: float = 3e-3

    start: str = "irc"
    """A base or model whose last linker has been through the first stage. If empty, that stage is run."""
    teachers: int = 4
    """Linkers that learn from the labelled logs alone, and then label the unannotated lines of the logs."""
    teacher: str = "irc"
    """A base or model whose first linkers are those teachers. If empty, they are trained."""
    teacher_steps: int = 1800
    teacher_dropout: float = 0.35
    students: int = 1
    """Linkers that learn from both kinds of label. Linker n, counting the teachers, has the seed plus n."""
    thread_steps: int = 6000
    dropout: float = 0.25
    model_labelled_share: float = 0.65
    keep_teachers: bool = False
    """Store the teachers too, as an ensemble with their students."""
    varied_share: float = 0.8
    """The share of the other examples that are not Ubuntu IRC as it was logged."""
    regulars_share: float = 0.6
    """The share of quietened IRC that is recast among a few regulars."""
    invented_share: float = 0.1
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

    community_steps: int = 5000
    """Of the second stage, on community chat; 0 leaves it out."""
    completer_steps: int = 800
    """The steps before those, on labelled chat alone, after which the linker labels the rest of `qa-load`."""
    community_rate: float = 5e-3
    community_dropout: float = 0.25
    english_share: float = 0.06
    russian_share: float = 0.13
    japanese_share: float = 0.05
    completed_share: float = 0.27
    """The share of the rest of `qa-load`. What these four leave goes to the first stage's examples."""
    spliced_share: float = 0.5

    parser_steps: int = 1500
    relation_steps: int = 1200
    stac: bool = False
    """Train on STAC too. Its licence forbids commercial use, so no shipped model does."""

    topic_steps: int = 1200
    topic_muon: bool = True
    """Train the segmenter with Muon, at twice the learning rate and with more weight decay."""
    topics_see_links: bool = True
    pause_weight: float = 0.5
    """The power of a silence, in usual pauses, by which the odds of a new topic after it are multiplied."""
    short_chat_odds: float = 0.25
    """By which the odds of a new topic are multiplied in a short thread of chat."""
    chapter_threshold: float = 0.22
    """The evidence that a new chapter of a meeting takes."""

    request_steps: int = 400
    """The request heads are trained only where `heads` names `requests`."""
    reader_steps: int = 900
    """Of each of the three readers of words that come before them."""


_LITE = HeadSettings(
    encoder=False,
    start="irc-lite",
    community_dropout=0.15,
    community_steps=4000,
    echoes=False,
    dropout=0.15,
    width=56,
    shortlist=8,
    rounds=2,
    size=80,
    parser_steps=1200,
    relation_steps=900,
    topics_see_links=False,
)
DEFAULTS = {
    "default": HeadSettings(),
    "lite": _LITE,
    "accurate": HeadSettings(),
    "multilingual": HeadSettings(heads="projection", base="default", multilingual=True),
    "stac-parser": HeadSettings(heads="parser,relations", stac=True, parser_steps=900, relation_steps=600),
}


def _third_edition(recipe: str) -> HeadSettings:
    return replace(
        DEFAULTS[recipe], topic_steps=1600 if recipe == "lite" else 2400, topic_muon=False, sketches=False
    )


def _second_edition(recipe: str) -> HeadSettings:
    settings = replace(
        _third_edition(recipe), start="", community_steps=0, varied_share=0.45, invented_share=0.25
    )
    return replace(settings, teacher="", keep_teachers=True) if recipe == "accurate" else settings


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


EDITIONS = {
    1: {recipe: _first_edition(_second_edition(recipe)) for recipe in DEFAULTS},
    2: {recipe: _second_edition(recipe) for recipe in DEFAULTS},
    3: {recipe: _third_edition(recipe) for recipe in DEFAULTS},
    4: DEFAULTS,
}
"""Earlier defaults are kept for the checkpoints that were begun with them."""
