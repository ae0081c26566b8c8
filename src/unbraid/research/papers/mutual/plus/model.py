"""The two learners and their priors, put together as one model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from unbraid.core.arrays import Floats, Ints
from unbraid.core.errors import UnbraidError
from unbraid.core.message import Message
from unbraid.models.folder import ModelFolder
from unbraid.research.papers.encoders import load_weights
from unbraid.research.papers.mutual.decoding import DialogueModel
from unbraid.research.papers.mutual.dialogues import Embed, embed_privately
from unbraid.research.papers.mutual.eisner import eisner
from unbraid.research.papers.mutual.plus.learners import BoundaryDetector, ReplyScorer, Utterances
from unbraid.research.papers.mutual.plus.segmentation import (
    Table,
    best_boundaries,
    independent_scores,
    segment_scores,
)
from unbraid.research.papers.mutual.plus.turns import Turns, group_prior, over_parents
from unbraid.research.papers.mutual.settings import require_at_least


@dataclass(frozen=True)
class PlusSettings:
    """The defaults are those of a folder that does not name a setting. The recipe's are `RECIPE`."""

    corpora: str = "stac,molweni,doc2dial,tiage"
    dialogues_per_corpus: int = 1500
    max_turns: int = 24
    width: int = 128
    dropout: float = 0.2
    learning_rate: float = 3e-3
    solo_steps: int = 600
    """Each learner on its own task."""
    rounds: int = 1
    round_steps: int = 400
    mutual: bool = True
    """Without it, each learner is only ever taught by itself."""

    reply_weight: float = 0.25
    """How far the reply scorer may move a link from the turn-taking prior."""
    group_weight: float = 0.0
    """The weight of a second prior on links, for talk among several people. Only parsing uses it."""
    cues: bool = False
    """Read more of the wording, and judge each gap by itself, with no prior on a topic's length."""
    attachment_weight: float = 1.0
    """How much a weak link to what came before counts towards a new topic."""
    sharpness: float = 4.0
    """The scale of the evidence for boundaries. The higher, the surer the teacher."""
    topic_length: float = 6.0
    """The turns in a topic, before any evidence. The evidence pulls topics shorter than this."""

    def __post_init__(self) -> None:
        require_at_least(self, 0, "solo_steps", "rounds", "round_steps", "learning_rate", "dropout")
        require_at_least(self, 1, "topic_length")
        require_at_least(self, 3, "dialogues_per_corpus", "max_turns")
        require_at_least(self, 4, "width")
        if self.dropout >= 1:
            raise UnbraidError(f"--set dropout={self.dropout}: it must be below 1.")


RECIPE = PlusSettings(group_weight=1.0, cues=True, attachment_weight=0.25, sharpness=2.0)
EDITIONS = {1: PlusSettings(), 2: RECIPE}
"""Earlier defaults are kept for the checkpoints that were begun with them."""


class Learners(nn.Module):
    def __init__(self, settings: PlusSettings) -> None:
        super().__init__()
        self.replies = ReplyScorer(settings.width, settings.dropout)
        self.boundaries = BoundaryDetector(settings.width, settings.dropout)
        self.eval()

    @torch.no_grad()
    def read(self, turns: Turns) -> tuple[Floats, Floats]:
        """The (n, n) reply scores and the (n,) boundary log odds."""
        rows = Utterances.of([turns], self.replies.likeness.device)
        return self.replies(rows).cpu().numpy(), self.boundaries(rows).cpu().numpy()


class PlusModel(DialogueModel):
    def __init__(
        self, name: str, learners: Learners, settings: PlusSettings, embed: Embed = embed_privately
    ) -> None:
        self.name, self.learners, self.settings, self.embed = name, learners, settings, embed

    def arc_strengths(self, messages: Sequence[Message]) -> Floats:
        turns = Turns.of(messages, self.embed)
        replies, _ = self.learners.read(turns)
        scores = turns.prior + self.settings.reply_weight * replies
        if self.settings.group_weight:
            scores = scores + self.settings.group_weight * group_prior(messages, self.settings.cues)
        return np.exp(over_parents(scores))

    def best_tree(self, strengths: Floats) -> Ints:
        return eisner(np.log(np.maximum(strengths, 1e-30)))

    def boundaries(self, messages: Sequence[Message], detail: float = 1.0) -> list[int]:
        return best_boundaries(self.topic_scores(Turns.of(messages, self.embed), detail))

    def topic_scores(self, turns: Turns, detail: float = 1.0) -> Table:
        settings = self.settings
        replies, detected = self.learners.read(turns)
        prior = turns.opening_cues[1:] if settings.cues else _exchange_prior(turns)
        evidence = prior + _standardized(detected[1:])
        if settings.mutual:
            attachment = np.logaddexp.reduce(turns.prior + replies, axis=0)[1:]
            evidence -= settings.attachment_weight * _standardized(attachment)
        length = settings.topic_length / detail
        if settings.cues:
            return independent_scores(np.pad(settings.sharpness * (evidence - np.log(length)), (1, 0)))
        return segment_scores(np.pad(settings.sharpness * _standardized(evidence), (1, 0)), length)


def _exchange_prior(turns: Turns) -> Floats:
    """(n - 1,): a question tends to open a topic and its answer does not. Short turns seldom start one."""
    lengths = turns.cues[:, -1]
    own, following = _standardized(lengths[1:]), np.pad(_standardized(lengths)[2:], (0, 1))
    return _standardized(np.diff(turns.asks.astype(np.float32))) + (own + following) / 2


def _standardized(values: Floats) -> Floats:
    return (values - values.mean()) / (values.std() + 1e-3)


def load(folder: ModelFolder, device: str) -> PlusModel:
    settings = PlusSettings(**folder.manifest.settings)
    learners = Learners(settings)
    load_weights(learners, folder)
    return PlusModel(folder.manifest.name, learners.to(device), settings)
