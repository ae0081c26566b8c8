"""Table 5: an application trained twice, without and with a thread model's predictions.

Both runs have the same network, initial weights and batches. Without predictions every message stands alone,
so a difference comes from the predictions and not from the added layer.
"""

import logging
import math
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import orjson
import torch
from torch import Tensor

from unbraid.core.arrays import Ints
from unbraid.core.errors import InputError, UnbraidError
from unbraid.core.files import open_output
from unbraid.corpora import irc, molweni
from unbraid.corpora.files import check_split
from unbraid.corpora.labelled import TangledLog
from unbraid.metrics.bootstrap import percentile_interval
from unbraid.metrics.predicting import predict_links
from unbraid.models.base import Model
from unbraid.outputs.tables import Row, Score, Table
from unbraid.research.papers.encoders import has_bfloat16
from unbraid.research.papers.structural.applications import reading_corpora, selection_corpora
from unbraid.research.papers.structural.applications.base import Application, ApplicationSettings, Outcome
from unbraid.research.papers.structural.applications.reading import AlwaysAnsweringReader, Reader
from unbraid.research.papers.structural.applications.selection import Selector
from unbraid.research.papers.structural.examples import shuffled, spread
from unbraid.research.papers.structural.network import set_dropout
from unbraid.research.papers.structural.tuning import (
    TRIAL_STEPS,
    encoder_to_tune,
    parameter_groups,
)
from unbraid.training.fitting.loop import Schedule, fit, prepare_torch
from unbraid.training.fitting.run import Run

log = logging.getLogger(__name__)

_RESAMPLES = 1000

Dialogues = list[tuple[Any, Ints]]
"""Items of a corpus, each with its messages' parents."""


@dataclass(frozen=True)
class Task:
    load: Callable[[Path, str], Sequence[Any]]
    network: type[Application[Any, Any]]
    rule: str
    note: str
    published: tuple[tuple[float, float], ...] = ()
    """BERT's two scores, without and with predictions."""


TASKS = {
    "dstc7": Task(
        selection_corpora.load_dstc7,
        Selector,
        "word overlap",
        "Data: DSTC7 subtask 1 (Gunasekara et al. 2019).",
        ((51.2, 60.9), (51.4, 61.5)),
    ),
    "irc-selection": Task(
        selection_corpora.load_irc,
        Selector,
        "word overlap",
        f"A 1-in-100 task built from the {irc.CREDIT}. It is not DSTC7, and their figures do not compare.",
    ),
    "molweni": Task(
        reading_corpora.load_molweni,
        Reader,
        "never answer",
        f"Data: {molweni.CREDIT}, unanswerable questions included.",
        ((45.7, 58.8), (46.1, 61.7)),
    ),
    "friendsqa": Task(
        reading_corpora.load_friendsqa,
        AlwaysAnsweringReader,
        "closest message",
        f"Data: {reading_corpora.FRIENDSQA_CREDIT}.",
        ((45.2, 59.6), (45.2, 60.9)),
    ),
}


def compare(run: Run, threads: Model, split: str) -> Table:
    """Train and score the task that `run.recipe` names, and write each side's predictions to `run.output`."""
    if run.recipe not in TASKS:
        raise UnbraidError(f"There is no application '{run.recipe}'. Choose one of: {', '.join(TASKS)}.")
    check_split(run.recipe, split, ("dev", "test"))
    task, settings = TASKS[run.recipe], _settings(run)
    prepare_torch(run)
    _build(task, settings, run)  # A wrong encoder should fail before the thread model has run.
    run.output.mkdir(parents=True, exist_ok=True)

    corpus = {name: task.load(run.data, name) for name in dict.fromkeys(["train", "dev", split])}
    samples = [
        _sample(corpus["train"], settings.train_dialogues),
        _sample(corpus["dev"], settings.dev_dialogues),
        _sample(corpus[split], settings.scored_dialogues),
    ]
    log.info("Finding the threads of %d dialogues", sum(map(len, samples)))
    sides = {
        "without": [[(item, np.arange(len(item.messages))) for item in items] for items in samples],
        "with": [_with_parents(threads, items) for items in samples],
    }
    outcomes = {}
    for side, (training, dev, scored) in sides.items():
        network = _build(task, settings, run)
        _train(
            network, training, dev, replace(run, recipe=f"{run.recipe}, {threads.name}"), f"{side}-threads"
        )
        outcomes[side] = _attempt(network, scored)
        with open_output(run.output / f"{run.recipe}.{split}.{side}-threads.jsonl") as file:
            for outcome in (each for dialogue in outcomes[side] for each in dialogue):
                print(orjson.dumps(asdict(outcome)).decode(), file=file)
    shutil.rmtree(run.checkpoints, ignore_errors=True)
    outcomes["rule"] = [task.network.trivial_rule(item) for item in samples[-1]]
    title = (
        f"{run.recipe} {split}: {len(samples[-1]):,} of {len(corpus[split]):,} dialogues, after training "
        f"{settings.encoder} on {len(samples[0]):,} of {len(corpus['train']):,}"
    )
    return _table(f"{run.recipe}-{split}", title, task, outcomes)


