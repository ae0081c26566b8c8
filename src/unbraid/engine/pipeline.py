"""The one place that runs the tasks: cut channels into windows, decide each, and join the decisions."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing

import numpy as np

from unbraid.core.arrays import Floats
from unbraid.core.errors import ModelError
from unbraid.core.message import AnalyzedMessage, Message
from unbraid.core.window import LONGEST_PACK, Window
from unbraid.engine.cutting import Cutter, Stretch
from unbraid.engine.decoding import Links, decode, without_starts
from unbraid.engine.executors.batches import Batch, batches
from unbraid.engine.executors.processes import map_with_helpers
from unbraid.engine.executors.threads import map_on_threads
from unbraid.engine.joining import Decision, Joiner
from unbraid.models.base import TASKS, Model, Task

BATCH_MESSAGES = 250
"""A job for one core: an ordinary window, or two packs of short ones."""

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
        contexts = [model.tangled_context for model in self._assigned.values()]
        self._context = max(behind for behind, _ in contexts), max(ahead for _, ahead in contexts)

    def decide(self, window: Window, advice: Mapping[int, int] | None = None) -> list[Decision]:
        """What the models make of the window's core. It depends on nothing but the arguments.

        `advice` gives the parents of some messages of a tangled chat, as for `decode`.
        """
        advice = advice or {}
        seen = self.as_seen(window, [parent for at, parent in advice.items() if at >= window.start])
        shift = window.start - seen.start
        links = self._links(seen, {at - shift: to - shift for at, to in advice.items() if to >= shift})
        return self._decisions(seen, links, self._relations(seen, links))

    def as_seen(self, window: Window, parents: Sequence[int] = ()) -> Window:
        """The part of the window that the models are given. It reaches back to these `parents`."""
        if self.is_single(window.messages[window.start]):
            return window
        behind, ahead = self._context
        behind = max(behind, window.start - min(parents, default=window.start))
        return window.shared(("narrowed", behind, ahead), lambda: window.narrowed(behind, ahead))

    def decide_batch(self, batch: Batch) -> list[list[Decision]]:
        """`decide` of each window. Short channels go side by side, as most of their cost is for each call."""
        decided: dict[int, list[Decision]] = {}
        for pack in self._packs(batch.windows):
            whole = Window.pack([window.messages for window in pack])
            links = self._links(whole)
            relations = self._relations(whole, links)
            for window, span in zip(pack, whole.spans, strict=True):
                decided[id(window)] = self._decisions(window, links.within(span), relations[span])
        return [decided.get(id(window)) or self.decide(window) for window in batch.windows]

    def decide_all(self, windows: Iterable[Window], *, is_long: bool = False) -> Iterator[list[Decision]]:
        """The usual `Decider`, on every core. `is_long` says that many windows are expected."""
        jobs = batches(windows, BATCH_MESSAGES)
        if all(model.needs_processes for model in self.models):
            results = map_with_helpers(self.decide_batch, jobs, is_long=is_long)
        else:
            results = map_on_threads(self.decide_batch, jobs)
        with closing(results):
            for decided in results:
                yield from decided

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

    def _packs(self, windows: Sequence[Window]) -> Iterator[list[Window]]:
        """The short whole channels, in groups that are all tangled or all single conversations."""
        if not all(model.reads_packs for task, model in self._assigned.items() if task != "topics"):
            return
        short = [each for each in windows if each.stop - each.start == len(each) <= LONGEST_PACK // 2]
        for is_single in (False, True):
            pack: list[Window] = []
            for window in (each for each in short if self.is_single(each.messages[0]) == is_single):
                if sum(map(len, pack)) + len(window) > LONGEST_PACK:
                    yield pack
                    pack = []
                pack.append(window)
            if len(pack) > 1:
                yield pack

    def _links(self, window: Window, advice: Mapping[int, int] | None = None) -> Links:
        if self.is_single(window.messages[window.start]):
            band = self._dialogue_band(window)
            band = np.concatenate([without_starts(band[span]) for span in window.spans])
            return decode(window, band, pool_threads=False)
        linker = self._model("threads")
        return decode(window, linker.link(window), pool_threads=linker.pools_threads, advice=advice)

    def _relations(self, window: Window, links: Links) -> list[str | None]:
        if "relations" not in self.tasks:
            return [None] * len(window)
        return self._model("relations").label(window, links.parents)

    def _decisions(self, window: Window, links: Links, relations: list[str | None]) -> list[Decision]:
        openings: set[int] = set()
        if "topics" in self.tasks:
            is_single = self.is_single(window.messages[window.start])
            threads = [np.arange(len(window))] if is_single else links.threads()
            openings = self._model("topics").segment(window, threads, links.parents, self.topic_detail)
        parents, confidences = links.parents.tolist(), links.confidence.tolist()
        ids = [*(message.id for message in window.messages), None]  # The last answers for no parent.
        return [
            Decision(ids[parents[index]], round(confidences[index], 3), relations[index], index in openings)
            for index in range(window.start, window.stop)
        ]

    def _model(self, task: Task) -> Model:
        if task not in self._assigned:
            names = ", ".join(model.name for model in self.models)
            raise ModelError(f"None of the models ({names}) finds {task}. Add one that does, such as lite.")
        return self._assigned[task]

    def _dialogue_band(self, window: Window) -> Floats:
        if "relations" in self._assigned:
            return self._assigned["relations"].parse(window)
        if "threads" in self._assigned:
            return self._assigned["threads"].link(window)
        return np.zeros((len(window), 1), np.float32)


def needed_tasks(tasks: Iterable[Task], models: Sequence[Model], single_thread: bool) -> set[Task]:
    """In a single conversation, a discourse parser stands in for the thread model."""
    if single_thread and any("relations" in model.tasks for model in models):
        return {"relations" if task == "threads" else task for task in tasks}
    return set(tasks)
