"""Decide windows on Dask workers. Reading, joining and writing stay in the calling process."""

import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import Any

from threadpoolctl import threadpool_limits

from unbraid.core.errors import ModelError, UnbraidError, require_extra
from unbraid.core.window import Window
from unbraid.engine.executors.batches import Batch, batches
from unbraid.engine.executors.threads import map_in_order
from unbraid.engine.joining import Decision
from unbraid.engine.options import AnalysisOptions
from unbraid.engine.pipeline import Decider, Pipeline

TASK_MESSAGES = 1500
"""The context at the edges of a task is encoded twice, so tasks are several windows long."""
CONNECT_SECONDS = 10

log = logging.getLogger(__name__)
_loading = threading.Lock()


@contextmanager
def on_cluster(settings: AnalysisOptions, *, workers: int | None, scheduler: str | None) -> Iterator[Decider]:
    """A decider on the running `scheduler`, or else on `workers` local processes. `settings` are pinned."""
    require_extra("dask", "Running on workers", "distributed")
    from distributed import Client, KilledWorker, LocalCluster

    with ExitStack() as stack:
        target: Any = scheduler
        if scheduler is None:
            target = stack.enter_context(
                LocalCluster(
                    n_workers=workers,
                    threads_per_worker=1,
                    host="127.0.0.1",
                    dashboard_address=None,
                    scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                    silence_logs=logging.CRITICAL,
                )
            )
        try:
            client = stack.enter_context(Client(target, timeout=CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError):
            raise UnbraidError(
                f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler` and give the "
                "address that it prints, or use --workers N on this machine."
            ) from None
        try:
            yield lambda windows: _decide_remotely(client, settings, windows)
        except KilledWorker:
            raise UnbraidError(
                "Several workers died on the same messages. Give them more memory, and see their logs."
            ) from None
        except Exception:
            if client.status == "running":
                raise
            raise UnbraidError(f"The Dask scheduler at {target} went away. Start it and run again.") from None


def _decide_remotely(
    client: Any, settings: AnalysisOptions, windows: Iterable[Window]
) -> Iterator[list[Decision]]:
    fingerprint = settings.fingerprint()
    if not client.nthreads():
        log.warning("The scheduler has no workers yet. Waiting; start some with `dask worker ADDRESS`.")
        client.wait_for_workers(1)

    def submit(batch: Batch) -> Any:
        return client.submit(_decide_batch, settings, fingerprint, batch, pure=False)

    jobs = batches(windows, TASK_MESSAGES)
    # Asked again as the run goes on, because workers come and go.
    for decided in map_in_order(submit, jobs, lambda: 2 * sum(client.nthreads().values()) + 2):
        yield from decided


def _decide_batch(settings: AnalysisOptions, fingerprint: str, batch: Batch) -> list[list[Decision]]:
    with _loading:
        pipeline = _pipeline(settings, fingerprint)
    return pipeline.decide_batch(batch)


@lru_cache(maxsize=2)
def _pipeline(settings: AnalysisOptions, fingerprint: str) -> Pipeline:
    pipeline = settings.load()
    if settings.fingerprint() != fingerprint:
        raise ModelError("A worker has another version of unbraid or of a model. Install the same on all.")
    threadpool_limits(1, user_api="blas")
    return pipeline
