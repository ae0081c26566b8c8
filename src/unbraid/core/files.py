"""Write a result whole or not at all."""

import errno
import io
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TextIO

from unbraid.core.errors import UnbraidError

_OWN_START = re.compile(r"(?:\w+,){0,9}channel,(?:\w+,){5,40}version\r?\n|▸ |SQLite format 3".encode())
_OWN_RECORD_END = re.compile(rb',"version":\d+(?:,"final":\w+)?\}\r?$')


@contextmanager
def open_output(path: Path | None) -> Iterator[TextIO]:
    """A UTF-8 text file that takes the place of `path` only if the block ends well.

    None and "-" are standard output. A device or a named pipe is written directly.
    """
    if path is None or str(path) == "-":
        yield sys.stdout
        sys.stdout.flush()
    elif path.is_dir():
        raise UnbraidError(f"{path} is a folder. Name a file to write.")
    elif is_replaceable(path):
        with _replacing(path) as file:
            yield file
    else:
        with _as_text(_Output(path, path)) as file:
            yield file


def is_replaceable(path: Path | None) -> bool:
    """Whether `path` names an ordinary file, present or not, rather than a stream."""
    if path is None or str(path) == "-" or str(path).startswith(("/dev/std", "/dev/fd/")):
        return False
    return path.is_file() or not path.exists()


def beside(path: Path, suffix: str) -> Path:
    """A hidden working file next to an output."""
    target = path.resolve()
    return target.with_name(f".{target.name}.{suffix}")


def is_being_written(path: Path) -> bool:
    return beside(path, "partial").exists()


def is_own_output(file: IO[bytes]) -> bool:
    """Whether unbraid wrote this: its records, tables, page, outline or archive."""
    start = file.read(2**12)
    if _OWN_START.match(start) or b'<meta name="generator" content="unbraid">' in start:
        return True
    if not start.startswith(b'{"') or b'"channel":"' not in start:
        return False
    line = (start if b"\n" in start else start + file.readline(2**23)).partition(b"\n")[0]
    return _OWN_RECORD_END.search(line[-40:]) is not None


def refuse_overwriting(output: Path | None, inputs: Iterable[str | Path]) -> None:
    """In a folder that is an input, only an earlier output may be replaced."""
    if output is None or not output.is_file():
        return
    for source in map(Path, inputs):
        if source.is_dir() and _holds(source, output):
            with reporting_failure(output), output.open("rb") as file:
                if file.peek(1) and not is_own_output(file):
                    raise UnbraidError(
                        f"{output} is also an input, as part of {source}. Name another file with -o."
                    )
        elif source.exists() and output.samefile(source):
            raise UnbraidError(f"{output} is also an input. Name another file with -o.")


def _holds(folder: Path, file: Path) -> bool:
    """Directly, or through a link."""
    target, entered = file.resolve(), {*folder.resolve().parents}
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = Path(parent).resolve()
        if real in entered:
            folders.clear()
            continue
        entered.add(real)
        links = (real / name for name in names if (real / name).is_symlink())
        if target.is_relative_to(real) or any(os.path.realpath(link) == str(target) for link in links):
            return True
    return False


@contextmanager
def reporting_failure(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write on behalf of `path` into advice."""
    try:
        yield
    except BrokenPipeError:
        raise
    except FileNotFoundError:
        raise UnbraidError(f"{path} cannot be written: its folder does not exist. Create it first.") from None
    except NotADirectoryError:
        file = next((parent for parent in path.parents if parent.is_file()), path.parent)
        raise UnbraidError(f"{path} cannot be written: {file} is a file, not a folder.") from None
    except OSError as error:
        kept = " The earlier file is unchanged." if path.is_file() else ""
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        is_denied = isinstance(error, PermissionError)
        remedy = "Free some space" if is_full else "Check its permissions" if is_denied else "Check the path"
        raise UnbraidError(
            f"{path} cannot be written: {error.strerror}.{kept} {remedy}, or name another place with -o."
        ) from None


class _Output(io.FileIO):
    """Reports its own failures, so that they are not confused with those of reading the input."""

    def __init__(self, path: Path, shown: Path) -> None:
        self._shown = shown
        with reporting_failure(shown):
            super().__init__(path, "a")

    def write(self, content: Any) -> int:
        with reporting_failure(self._shown):
            return super().write(content)


@contextmanager
def _replacing(path: Path) -> Iterator[TextIO]:
    # The name is fixed so that the next run clears away what a killed one left.
    partial = beside(path, "partial")
    if partial.is_symlink():
        raise UnbraidError(f"{partial} is a link, where unbraid keeps its unfinished output. Remove it.")
    with _Output(partial, path) as raw:
        _lock(raw, path)
        file = _as_text(raw)
        try:
            with reporting_failure(path):
                raw.truncate(0)
                if path.exists():
                    shutil.copymode(path, partial)
            yield file
            file.flush()
            with reporting_failure(path):
                os.fsync(raw.fileno())
                if sys.platform == "win32":  # Which cannot rename an open file.
                    raw.close()
                partial.replace(path.resolve())
        except BaseException:
            raw.close()
            with suppress(OSError):
                partial.unlink()
            raise


def _lock(file: io.FileIO, path: Path) -> None:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UnbraidError(f"Another run is writing {path}. Wait for it, or name another file.") from None
        except OSError:  # Some network file systems have no locks.
            pass


def _as_text(raw: io.FileIO) -> TextIO:
    return io.TextIOWrapper(io.BufferedWriter(raw, 1 << 16), "utf-8", "backslashreplace", newline="")


def name_of(paths: Sequence[str | os.PathLike[str]]) -> str:
    """What a person would call these inputs: the file without its suffix, or the folder that they share."""
    places = [Path(path).resolve() for path in paths if path != "-"]
    if len(places) == 1:
        return places[0].name if places[0].is_dir() else places[0].stem
    folders = {place.parent for place in places}
    return folders.pop().name if len(folders) == 1 else ""
