"""Put invented lines in the place of real ones that have the same role.

English labels are scarce. This shows the heads more ways to ask, each in many places, and lends English words
to the chat in other languages.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from unbraid.core.message import AnalyzedMessage
from unbraid.corpora import invented_lines
from unbraid.models.heads.features.chat import Embed
from unbraid.models.heads.requests.features import ASKS_CUE, STARTS_PLACE, message_inputs
from unbraid.models.heads.requests.scene import Scene
from unbraid.training.heads.requests.readers import Line, Read
from unbraid.training.networks.batching import Arrays

_WORDING = ("tokens", "vectors", "cues", "readings")
_SHARES = {"ask": 0.3, "again": 0.3, "chat": 0.3, "back": 0.3, "say": 0.06, "answer": 0.12, "solved": 0.3}
_ACTS = {"ask": "request", "again": "request", "answer": "answer", "solved": "solved"}
_JOINED = {
    "ask": ("lead plea", "lead lead plea", "lead ask", "lead plea lead"),
    "chat": ("lead", "lead aside", "lead lead", "lead lead aside"),
}
_OF_EACH_SHAPE = 100
_GREETINGS = ("", "", "", "Hi all,", "@sam", "Hey @sam,")


def role_lines() -> dict[str, list[str]]:
    """With longer ones joined from sentences, so that the same opening is seen to ask and not to."""
    lines, rng = invented_lines.load(), np.random.default_rng(0)
    for role, shapes in _JOINED.items():
        lines[role] = lines[role] + [
            " ".join([rng.choice(_GREETINGS), *(rng.choice(lines[part]) for part in shape.split())]).strip()
            for shape in shapes
            for _ in range(_OF_EACH_SHAPE)
        ]
    return {role: lines[role] for role in _SHARES}


def reworded_lines() -> Iterator[Line]:
    for role, texts in role_lines().items():
        for text in texts:
            yield Line(text, _ACTS.get(role, "other"), 1.5)


class Rewording:
    def __init__(self, embed: Embed | None, read: Read) -> None:
        self._lines = {}
        for role, texts in role_lines().items():
            scene = Scene.of([AnalyzedMessage(text, speaker_id="0", thread="") for text in texts], embed)
            self._lines[role] = message_inputs(scene) | {"readings": read(texts)}

    def __call__(self, batch: dict[str, np.ndarray], rng: Generator) -> None:
        for role, has_role in _roles(batch).items():
            rows = np.flatnonzero(has_role & (rng.random(len(has_role)) < _SHARES[role]))
            drawn = rng.integers(len(self._lines[role]["tokens"]), size=len(rows))
            for name in _WORDING:
                batch[name][rows] = self._lines[role][name][drawn]


def _roles(batch: Arrays) -> dict[str, np.ndarray]:
    rows, responses = np.arange(len(batch["tokens"])), batch["roles"][:, 1]
    solves = np.isin(rows, responses[batch["closes"] & batch["is_own"]])
    answers = np.isin(rows, responses[batch["closes"] & ~batch["is_own"]])
    is_request, is_plain = batch["is_request"] == 1, (batch["is_request"] == 0) & ~solves & ~answers
    starts, asks = batch["places"][:, STARTS_PLACE] > 0, batch["cues"][:, ASKS_CUE] > 0
    # A linker misses some starts, so the wording of an opening also turns up within a thread.
    opens = starts | (rows % 3 == 0)
    return {
        "ask": is_request & opens,
        "again": is_request & ~opens & ~solves,
        "chat": is_plain & (starts | (asks & opens)),
        "back": is_plain & ~opens & asks,
        "say": is_plain & ~starts & ~asks,
        "answer": answers & ~is_request,
        "solved": solves & ~is_request,
    }
