"""A tuned and frozen pair encoder with its vectors on disk, so that many networks can train over one pass."""

import logging
import math
import shutil
import time
from copy import deepcopy
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from unbraid.core.arrays import Ints
from unbraid.core.errors import UnbraidError
from unbraid.research.papers.encoders import has_bfloat16
from unbraid.research.papers.structural.candidates import pairs_of, structure_of, windows
from unbraid.research.papers.structural.encoder_tuning import tune_encoder
from unbraid.research.papers.structural.examples import Examples
from unbraid.research.papers.structural.network import StructuralLayers
from unbraid.research.papers.structural.pair_encoder import PairEncoder
from unbraid.research.papers.structural.settings import StructuralSettings
from unbraid.research.papers.structural.tuning import encoder_to_tune
from unbraid.training.fitting.checkpoint import Checkpoint
from unbraid.training.fitting.loop import prepare_torch
from unbraid.training.fitting.run import Run

log = logging.getLogger(__name__)

_DECISIVE = (
    *("encoder", "encoder_layers", "frozen_layers", "candidates", "tokens", "pooling", "short_lines"),
    *("mark_shared", "mixed_precision", "tuning_epochs", "tuning_candidates", "tuning_batch", "tuning_rate"),
)
"""The settings that the vectors depend on."""
_MESSAGES_AT_ONCE = 100


class VectorStore:
    """The encoder is tuned on first use, and a log's pairs are encoded when one is first asked for."""

    def __init__(
        self, folder: Path, run: Run, settings: StructuralSettings, training: Examples, dev: Examples
    ) -> None:
        prepare_torch(run)
        self.folder, self.device = folder, torch.device(run.device)
        self.pretrained = encoder_to_tune(
            settings.encoder, settings.encoder_layers, settings.frozen_layers, run.device
        )
        self.encoder = PairEncoder(self.pretrained, settings).to(run.device)
        self._tune_or_restore(run, settings, training, dev)
        self.encoder.eval().requires_grad_(False)
        is_half = settings.mixed_precision and has_bfloat16(self.device)
        self._fast = deepcopy(self.encoder).to(torch.bfloat16 if is_half else torch.float32)
        self._loaded: dict[str, Tensor] = {}
        self._keeps = run.max_steps is None

    def _tune_or_restore(
        self, run: Run, settings: StructuralSettings, training: Examples, dev: Examples
    ) -> None:
        path = self.folder / "encoder.safetensors"
        identity = {name: asdict(settings)[name] for name in _DECISIVE}
        identity |= {"seed": run.seed, "max_steps": run.max_steps, "messages": len(training)}
        if not path.exists():
            started = time.process_time()
            stage = replace(run, output=self.folder / "tuning")
            tune_encoder(self.encoder, stage, settings, training, dev)
            Checkpoint({"encoder": self.encoder.state_dict()}, identity).save(path)
            shutil.rmtree(stage.checkpoints)
            log.info("encoder: %.0f s of CPU time", time.process_time() - started)
        stored = Checkpoint.load(path)
        if stored.progress != identity:
            raise UnbraidError(
                f"{path} was tuned with other settings ({stored.progress}). "
                f"Repeat those options, or delete {self.folder} to start anew."
            )
        self.encoder.load_state_dict(stored.groups["encoder"])

    def logits(self, layers: StructuralLayers, examples: Examples, indices: Ints) -> Tensor:
        choices = windows(examples.targets(indices, self.encoder.tokenizer), examples.candidates)
        structure = structure_of(choices, self.device)
        if self._keeps:
            pairs = torch.stack([self._of_log(examples, log)[row] for log, row in examples.rows(indices)])
        else:  # A run of a few steps reads few of a log's pairs.
            pairs = self._encode(examples, indices)
        pairs = pairs[:, : structure.present.shape[1]].to(self.device)
        return layers.logits(
            pairs if torch.is_autocast_enabled(self.device.type) else pairs.float(), structure
        )

    @torch.no_grad()
    def predict(self, layers: StructuralLayers, examples: Examples, indices: Ints) -> Tensor:
        """Probabilities (indices, C), on the CPU."""
        parts = np.array_split(indices, math.ceil(len(indices) / _MESSAGES_AT_ONCE))
        return torch.cat([self.logits(layers, examples, part) for part in parts]).softmax(dim=-1).cpu()

    def _of_log(self, examples: Examples, number: int) -> Tensor:
        """(labelled messages, C, D)."""
        name = f"{examples.split}.{examples.logs[number].name}"
        if name not in self._loaded:
            path = self.folder / f"{name}.safetensors"
            if not path.exists():
                started = time.process_time()
                pairs = self._encode(examples, examples.by_log()[number])
                Checkpoint({"vectors": {"pairs": pairs}}, {}).save(path)
                log.info("vectors: %s, in %.1f s of CPU time", name, time.process_time() - started)
            self._loaded[name] = Checkpoint.load(path).groups["vectors"]["pairs"]
        return self._loaded[name]

    @torch.no_grad()
    def _encode(self, examples: Examples, indices: Ints) -> Tensor:
        dtype = self._fast.transformer.dtype
        pairs = torch.zeros(len(indices), examples.candidates, self.encoder.width, dtype=dtype)
        choices = windows(examples.targets(indices, self.encoder.tokenizer), examples.candidates)
        with torch.autocast(self.device.type, enabled=False):
            for start in range(0, len(choices), _MESSAGES_AT_ONCE):
                part = choices[start : start + _MESSAGES_AT_ONCE]
                arranged = structure_of(part, self.device).arrange(self._fast(pairs_of(part)))
                pairs[start : start + len(part), : arranged.shape[1]] = arranged
        return pairs
