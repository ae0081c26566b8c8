"""The one training loop: seeded by step, checkpointed, resumable, and choosing on dev."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.core.errors import UnbraidError
from unbraid.training.fitting.checkpoint import Checkpoint, Tensors
from unbraid.training.fitting.muon import MuonAdamW
from unbraid.training.fitting.run import Run

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    score_every: int
    warmup: float = 0.0
    """The share of steps over which the rate rises from zero."""
    decay: bool = False
    """Lower the rate linearly to zero at the last step."""
    weight_decay: float = 0.01
    clip: float = 1.0
    accumulation: int = 1
    """How many batches make one step."""
    patience: int | None = None
    """Stop after this many dev scores in a row without a new best."""
    averaging: float = 0.0
    """Score and keep a moving average of the weights with this decay; 0 for the weights themselves."""
    mixed_precision: bool = False
    score_start: bool = False
    """Score the untrained weights too, and keep them if no later ones are better."""


@dataclass
class History:
    losses: list[float] = field(default_factory=list)
    """One for each step taken."""
    scores: list[float] = field(default_factory=list)
    best_step: int = 0

    @property
    def best_score(self) -> float:
        return max(self.scores, default=-np.inf)

    def has_stalled(self, patience: int | None) -> bool:
        if patience is None or not self.scores:
            return False
        return len(self.scores) - 1 - self.scores.index(self.best_score) >= patience


def prepare_torch(run: Run) -> None:
    """Seed the initial weights, and fail early on a device that is not there."""
    try:
        torch.zeros(1, device=run.device)
    except (RuntimeError, AssertionError) as error:
        reason = str(error).splitlines()[0]
        raise UnbraidError(
            f"PyTorch cannot use --device {run.device} ({reason}). Try --device cpu."
        ) from None
    torch.manual_seed(run.seed)


def fit(
    network: nn.Module,
    loss: Callable[[int, np.random.Generator], Tensor],
    score: Callable[[], float],
    schedule: Schedule,
    run: Run,
    stage: str,
    parameter_groups: Sequence[dict[str, Any]] | None = None,
) -> History:
    """Train `network`, and leave it in eval mode with the weights that scored highest on dev.

    `loss` gets the batch's number and a generator seeded by it. As long as it draws on nothing else,
    a run that is interrupted and resumed ends with the same weights as one that is not.
    """
    steps = schedule.steps if run.max_steps is None else min(schedule.steps, run.max_steps)
    weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    optimizer = MuonAdamW(
        parameter_groups or [{"params": list(weights.values())}],
        lr=schedule.learning_rate,
        weight_decay=schedule.weight_decay,
        fused=True,
    )
    peak_rates = [group["lr"] for group in optimizer.param_groups]
    state = _State(weights, optimizer, schedule, run, stage)
    history = state.history
    if schedule.score_start and not history.losses:
        network.eval()
        with torch.no_grad():
            state.record(score())
        log.info("%s: untrained, dev %.4g", stage, history.scores[-1])
    saved_at = time.monotonic()

    while len(history.losses) < steps and not history.has_stalled(schedule.patience):
        step = len(history.losses)
        for group, rate in zip(optimizer.param_groups, peak_rates, strict=True):
            group["lr"] = rate * _rate_factor(step, steps, schedule)
        network.train()
        history.losses.append(_accumulate_gradients(loss, step, schedule, run))
        nn.utils.clip_grad_norm_(weights.values(), schedule.clip)
        optimizer.step()
        optimizer.zero_grad()
        state.update_average(step)

        due = (step + 1) % schedule.score_every == 0 or step + 1 == steps
        if due:
            network.eval()
            with torch.no_grad(), state.averaged_weights():
                state.record(score())
            recent_loss = np.mean(history.losses[-schedule.score_every :])
            log.info(
                "%s: step %d/%d, loss %.4f, dev %.4g", stage, step + 1, steps, recent_loss, history.scores[-1]
            )
        if due or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            state.save()
            saved_at = time.monotonic()

    _assign(weights, state.best)
    network.eval()
    return history


def _rate_factor(step: int, steps: int, schedule: Schedule) -> float:
    rising = (step + 1) / max(1.0, schedule.warmup * steps)
    falling = (steps - step) / max(1.0, (1 - schedule.warmup) * steps) if schedule.decay else 1.0
    return min(1.0, rising, falling)


def _accumulate_gradients(
    loss: Callable[[int, np.random.Generator], Tensor], step: int, schedule: Schedule, run: Run
) -> float:
    total = 0.0
    for batch in range(step * schedule.accumulation, (step + 1) * schedule.accumulation):
        generator = np.random.default_rng([run.seed, batch])
        torch.manual_seed(int(generator.integers(2**62)))
        with torch.autocast(torch.device(run.device).type, torch.bfloat16, schedule.mixed_precision):
            batch_loss = loss(batch, generator) / schedule.accumulation
        batch_loss.backward()
        total += batch_loss.item()
    return total


@torch.no_grad()
def _assign(weights: dict[str, nn.Parameter], values: Tensors) -> None:
    for name, value in values.items():
        weights[name].copy_(value)


def _shapes(weights: Mapping[str, Tensor]) -> dict[str, torch.Size]:
    return {name: weight.shape for name, weight in weights.items()}


class _State:
    """Everything that a checkpoint holds. It resumes from one on construction."""

    def __init__(
        self,
        weights: dict[str, nn.Parameter],
        optimizer: torch.optim.Optimizer,
        schedule: Schedule,
        run: Run,
        stage: str,
    ) -> None:
        self.weights, self.optimizer, self.averaging = weights, optimizer, schedule.averaging
        self.path = run.checkpoint(stage)
        self.identity = {"recipe": run.recipe, "seed": run.seed, "overrides": dict(run.overrides)}
        self.edition = run.edition
        self.history = History()
        self.best: Tensors = {}
        self.average = self._snapshot() if self.averaging else {}
        if self.path.exists():
            self._resume(Checkpoint.load(self.path))
            log.info("%s: resuming after step %d", stage, len(self.history.losses))

    def _snapshot(self) -> Tensors:
        return {name: weight.detach().clone() for name, weight in self.weights.items()}

    def update_average(self, step: int) -> None:
        decay = min(self.averaging, (step + 1) / (step + 10))
        for name, average in self.average.items():
            average.lerp_(self.weights[name].detach(), 1 - decay)

    @contextmanager
    def averaged_weights(self) -> Iterator[None]:
        current = self._snapshot() if self.average else {}
        _assign(self.weights, self.average)
        yield
        _assign(self.weights, current)

    def record(self, score: float) -> None:
        if score > self.history.best_score or not self.best:
            self.best = self._snapshot()
            self.history.best_step = len(self.history.losses)
        self.history.scores.append(float(score))

    def save(self) -> None:
        moments = {
            f"{index}/{name}": value
            for index, entry in self.optimizer.state_dict()["state"].items()
            for name, value in entry.items()
        }
        groups = {"weights": self._snapshot(), "best": self.best, "average": self.average, "moments": moments}
        progress = {"identity": self.identity, "edition": self.edition, "history": asdict(self.history)}
        Checkpoint(groups, progress).save(self.path)

    def _resume(self, checkpoint: Checkpoint) -> None:
        if checkpoint.progress["identity"] != self.identity:
            raise UnbraidError(
                f"{self.path} belongs to another run ({checkpoint.progress['identity']}). "
                f"Repeat that run's options to resume it, or delete {self.path.parent} to start anew."
            )
        if _shapes(checkpoint.groups["weights"]) != _shapes(self.weights):
            raise UnbraidError(
                f"{self.path} was begun from another model. "
                f"Restore that model to resume it, or delete {self.path.parent} to start anew."
            )
        self.history = History(**checkpoint.progress["history"])
        self.best = checkpoint.groups.get("best", {})
        _assign(self.weights, checkpoint.groups["weights"])
        for name, value in checkpoint.groups.get("average", {}).items():
            self.average[name].copy_(value)
        moments: dict[int, Tensors] = {}
        for key, value in checkpoint.groups.get("moments", {}).items():
            index, name = key.split("/")
            moments.setdefault(int(index), {})[name] = value
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": moments})
