"""The shapes that annotated corpora are loaded into."""

from dataclasses import dataclass, field, replace

from unbraid.core.message import Message
from unbraid.core.native_links import without_native_links


@dataclass(frozen=True)
class TangledLog:
    """A chat of several conversations. Positions count from 0; unlabelled messages are context."""

    name: str
    messages: list[Message]
    threads: dict[int, int]
    """The conversation of each labelled message, as an arbitrary number."""
    parents: dict[int, list[int]] = field(default_factory=dict)
    """Each labelled message's parents; itself where it starts a thread. Empty without reply labels."""

    def without_native_links(self) -> "TangledLog":
        return replace(self, messages=without_native_links(self.messages))


@dataclass(frozen=True)
class Arc:
    head: int
    dependent: int
    relation: str
    """One of `unbraid.core.relations.RELATIONS`, or the corpus's own name where none fits."""


@dataclass(frozen=True)
class Dialogue:
    """A single conversation, with discourse arcs or topic boundaries."""

    name: str
    messages: list[Message]
    arcs: list[Arc] = field(default_factory=list)
    boundaries: list[int] = field(default_factory=list)
    """The position of the first message of each topic but the first."""