def _settings(run: Run) -> ApplicationSettings:
    defaults = ApplicationSettings()
    if run.max_steps is not None and run.max_steps <= TRIAL_STEPS:
        defaults = replace(
            defaults, batch=1, train_dialogues=run.max_steps, scored_dialogues=1, dev_dialogues=1
        )
    return run.settings(defaults)


def _sample(items: Sequence[Any], count: int) -> list[Any]:
    if not items:
        raise InputError("A split of the corpus has no dialogues. Check the files under --data.")
    return [items[index] for index in spread(count or len(items), len(items))]


def _with_parents(threads: Model, items: Sequence[Any]) -> Dialogues:
    logs = []
    for item in items:
        messages = [replace(message, single_thread=False) for message in item.messages]
        logs.append(TangledLog(item.name, messages, dict.fromkeys(range(len(messages)), 0)))
    return [
        (item, np.array([links[position][0] for position in range(len(item.messages))]))
        for item, links in zip(items, predict_links(threads, logs), strict=True)
    ]


def _build(task: Task, settings: ApplicationSettings, run: Run) -> Application[Any, Any]:
    torch.manual_seed(run.seed)
    encoder = encoder_to_tune(settings.encoder, settings.encoder_layers, settings.frozen_layers, run.device)
    network = task.network(encoder, settings)
    set_dropout(network, settings.dropout)
    return network.to(run.device)


def _train(network: Application[Any, Any], training: Dialogues, dev: Dialogues, run: Run, stage: str) -> None:
    settings, measure = network.settings, list(network.measures)[-1]
    examples = [example for item, parents in training for example in network.prepare(item, parents)]
    steps = math.ceil(settings.epochs * len(examples) / settings.batch)
    schedule = Schedule(
        steps=steps,
        learning_rate=settings.learning_rate,
        score_every=math.ceil(steps / settings.dev_scorings),
        warmup=0.1,
        decay=True,
        mixed_precision=settings.mixed_precision and has_bfloat16(torch.device(run.device)),
    )

    def loss(step: int, generator: np.random.Generator) -> Tensor:
        drawn = shuffled(step * settings.batch, (step + 1) * settings.batch, len(examples), run.seed)
        return network.loss([examples[index] for index in drawn], generator)

    groups = parameter_groups(network, network.transformer, settings.learning_rate, settings.head_rate_factor)
    fit(network, loss, lambda: _mean(_attempt(network, dev), measure), schedule, run, stage, groups)


@torch.no_grad()
def _attempt(network: Application[Any, Any], dialogues: Dialogues) -> list[list[Outcome]]:
    device = network.transformer.device
    with torch.autocast(
        device.type, torch.bfloat16, network.settings.mixed_precision and has_bfloat16(device)
    ):
        return [list(map(network.attempt, network.prepare(item, parents))) for item, parents in dialogues]


def _mean(outcomes: list[list[Outcome]], measure: str) -> float:
    return 100 * fmean(outcome.scores[measure] for dialogue in outcomes for outcome in dialogue)


def gain_interval(
    before: list[list[Outcome]], after: list[list[Outcome]], measure: str
) -> tuple[float, float]:
    """95% of the gains seen when whole dialogues are resampled, the same ones on both sides."""
    totals = [
        [sum(each.scores[measure] for each in dialogue) for dialogue in side] for side in (before, after)
    ]
    gains, sizes = np.subtract(totals[1], totals[0]), np.array([len(dialogue) for dialogue in before])
    return percentile_interval(
        lambda drawn: 100 * gains[drawn].sum() / max(sizes[drawn].sum(), 1), len(sizes), _RESAMPLES
    )


def _table(name: str, title: str, task: Task, outcomes: dict[str, list[list[Outcome]]]) -> Table:
    measures = task.network.measures
    scores: dict[str, dict[str, Score]] = {
        side: {key: _mean(found, key) for key in measures} for side, found in outcomes.items()
    }
    gains: dict[str, str] = {}
    for key, heading in measures.items():
        low, high = gain_interval(outcomes["without"], outcomes["with"], key)
        scores["with"] |= {f"{key}_gain_low": low, f"{key}_gain_high": high}
        gains |= {f"{key}_gain_low": f"{heading} gain from", f"{key}_gain_high": "to"}
    rows = [Row(f"{side} threads", scores[side]) for side in ("with", "without")]
    rows.append(Row(task.rule, scores["rule"], "rule"))
    notes = [
        "A gain's range is a 95% interval over the scored dialogues; it leaves out the luck of the seed."
    ]
    for side, figures in zip(("without", "with"), task.published, strict=False):
        rows.append(Row(f"BERT {side} threads", dict(zip(measures, figures, strict=True)), "published"))
    if task.published:
        notes.append("* As published by Ma et al. 2022, Table 5, which does not name the split.")
    return Table(name, title, measures | gains, rows, [*notes, task.note])
