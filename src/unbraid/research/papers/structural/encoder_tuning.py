"""Tuning the pair encoder on a few candidates of each message, so that it can then be frozen."""

import math
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.core.arrays import Ints
from unbraid.research.papers.encoders import has_bfloat16
from unbraid.research.papers.structural.candidates import Choice, pairs_of, structure_of, windows
from unbraid.research.papers.structural.examples import Examples, shuffled, spread
from unbraid.research.papers.structural.network import StructuralLayers, set_dropout
from unbraid.research.papers.structural.pair_encoder import PairEncoder
from unbraid.research.papers.structural.settings import ROWS, StructuralSettings
from unbraid.research.papers.structural.tuning import parameter_groups, with_muon
from unbraid.training.fitting.loop import Schedule, fit
from unbraid.training.fitting.run import Run

_READERS = ("baseline", "lstm-only", "both")
"""These rows all read the encoder while it is tuned, so that its vectors suit none of them alone."""
_READER = StructuralSettings(lstm_width=64, classifier_width=128, dropout=0.0)
_READER_RATE_FACTOR = 3.0


def sample_candidates(size: int, gold: int, count: int, generator: np.random.Generator) -> Ints:
    """`count` of a window's places, in order: the message itself, its parent, and others.

    The others are drawn with weight 1/distance, roughly as parents lie, so distance gives little away.
    """
    keys = generator.exponential(size=size) * np.arange(size)
    keys[[0, gold]] = -1
    return np.sort(np.argsort(keys)[:count])


def tune_encoder(
    encoder: PairEncoder, run: Run, settings: StructuralSettings, training: Examples, dev: Examples
) -> None:
    """Tune it in place, under small layers that are then thrown away."""
    count, batch, device = settings.tuning_candidates, settings.tuning_batch, torch.device(run.device)
    readers = [StructuralLayers(encoder, replace(_READER, candidates=count, **ROWS[row])) for row in _READERS]
    network = nn.ModuleList([encoder, *readers]).to(run.device)
    set_dropout(encoder, 0.0)

    def losses(examples: Examples, indices: Ints, generator: np.random.Generator) -> Tensor:
        choices: list[Choice] = []
        labels = []
        whole = windows(examples.targets(indices, encoder.tokenizer), settings.candidates)
        for (chat, positions), gold in zip(whole, examples.labels[indices], strict=True):
            places = sample_candidates(len(positions), gold, count, generator)
            choices.append((chat, positions[places]))
            labels.append(int(np.searchsorted(places, gold)))
        structure, wanted = structure_of(choices, device), torch.tensor(labels, device=device)
        pairs = structure.arrange(encoder(pairs_of(choices)))
        each = [nn.functional.cross_entropy(reader.logits(pairs, structure), wanted) for reader in readers]
        return torch.stack(each).mean()

    def loss(step: int, generator: np.random.Generator) -> Tensor:
        return losses(
            training, shuffled(step * batch, (step + 1) * batch, len(training), run.seed), generator
        )

    steps = math.ceil(settings.tuning_epochs * len(training) / batch)
    schedule = Schedule(
        steps=steps,
        learning_rate=settings.tuning_rate,
        score_every=steps,
        warmup=0.05,
        decay=True,
        mixed_precision=settings.mixed_precision and has_bfloat16(device),
    )

    def dev_score() -> float:
        with torch.autocast(device.type, torch.bfloat16, schedule.mixed_precision):
            return -losses(dev, spread(settings.dev_messages, len(dev)), np.random.default_rng(0)).item()

    groups = parameter_groups(network, encoder, settings.tuning_rate, _READER_RATE_FACTOR)
    fit(network, loss, dev_score, schedule, run, "encoder", with_muon(groups, network))
