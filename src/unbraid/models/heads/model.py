"""The shipped models: small heads for the three tasks over one reading of each message."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.core.errors import ModelError
from unbraid.core.native_links import NativeLinks
from unbraid.core.window import Window
from unbraid.encoders.projection import Projected
from unbraid.encoders.runtime import Graph, check_device
from unbraid.encoders.spec import MINILM
from unbraid.models.base import Model, Task
from unbraid.models.folder import Manifest, ModelFolder, write_model
from unbraid.models.heads.features.chat import FEATURE_VERSION, Chat, Embed
from unbraid.models.heads.relations.labelling import label_links
from unbraid.models.heads.schema import checked_heads
from unbraid.models.heads.threads.linking import Extras, Linker
from unbraid.models.heads.topics.segmenting import SHORTEST_DIVISIBLE, find_boundaries
from unbraid.models.heads.topics.speech import Speech
from unbraid.text.speech import is_speech
from unbraid.text.words import encoder_text

if TYPE_CHECKING:
    from unbraid.models.heads.requests.judging import RequestHeads
    from unbraid.models.heads.topics.chaptering import Chapterer

KIND = "heads"
PROJECTION, PROJECTION_FILE = "projection", "projection.npy"
"""A head with no task: it maps the encoder's vectors to those that the other heads were trained over."""
HEAD_TASKS: dict[str, Task] = {
    "threads": "threads",
    "parser": "relations",
    "relations": "relations",
    "topics": "topics",
}
_CONTEXT, _CONTEXT_WITHOUT_ENCODER = (64, 24), (48, 16)
"""Messages before and after the core. All that a window has would change one link in two hundred."""
_SHORTEST_MEETING = 600
"""Characters. A few turns with less text than this are too short for two chapters."""


@dataclass(frozen=True)
class Head:
    settings: dict[str, Any]
    files: dict[str, bytes]
    """Their names begin with the head's."""


