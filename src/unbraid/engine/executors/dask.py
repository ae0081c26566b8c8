"""A Dask cluster, and windows decided on it while this process reads, joins and writes."""

import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from itertools import chain
from typing import Any
from uuid import uuid4

from threadpoolctl import threadpool_limits

from unbraid.core.errors import ModelError, UnbraidError, require_extra
from unbraid.core.window import Window
from unbraid.engine.executors.batches import Batch, batches
from unbraid.engine.executors.threads import Job, Result, keep_freed_memory, map_in_order
from unbraid.engine.joining import Decision
from unbraid.engine.options import AnalysisOptions
from unbraid.engine.pipeline import Pipeline

TASK_MESSAGES = 1500
"""The context at the edges of a task is encoded twice, so tasks are several windows long."""
CONNECT_SECONDS = 10
_SAFE_PATH = "PYTHONSAFEPATH"
"""Without it, a new worker would import any file in the working directory that is named like a module."""

log = logging.getLogger(__name__)
_loading = threading.Lock()


@contextmanager
def connected(*, workers: int | None, scheduler: str | None) -> Iterator[Any]:
    """A client of the running `scheduler`, or else of `workers` local processes."""
    require_extra("dask", "Running on workers", "distributed")
    from distributed import Client, KilledWorker, LocalCluster

    with ExitStack() as stack:
        target: Any = scheduler
        if scheduler is None:
            if not os.environ.get(_SAFE_PATH):
                os.environ[_SAFE_PATH] = "1"
                stack.callback(os.environ.pop, _SAFE_PATH)
            target = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.CRITICAL,
            )
            stack.callback(_close, target)
        try:
            client = stack.enter_context(Client(target, timeout=CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError):
            raise UnbraidError(
                f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler` and give the "
                "address that it prints, or use --workers N on this machine."
            ) from None
        try:
            if not client.nthreads():
                log.warning(
                    "The scheduler has no workers yet. Waiting; start some with `dask worker ADDRESS`."
                )
                client.wait_for_workers(1)
            yield client
        except KilledWorker:
            raise UnbraidError(
                "Several workers died on the same messages. Give them more memory, and see their logs."
            ) from None
        except Exception:
            if client.status == "running":
                raise
            raise UnbraidError(f"The Dask scheduler at {target} went away. Start it and run again.") from None


def _close(cluster: Any) -> None:
    """Dask may fail at this after a worker's death, which must not cost a finished run its output."""
    try:
        cluster.close()
    except Exception:
        log.debug("The local cluster did not close in good order.", exc_info=True)


def decide_remotely(
    client: Any, settings: AnalysisOptions, windows: Iterable[Window]
) -> Iterator[list[Decision]]:
    """A `Decider`, given its first two arguments. `settings` are pinned."""
    work = partial(_decide_batch, settings, settings.fingerprint())
    return chain.from_iterable(map_on_workers(client, work, batches(windows, TASK_MESSAGES)))


def map_on_workers(client: Any, work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """The job of a worker that dies goes to another."""
    # The workers are counted again as the run goes on, because they come and go.
    return map_in_order(
        lambda job: client.submit(work, job, key=f"unbraid-{uuid4().hex}"),
        jobs,
        lambda: 2 * sum(client.nthreads().values()) + 2,
    )


def _decide_batch(settings: AnalysisOptions, fingerprint: str, batch: Batch) -> list[list[Decision]]:
    return workers_pipeline(settings, fingerprint).decide_batch(batch)


def workers_pipeline(settings: AnalysisOptions, fingerprint: str) -> Pipeline:
    with _loading:
        return _pipeline(settings, fingerprint)


@lru_cache(maxsize=2)
def _pipeline(settings: AnalysisOptions, fingerprint: str) -> Pipeline:
    pipeline = settings.load()
    if settings.fingerprint() != fingerprint:
        raise ModelError("A worker has another version of unbraid or of a model. Install the same on all.")
    threadpool_limits(1, user_api="blas")
    keep_freed_memory()
    return pipeline
