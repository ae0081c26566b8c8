"""The `structural` recipes (section 4.3)."""

import logging
import math
import time
from dataclasses import asdict, replace

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.corpora import irc
from unbraid.models.folder import Manifest, ModelFolder, write_model
from unbraid.research.papers.encoders import encoder_files, has_bfloat16, weight_files
from unbraid.research.papers.structural.examples import Examples, shuffled, some_logs, spread
from unbraid.research.papers.structural.network import StructuralNetwork
from unbraid.research.papers.structural.pair_encoder import PairEncoder
from unbraid.research.papers.structural.settings import RECIPES, StructuralSettings
from unbraid.research.papers.structural.tuning import (
    TRIAL_STEPS,
    encoder_to_tune,
    parameter_groups,
    with_muon,
)
from unbraid.research.papers.structural.vector_store import VectorStore
from unbraid.training.fitting.loop import History, Schedule, fit, prepare_torch
from unbraid.training.fitting.run import Run

log = logging.getLogger(__name__)

_PAIRS_AT_ONCE = {"cpu": 100}
_ACCELERATOR_PAIRS_AT_ONCE = 1600


def train(run: Run) -> ModelFolder:
    settings = settings_of(run)
    training, dev = load_examples(run, settings)
    store = VectorStore(run.checkpoints, run, settings, training, dev) if settings.tuning_epochs else None
    return train_on(run, settings, training, dev, store)


def settings_of(run: Run) -> StructuralSettings:
    defaults = RECIPES[run.recipe]
    if run.max_steps is not None:
        defaults = replace(defaults, dev_messages=min(defaults.dev_messages, max(1, run.max_steps)))
        if run.max_steps <= TRIAL_STEPS:
            defaults = replace(defaults, batch=StructuralSettings.batch)
    return run.settings(defaults)


def load_examples(run: Run, settings: StructuralSettings) -> tuple[Examples, Examples]:
    training, dev = (Examples(split, irc.load(run.data, split), settings) for split in ("train", "dev"))
    return training, dev


def train_on(
    run: Run, settings: StructuralSettings, training: Examples, dev: Examples, store: VectorStore | None
) -> ModelFolder:
    """End to end, or with a `store` only the layers above its encoder."""
    prepare_torch(run)
    if settings.train_logs:
        training = Examples(training.split, some_logs(training.logs, settings.train_logs), settings)
    if store:
        pretrained, encoder = store.pretrained, store.encoder
    else:
        pretrained = encoder_to_tune(
            settings.encoder, settings.encoder_layers, settings.frozen_layers, run.device
        )
        encoder = PairEncoder(pretrained, settings)
    network = StructuralNetwork(encoder, settings).to(run.device)
    tokenizer = network.encoder.tokenizer
    schedule = _schedule(settings, len(training), torch.device(run.device))
    scored = spread(settings.dev_messages, len(dev))

    def loss(batch: int, _: np.random.Generator) -> Tensor:
        step, part = divmod(batch, schedule.accumulation)
        drawn = shuffled(step * settings.batch, (step + 1) * settings.batch, len(training), run.seed)
        indices = np.array_split(drawn, schedule.accumulation)[part]
        labels = torch.from_numpy(training.labels[indices]).to(run.device)
        logits = (
            store.logits(network, training, indices)
            if store
            else network(training.targets(indices, tokenizer))
        )
        total = nn.functional.cross_entropy(logits, labels, reduction="sum")
        # The loop averages the parts, which need not be of one size.
        return total * schedule.accumulation / settings.batch

    def dev_accuracy() -> float:
        found = (
            store.predict(network, dev, scored) if store else network.predict(dev.targets(scored, tokenizer))
        )
        return 100 * float(np.mean(found.argmax(dim=-1).numpy() == dev.labels[scored]))

    started = time.process_time()
    groups = parameter_groups(network, network.encoder, settings.learning_rate, settings.head_rate_factor)
    groups = with_muon(groups, network) if settings.muon else groups
    history = fit(network, loss, dev_accuracy, schedule, run, "threads", groups)
    log.info("threads: %.0f s of CPU time, dev scoring included", time.process_time() - started)
    manifest = _manifest(run, settings, history, len(scored))
    return write_model(run.output, manifest, encoder_files(pretrained) | weight_files(network))


def _schedule(settings: StructuralSettings, examples: int, device: torch.device) -> Schedule:
    pairs = _PAIRS_AT_ONCE.get(device.type, _ACCELERATOR_PAIRS_AT_ONCE)
    at_once = settings.at_once or (
        settings.batch if settings.tuning_epochs else max(1, pairs // settings.candidates)
    )
    steps = math.ceil(settings.epochs * examples / settings.batch)
    return Schedule(
        steps=steps,
        learning_rate=settings.learning_rate,
        score_every=math.ceil(steps / settings.dev_scorings),
        warmup=settings.warmup,
        decay=settings.decay,
        accumulation=math.ceil(settings.batch / at_once),
        mixed_precision=settings.mixed_precision and has_bfloat16(device),
    )


def _manifest(run: Run, settings: StructuralSettings, history: History, dev_messages: int) -> Manifest:
    steps = len(history.losses)
    third = max(1, steps // 3)
    return Manifest(
        kind="structural",
        name=run.recipe,
        description=(
            'The thread model of "Structural Characterization for Dialogue Disentanglement" '
            f"(Ma, Zhang and Zhao 2022), over {settings.encoder}."
        ),
        tasks=["threads"],
        settings=asdict(settings),
        training_data={"irc": irc.CREDIT},
        training={
            "recipe": run.recipe,
            "seed": run.seed,
            "max_steps": run.max_steps,
            "steps": steps,
            "best_step": history.best_step,
            "loss_first_third": round(float(np.mean(history.losses[:third])), 3),
            "loss_last_third": round(float(np.mean(history.losses[-third:])), 3),
        },
        scores={f"IRC parent accuracy (%, sample of {dev_messages})": history.best_score},
        limits=[
            f"It looks for a parent among the {settings.candidates - 1} messages before each one.",
            "It was trained on English IRC alone, and its probabilities are not calibrated.",
            f"It holds tuned weights of {settings.encoder}, whose licence applies to them.",
        ],
    )
