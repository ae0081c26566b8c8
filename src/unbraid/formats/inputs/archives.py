"""Zip and tar archives, and compressed files. Nothing is ever written under a member's own name."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

from unbraid.core.errors import InputError
from unbraid.formats import limits
from unbraid.formats.inputs.media import is_media
from unbraid.formats.inputs.source import BLOCK_BYTES, HIDDEN, Source, container, is_hidden, spooled
from unbraid.formats.parsing import docx

WORKBOOK = "xl/workbook.xml"
_UTF8_NAME_FLAG = 0x800
_OFFICE_PART = "[Content_Types].xml"
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
_OTHER_ARCHIVES = {b"7z\xbc\xaf\x27\x1c": "7z", b"Rar!\x1a\x07": "RAR", b"\x28\xb5\x2f\xfd": "Zstandard"}
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    OverflowError,
)


def unpacked(source: Source) -> Source:
    """What an archive or a compressed file holds; any other file as it is."""
    start = _start_of(source)
    if decompress := next((each for magic, each in _DECOMPRESSORS.items() if start.startswith(magic)), None):
        source = _decompressed(source, decompress)
        start = _start_of(source)
    if other := next((name for magic, name in _OTHER_ARCHIVES.items() if start.startswith(magic)), None):
        raise source.error(f"this is a {other} archive. Unpack it and give the result.")
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip(source)
    if start[257:263] in (b"ustar\x00", b"ustar "):
        _refuse_nesting(source)
        return _tar(source)
    return source


def _start_of(source: Source) -> bytes:
    with source.open() as stream:
        return stream.read(263)


def _refuse_nesting(source: Source) -> None:
    if source.is_archived:
        raise source.error("this is an archive inside an archive. Unpack the outer one and give the folder.")


def _decompressed(packed: Source, decompress: Callable[[IO[bytes]], Any]) -> Source:
    def blocks() -> Iterator[bytes]:
        with packed.open() as stream:
            yield from _blocks(packed.name, partial(decompress, stream), packed.size)

    # The unpacked size is unknown, and a guess will do for showing progress.
    source = Source(packed.name, lambda: io.BufferedReader(_Stream(blocks())), packed.size * 5)
    source.is_archived = packed.is_archived
    return source


def _zip(source: Source) -> Source:
    on_disk = source if source.location else spooled(source.name, source.raw_blocks())
    assert on_disk.location
    try:
        archive = zipfile.ZipFile(on_disk.location)
    except _DAMAGE as error:
        raise _damaged(source.name, error) from error

    def opened(name: str, member: zipfile.ZipInfo) -> IO[bytes]:
        if member.flag_bits & 1:
            raise InputError(f"{name}: the archive is encrypted. Unpack it and give the folder.")
        _check_size(name, member.file_size, min(member.compress_size, on_disk.size))
        return io.BufferedReader(_Stream(_blocks(name, partial(archive.open, member), member.compress_size)))

    _check_size(source.name, sum(member.file_size for member in archive.infolist()), on_disk.size)
    members = _Members(source.name)
    for member in archive.infolist():
        if path := members.path_of(_zipped_name(member)):
            members.add(path, partial(opened, f"{source.name}/{path}", member), member.file_size)
    files = dict(members.files)
    if docx.BODY in files:
        text = spooled(source.name, docx.text_of(files[docx.BODY]))
        text.encoding = "utf-8"
        return text
    if WORKBOOK in files:
        return on_disk
    if _OFFICE_PART not in files:
        _refuse_nesting(source)
    return container(source.name, members.files, members.left_out)


def _zipped_name(member: zipfile.ZipInfo) -> str:
    if not member.flag_bits & _UTF8_NAME_FLAG:
        # Slack writes UTF-8 names without saying so.
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _tar(source: Source) -> Source:
    """A compressed tar has no index, so all but its media are copied to one temporary file."""
    members = _Members(source.name)

    def part(start: int, size: int) -> Iterator[bytes]:
        with copy.open() as stream:
            stream.seek(start)
            for left in range(size, 0, -BLOCK_BYTES):
                yield stream.read(min(left, BLOCK_BYTES))

    def opened(start: int, size: int) -> IO[bytes]:
        return io.BufferedReader(_Stream(part(start, size)))

    def contents() -> Iterator[bytes]:
        start = 0
        try:
            with (
                source.open() as stream,
                tarfile.open(fileobj=stream, mode="r|", errors="replace") as archive,
            ):
                for member in archive:
                    if member.isdir() or not (path := members.path_of(member.name)):
                        continue
                    if not member.isreg():
                        members.left_out["links and special files"] += 1
                        continue
                    size = 0 if is_media(PurePosixPath(path)) else member.size
                    _check_size(source.name, start + size, source.size)
                    members.add(path, partial(opened, start, size), size)
                    if size and (file := archive.extractfile(member)):
                        yield from iter(partial(file.read, BLOCK_BYTES), b"")
                    start += size
        except _DAMAGE as error:
            raise _damaged(source.name, error) from error

    copy = spooled(source.name, contents())
    return container(source.name, members.files, members.left_out)


class _Members:
    def __init__(self, archive: str) -> None:
        self._archive = archive
        self.files: list[tuple[str, Source]] = []
        self.left_out: Counter[str] = Counter()

    def path_of(self, name: str) -> str | None:
        """None for a folder or a hidden file."""
        path = name.replace("\\", "/").removeprefix("./").lstrip("/")
        if not path or path.endswith("/"):
            return None
        if any(map(is_hidden, path.split("/"))):
            self.left_out[HIDDEN] += 1
            return None
        return path

    def add(self, path: str, opener: Callable[[], IO[bytes]], size: int) -> None:
        file = Source(f"{self._archive}/{path}", opener, size)
        file.is_archived = True
        self.files.append((path, file))


def _blocks(name: str, opener: Callable[[], IO[bytes]], packed_size: int) -> Iterator[bytes]:
    """Decompress within the size limits, and report damage as an `InputError`."""
    size = 0
    try:
        with opener() as stream:
            while block := stream.read(2**16):
                size += len(block)
                _check_size(name, size, packed_size)
                yield block
    except NotImplementedError:
        raise InputError(f"{name}: packed by an unusual method. Unpack it and give the folder.") from None
    except _DAMAGE as error:
        raise _damaged(name, error) from error


def _check_size(name: str, size: int, packed_size: int) -> None:
    if size > min(limits.UNPACKED_BYTES, max(limits.RECORD_BYTES, packed_size * limits.PACKING_RATIO)):
        raise InputError(
            f"{name}: unpacks from {packed_size:,} bytes to {size:,} or more, beyond the limit of "
            f"{limits.PACKING_RATIO} times the packed size or {limits.UNPACKED_BYTES >> 30} GB. "
            "If you trust the archive, unpack it and give the result."
        )


def _damaged(name: str, error: Exception) -> InputError:
    return InputError(f"{name}: the archive is damaged or cut short ({error}). Download it again.")


class _Stream(io.RawIOBase):
    """Blocks as a file."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size
