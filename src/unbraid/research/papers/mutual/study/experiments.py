"""The training runs behind tables 2 and 3. All start from one model's weights before mutual learning."""

import logging
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import orjson
import torch
from torch import Tensor

from unbraid.core.errors import InputError
from unbraid.core.files import open_output
from unbraid.core.message import Message
from unbraid.corpora.labelled import Dialogue
from unbraid.encoders.vector_cache import embed
from unbraid.models.folder import ModelFolder
from unbraid.research.papers.encoders import load_weights
from unbraid.research.papers.mutual.dialogues import load_corpus
from unbraid.research.papers.mutual.dialstart import coherence_loss, pretrain
from unbraid.research.papers.mutual.model import load_before_training
from unbraid.research.papers.mutual.network import MutualNetwork
from unbraid.research.papers.mutual.recipe import learn_mutually, mutual_dialogues, pretraining_dialogues
from unbraid.research.papers.mutual.rhetoric import mirrored
from unbraid.research.papers.mutual.settings import MutualSettings
from unbraid.research.papers.mutual.study.decodings import (
    coherence_gaps,
    decode_matrices,
    dialstart_gaps,
    lexical_gaps,
    tile,
)
from unbraid.research.papers.mutual.study.scoring import Benchmarks, Predictions
from unbraid.training.fitting.loop import prepare_torch
from unbraid.training.fitting.run import Run

log = logging.getLogger(__name__)

FORMAT_VERSION = 1

Results = dict[str, Predictions]
"""For each way of decoding."""


