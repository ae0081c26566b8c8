"""The recipe `mutual-plus`: each learner trains alone, and then on what both believe."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict, replace
from functools import cache

import numpy as np
from torch import Tensor

from unbraid.models.folder import Manifest, ModelFolder, write_model
from unbraid.research.papers.encoders import weight_files
from unbraid.research.papers.mutual.dialogues import Unlabelled, training_dialogues
from unbraid.research.papers.mutual.plus.model import EDITIONS, Learners, PlusModel, PlusSettings
from unbraid.research.papers.mutual.plus.segmentation import opening_probabilities
from unbraid.research.papers.mutual.plus.tasks import Lesson, reply_loss, splice_loss
from unbraid.research.papers.mutual.plus.turns import Turns
from unbraid.training.fitting.checkpoint import edition_of
from unbraid.training.fitting.loop import Schedule, fit
from unbraid.training.fitting.run import Run

_BATCH = 16
_NEIGHBOURHOOD = 200
_DEV_DIALOGUES = 160


class Pool:
    """Dialogues, drawn in batches of similar ones so that telling them apart takes more than their domain."""

    def __init__(self, dialogues: Sequence[Turns]) -> None:
        self.dialogues = dialogues
        centres = np.stack([turns.vectors.mean(axis=0) for turns in dialogues])
        self._centres = centres / np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-12)

    def draw(self, generator: np.random.Generator) -> list[int]:
        likeness = self._centres @ self._centres[generator.integers(len(self.dialogues))]
        return generator.permutation(np.argsort(-likeness)[:_NEIGHBOURHOOD])[:_BATCH].tolist()


def train(run: Run) -> ModelFolder:
    run = replace(run, edition=edition_of(run, EDITIONS))
    settings = run.settings(EDITIONS[run.edition])
    data, pools = prepare(run, settings)
    model = PlusModel(run.recipe, Learners(settings).to(run.device), settings)
    learn_alone(model, pools, run)
    teach(model, pools, run)
    manifest = Manifest(
        kind="mutual-plus",
        name=run.recipe,
        description="Discourse links and topics from a parser and a segmenter that taught each other.",
        tasks=sorted(model.tasks),
        settings=asdict(settings),
        training_data=data.credits,
        training={**asdict(settings), "seed": run.seed, "max_steps": run.max_steps},
        limits=[
            "Training read no labels, but the priors and default weights were fitted to labelled dev data.",
            "It finds links but does not label them, and its confidence is not calibrated.",
            "It expects English, and a new topic every few turns. Lower --topic-detail for longer topics.",
        ],
    )
    return write_model(run.output, manifest, weight_files(model.learners))


def prepare(run: Run, settings: PlusSettings) -> tuple[Unlabelled, tuple[Pool, Pool]]:
    """The dialogues, and the pools of training and held-out ones."""
    most = settings.dialogues_per_corpus
    if run.max_steps is not None:
        most = min(most, run.max_steps * _BATCH // 4)
    data = training_dialogues(run, settings.corpora, settings.max_turns, _DEV_DIALOGUES, most)
    training, dev = (Pool([Turns.of(each, data.embed) for each in part]) for part in (data.train, data.dev))
    return data, (training, dev)


def learn_alone(model: PlusModel, pools: tuple[Pool, Pool], run: Run) -> None:
    _fit(model, None, pools, model.settings.solo_steps, run, "alone")


def teach(model: PlusModel, pools: tuple[Pool, Pool], run: Run) -> None:
    """In each round a frozen copy of the model cuts the dialogues into topics for both learners."""
    for number in range(1, model.settings.rounds + 1):
        teacher = PlusModel(model.name, deepcopy(model.learners), model.settings)
        _fit(model, teacher, pools, model.settings.round_steps, run, f"round-{number}")


def _fit(
    model: PlusModel, teacher: PlusModel | None, pools: tuple[Pool, Pool], steps: int, run: Run, stage: str
) -> None:
    learners, settings = model.learners, model.settings

    @cache
    def lesson(pool: Pool, index: int) -> Lesson:
        turns = pool.dialogues[index]
        return Lesson(turns, opening_probabilities(teacher.topic_scores(turns)) if teacher else None)

    def loss(pool: Pool, generator: np.random.Generator) -> Tensor:
        lessons = [lesson(pool, index) for index in pool.draw(generator)]
        for_replies = lessons if settings.mutual else [Lesson(turns) for turns, _ in lessons]
        return reply_loss(learners.replies, for_replies) + splice_loss(
            learners.boundaries, lessons, generator
        )

    def score() -> float:
        generator = np.random.default_rng(run.seed)
        return -float(np.mean([loss(dev, generator).item() for _ in range(1 + len(dev.dialogues) // _BATCH)]))

    training, dev = pools
    schedule = Schedule(
        steps, settings.learning_rate, max(1, steps // 2), decay=True, weight_decay=0.05, clip=5
    )
    fit(learners, lambda _, generator: loss(training, generator), score, schedule, run, stage)
