"""The paper's recipes: DialSTART's stage, then mutual learning. Neither reads a label."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import cache

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from unbraid.core.message import Message
from unbraid.models.folder import Manifest, ModelFolder, write_model
from unbraid.research.papers.encoders import weight_files
from unbraid.research.papers.mutual.dialogues import (
    Unlabelled,
    batches_of_one_length,
    texts_of,
    training_dialogues,
)
from unbraid.research.papers.mutual.dialstart import pretrain
from unbraid.research.papers.mutual.model import BEFORE, MutualModel
from unbraid.research.papers.mutual.network import Matrices, MutualNetwork, alignment_loss
from unbraid.research.papers.mutual.rhetoric import upper_cells
from unbraid.research.papers.mutual.settings import EDITIONS, MutualSettings
from unbraid.training.fitting.checkpoint import edition_of
from unbraid.training.fitting.loop import History, Schedule, fit
from unbraid.training.fitting.run import Run

log = logging.getLogger(__name__)

_PRETRAINING_TURNS = 48
_CHECKED_DIALOGUES = 5
_LEAST_SPREAD = 0.005


def train(run: Run) -> ModelFolder:
    run = replace(run, edition=edition_of(run, EDITIONS))
    settings = run.settings(EDITIONS[run.edition][run.recipe])
    data, pretraining = mutual_dialogues(run, settings), pretraining_dialogues(run, settings)
    network = MutualNetwork.pretrained(settings).to(run.device)
    network.topic.sentences.embed = data.embed
    pretrain(network.topic, pretraining, settings, run)
    network.reset_fusion(run.seed)
    before = safetensors.torch.save(network.tuned_weights())
    if settings.epochs > 1 and not settings.steps:
        network.keep_lower_states()
    history = learn_mutually(network, data, settings, run)

    limits = [
        "It finds links but does not label them, and its confidence is not calibrated.",
        "The method does not reliably beat the trivial rules: see docs/research/mutual-paper.md.",
    ]
    if "dialseg711" in pretraining.credits:
        limits.append("It was trained on the text of DialSeg711, so a score there is on seen data.")
    manifest = Manifest(
        kind="mutual",
        name=run.recipe,
        description="Discourse links and topics by the unsupervised mutual learning of Xu et al. (2024).",
        tasks=sorted(MutualModel.tasks),
        settings=asdict(settings),
        training_data=data.credits | pretraining.credits,
        training={
            **asdict(settings),
            "seed": run.seed,
            "max_steps": run.max_steps,
            "steps": len(history.losses),
            "best_step": history.best_step,
        },
        limits=limits,
    )
    files = network.description_files() | weight_files(network) | {BEFORE: before}
    return write_model(run.output, manifest, files)


def mutual_dialogues(run: Run, settings: MutualSettings) -> Unlabelled:
    most = settings.dialogues_per_corpus or None
    return training_dialogues(run, settings.corpora, settings.max_turns, settings.dev_dialogues, most)


def pretraining_dialogues(run: Run, settings: MutualSettings) -> Unlabelled:
    """DialSeg711, as in the paper; without it, the dialogues of mutual learning."""
    if (run.data / "dialseg711").is_dir():
        return training_dialogues(run, "dialseg711", _PRETRAINING_TURNS, settings.dev_dialogues)
    return mutual_dialogues(run, settings)


def learn_mutually(
    network: MutualNetwork,
    data: Unlabelled,
    settings: MutualSettings,
    run: Run,
    fixed_rhetoric: Callable[[Sequence[Message]], Tensor] | None = None,
) -> History:
    """Align the fused matrices, and keep the weights of lowest held-out loss, be they the untrained ones."""
    network.topic.coherence.freeze_states(settings.frozen_coherence)
    if not settings.steps and run.max_steps is None:
        network.rhetoric.read_ahead(map(texts_of, data.train + data.dev))

    def loss_of(dialogues: Sequence[Sequence[Message]]) -> Tensor:
        rhetoric = torch.stack([fixed_rhetoric(each) for each in dialogues]) if fixed_rhetoric else None
        matrices = network.batched(list(map(texts_of, dialogues)), rhetoric, settings.detach == "guides")
        return alignment_loss(matrices, settings)

    @cache
    def batches(epoch: int) -> list[list[list[Message]]]:
        order = np.random.default_rng([run.seed, epoch]).permutation(len(data.train))
        return batches_of_one_length([data.train[index] for index in order], settings.batch)

    def loss(step: int, _: np.random.Generator) -> Tensor:
        epoch, place = divmod(step, len(batches(0)))
        return loss_of(batches(epoch)[place])

    def score() -> float:
        dev = batches_of_one_length(data.dev, settings.batch)
        return -sum(len(batch) * loss_of(batch).item() for batch in dev) / len(data.dev)

    steps = settings.steps or settings.epochs * len(batches(0))
    score_every = max(1, steps // max(1, settings.epochs))
    schedule = Schedule(
        steps, settings.learning_rate, score_every, weight_decay=0.0, clip=5.0, score_start=True
    )
    history = fit(network, loss, score, schedule, run, "mutual")
    _warn_of_collapse(network, data.dev)
    return history


@torch.no_grad()
def _warn_of_collapse(network: MutualNetwork, dialogues: Sequence[Sequence[Message]]) -> None:
    """As printed, equation 6 pays without limit for a matrix of zeros, and some runs find that out."""
    results = [network(texts_of(dialogue)) for dialogue in dialogues[:_CHECKED_DIALOGUES]]
    for name in Matrices._fields:
        spread = np.mean([upper_cells(getattr(matrices, name)).std().item() for matrices in results])
        if spread < _LEAST_SPREAD:
            log.warning(
                "The %s matrix is nearly constant (deviation %.1g). Try --set mean_penalty=-0.001, "
                "which gives the loss a lower bound, or a lower learning_rate.",
                name.replace("_", " "),
                spread,
            )
