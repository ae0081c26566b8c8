"""Dialogues to train on, from the corpora or a user's own chat. Their labels never leave this module."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np

from unbraid.core.arrays import Floats
from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.corpora.labelled import Dialogue
from unbraid.encoders.encoder import load_encoder
from unbraid.encoders.vector_cache import embed
from unbraid.formats import read
from unbraid.training.fitting.run import Run

log = logging.getLogger(__name__)

CORPORA = ("stac", "molweni", "doc2dial", "tiage", "dialseg711")
FEWEST_TURNS = 3
_FEWEST_DIALOGUES = 3

Embed = Callable[[Sequence[str]], Floats]


@dataclass(frozen=True)
class Unlabelled:
    train: list[list[Message]]
    dev: list[list[Message]]
    credits: dict[str, str]
    embed: Embed
    """Through the disk cache for public corpora, and past it for a user's text."""


def texts_of(messages: Sequence[Message]) -> list[str]:
    return [message.text for message in messages]


def batches_of_one_length(dialogues: Sequence[list[Message]], size: int) -> list[list[list[Message]]]:
    """Each dialogue joins the latest batch of its length, or starts another if that has `size`."""
    batches: list[list[list[Message]]] = []
    latest: dict[int, list[list[Message]]] = {}
    for dialogue in dialogues:
        if len(dialogue) not in latest or len(latest[len(dialogue)]) == size:
            latest[len(dialogue)] = []
            batches.append(latest[len(dialogue)])
        latest[len(dialogue)].append(dialogue)
    return batches


def embed_privately(texts: Sequence[str]) -> Floats:
    return load_encoder().encode(texts)


def load_corpus(data: Path, name: str, split: str) -> list[Dialogue]:
    return import_module(f"unbraid.corpora.{name}").load(data, split)


def training_dialogues(
    run: Run, corpora: str, max_turns: int, dev_size: int, most_per_corpus: int | None = None
) -> Unlabelled:
    """The first turns of the named corpora's dialogues; or, if `run.data` holds none, a chat in pieces."""
    generator = np.random.default_rng(run.seed)
    is_public = any((run.data / name).is_dir() for name in CORPORA)
    dialogues, credits = [], {}
    if is_public:
        for name in _present(run.data, corpora):
            # DialSeg711 has no training split: whatever is trained on it has seen its test set.
            corpus = load_corpus(run.data, name, "test" if name == "dialseg711" else "train")
            dialogues += [dialogue.messages[:max_turns] for dialogue in corpus[:most_per_corpus]]
            credits[name] = import_module(f"unbraid.corpora.{name}").CREDIT
    else:
        dialogues = _own_dialogues(run.data, max_turns)
        credits[run.data.name] = "The user's own dialogues."

    dialogues = [dialogue for dialogue in dialogues if len(dialogue) >= FEWEST_TURNS]
    if len(dialogues) < _FEWEST_DIALOGUES:
        raise InputError(
            f"{run.data} gives {len(dialogues)} dialogues of {FEWEST_TURNS} to {max_turns} messages, and "
            f"training needs {_FEWEST_DIALOGUES}. Name a longer chat, or the folder of the corpora."
        )
    dialogues = [dialogues[index] for index in generator.permutation(len(dialogues))]
    held_out = max(1, min(dev_size, len(dialogues) // 10))
    dev = dialogues[:held_out][: run.max_steps]
    return Unlabelled(dialogues[held_out:], dev, credits, embed if is_public else embed_privately)


def _present(data: Path, corpora: str) -> list[str]:
    names = list(dict.fromkeys(name.strip() for name in corpora.split(",")))
    if unknown := [name for name in names if name not in CORPORA]:
        raise InputError(f"There is no corpus '{unknown[0]}'. Choose among: {', '.join(CORPORA)}.")
    present = [name for name in names if (data / name).is_dir()]
    if not present:
        raise InputError(
            f"{data} holds none of {', '.join(names)}. Name those it has with --set corpora=NAMES."
        )
    if missing := [name for name in names if name not in present]:
        log.warning("%s lacks %s: training on %s alone.", data, ", ".join(missing), ", ".join(present))
    return present


def _own_dialogues(source: Path, max_turns: int) -> list[list[Message]]:
    channels: dict[str, list[Message]] = {}
    for message in read(source):
        if message.kind != "system" and message.text.strip():
            channels.setdefault(message.channel, []).append(message)
    return [
        messages[start : start + max_turns]
        for messages in channels.values()
        for start in range(0, len(messages), max_turns)
    ]
