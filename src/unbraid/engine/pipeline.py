"""The one place that runs the tasks: cut channels into windows, decide each, and join the decisions."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.core.errors import ModelError
from unbraid.core.message import AnalyzedMessage, Message
from unbraid.core.window import Window
from unbraid.engine.cutting import Cutter, Stretch
from unbraid.engine.decoding import decode
from unbraid.engine.executors.threads import map_on_threads
from unbraid.engine.joining import Decision, Joiner
from unbraid.models.base import TASKS, Model, Task

Decider = Callable[[Iterable[Window]], Iterator[list[Decision]]]
"""Gives `Pipeline.decide` of each window in order, wherever and whenever it was computed."""
Decided = tuple[Stretch, list[Decision]]
Reviewer = Callable[[Iterable[Decided]], Iterator[Decided]]
"""Gives the same stretches in the same order, perhaps decided otherwise."""


class Pipeline:
    """Models assigned to tasks: of those that can do a task, the last one does."""

    def __init__(
        self,
        models: Sequence[Model],
        tasks: Iterable[Task] = TASKS,
        single_thread: bool = False,
        topic_detail: float = 1.0,
    ) -> None:
        self.models = tuple(models)
        self.tasks = frozenset(tasks)
        self.single_thread = single_thread
        self.topic_detail = topic_detail
        self._assigned = {task: model for model in models for task in model.tasks}
        needed = [self._model(task) for task in needed_tasks(self.tasks, models, single_thread)]
        self._whole_dialogues = any(model.reads_whole_dialogues for model in needed)

    def decide(self, window: Window, advice: Mapping[int, int] | None = None) -> list[Decision]:
        """What the models make of the window's core. It depends on nothing but the arguments.

        `advice` gives the parents of some messages of a tangled chat, as for `decode`.
        """
        if self.is_single(window.messages[window.start]):
            links = decode(window, self._dialogue_band(window), pool_threads=False)
            threads: Sequence[Ints] = [np.arange(len(window))]
        else:
            linker = self._model("threads")
            links = decode(window, linker.link(window), pool_threads=linker.pools_threads, advice=advice)
            threads = links.threads()

        relations: list[str | None] = [None] * len(window)
        if "relations" in self.tasks:
            relations = self._model("relations").label(window, links.parents)
        openings: set[int] = set()
        if "topics" in self.tasks:
            openings = self._model("topics").segment(window, threads, links.parents, self.topic_detail)

        parents, confidences = links.parents.tolist(), links.confidence.tolist()
        return [
            Decision(
                parent=window.messages[parents[index]].id if parents[index] >= 0 else None,
                confidence=round(confidences[index], 3),
                relation=relations[index],
                opens_topic=index in openings,
            )
            for index in range(window.start, window.stop)
        ]

    def decide_all(self, windows: Iterable[Window]) -> Iterator[list[Decision]]:
        """The usual `Decider`: a thread for each core."""
        return map_on_threads(self.decide, windows)

    def run(
        self, messages: Iterable[Message], decider: Decider | None = None, review: Reviewer | None = None
    ) -> Generator[AnalyzedMessage, None, None]:
        """One record a message, in the order given. Ids must be unique in each channel."""
        undecided: deque[Stretch] = deque()

        def windows() -> Iterator[Window]:
            for stretch in self.cutter().cut(messages):
                undecided.append(stretch)
                yield stretch.window()

        decided = ((undecided.popleft(), each) for each in (decider or self.decide_all)(windows()))
        joiner = self.joiner()
        early: dict[int, AnalyzedMessage] = {}
        due = 0
        for stretch, decisions in review(decided) if review else decided:
            early.update(zip(stretch.positions, joiner.join(stretch.core, decisions), strict=True))
            while due in early:
                yield early.pop(due)
                due += 1

    def cutter(self) -> Cutter:
        return Cutter(keep_whole=lambda message: self._whole_dialogues and self.is_single(message))

    def joiner(self) -> Joiner:
        return Joiner(self.is_single, with_topics="topics" in self.tasks)

    def is_single(self, message: Message) -> bool:
        """Whether the message's channel is one conversation."""
        return self.single_thread or message.single_thread

    def _model(self, task: Task) -> Model:
        if task not in self._assigned:
            names = ", ".join(model.name for model in self.models)
            raise ModelError(f"None of the models ({names}) finds {task}. Add one that does, such as lite.")
        return self._assigned[task]

    def _dialogue_band(self, window: Window) -> Floats:
        if "relations" in self._assigned:
            return _without_starts(self._assigned["relations"].parse(window))
        if "threads" in self._assigned:
            return _without_starts(self._assigned["threads"].link(window))
        return _without_starts(np.zeros((len(window), 1), np.float32))


def needed_tasks(tasks: Iterable[Task], models: Sequence[Model], single_thread: bool) -> set[Task]:
    """In a single conversation, a discourse parser stands in for the thread model."""
    if single_thread and any("relations" in model.tasks for model in models):
        return {"relations" if task == "threads" else task for task in tasks}
    return set(tasks)


def _without_starts(band: Floats) -> Floats:
    """The band, given that only the first message starts a thread. An empty row links to the one before."""
    width = band.shape[1]
    # Tril drops links to before the window.
    given = np.tril(np.pad(band, ((0, 0), (0, max(0, 2 - width)))))
    given[:, 0] = 0
    given[given.sum(axis=1) == 0, 1] = 1
    given[0] = 0
    given[0, 0] = 1
    return given / given.sum(axis=1, keepdims=True)