class Heads(Model):
    pools_threads = True
    reads_packs = True

    def __init__(
        self, name: str, heads: Mapping[str, Head], embed: Embed | None, sketch: Embed | None = None
    ) -> None:
        """With a `sketch`, threads, relations and topics read it; requests and search read `embed`."""
        self.name, self.heads, self.embed, self.sketch = name, heads, embed, sketch
        self.tasks = frozenset(HEAD_TASKS[head] for head in heads if head in HEAD_TASKS)
        self.is_english = PROJECTION not in heads
        self.tangled_context = _CONTEXT_WITHOUT_ENCODER if embed is None else _CONTEXT
        # Without an encoder most of the work is Python. With one, threads gain by sharing its cache.
        self.needs_processes = embed is None

    def __getstate__(self) -> dict[str, Any]:
        """Without the graphs that are open, which are opened again when needed."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(vars(Heads).get(name), cached_property)
        }

    def link(self, window: Window) -> Floats:
        # The linker looks past system lines, so that a flood of joins neither hides a parent nor costs time.
        chat = self._chat(window)
        spoken = np.flatnonzero(chat.kinds != "system")
        if not len(spoken):
            return np.ones((len(window), 1), dtype=np.float32)
        said, messages = chat.spoken(), [window.messages[index] for index in spoken.tolist()]
        allowed = NativeLinks.of(messages, said.spans).allowed(self.linker.width)
        allowed[:, 0] |= ~allowed.any(axis=1)
        compact = self.linker.band(said, allowed)
        rows, steps = np.nonzero(compact * allowed)
        distances = spoken[rows] - spoken[rows - steps]
        band = np.zeros((len(window), distances.max() + 1), dtype=np.float32)
        band[:, 0] = chat.kinds == "system"
        band[spoken[rows], distances] = compact[rows, steps]
        return band

    def sentence_vectors(self, window: Window) -> tuple[list[str], Floats]:
        assert self.embed is not None
        texts = list(map(encoder_text, self._chat(window).texts[window.start : window.stop]))
        return texts, self.embed(texts)

    def parse(self, window: Window) -> Floats:
        allowed = NativeLinks.of(window.messages, window.spans).allowed(self.parser.width)
        allowed[:, 0] = ~allowed[:, 1:].any(axis=1)
        return self.parser.band(self._chat(window), allowed)

    def label(self, window: Window, parents: Ints) -> list[str | None]:
        if "relations" not in self.heads:
            return super().label(window, parents)
        labels, core = self.heads["relations"].settings["labels"], slice(window.start, window.stop)
        return label_links(self._labeller, labels, self._chat(window), parents, core)

    def segment(self, window: Window, threads: Sequence[Ints], parents: Ints, detail: float) -> set[int]:
        if not any(len(thread) >= SHORTEST_DIVISIBLE and thread[-1] >= window.start for thread in threads):
            characters = sum(len(message.text) for message in window.messages)
            if len(threads) > 1 or characters < _SHORTEST_MEETING:
                return set()
        settings = self.heads["topics"].settings
        if "chapter_threshold" in settings and len(threads) == 1 and is_speech(window.messages):
            return self._chapterer.openings(Speech.of(window.messages), settings["chapter_threshold"], detail)
        priors = detail * settings["detail"], settings.get("pause_weight"), settings.get("short_chat_odds", 1)
        return find_boundaries(self._segmenter, self._chat(window), threads, parents, *priors)

    def _chat(self, window: Window) -> Chat:
        vectors = self.sketch or self.vectors
        return window.shared(("chat", vectors), lambda: Chat.of(window.messages, vectors, window.spans))

    @cached_property
    def vectors(self) -> Embed | None:
        """`embed`, as the heads read it."""
        if self.embed is None or PROJECTION not in self.heads:
            return self.embed
        return Projected.load(self.embed, self.heads[PROJECTION].files[PROJECTION_FILE])

    @cached_property
    def linker(self) -> Linker:
        return self._open_linker("threads")

    @cached_property
    def parser(self) -> Linker:
        return self._open_linker("parser")

    @cached_property
    def requests(self) -> "RequestHeads":
        from unbraid.models.heads.requests.judging import RequestHeads  # SciPy is slow to import.

        return RequestHeads(self.heads["requests"].settings, self.heads["requests"].files, self.vectors)

    @cached_property
    def _labeller(self) -> Graph:
        return Graph(self.heads["relations"].files["relations.onnx"])

    @cached_property
    def _segmenter(self) -> Graph:
        return Graph(self.heads["topics"].files["topics.onnx"])

    @cached_property
    def _chapterer(self) -> "Chapterer":
        # SciPy is slow to import, and only meetings need it.
        from unbraid.models.heads.topics.chaptering import FILE, Chapterer

        return Chapterer.load(self.heads["topics"].files[FILE])

    def _open_linker(self, name: str) -> Linker:
        settings, files = self.heads[name].settings, self.heads[name].files
        members = [
            (Graph(files[f"{name}-{member}.propose.onnx"]), Graph(files[f"{name}-{member}.refine.onnx"]))
            for member in range(settings["members"])
        ]
        shape = settings["shape"]
        extras = Extras(shape.get("echoes", False), shape.get("flow", False))
        temperature = settings["temperature"]
        unlinked_temperature = settings.get("unlinked_temperature", temperature)
        return Linker(members, shape["width"], shape["rounds"], temperature, unlinked_temperature, extras)


def read_heads(folder: ModelFolder) -> dict[str, Head]:
    manifest = folder.manifest
    if folder.setting("feature_version", int) > FEATURE_VERSION:
        raise ModelError(f"{folder.path} was trained on features that this unbraid lacks. Upgrade unbraid.")
    return {
        name: Head(
            settings, {file: folder.read(file) for file in manifest.checksums if file.startswith(name)}
        )
        for name, settings in checked_heads(folder).items()
    }


def write_heads(path: Path, manifest: Manifest, heads: Mapping[str, Head]) -> ModelFolder:
    settings = manifest.settings | {"heads": {name: head.settings for name, head in heads.items()}}
    files = {name: content for head in heads.values() for name, content in head.files.items()}
    return write_model(path, replace(manifest, settings=settings), files)


def load(folder: ModelFolder, device: str) -> Heads:
    check_device(device)
    heads = read_heads(folder)
    if folder.encoder is None:
        return Heads(folder.manifest.name, heads, None)
    from unbraid.encoders.encoder import load_encoder

    encoder = load_encoder(folder.encoder, device)
    sketches = folder.manifest.settings.get("sketches") and folder.encoder == MINILM
    model = Heads(folder.manifest.name, heads, encoder.encode, encoder.sketch if sketches else None)
    model.encoder = encoder
    return model
