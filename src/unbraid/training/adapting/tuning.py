"""`adapt`: tune on the earlier links, choose on later ones, and report on the latest."""

import copy
import logging
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator
from torch import Tensor

from unbraid.core.errors import InputError, ModelError
from unbraid.encoders.recent_vectors import RecentVectors
from unbraid.models.folder import ModelFolder, check_destination
from unbraid.models.heads.features.chat import Embed
from unbraid.models.heads.model import KIND, Head, Heads, load, write_heads
from unbraid.models.loading import open_folder
from unbraid.models.rules import PreviousOther
from unbraid.training.adapting.labels import MOST_MESSAGES, LabelledChannel
from unbraid.training.adapting.migration import add_new_weights
from unbraid.training.adapting.objective import Example, adaptation_loss
from unbraid.training.adapting.outcome import Outcome, measure
from unbraid.training.fitting.loop import Schedule, fit
from unbraid.training.fitting.run import Run
from unbraid.training.heads.links.linker import export_linker, import_linker
from unbraid.training.networks.linker import LinkerNetwork, LinkerShape

log = logging.getLogger(__name__)

FEWEST_LINKS = 50
CHOOSING_FROM, HELD_OUT_FROM = 0.7, 0.8
_MOST_STEPS = 600
_SHOWN_SHARE = 0.2


@dataclass(frozen=True)
class Adaptation:
    folder: ModelFolder
    links: int
    rule: Outcome
    before: Outcome
    after: Outcome

    @property
    def has_gain(self) -> bool:
        return self.after.accuracy > self.before.accuracy


def adapt(
    channels: Sequence[LabelledChannel],
    output: Path,
    *,
    base: str = "default",
    seed: int = 42,
    max_steps: int | None = None,
) -> Adaptation:
    """Write a model with the tuned thread head; or with the base model's own, if tuning gains nothing."""
    check_destination(output)
    source = open_folder(base)
    if source.manifest.kind != KIND or "threads" not in source.manifest.tasks:
        raise ModelError(f"{base} cannot be adapted. Name a shipped model, or one made from it.")
    links = sum(len(channel.labels) for channel in channels)

    def part(start: float, stop: float) -> list[LabelledChannel]:
        return [stretch for channel in channels for stretch in channel.part(start, stop).stretches()]

    training, choosing, held_out = (
        part(0, CHOOSING_FROM),
        part(CHOOSING_FROM, HELD_OUT_FROM),
        part(HELD_OUT_FROM, 1),
    )
    if links < FEWEST_LINKS or not (training and held_out):
        raise InputError(
            f"Too little data to adapt: {links} usable links. It takes {FEWEST_LINKS}, several to a channel. "
            "Export more history with its replies or threads, or give corrected links with --links."
        )
    log.info("Adapting %s on %s links; the latest fifth is held out.", base, f"{links:,}")
    model = load(source, "cpu")
    heads, vectors = dict(model.heads), model.sketch or model.vectors
    embed = _remembering(vectors) if vectors else None
    # The count of links tells a checkpoint of this export from one of another.
    run = Run("adapt", output, output, max_steps, seed, overrides={"base": base, "links": str(links)})
    tuned = _tune(heads["threads"], training, choosing or training, embed, run)

    before, after = (
        measure(Heads(base, {"threads": head}, embed), held_out) for head in (heads["threads"], tuned)
    )
    adaptation = Adaptation(source, links, measure(PreviousOther(), held_out), before, after)
    if adaptation.has_gain:
        heads["threads"] = tuned
    folder = _write(adaptation, heads, output)
    shutil.rmtree(run.checkpoints, ignore_errors=True)
    return replace(adaptation, folder=folder)


def _remembering(embed: Embed) -> Embed:
    """In memory only: the disk cache of training would keep the user's text."""
    recent = RecentVectors(embed, size=2 * MOST_MESSAGES)
    return lambda texts: np.array([*map(recent(texts).get, texts)])


def _tune(
    head: Head,
    training: Sequence[LabelledChannel],
    choosing: Sequence[LabelledChannel],
    embed: Embed | None,
    run: Run,
) -> Head:
    shape = LinkerShape(**head.settings["shape"])
    examples = [Example.of(stretch, embed, shape) for stretch in training]
    labelled = [
        (example, int(row)) for example in examples for row in np.flatnonzero(example.gold.any(axis=1))
    ]
    if not labelled:
        return head
    steps = min(_MOST_STEPS, 30 + len(labelled) // 5)
    schedule = Schedule(steps, 6e-4, score_every=-(-steps // 3), warmup=0.1, decay=True, averaging=0.95)

    def export(networks: Sequence[LinkerNetwork]) -> Head:
        return replace(head, files=export_linker("threads", networks).files)

    def tune_member(member: int, base: LinkerNetwork) -> LinkerNetwork:
        network = copy.deepcopy(base)

        def loss(_: int, rng: Generator) -> Tensor:
            example, row = labelled[rng.integers(len(labelled))]
            return adaptation_loss(
                network, base, example.around(row, 120, 80), shows_replies=rng.random() < _SHOWN_SHARE
            )

        def score() -> float:
            return measure(Heads("", {"threads": export([network])}, embed), choosing).accuracy

        stage = f"threads-{member}"
        add_new_weights(run.checkpoint(stage), network)
        fit(network, loss, score, schedule, run, stage)
        return network

    return export(
        [tune_member(member, base.eval()) for member, base in enumerate(import_linker("threads", head))]
    )


def _write(adaptation: Adaptation, heads: dict[str, Head], output: Path) -> ModelFolder:
    base = adaptation.folder.manifest
    verdict = (
        "tuned to one community's chat" if adaptation.has_gain else "unchanged, as tuning gained nothing"
    )
    manifest = replace(
        base,
        name=output.resolve().name,
        description=f"`{base.name}`, with its thread head {verdict}.",
        training_data=base.training_data | {"own chat": f"{adaptation.links:,} links; private to its owner"},
        scores={
            "Held-out links found before adapting": adaptation.before.accuracy,
            "Held-out links found after adapting": max(adaptation.after.accuracy, adaptation.before.accuracy),
        },
    )
    return write_heads(output, manifest, heads)
