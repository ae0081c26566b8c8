"""How a model does on labelled chat whose links are hidden from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.core.arrays import Bools
from unbraid.metrics.predicting import predict_links
from unbraid.models.base import Model
from unbraid.training.adapting.labels import LabelledChannel


@dataclass(frozen=True)
class Outcome:
    hits: Bools
    """For each label, whether the model's parent is one that it allows."""
    starts: float
    """The percentage of messages, labelled or not, that the model takes to start a thread."""
    follow_ups: float
    """The percentage that it links to a message by the same speaker."""

    @property
    def accuracy(self) -> float:
        return float(100 * self.hits.mean())

    def is_clearly_above(self, other: "Outcome") -> bool:
        """By a sign test on the links where the two differ, at about the 5% level."""
        gained, lost = (self.hits & ~other.hits).sum(), (other.hits & ~self.hits).sum()
        return bool(gained - lost > 2 * np.sqrt(gained + lost))


def measure(model: Model, stretches: Sequence[LabelledChannel]) -> Outcome:
    hits, starts, follow_ups = [], [], []
    predictions = predict_links(model, [stretch.as_log() for stretch in stretches])
    for stretch, parents in zip(stretches, predictions, strict=True):
        hits += [parents[label.position][0] in label.parents for label in stretch.labels]
        for position, (parent,) in parents.items():
            message = stretch.messages[position]
            if message.kind != "system":
                starts.append(parent == position)
                follow_ups.append(parent != position and stretch.messages[parent].speaker == message.speaker)
    return Outcome(np.array(hits), float(100 * np.mean(starts)), float(100 * np.mean(follow_ups)))
