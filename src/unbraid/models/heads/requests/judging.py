"""Run the request heads over a stream of records, a bounded stretch of each channel at a time."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import expit

from unbraid.core.arrays import Floats
from unbraid.core.message import AnalyzedMessage
from unbraid.encoders.runtime import Graph
from unbraid.models.heads.features.chat import Embed
from unbraid.models.heads.requests.features import LOOKS_AHEAD, REACH, message_inputs, pair_inputs
from unbraid.models.heads.requests.reading import READING_FILE, Reader
from unbraid.models.heads.requests.scene import Scene, opens_post
from unbraid.models.heads.requests.wording import cannot_answer

ASKING_FILE, ANSWERING_FILE = "requests.asking.onnx", "requests.answering.onnx"
CORE = 320
"""How many messages are judged at once."""
BURST_MINUTES = 5
"""The longest pause within a thought that its writer spreads over several messages."""

_POST_LOG_ODDS = 2.0
"""Most posts with a title ask for something. No chat with titles may be trained on, so this is not learnt."""
_IDLE_LOG_ODDS = -2.0
"""Check-ins and rhetorical questions are too rare in the labels to outweigh their question marks."""
_NEGLIGIBLE = 0.005
_REMEMBERED_REQUESTS = 3000


@dataclass(frozen=True, slots=True)
class Verdict:
    message: AnalyzedMessage
    request: float
    """The probability that it is a request; 0 unless it is taken for one."""
    answers: list[tuple[AnalyzedMessage, float]] = field(default_factory=list)
    """Earlier requests, each with the probability that it answers them."""
    solves: list[tuple[AnalyzedMessage, float]] = field(default_factory=list)
    """The same for saying that its writer's own request is solved."""


class RequestHeads:
    def __init__(self, settings: Mapping[str, Any], files: Mapping[str, bytes], embed: Embed | None) -> None:
        self.embed = embed
        self.request_threshold: float = settings["request_threshold"]
        self.open_threshold: float = settings["open_threshold"]
        """A request is open if the probability that nothing closed it is above this."""
        self._asking_bias, self._closing_bias = settings["asking_bias"], settings["closing_bias"]
        self._asking, self._answering = Graph(files[ASKING_FILE]), Graph(files[ANSWERING_FILE])
        # Heads of feature version 3 have no reader.
        self._read = Reader(files) if READING_FILE in files else None

    def judge(self, messages: Sequence[AnalyzedMessage], core: slice, known: Container[str]) -> list[Verdict]:
        """`known` has the ids of the requests before the core."""
        scene = Scene.of(messages, self.embed)
        readings = {"readings": self._read(scene.chat.texts.tolist())} if self._read else {}
        logits, states = self._asking(message_inputs(scene) | readings)
        is_post = np.array([opens_post(message) for message in messages])
        is_idle = np.array([wording.is_idle for wording in scene.wordings])
        priors = self._asking_bias + _POST_LOG_ODDS * is_post + _IDLE_LOG_ODDS * is_idle
        chances = expit(logits[:, :2].mean(axis=1) + priors)
        chances = one_for_each_burst(scene, chances * (scene.chat.kinds != "bot"))
        chances[chances < self.request_threshold] = 0
        chances[: core.start] = [message.id in known for message in messages[: core.start]]
        verdicts = [Verdict(*pair) for pair in zip(messages[core], chances[core].tolist(), strict=True)]

        inputs = pair_inputs(scene, np.flatnonzero(chances[: core.stop]), core)
        if len(inputs["roles"]):
            outcomes = expit(self._answering({"states": states, **inputs})[0] + self._closing_bias).tolist()
            for (request, at, *_), (answers, solves) in zip(inputs["roles"].tolist(), outcomes, strict=True):
                verdict, is_own = verdicts[at - core.start], scene.people[at] == scene.people[request]
                chance = solves if is_own else answers
                if chance > _NEGLIGIBLE and not cannot_answer(messages[at].text):
                    (verdict.solves if is_own else verdict.answers).append((messages[request], chance))
        return verdicts


def one_for_each_burst(scene: Scene, chances: Floats) -> Floats:
    """Of a request in several lines, the likeliest stands. After a pause, its writer is asking anew."""
    rows = np.argsort(scene.turns, kind="stable")
    pauses = np.diff(scene.minutes[rows], prepend=0)
    bursts = np.cumsum((np.diff(scene.turns[rows], prepend=-1) > 0) | (pauses > BURST_MINUTES))
    order = np.lexsort((-chances[rows], bursts))
    best = rows[order[np.diff(bursts[order], prepend=0) > 0]]
    pooled = np.zeros_like(chances)
    pooled[best] = chances[best]
    return pooled


def judge_stream(messages: Iterable[AnalyzedMessage], heads: RequestHeads) -> Iterator[Verdict]:
    """A verdict for each message, a little later and in its channel's order. Leave system notices out."""
    channels: dict[str, _Channel] = defaultdict(_Channel)
    for message in messages:
        channel = channels[message.channel]
        channel.waiting.append(message)
        if len(channel.waiting) == CORE + LOOKS_AHEAD:
            yield from channel.judge(heads, CORE)
    for channel in channels.values():
        if channel.waiting:
            yield from channel.judge(heads, len(channel.waiting))


@dataclass
class _Channel:
    behind: list[AnalyzedMessage] = field(default_factory=list)
    waiting: list[AnalyzedMessage] = field(default_factory=list)
    requests: dict[str, AnalyzedMessage] = field(default_factory=dict)
    """The latest, in the order asked."""

    def judge(self, heads: RequestHeads, count: int) -> list[Verdict]:
        behind = [*self._recalled(self.waiting[:count]), *self.behind]
        verdicts = heads.judge(
            [*behind, *self.waiting], slice(len(behind), len(behind) + count), self.requests
        )
        self.requests |= {verdict.message.id: verdict.message for verdict in verdicts if verdict.request}
        for id in list(self.requests)[:-_REMEMBERED_REQUESTS]:
            del self.requests[id]
        self.behind = [*self.behind, *self.waiting[:count]][-REACH:]
        del self.waiting[:count]
        return verdicts

    def _recalled(self, messages: Sequence[AnalyzedMessage]) -> list[AnalyzedMessage]:
        """The requests out of reach that these messages go back to, as a native link may from far away."""
        latest_in_thread = {request.thread: id for id, request in self.requests.items()}
        ids = {message.parent for message in messages}
        ids |= {latest_in_thread.get(message.thread) for message in messages if message.thread_root}
        ids -= {message.id for message in self.behind}
        return [request for id, request in self.requests.items() if id in ids]
