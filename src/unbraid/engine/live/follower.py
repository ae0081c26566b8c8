"""Analyse messages as they arrive."""

from collections.abc import Iterable, Mapping
from typing import Any

from unbraid.core.message import AnalyzedMessage, Message
from unbraid.core.window import AHEAD
from unbraid.engine.cutting import Stretch
from unbraid.engine.executors.threads import one_blas_thread
from unbraid.engine.joining import Decision, Joiner
from unbraid.engine.options import AnalysisOptions, ModelChoice
from unbraid.formats import Source, read
from unbraid.formats.identity import Ids, amended, fingerprint
from unbraid.models.base import TASKS

GUESS_CONTEXT = 48
"""A provisional answer looks back only as far as nearly all parents are, which makes it quicker."""


class Follower:
    """The incremental form of `unbraid.analyze`, with the same options.

    Each message gets exactly one final record, from `add`, `settle` or `flush`, in the order of its
    channel. `add` alone, and one `flush` at the end, give exactly the records of `analyze`.
    Call it from one thread at a time.
    """

    def __init__(
        self,
        *,
        model: ModelChoice = None,
        tasks: str | Iterable[str] = TASKS,
        single_thread: bool = False,
        topic_detail: float = 1.0,
        device: str = "cpu",
    ) -> None:
        self._pipeline = AnalysisOptions.of(model, tasks, single_thread, topic_detail, device).load()
        self._cutter = self._pipeline.cutter()
        self._joiner = self._pipeline.joiner()
        self._ids = Ids()
        # For each channel: how many of its newest waiting messages have no guess, and the others' guesses.
        self._unguessed: dict[str, int] = {}
        self._guesses: dict[str, list[Decision]] = {}
        self._drafts: dict[str, Joiner] = {}

    def add(self, message: Message | Mapping[str, Any]) -> list[AnalyzedMessage]:
        """Take the next message, and return the final records of the window that it completes, if any."""
        new = self._identified(message)
        if new is None:
            return []
        self._unguessed[new.channel] = self._unguessed.get(new.channel, 0) + 1
        return self._finalize(self._cutter.add(new))

    def provisional(self) -> list[AnalyzedMessage]:
        """A first answer for each message added since the last call, unless it is final already."""
        records = []
        for channel, count in self._unguessed.items():
            guesses = self._guesses.setdefault(channel, [])
            if channel not in self._drafts:
                self._drafts[channel] = self._joiner.draft()
                self._drafts[channel].join(self._cutter.peek(channel).core[:-count], guesses)
            latest = self._cutter.peek(channel, count, behind=GUESS_CONTEXT)
            guesses += self._decide(latest)
            records += self._drafts[channel].join(latest.core, guesses[-count:])
        self._unguessed.clear()
        return records

    def settle(self) -> list[AnalyzedMessage]:
        """Make final the messages whose look-ahead has passed, without waiting for a full window."""
        return self._finalize(self._cutter.drain(spare=AHEAD))

    def flush(self, channel: str | None = None) -> list[AnalyzedMessage]:
        """Make final everything that waits, in one channel or in all. More may be added afterwards."""
        return self._finalize(self._cutter.drain(channel))

    def _decide(self, stretch: Stretch) -> list[Decision]:
        with one_blas_thread():
            return self._pipeline.decide(stretch.window())

    def _finalize(self, stretches: Iterable[Stretch]) -> list[AnalyzedMessage]:
        records = []
        for stretch in stretches:
            core = stretch.core
            records += self._joiner.join(core, self._decide(stretch))
            self._forget_guesses(core[0].channel, len(core))
        return records

    def _forget_guesses(self, channel: str, count: int) -> None:
        self._drafts.pop(channel, None)
        guesses = self._guesses.pop(channel, [])
        unguessed = self._unguessed.pop(channel, 0) - max(0, count - len(guesses))
        if guesses[count:]:
            self._guesses[channel] = guesses[count:]
        if unguessed:
            self._unguessed[channel] = unguessed

    def _identified(self, item: Message | Mapping[str, Any]) -> Message | None:
        """The message as `read` would give it after all the earlier ones; None for a repeat."""
        message = next(iter(read([item])), None)
        if message is None:
            return None
        content = fingerprint(message.speaker, message.time, message.text)
        if message.id == content:
            return amended(message, id=self._ids.derive(message.channel, content))
        is_new = self._ids.is_new(message.channel, message.id, content, Source("the messages"))
        return message if is_new else None
