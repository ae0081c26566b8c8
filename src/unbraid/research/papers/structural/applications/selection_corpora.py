"""Response selection data: DSTC7 subtask 1, and a stand-in for it built from the IRC corpus."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ijson
import numpy as np

from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.corpora import irc
from unbraid.corpora.dialogues import conversation
from unbraid.corpora.files import locate, parsing
from unbraid.corpora.labelled import TangledLog
from unbraid.text.mentions import find_mentions

OPTIONS = 100
IRC_CONTEXT = 8


@dataclass(frozen=True)
class Selection:
    name: str
    messages: list[Message]
    options: list[str]
    answer: int
    """The place in `options` of the true next message."""


def load_dstc7(data: Path, split: str) -> list[Selection]:
    """The split's file, such as `dstc7/ubuntu_dev_subtask_1.json`: a JSON list, or a record a line."""
    pattern = f"*{split}*.json*"
    paths = locate(data, "dstc7", pattern).glob(pattern)
    path = min(paths, key=lambda path: ("subtask_1" not in path.name, "ubuntu" not in path.name, path.name))
    selections = []
    for number, record in enumerate(_records(path), 1):
        with parsing(f"{path}, record {number}"):
            selections.append(_dstc7_selection(record))
    return selections


def _records(path: Path) -> Iterator[Any]:
    with parsing(path), path.open("rb") as file:
        opening = file.read(4096)
        start = len(codecs.BOM_UTF8) if opening.startswith(codecs.BOM_UTF8) else 0
        file.seek(start)
        prefix = "item" if opening[start:].lstrip().startswith(b"[") else ""
        try:
            yield from ijson.items(file, prefix, multiple_values=True)
        except ijson.JSONError as error:
            raise ValueError(str(error).splitlines()[0]) from None


def _dstc7_selection(record: Any) -> Selection:
    name, options = str(record["example-id"]), record["options-for-next"]
    turns = [(turn["speaker"], turn["utterance"]) for turn in record["messages-so-far"]]
    correct = {option["candidate-id"] for option in record["options-for-correct-answers"]}
    answers = [place for place, option in enumerate(options) if option["candidate-id"] in correct]
    if not turns or len(answers) != 1:
        raise ValueError(
            f"it has {len(turns)} messages and {len(answers)} correct options; subtask 1 has one"
        )
    return Selection(name, conversation(name, turns), [option["utterance"] for option in options], answers[0])


def load_irc(data: Path, split: str) -> list[Selection]:
    return selections_from_logs(irc.load(data, split))


def selections_from_logs(logs: list[TangledLog], options: int = OPTIONS) -> list[Selection]:
    """Each reply to one of the eight messages before it, among replies drawn from the other logs.

    The context is the channel as it was, still tangled. Names are removed from the options, or the one that
    names somebody present would give itself away.
    """
    replies = [list(_replies(log)) for log in logs]
    generator = np.random.default_rng(0)
    pool = dict.fromkeys(text for found in replies for _, _, text in found)
    selections = []
    for found in replies:
        own = {text for _, _, text in found}
        others = [text for text in pool if text not in own]
        if len(others) < options - 1:
            raise InputError(
                f"These IRC logs hold too few replies for {options} options. Use the whole corpus."
            )
        for name, context, text in found:
            offered = [others[index] for index in generator.choice(len(others), options - 1, replace=False)]
            offered.insert(answer := int(generator.integers(options)), text)
            selections.append(Selection(name, context, offered, answer))
    return selections


def _replies(log: TangledLog) -> Iterator[tuple[str, list[Message], str]]:
    spoken = [position for position, message in enumerate(log.messages) if message.kind != "system"]
    texts = find_mentions([log.messages[position] for position in spoken]).texts
    for place, position in enumerate(spoken):
        context = spoken[max(0, place - IRC_CONTEXT) : place]
        if texts[place] and not set(context).isdisjoint(log.parents.get(position, ())):
            yield f"{log.name}:{position}", [log.messages[before] for before in context], texts[place]
