"""Spread windows over the cores that this process may really use."""

import math
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

_KEPT_BYTES = 60 << 20

Job = TypeVar("Job")
Result = TypeVar("Result", covariant=True)


class Promise(Protocol[Result]):
    def result(self) -> Result: ...


def map_in_order(
    submit: Callable[[Job], Promise[Result]], jobs: Iterable[Job], in_flight: Callable[[], int]
) -> Iterator[Result]:
    """The result of each job, with no more than `in_flight()` of them read ahead."""
    promises = map(submit, jobs)
    running = deque(islice(promises, in_flight()))
    while running:
        result = running.popleft().result()
        running.extend(islice(promises, max(0, in_flight() - len(running))))
        yield result


def map_on_threads(
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int | None = None
) -> Generator[Result, None, None]:
    """By default there is a thread for each core."""
    count = threads or allowed_cores()
    keep_freed_memory()
    pool = ThreadPoolExecutor(count, thread_name_prefix="unbraid")
    try:
        with one_blas_thread():
            yield from map_in_order(lambda job: pool.submit(work, job), jobs, lambda: 2 * count)
    finally:
        pool.shutdown(cancel_futures=True)


def one_blas_thread() -> AbstractContextManager[object]:
    """A window's matrices are too small to share out, and where a core is busy the wait for it is long."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limit


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding them takes milliseconds."""
    return ThreadpoolController()


@cache
def keep_freed_memory() -> None:
    """Or glibc gives back each window's arrays, and the next one pays for every page again.

    It keeps up to twice the largest block that it has seen freed. This one is never touched, so it is free.
    """
    np.empty(_KEPT_BYTES // 2, dtype=np.uint8)


def allowed_cores(cgroups: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores in this process's affinity mask, or fewer where a container's quota says so."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((cgroups / name).read_text() for name in names).split())
        except (OSError, ValueError):  # Another cgroup version, or the quota is "max".
            continue
        if quota > 0:
            cores = min(cores, math.ceil(quota / period))
    return cores
