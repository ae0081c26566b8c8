"""What the corpora of single conversations have in common."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any, TypeVar

from unbraid.core.message import Message
from unbraid.corpora.labelled import Arc, Dialogue

T = TypeVar("T")

RELATION_ALIASES = {
    "qap": "question-answer_pair",
    "confirmation_question": "clarification_question",
    "sequence": "narration",
}


def conversation(name: str, turns: Iterable[tuple[str | None, str]]) -> list[Message]:
    """Messages from (speaker, text) pairs. Their ids are their positions."""
    return [
        Message(text.strip(), id=str(position), channel=name, speaker=speaker, single_thread=True)
        for position, (speaker, text) in enumerate(turns)
    ]


def relation_name(label: str) -> str:
    return RELATION_ALIASES.get(label.lower(), label.lower())


def parsed_dialogue(name: str, record: Mapping[str, Any]) -> Dialogue:
    """A record of STAC's shape, less any arc from a unit to itself or past the end."""
    messages = conversation(name, ((unit["speaker"], unit["text"]) for unit in record["edus"]))
    arcs = (Arc(int(arc["x"]), int(arc["y"]), relation_name(arc["type"])) for arc in record["relations"])
    return Dialogue(
        name,
        messages,
        arcs=[
            arc for arc in arcs if arc.head != arc.dependent and max(arc.head, arc.dependent) < len(messages)
        ],
    )


def segmented_dialogue(name: str, texts: Iterable[str], lengths: Sequence[int]) -> Dialogue:
    messages = conversation(name, ((None, text) for text in texts))
    return Dialogue(name, messages, boundaries=sorted(set(accumulate(lengths)) - {0, len(messages)}))


def cut_from_train(items: Sequence[T], split: str, *, dev_every: int) -> list[T]:
    """The `train` or `dev` part of a training set that was published without a dev set."""
    return [item for number, item in enumerate(items, 1) if (number % dev_every == 0) == (split == "dev")]
