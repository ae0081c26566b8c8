"""Share jobs with helper processes, for work that would keep threads waiting on the interpreter lock.

A helper is a new interpreter that imports only unbraid. Unlike a fork it is safe in a program with threads,
and unlike `multiprocessing` it never runs the program's main module again. The calling process works too,
so nothing waits for a helper to start, and the jobs of one that fails or is killed are simply done here.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import chain, count, islice
from pathlib import Path
from queue import PriorityQueue
from typing import Any

from unbraid.core.garbage import collect_garbage_seldom
from unbraid.engine.executors.threads import Job, Result, allowed_cores, keep_freed_memory, map_on_threads

MOST_PROCESSES = 8
"""One process reads and writes for all of them, and cannot feed more."""
WORTH_HELPING = 6
"""Fewer jobs are done before a helper has started."""
_QUEUED = 2
"""A helper has its next job at hand while it does one."""
_READY = b"ready\n"
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"

log = logging.getLogger(__name__)


def map_with_helpers(
    work: Callable[[Job], Result], jobs: Iterable[Job], *, is_long: bool = False
) -> Generator[Result, None, None]:
    """As `map_on_threads`. `work` must give the same result in any process.

    With `is_long`, helpers start while the first job is still being made.
    """
    helpers = min(allowed_cores(), MOST_PROCESSES) - 1
    if not helpers or not _can_start_python():
        yield from map_on_threads(work, jobs)
        return
    # Helpers come first, since this process has the reading and writing to do as well.
    free: PriorityQueue[tuple[int, int, _Helper | None]] = PriorityQueue()
    order = count()

    def offer(helper: _Helper | None) -> None:
        free.put((helper is None, next(order), helper))

    def do(job: Job) -> Result:
        while helper := free.get()[-1]:
            try:
                result: Result = helper.do(job)
            except Exception:
                log.debug("A helper process failed, and its job is done elsewhere.", exc_info=True)
            else:
                offer(helper)
                return result
        try:
            return here.submit(work, job).result()
        finally:
            offer(None)

    def starting_helpers(stack: ExitStack) -> Iterator[Job]:
        remaining = iter(jobs)
        first = [] if is_long else list(islice(remaining, WORTH_HELPING))
        if is_long or len(first) == WORTH_HELPING:
            try:
                # Before any job is done here, which may change `work` while it is being pickled.
                pickled = pickle.dumps(work)
                for _ in range(helpers):
                    stack.callback(_Helper(pickled, offer).stop)
            except Exception:
                log.debug("A helper process could not be started.", exc_info=True)
        return chain(first, remaining)

    offer(None)
    # The allocator keeps a job's memory for each thread that has done one, so one thread does them all.
    with ThreadPoolExecutor(1, thread_name_prefix="unbraid") as here, ExitStack() as stack:
        yield from map_on_threads(do, starting_helpers(stack), threads=1 + _QUEUED * helpers)


def _can_start_python() -> bool:
    """In a frozen or embedding application, `sys.executable` is that application."""
    return not getattr(sys, "frozen", False) and Path(sys.executable or "").name.lower().startswith("python")


def _module_folders() -> list[str]:
    """Where this process finds modules, less the working directory, which may have changed since it did."""
    own = Path(__file__).parents[__name__.count(".")]
    return [*(str(folder) for folder in sys.path if Path(folder).is_absolute()), str(own)]


class _Helper:
    """It answers in the order asked, and ends when its input does, so it never outlives this process."""

    def __init__(self, work: bytes, offer: Callable[["_Helper"], None]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, *_module_folders()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._jobs, self._results = self._process.stdin, self._process.stdout
        self._sending, self._receiving = threading.Lock(), threading.Lock()
        # A daemon would be frozen at exit with a pipe's lock in hand, and closing that pipe aborts Python.
        self._greeting = threading.Thread(target=self._greet, args=(work, offer), daemon=False)
        self._greeting.start()

    def do(self, job: Any) -> Any:
        with ExitStack() as turn:
            with self._sending:
                self._send(pickle.dumps(job))
                turn.enter_context(self._receiving)
            return pickle.load(self._results)

    def stop(self) -> None:
        self._process.kill()
        self._greeting.join()
        self._process.wait()
        self._results.close()
        with suppress(OSError):  # What it had not read yet.
            self._jobs.close()

    def _greet(self, work: bytes, offer: Callable[["_Helper"], None]) -> None:
        try:
            self._send(work)
        except OSError:
            log.debug("A helper process could not be given its work.", exc_info=True)
            return
        if self._results.readline() == _READY:
            for _ in range(_QUEUED):
                offer(self)

    def _send(self, pickled: bytes) -> None:
        self._jobs.write(pickled)
        self._jobs.flush()


def serve() -> None:
    """A helper's life. Any error ends it, and is met again where the job is then done."""
    jobs, results = sys.stdin.buffer, os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # Whatever is printed from now on, even by a C library, stays out of the results.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    work = pickle.load(jobs)
    keep_freed_memory()
    collect_garbage_seldom()
    results.write(_READY)
    while True:
        results.flush()
        results.write(pickle.dumps(work(pickle.load(jobs))))
