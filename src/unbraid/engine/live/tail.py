"""Read whole lines from a log that is still being written."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from unbraid.core.errors import InputError

POLL_SECONDS = 0.01
LONGEST_LINE = 1 << 26
_BLOCK = 1 << 16
_REMEMBERED = 256

log = logging.getLogger(__name__)


def stream_lines(file: BinaryIO, name: str) -> Iterator[bytes]:
    """The lines of a pipe or a finished file, each as soon as it is complete."""
    return _lines(iter(lambda: os.read(file.fileno(), _BLOCK), b""), name)


def growing_lines(path: Path, wait: Callable[[float], object] = time.sleep) -> Iterator[bytes]:
    """The lines of a file, for ever, across rotation by renaming or by truncation."""
    return _lines(_growing_blocks(path, wait), str(path))


def _lines(blocks: Iterator[bytes], name: str) -> Iterator[bytes]:
    """An empty block is the end of a file, which completes its last line."""
    unfinished = bytearray()
    for block in blocks:
        if not block and unfinished:
            block = b"\n"
        *complete, rest = block.split(b"\n")
        for line in complete:
            yield bytes(unfinished) + line + b"\n"
            unfinished.clear()
        unfinished += rest
        if len(unfinished) > LONGEST_LINE:
            raise InputError(f"{name} has a line of more than {LONGEST_LINE >> 20} MB. Is it a chat log?")
    if unfinished:
        yield bytes(unfinished)


def _growing_blocks(path: Path, wait: Callable[[float], object]) -> Iterator[bytes]:
    while True:
        with path.open("rb", buffering=0) as file:
            last_read = b""
            while _still_ends_with(file, last_read):
                # Asked before reading, so that the old file's last words are not missed.
                replaced = _has_successor(path, file)
                if block := file.read(_BLOCK):
                    last_read = (last_read + block)[-_REMEMBERED:]
                    yield block
                elif replaced:
                    break
                else:
                    wait(POLL_SECONDS)
        log.info("%s was rotated; following the new file.", path)
        yield b""


def _still_ends_with(file: BinaryIO, last_read: bytes) -> bool:
    """False once the file was truncated, even if it has since grown past the old position."""
    file.seek(-len(last_read), os.SEEK_CUR)
    return file.read(len(last_read)) == last_read


def _has_successor(path: Path, file: BinaryIO) -> bool:
    """A new file counts once it has content: until then the writer may still be using the old one."""
    try:
        current = path.stat()
    except FileNotFoundError:
        return False
    return current.st_size > 0 and not os.path.samestat(current, os.fstat(file.fileno()))
