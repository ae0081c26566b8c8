"""A trained network as a model of the pipeline."""

from collections.abc import Sequence

import safetensors.torch
import torch
from torch import Tensor

from unbraid.core.arrays import Floats
from unbraid.core.errors import ModelError
from unbraid.core.message import Message
from unbraid.models.folder import ModelFolder
from unbraid.research.papers.encoders import load_weights
from unbraid.research.papers.mutual.decoding import DialogueModel
from unbraid.research.papers.mutual.dialogues import texts_of
from unbraid.research.papers.mutual.network import MutualNetwork
from unbraid.research.papers.mutual.settings import MutualSettings
from unbraid.research.papers.mutual.tiling import text_tiling

BEFORE = "before.safetensors"
"""The tuned weights as they were before mutual learning, for the analyses that compare the two."""


class MutualModel(DialogueModel):
    def __init__(self, name: str, network: MutualNetwork) -> None:
        self.name, self.network, self.settings = name, network, network.settings

    @torch.no_grad()
    def arc_strengths(self, messages: Sequence[Message]) -> Floats:
        texts = texts_of(messages)
        matrix = self.network(texts).fused_rhetoric if self.settings.fused else self.network.rhetoric(texts)
        # Every tree has the same number of arcs, so a shift changes none.
        return as_array(matrix - matrix.min().clamp(max=0))

    @torch.no_grad()
    def boundaries(self, messages: Sequence[Message], detail: float = 1.0) -> list[int]:
        texts, topic = texts_of(messages), self.network.topic
        gaps = (
            self.network(texts).fused_topic.diagonal(1) if self.settings.fused else topic.gaps(topic(texts))
        )
        return text_tiling(as_array(gaps), self.settings.cuts, detail)


def as_array(tensor: Tensor) -> Floats:
    return tensor.detach().cpu().numpy()


def load(folder: ModelFolder, device: str) -> MutualModel:
    try:
        settings = MutualSettings(**folder.manifest.settings)
    except TypeError as error:
        raise ModelError(
            f"{folder.path} has settings that are not known here ({error}). Upgrade unbraid."
        ) from None
    network = MutualNetwork.described_in(folder, settings)
    load_weights(network, folder)
    return MutualModel(folder.manifest.name, network.to(device))


def load_before_training(folder: ModelFolder, device: str) -> MutualModel:
    model = load(folder, device)
    model.network.load_state_dict(safetensors.torch.load(folder.read(BEFORE)), strict=False)
    return model
