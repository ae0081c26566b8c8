"""Figures 5 to 7 for any dialogue: its four matrices before and after training, and its structures."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from unbraid.core.errors import InputError
from unbraid.corpora.labelled import Arc, Dialogue
from unbraid.formats import read
from unbraid.research.papers.mutual.dialogues import CORPORA, load_corpus, texts_of
from unbraid.research.papers.mutual.model import MutualModel, as_array
from unbraid.research.papers.mutual.study.scoring import arcs_of
from unbraid.text.escaping import for_terminal_line

_TITLES = ("Rhetorical", "Topic", "Topic-assisted rhetorical", "Rhetoric-assisted topic")
_SHOWN_CHARACTERS = 70


def pick_dialogue(source: str, number: int, data: Path | None, split: str) -> Dialogue:
    """A corpus's dialogue, or a channel of a chat, counting from 0."""
    if source in CORPORA and not Path(source).is_file():
        if data is None:
            raise InputError(f"{source} is a corpus. Name the folder that holds it with --data.")
        dialogues = load_corpus(data, source, split)
    else:
        channels: dict[str, Dialogue] = {}
        for message in read(source):
            channels.setdefault(message.channel, Dialogue(message.channel, [])).messages.append(message)
        dialogues = list(channels.values())
    if number >= len(dialogues):
        raise InputError(
            f"{source} has {len(dialogues)} dialogues, counted from 0. Choose a lower --dialogue."
        )
    if len(dialogues[number].messages) < 2:
        raise InputError(
            f"Dialogue {number} of {source} has only one message. Choose another with --dialogue."
        )
    return dialogues[number]


@torch.no_grad()
def draw_case(figure: Any, dialogue: Dialogue, before: MutualModel, after: MutualModel) -> str:
    """Draw the figure, and return the structures as text."""
    messages = dialogue.messages
    models = {"before": before, "after": after}
    structures = {
        name: (arcs_of(model.best_tree(model.arc_strengths(messages)).tolist()), model.boundaries(messages))
        for name, model in models.items()
    }
    if dialogue.arcs or dialogue.boundaries:
        structures["gold"] = (dialogue.arcs, dialogue.boundaries)

    figure.set_size_inches(13, 8.5)
    top, bottom = figure.subfigures(2, 1, height_ratios=(3, 1))
    matrices = np.array(
        [[as_array(each) for each in model.network(texts_of(messages))] for model in models.values()]
    )
    matrices[..., np.tri(len(messages), dtype=bool)] = np.nan
    grid = top.subplots(2, len(_TITLES))
    for column, title in enumerate(_TITLES):
        scale = {"vmin": np.nanmin(matrices[:, column]), "vmax": np.nanmax(matrices[:, column])}
        for row, name in enumerate(models):
            image = grid[row, column].imshow(matrices[row, column], **scale)
            grid[row, column].set_title(f"{title}, {name}", fontsize=10)
            grid[row, column].locator_params(integer=True)
        top.colorbar(image, ax=grid[:, column], location="bottom", fraction=0.03, pad=0.02)
    for axes, (name, structure) in zip(
        bottom.subplots(1, len(structures), sharey=True), structures.items(), strict=True
    ):
        _draw_structure(axes, dialogue, *structure)
        axes.set_title(f"Arcs and topics, {name}", fontsize=10)
    return _as_text(dialogue, structures)


def _draw_structure(axes: Any, dialogue: Dialogue, arcs: list[Arc], boundaries: list[int]) -> None:
    gold = {(arc.head, arc.dependent) for arc in dialogue.arcs}
    angles = np.linspace(0, np.pi, 30)
    for arc in arcs:
        middle, radius = (arc.head + arc.dependent) / 2, abs(arc.dependent - arc.head) / 2
        style = "C3--" if gold and (arc.head, arc.dependent) not in gold else "C0-"
        axes.plot(middle + radius * np.cos(angles), radius * np.sin(angles), style, linewidth=1)
    edges = [0, *boundaries, len(dialogue.messages)]
    for start, stop in zip(edges[::2], edges[1::2], strict=False):
        axes.axvspan(start - 0.5, stop - 0.5, color="0.9", linewidth=0)
    axes.set(xlim=(-0.5, len(dialogue.messages) - 0.5), yticks=[])
    axes.locator_params(axis="x", integer=True)


def _as_text(dialogue: Dialogue, structures: dict[str, tuple[list[Arc], list[int]]]) -> str:
    lines = [
        "Each unit's parents; * where it opens a topic.",
        "    " + "".join(f"{name:>8}" for name in structures),
    ]
    for unit, message in enumerate(dialogue.messages):
        cells = (
            "*" * (unit in boundaries) + ",".join(str(arc.head) for arc in arcs if arc.dependent == unit)
            for arcs, boundaries in structures.values()
        )
        text = for_terminal_line(message.text[:_SHOWN_CHARACTERS])
        lines.append(f"{unit:>4}{''.join(f'{cell:>8}' for cell in cells)}  {text}")
    return "\n".join(lines)
