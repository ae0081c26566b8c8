"""One import or removal at a time. Readers and corrections need no lock."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from unbraid.archive.store.database import BusyError
from unbraid.core.files import beside, reporting_failure

_RETRY_SECONDS = 0.1


@contextmanager
def sole_writer(archive: Path, *, patience: float = 3.0) -> Iterator[None]:
    """The system frees the lock if the process dies. The usual patience outlasts a step of `follow`."""
    lock = beside(archive, "lock")
    deadline = time.monotonic() + patience
    with reporting_failure(archive):
        while (handle := _acquire(lock)) is None:
            if time.monotonic() >= deadline:
                raise BusyError(f"Another run is writing {archive}. Wait for it, and run again.")
            time.sleep(_RETRY_SECONDS)
    try:
        yield
    finally:
        if sys.platform != "win32":
            lock.unlink(missing_ok=True)
        os.close(handle)


def _acquire(lock: Path) -> int | None:
    if sys.platform == "win32":
        try:
            return os.open(lock, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
        except FileExistsError:
            return None
    import fcntl

    handle = os.open(lock, os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW, 0o666)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The last holder may have removed the file since it was opened.
        if lock.exists() and os.path.samestat(os.fstat(handle), lock.stat()):
            return handle
    except BlockingIOError:
        pass
    os.close(handle)
    return None
