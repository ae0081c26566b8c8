"""A trained network as a thread model."""

import numpy as np

from unbraid.core.arrays import Floats
from unbraid.core.errors import ModelError
from unbraid.core.window import Window
from unbraid.models.base import Model
from unbraid.models.folder import ModelFolder
from unbraid.research.papers.encoders import load_weights, restore_encoder
from unbraid.research.papers.structural.candidates import Chat
from unbraid.research.papers.structural.network import StructuralNetwork
from unbraid.research.papers.structural.pair_encoder import PairEncoder
from unbraid.research.papers.structural.settings import StructuralSettings


class StructuralModel(Model):
    """Each message takes its likeliest candidate, and threads are the connected components (section 4.2)."""

    tasks = frozenset({"threads"})

    def __init__(self, name: str, network: StructuralNetwork) -> None:
        self.name, self.network = name, network.eval()
        self.start_weight = 1.0

    def link(self, window: Window) -> Floats:
        band = np.zeros((len(window), self.network.candidates), dtype=np.float32)
        if window.start < window.stop:
            first = max(0, window.start - self.network.candidates + 1)
            messages = window.messages[first : window.stop]
            chat = Chat(messages, self.network.encoder.tokenizer, self.network.short_lines)
            targets = [(chat, position - first) for position in range(window.start, window.stop)]
            band[window.start : window.stop] = self.weigh_starts(self.network.predict(targets).numpy())
        return band

    def weigh_starts(self, probabilities: Floats) -> Floats:
        """(messages, C), with the odds of each self-link times `start_weight`. The paper's is 1."""
        weighted = probabilities.copy()
        weighted[:, 0] *= self.start_weight
        return weighted / weighted.sum(axis=1, keepdims=True)


def stored_settings(folder: ModelFolder) -> StructuralSettings:
    try:
        return StructuralSettings(**folder.manifest.settings)
    except TypeError as error:
        raise ModelError(f"{folder.path} has settings unknown here ({error}). Upgrade unbraid.") from None


def load(folder: ModelFolder, device: str) -> StructuralModel:
    settings = stored_settings(folder)
    network = StructuralNetwork(PairEncoder(restore_encoder(folder), settings), settings)
    load_weights(network, folder)
    try:
        network.to(device)
    except (RuntimeError, AssertionError) as error:
        reason = str(error).splitlines()[0]
        raise ModelError(f"PyTorch cannot use --device {device} ({reason}). Try --device cpu.") from None
    return StructuralModel(folder.manifest.name, network)
