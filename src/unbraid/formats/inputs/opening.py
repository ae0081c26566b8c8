"""Turn a path into a `Source`. Archives are read in place and never unpacked."""

import gzip
import io
import os
import sys
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from unbraid.core.errors import InputError
from unbraid.formats import limits
from unbraid.formats.inputs.source import BLOCK_BYTES, Source, spooled
from unbraid.formats.parsing import docx as word

_UTF8_NAME_FLAG = 0x800
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError, ValueError)


def open_source(path: str | os.PathLike[str]) -> Source:
    """A file, folder, zip archive or gzip file; "-" is standard input."""
    name = os.fspath(path)
    try:
        if name == "-":
            return unpacked(_from_pipe("standard input", sys.stdin.buffer))
        file = Path(name)
        if file.is_dir():
            return _folder(file)
        if file.is_file():
            return unpacked(_file(file))
        with file.open("rb") as pipe:
            return unpacked(_from_pipe(name, pipe))
    except FileNotFoundError:
        raise InputError(f"{name}: no such file or folder. Check the path.") from None
    except OSError as error:
        raise InputError(f"{name}: cannot be read ({error.strerror or error}).") from error


def unpacked(source: Source) -> Source:
    """What a zip archive or gzip file holds; any other file as it is."""
    if source.location is None:
        return source
    with source.open() as stream:
        magic = stream.read(4)
    if magic in (b"PK\x03\x04", b"PK\x05\x06"):
        return _archive(source, source.location)
    if magic.startswith(b"\x1f\x8b"):
        # The unpacked size is unknown, and a guess will do for showing progress.
        return Source(source.name, partial(_gunzip, source, source.location), source.size * 5)
    return source


def _from_pipe(name: str, pipe: IO[bytes]) -> Source:
    return spooled(name, iter(partial(pipe.read, BLOCK_BYTES), b""))


def _file(path: Path) -> Source:
    return Source.on_disk(str(path), path)


def _folder(path: Path) -> Source:
    files = {}
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not _is_litter(name)]
        for file in (Path(folder, name) for name in names if not _is_litter(name)):
            if file.is_file():
                files[file.relative_to(path).as_posix()] = _file(file)
    return _container(str(path), files)


def _archive(source: Source, location: Path) -> Source:
    try:
        archive = zipfile.ZipFile(location)
    except (*_DAMAGE, OSError) as error:
        raise _damaged(source.name, error) from error
    files = {}
    for member in archive.infolist():
        path = _member_path(member)
        if path and not path.endswith("/") and not any(map(_is_litter, path.split("/"))):
            name = f"{source.name}/{path}"
            files[path] = Source(name, partial(_unzip, name, archive, member), member.file_size)
    if word.BODY in files:
        return spooled(source.name, word.text_of(files[word.BODY]))
    if "xl/workbook.xml" in files:
        raise source.error("this is a spreadsheet. Save it as CSV.")
    return _container(source.name, files)


def _container(name: str, files: dict[str, Source]) -> Source:
    if not files:
        raise InputError(f"{name}: there are no files in it. Export the chat again.")
    return Source(name, size=sum(file.size for file in files.values()), files=dict(sorted(files.items())))


def _is_litter(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith(".") and name not in (".", ".."))


def _member_path(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME_FLAG:
        # Slack writes UTF-8 names without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").removeprefix("./").lstrip("/")


def _unzip(name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
        raise InputError(f"{name}: the archive is encrypted. Unpack it and give the folder.")
    _check_size(name, member.file_size, member.compress_size)
    return io.BufferedReader(_Unpacking(name, partial(archive.open, member), member.compress_size))


def _gunzip(source: Source, location: Path) -> IO[bytes]:
    return io.BufferedReader(_Unpacking(source.name, partial(gzip.open, location), source.size))


def _check_size(name: str, size: int, packed_size: int) -> None:
    if size > min(limits.UNPACKED_BYTES, max(limits.RECORD_BYTES, packed_size * limits.PACKING_RATIO)):
        raise InputError(
            f"{name}: unpacks from {packed_size:,} bytes to {size:,} or more, beyond the limit of "
            f"{limits.PACKING_RATIO} times the packed size or {limits.UNPACKED_BYTES >> 30} GB. "
            "If you trust the archive, unpack it and give the result."
        )


def _damaged(name: str, error: Exception) -> InputError:
    return InputError(f"{name}: the archive is damaged or cut short ({error}). Download it again.")


class _Unpacking(io.RawIOBase):
    """A decompressing stream that enforces the size limits and reports damage as an `InputError`."""

    def __init__(self, name: str, opener: Callable[[], Any], packed_size: int) -> None:
        self._name, self._opener, self._packed_size = name, opener, packed_size
        self._stream: IO[bytes] | None = None
        self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            self._stream = self._stream or self._opener()
            data = self._stream.read(len(buffer))
        except _DAMAGE as error:
            raise _damaged(self._name, error) from error
        self._size += len(data)
        _check_size(self._name, self._size, self._packed_size)
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        if self._stream is not None:
            self._stream.close()
        super().close()
