from dataclasses import dataclass, replace

import pytest
import torch

from unbraid.core.errors import ModelError, UnbraidError
from unbraid.training.fitting.loop import Schedule, fit
from unbraid.training.fitting.muon import muon_groups
from unbraid.training.fitting.run import Run

SCHEDULE = Schedule(12, 0.05, score_every=3, warmup=0.2, decay=True, accumulation=2, averaging=0.9)


def train(run, schedule=SCHEDULE, *, interrupt_at=None, scores=None, muon=False, size=8):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(3, size), torch.nn.Dropout(0.2), torch.nn.Linear(size, 1))
    batches, scored = [], []

    def loss(batch, rng):
        if batch == interrupt_at:
            raise KeyboardInterrupt
        batches.append(batch)
        inputs = torch.tensor(rng.normal(size=(16, 3)), dtype=torch.float32)
        return (network(inputs) - inputs.sum(dim=1, keepdim=True)).square().mean()

    def score():
        scored.append(network[0].weight.clone())
        return scores[len(scored) - 1] if scores else -(network(torch.ones(3)) - 3).abs().item()

    history = fit(network, loss, score, schedule, run, "toy", muon_groups(network) if muon else None)
    return network[0].weight, history, batches, scored


@pytest.fixture
def run(tmp_path):
    return Run("toy", tmp_path, tmp_path / "model")


@pytest.mark.parametrize("muon", [False, True])
def test_a_resumed_run_ends_where_an_unbroken_one_does(run, tmp_path, muon):
    schedule = replace(SCHEDULE, learning_rate=0.1) if muon else SCHEDULE
    unbroken, history, _, _ = train(replace(run, output=tmp_path / "other"), schedule, muon=muon)
    with pytest.raises(KeyboardInterrupt):
        train(run, schedule, interrupt_at=15, muon=muon)
    resumed, resumed_history, batches, _ = train(run, schedule, muon=muon)
    assert batches[0] == 12
    assert torch.equal(resumed, unbroken)
    assert resumed_history == history
    assert history.losses[-1] < history.losses[0] / 2


def test_the_best_weights_on_dev_are_kept_and_patience_stops_the_run(run):
    weights, history, _, scored = train(run, replace(SCHEDULE, patience=1), scores=[1, 5, 2, 9])
    assert (len(history.losses), history.best_step) == (9, 6)
    assert torch.equal(weights, scored[1])


def test_a_checkpoint_of_another_run_or_a_damaged_one_is_refused(run):
    train(run)
    with pytest.raises(UnbraidError, match="belongs to another run"):
        train(replace(run, seed=1))
    with pytest.raises(UnbraidError, match="begun from another model"):
        train(run, size=9)
    (run.checkpoints / "toy.safetensors").write_bytes(b"rubbish")
    with pytest.raises(ModelError, match="is damaged"):
        train(run)


@dataclass(frozen=True)
class Toy:
    rate: float = 0.1
    frozen: bool = True


def test_settings_are_overridden_by_type(run):
    assert replace(run, overrides={"rate": "1e-3", "frozen": "False"}).settings(Toy()) == Toy(0.001, False)
    with pytest.raises(UnbraidError, match="It has: rate, frozen"):
        replace(run, overrides={"rat": "1"}).settings(Toy())
    with pytest.raises(UnbraidError, match=r"expected a value like 0\.1"):
        replace(run, overrides={"rate": "fast"}).settings(Toy())
