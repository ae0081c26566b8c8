"""What the training of each shipped head is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from unbraid.corpora import irc
from unbraid.corpora.labelled import Dialogue
from unbraid.models.heads.features.chat import Embed
from unbraid.models.heads.model import Head, Heads
from unbraid.training.fitting.loop import Schedule
from unbraid.training.fitting.run import Run
from unbraid.training.heads.links.examples import LinkedChat
from unbraid.training.heads.settings import HeadSettings


@dataclass(frozen=True)
class Trained:
    head: Head
    scores: dict[str, float]
    corpora: dict[str, str]


@dataclass
class Stage:
    run: Run
    settings: HeadSettings
    embed: Embed | None
    sketch: Embed | None = None
    """What the finished model will read in place of `embed`, if anything."""
    heads: dict[str, Head] = field(default_factory=dict)
    """Those of the base model, and those trained so far."""

    def model(self, **heads: Head) -> Heads:
        return Heads(self.run.recipe, self.heads | heads, self.embed, self.sketch)

    def schedule(self, steps: int) -> Schedule:
        return Schedule(
            steps,
            self.settings.learning_rate,
            score_every=max(1, steps // 4),
            warmup=0.03,
            decay=True,
            weight_decay=0.1,
            averaging=0.995,
        )

    def affordable(self, dialogues: Sequence[Dialogue]) -> list[Dialogue]:
        return self.run.affordable([dialogue for dialogue in dialogues if len(dialogue.messages) > 1])

    @cached_property
    def irc_conversations(self) -> list[LinkedChat]:
        logs = self.run.affordable(irc.load(self.run.data, "train"))
        return [thread for log in logs for thread in LinkedChat.from_log(log, self.embed).conversations(4)]
