"""STAC's games as tangled chat: a few regulars, no times, and hardly a name. It is never trained on."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from unbraid.core.message import Message
from unbraid.corpora import stac
from unbraid.corpora.conversations import conversations
from unbraid.corpora.labelled import Dialogue, TangledLog

CREDIT, SPLITS = stac.CREDIT, stac.SPLITS


def load(data: Path, split: str) -> list[TangledLog]:
    """One log a game: its dialogues end to end. A unit that has no earlier head starts a thread."""
    dialogues = sorted(stac.load(data, split), key=_game_of)
    return [_log(game, of_game) for game, of_game in groupby(dialogues, key=_game_of)]


def _game_of(dialogue: Dialogue) -> str:
    return dialogue.name.rpartition("-")[0]


def _log(game: str, dialogues: Iterable[Dialogue]) -> TangledLog:
    messages: list[Message] = []
    parents = {}
    # The corpus repeats some dialogues, which must not fall on both sides of a cut.
    for dialogue in {tuple(m.text for m in dialogue.messages): dialogue for dialogue in dialogues}.values():
        start = len(messages)
        for unit, message in enumerate(dialogue.messages):
            heads = {arc.head for arc in dialogue.arcs if arc.head < unit == arc.dependent}
            parents[start + unit] = [start + head for head in sorted(heads) or [unit]]
            messages.append(replace(message, id=str(start + unit), channel=game, single_thread=False))
    return TangledLog(game, messages, conversations(parents, parents), parents)