class Experiments:
    """Each run's predictions are kept in `run.output`, so that the study can be stopped and extended."""

    def __init__(self, folder: ModelFolder, benchmarks: Benchmarks, run: Run) -> None:
        self.folder, self.benchmarks, self.run = folder, benchmarks, run
        self.settings = MutualSettings(**folder.manifest.settings)
        try:
            run.output.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"{run.output} cannot be made ({error.strerror}). Name another folder."
            ) from None
        prepare_torch(run)

    @property
    def provenance(self) -> str:
        settings = self.settings
        is_reduced = any(
            (settings.frozen_layers, settings.dialogues_per_corpus, settings.steps, self.run.max_steps)
        )
        return (
            f"{'A reduced run' if is_reduced else 'Run'} on the {self.benchmarks.split} sets. Rhetoric: "
            f"{settings.rhetoric_encoder}{' with random weights' * settings.random_rhetoric}; "
            f"topic: {settings.topic_encoder}; coherence: {settings.coherence_encoder}."
        )

    def baselines(self) -> Results:
        def compute(_: Run) -> Results:
            network = self._untrained()
            return decode_matrices(network, self.benchmarks) | {
                "lexical": tile(self.benchmarks, lexical_gaps),
                "dialstart": tile(self.benchmarks, partial(dialstart_gaps, network.topic)),
            }

        return self._kept("baselines", self.run.seed, compute)

    def untrained(self, seed: int) -> Results:
        """The control: the fusion that a seed starts from."""

        def compute(run: Run) -> Results:
            network = self._untrained()
            network.reset_fusion(run.seed)
            return decode_matrices(network, self.benchmarks)

        return self._kept("untrained", seed, compute)

    def coherence_scoring(self) -> Predictions:
        def compute(run: Run) -> Results:
            module = MutualNetwork.pretrained(self.settings).topic.to(run.device)
            module.sentences.embed = embed
            pretrain(module, pretraining_dialogues(run, self.settings), self.settings, run, coherence_loss)
            return {"coherence": tile(self.benchmarks, partial(coherence_gaps, module))}

        return self._kept("coherence-scoring", self.run.seed, compute)["coherence"]

    def mutual(self, corpora: str, seed: int) -> Results:
        settings = replace(self.settings, corpora=corpora)
        return self.variant(corpora.replace(",", "-"), settings, seed)

    def variant(self, name: str, settings: MutualSettings, seed: int) -> Results:
        """Training that the model's own folder has been through is not repeated."""
        training = self.folder.manifest.training
        done = (self.settings, training["seed"], training.get("max_steps", "unknown"))

        def compute(run: Run) -> Results:
            if (settings, seed, run.max_steps) != done:
                return self._learn(run, settings)
            network = self._untrained()
            load_weights(network, self.folder)
            return decode_matrices(network, self.benchmarks)

        return self._kept(name, seed, compute)

    def opposite_sign(self, corpora: str) -> Results:
        settings = replace(self.settings, corpora=corpora, mean_penalty=-self.settings.mean_penalty)
        name = f"opposite-sign-{corpora.replace(',', '-')}"
        return self._kept(name, self.run.seed, lambda run: self._learn(run, settings))

    def gold_rhetoric(self) -> Results:
        """The first oracle, and the only training here that reads labels: those of STAC's training set."""

        def compute(run: Run) -> Results:
            gold = {dialogue.name: dialogue for dialogue in load_corpus(run.data, "stac", "train")}

            def fixed(messages: Sequence[Message]) -> Tensor:
                return gold_matrix(gold[messages[0].channel], len(messages)).to(run.device)

            return self._learn(run, replace(self.settings, corpora="stac"), "rhetoric", fixed)

        return self._kept("gold-rhetoric", self.run.seed, compute)

    def frozen_topics(self) -> Results:
        settings = replace(self.settings, corpora="tiage")
        return self._kept("frozen-topics", self.run.seed, lambda run: self._learn(run, settings, "topic"))

    def _learn(
        self,
        run: Run,
        settings: MutualSettings,
        frozen: str | None = None,
        fixed_rhetoric: Callable[[Sequence[Message]], Tensor] | None = None,
    ) -> Results:
        network = self._untrained()
        network.reset_fusion(run.seed)
        if frozen:
            network.get_submodule(frozen).requires_grad_(False)
        learn_mutually(network, mutual_dialogues(run, settings), settings, run, fixed_rhetoric)
        return decode_matrices(network, self.benchmarks)

    @cached_property
    def _start(self) -> tuple[MutualNetwork, dict[str, Tensor]]:
        network = load_before_training(self.folder, self.run.device).network
        network.topic.sentences.embed = embed
        network.keep_lower_states()
        return network, network.tuned_weights()

    def _untrained(self) -> MutualNetwork:
        network, weights = self._start
        network.load_state_dict(weights, strict=False)
        for name in weights:
            network.get_parameter(name).requires_grad_(True)
        network.topic.coherence.freeze_states(self.settings.frozen_coherence)
        return network

    def _kept(self, name: str, seed: int, compute: Callable[[Run], Results]) -> Results:
        path = self.run.output / f"{name}.{seed}.{self.benchmarks.split}.json"
        source = {
            "format_version": FORMAT_VERSION,
            "model": self.folder.manifest.checksums,
            "max_steps": self.run.max_steps,
            "dialogues": {corpus: len(each) for corpus, each in self.benchmarks.dialogues.items()},
        }
        if path.exists():
            return _read_kept(path, source)
        log.info("Running %s, seed %d", name, seed)
        run = replace(self.run, seed=seed, output=path.with_suffix(""))
        results = compute(run)
        with open_output(path) as file:
            file.write(orjson.dumps({"source": source, "results": results}).decode())
        shutil.rmtree(run.checkpoints, ignore_errors=True)
        return results


def _read_kept(path: Path, source: object) -> Results:
    try:
        stored = orjson.loads(path.read_bytes())
        if stored["source"] == source:
            return stored["results"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged. Delete it to repeat that run.") from None
    raise InputError(f"{path} is from another model, data or --max-steps. Name another folder with -o.")


def gold_matrix(dialogue: Dialogue, size: int) -> Tensor:
    """1 where an arc joins two of the first `size` units, whichever way it points."""
    matrix = torch.zeros(size, size)
    for arc in dialogue.arcs:
        earlier, later = sorted((arc.head, arc.dependent))
        if later < size:
            matrix[earlier, later] = 1
    return mirrored(matrix)
