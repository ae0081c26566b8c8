"""Turn the decisions of successive windows into records, with thread and topic ids that span windows."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from unbraid.core.assembling import assembled, field_values
from unbraid.core.disk_map import DiskMap
from unbraid.core.message import AnalyzedMessage, Message

LATEST_IS_PARENT = 0.6
"""How often the latest message of a thread is the next one's parent, on the Ubuntu IRC dev set."""


class Decision(NamedTuple):
    """What the models made of one message, from its window alone."""

    parent: str | None
    confidence: float
    relation: str | None
    opens_topic: bool
    linked_by: str | None = None


class Memory(Protocol):
    def get(self, key: str, /) -> str | None: ...

    def __setitem__(self, key: str, value: str, /) -> None: ...


class Joiner:
    """Takes each channel's messages in order. Only here do native links reach beyond a window.

    It remembers three things: the thread of each message (also of one that has only been referred to),
    the latest message and current topic of each thread, and the thread of each single conversation.
    """

    def __init__(
        self, is_single: Callable[[Message], bool], *, with_topics: bool, memory: Memory | None = None
    ) -> None:
        self._is_single = is_single
        self._with_topics = with_topics
        self._memory: Memory = DiskMap(30_000) if memory is None else memory

    def join(self, messages: Iterable[Message], decisions: Iterable[Decision]) -> list[AnalyzedMessage]:
        return [self._record(*pair) for pair in zip(messages, decisions, strict=True)]

    def draft(self) -> "Joiner":
        """A joiner that carries on from this one and leaves no trace in it."""
        return Joiner(self._is_single, with_topics=self._with_topics, memory=_Overlay(self._memory))

    def _record(self, message: Message, decision: Decision) -> AnalyzedMessage:
        scope = f"{len(message.channel)}:{message.channel}"
        thread, parent = self._place(message, decision.parent, scope)
        latest, topic = _unpack(self._memory.get(f"t{scope}{thread}") if thread != message.id else None)
        if parent is None and latest and (message.thread_root or self._is_single(message)):
            parent = latest if self._memory.get(f"m{scope}{message.id}") is None else None
        if topic is None or decision.opens_topic:
            topic = message.id
        self._memory[f"m{scope}{message.id}"] = thread
        self._memory[f"t{scope}{thread}"] = _pack(message.id, topic)

        native = parent == message.reply_to if parent else message.thread_root == message.id
        as_decided = parent == decision.parent
        if native:
            confidence = 1.0
        elif as_decided and (decision.confidence or parent is None):
            confidence = decision.confidence
        else:  # The models saw no parent in the thread, so it is the latest message or there is none.
            confidence = 1.0 if parent in (None, thread) else LATEST_IS_PARENT
        analysis = {
            "single_thread": self._is_single(message),
            "parent": parent,
            "source": "native" if native else "inferred",
            "confidence": confidence,
            "relation": decision.relation if as_decided and parent else None,
            "thread": thread,
            "topic": topic if self._with_topics else None,
            "linked_by": decision.linked_by if as_decided else None,
        }
        return assembled(AnalyzedMessage, field_values(message), analysis)

    def _place(self, message: Message, inferred: str | None, scope: str) -> tuple[str, str | None]:
        """The message's thread, and its parent if that is native or lies in the thread."""
        reply_to = message.reply_to if message.reply_to != message.id else None
        # Set if an earlier message pointed forward to this one, which then heads that thread.
        awaited_in = self._memory.get(f"m{scope}{message.id}")
        inferred_thread = self._memory.get(f"m{scope}{inferred}") if inferred else None

        if self._is_single(message):
            thread = self._claim(f"c{scope}", message.id)
        elif message.thread_root:
            thread = self._claim(f"m{scope}{message.thread_root}", message.id)
        elif reply_to:
            thread = self._claim(f"m{scope}{reply_to}", message.id)
        else:
            thread = awaited_in or inferred_thread or message.id

        if reply_to:
            closes_cycle = self._claim(f"m{scope}{reply_to}", thread) == awaited_in
            return thread, None if closes_cycle else reply_to
        return thread, inferred if inferred_thread == thread and not awaited_in else None

    def _claim(self, key: str, thread: str) -> str:
        """The thread remembered under `key`, which becomes `thread` if there is none."""
        known = self._memory.get(key)
        if known is None:
            self._memory[key] = known = thread
        return known


class Past(Protocol):
    """The records of a channel up to some message, wherever they are stored."""

    def thread_of(self, id: str) -> str | None:
        """The thread of that message, or else of the first one that referred to it."""

    def latest_in(self, thread: str) -> tuple[str, str] | None:
        """The thread's latest message, and that message's topic."""

    def conversation(self) -> str | None:
        """The channel's one thread, if it is a single conversation."""


class Recalled:
    """A memory with which a joiner takes up one channel in the middle."""

    def __init__(self, channel: str, past: Past) -> None:
        self._prefix = 1 + len(f"{len(channel)}:{channel}")
        self._past = past
        self._known: dict[str, str | None] = {}

    def get(self, key: str) -> str | None:
        if key not in self._known:
            self._known[key] = self._recall(key[0], key[self._prefix :])
        return self._known[key]

    def __setitem__(self, key: str, value: str) -> None:
        self._known[key] = value

    def _recall(self, kind: str, id: str) -> str | None:
        if kind == "t":
            latest = self._past.latest_in(id)
            return _pack(*latest) if latest else None
        return self._past.thread_of(id) if kind == "m" else self._past.conversation()


class _Overlay:
    def __init__(self, below: Memory) -> None:
        self._below = below
        self._changes: dict[str, str] = {}

    def get(self, key: str) -> str | None:
        return self._changes.get(key) or self._below.get(key)

    def __setitem__(self, key: str, value: str) -> None:
        self._changes[key] = value


def _pack(latest: str, topic: str) -> str:
    return f"{len(latest)}:{latest}{topic}"


def _unpack(state: str | None) -> tuple[str | None, str | None]:
    if state is None:
        return None, None
    length, _, ids = state.partition(":")
    return ids[: int(length)], ids[int(length) :]
