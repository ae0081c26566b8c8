"""Decide windows in forked processes, for models that would keep threads waiting on the GIL.

Only the command does this: a library must not fork a program that may have threads of its own.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from itertools import chain, islice

from threadpoolctl import threadpool_limits

from unbraid.core.errors import UnbraidError
from unbraid.core.window import Window
from unbraid.engine.cutting import SHORTEST_CORE
from unbraid.engine.executors.batches import Batch, batches
from unbraid.engine.executors.threads import allowed_cores, map_in_order
from unbraid.engine.joining import Decision
from unbraid.engine.pipeline import Pipeline
from unbraid.models.heads.model import Heads

MOST_PROCESSES = 8
"""One process reads and writes for all of them, and cannot feed more."""

_pipeline: Pipeline


def gains_from_forking(pipeline: Pipeline) -> bool:
    """Without an encoder most of the work is Python. With one, threads gain by sharing its cache."""
    no_encoder = all(isinstance(model, Heads) and model.embed is None for model in pipeline.models)
    return no_encoder and sys.platform == "linux" and allowed_cores() > 1


def decide_in_processes(pipeline: Pipeline, windows: Iterable[Window]) -> Iterator[list[Decision]]:
    remaining = batches(windows, SHORTEST_CORE)
    first = list(islice(remaining, MOST_PROCESSES))
    if len(first) < 2:
        yield from pipeline.decide_all(window for batch in first for window in batch.windows())
        return
    count = min(allowed_cores(), len(first))
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start_worker, (pipeline,))
    try:
        jobs = chain(first, remaining)
        for decided in map_in_order(lambda batch: pool.submit(_decide, batch), jobs, lambda: 3 * count):
            yield from decided
    except BrokenProcessPool:
        raise UnbraidError("A worker process was killed, perhaps for lack of memory. Run again.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(pipeline: Pipeline) -> None:
    global _pipeline
    _pipeline = pipeline
    threadpool_limits(1, user_api="blas")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Or a run that was killed would leave its workers waiting for ever, and its output locked."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _decide(batch: Batch) -> list[list[Decision]]:
    return list(map(_pipeline.decide, batch.windows()))
