"""Drive a Follower by the clock, from a source that may fall silent at any moment."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from queue import Empty, Queue

from unbraid.core.errors import UnbraidError
from unbraid.core.message import AnalyzedMessage, Message
from unbraid.engine.live.follower import Follower

TICK_SECONDS = 0.1
BATCH = 32
"""Less than the look-ahead, so that a message's provisional record always precedes its final one."""


def arrivals(messages: Iterable[Message], stop: threading.Event) -> Iterator[list[Message]]:
    """The messages in batches as they come, and an empty batch for each tick without any."""
    queue: Queue[Message | Exception | None] = Queue(8 * BATCH)

    def pump() -> None:
        try:
            for message in messages:
                queue.put(message)
                if stop.is_set():
                    break
            queue.put(None)
        except Exception as error:  # Raised again on the other side.
            queue.put(error)

    threading.Thread(target=pump, daemon=True).start()
    while True:
        batch: list[Message] = []
        try:
            while len(batch) < BATCH:
                item = queue.get(block=not batch, timeout=TICK_SECONDS)
                if not isinstance(item, Message):
                    yield batch
                    if item is not None:
                        raise item
                    return
                batch.append(item)
        except Empty:
            if stop.is_set() and not batch:
                return
        yield batch


def live_records(
    follower: Follower,
    batches: Iterable[list[Message]],
    *,
    quiet_seconds: float,
    provisional: bool,
    settle: bool,
    clock: Callable[[], float] = time.monotonic,
) -> Iterator[tuple[list[AnalyzedMessage], bool]]:
    """Records, and whether they are final. What was read before an error still gets its records."""
    last_heard: OrderedDict[str, float] = OrderedDict()
    unsettled = False
    try:
        for batch in batches:
            for message in batch:
                yield follower.add(message), True
                last_heard[message.channel] = clock()
                last_heard.move_to_end(message.channel)
            if provisional:
                yield follower.provisional(), False
            if settle and unsettled and not batch:
                yield follower.settle(), True
            unsettled = bool(batch)
            while next(iter(last_heard.values()), math.inf) <= clock() - quiet_seconds:
                yield follower.flush(last_heard.popitem(last=False)[0]), True
    except (UnbraidError, OSError):
        yield follower.flush(), True
        raise
    yield follower.flush(), True
