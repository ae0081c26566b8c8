"""One input as a reader sees it: a file of any encoding, or a folder or archive of them."""

import codecs
import io
import logging
import os
import re
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path, PurePath
from typing import IO

from unbraid.core.errors import InputError
from unbraid.formats import limits

logger = logging.getLogger(__name__)

HEAD_BYTES = 2**16
BLOCK_BYTES = 2**18
_LEGACY = "unbraid-windows-1252"
_CONTROL_BYTES = re.compile(rb"[\x00\x05\x06\x0e\x10\x12-\x15\x17-\x1a]")


class Source:
    """A file that can be read more than once, or a folder or archive whose `files` are such files."""

    live = False
    """The lines arrive one at a time and can be read only once."""

    def __init__(
        self,
        name: str,
        opener: Callable[[], IO[bytes]] = io.BytesIO,
        size: int = 0,
        files: dict[str, "Source"] | None = None,
    ) -> None:
        self.name = name
        self.path = PurePath(os.path.abspath(name))  # noqa: PTH100 (links are not followed)
        self.size = size
        self.files = files or {}
        """By relative path with forward slashes. Empty for a plain file."""
        self.place = 0
        """The number of the line or record in hand, for error messages. `lines` keeps it current."""
        self.unit = "line"
        self.title = ""
        """A reader may set this to name the channel of the messages that name none."""
        self.location: Path | None = None
        """Where the bytes lie on disk, unless they are in an archive."""
        self._opener = opener
        self._bytes_read = 0
        self._is_utf8 = True

    @classmethod
    def on_disk(cls, name: str, location: Path) -> "Source":
        source = cls(name, lambda: location.open("rb"), location.stat().st_size)
        source.location = location
        return source

    @property
    def where(self) -> str:
        return f"{self.name}, {self.unit} {self.place:,}" if self.place else self.name

    def error(self, problem: str) -> InputError:
        """An error that names this file and the place in hand."""
        return InputError(f"{self.where}: {problem}")

    @contextmanager
    def expecting(self, format: str) -> Iterator[None]:
        """Readers trust the shape of their format. A field that is missing or of another type ends here."""
        try:
            yield
        except (LookupError, TypeError, AttributeError, ValueError, OverflowError, AssertionError) as error:
            raise self.error(
                f"this record does not have the shape of the {format} format ({type(error).__name__}: "
                f"{str(error)[:80]}). Mend it, export the chat again, or name another --format."
            ) from error

    @property
    def bytes_read(self) -> int:
        return sum(file.bytes_read for file in self.files.values()) or min(self._bytes_read, self.size)

    @property
    def head(self) -> str:
        """The first 64 kB as text. Empty for a folder or a binary file."""
        return self._sniffed[0]

    @property
    def is_binary(self) -> bool:
        return self._sniffed[1] == "binary"

    def head_lines(self, count: int = 200) -> list[str]:
        """The first lines that are not blank, cut to a length that is cheap to match."""
        lines = (line[:2000].rstrip("\r") for line in self.head.split("\n"))
        return [line for line in lines if line.strip()][:count]

    def blocks(self) -> Iterator[str]:
        """The text in pieces of any length, with its own line ends and no byte-order mark."""
        encoding = self._sniffed[1]
        raw = self._raw_blocks()
        text: Iterator[str]
        if encoding.startswith(("utf-16", "utf-32")):
            text = codecs.iterdecode(raw, encoding, errors="replace")
        else:
            text = self._decoded(raw)
        if self._sniffed[2]:
            text = (block.replace("\r", "\n") for block in text)
        return chain([next(text, "").lstrip("\ufeff")], text)

    def lines(self) -> Iterator[str]:
        """The lines, cut at LF or CRLF and nowhere else."""
        self.place = pending_length = 0
        pending: list[str] = []
        for block in chain(self.blocks(), [None]):
            if block is None:
                lines = ["".join(pending)] if pending_length else []
            elif "\n" in block:
                *lines, rest = "".join([*pending, block]).split("\n")
                pending, pending_length = [rest], len(rest)
            else:
                pending.append(block)
                pending_length += len(block)
                if pending_length > limits.RECORD_BYTES:
                    self.place += 1
                    raise self.too_long()
                continue
            for line in lines:
                self.place += 1
                yield line.rstrip("\r").lstrip("\ufeff")

    def too_long(self) -> InputError:
        return self.error(
            f"one line or record is longer than the limit of {limits.RECORD_BYTES >> 20} MB. "
            "Check that this is a chat export, or remove that record."
        )

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes as they are stored."""
        try:
            with self._opener() as stream:
                yield stream
        except OSError as error:
            raise InputError(f"{self.name}: cannot be read ({error.strerror or error}).") from error

    def _raw_blocks(self) -> Iterator[bytes]:
        with self.open() as stream:
            self._bytes_read = 0
            while block := stream.read(BLOCK_BYTES):
                self._bytes_read += len(block)
                yield block

    def _decoded(self, blocks: Iterable[bytes]) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder("utf-8")()
        for block in chain(blocks, [b""]):
            try:
                text = decoder.decode(block, final=not block)
            except UnicodeDecodeError:
                if self._is_utf8:
                    logger.warning(
                        "%s: some bytes are not UTF-8 and are read as Windows-1252. "
                        "If letters come out wrong, save the file as UTF-8.",
                        self.name,
                    )
                self._is_utf8, decoder.errors = False, _LEGACY
                text = decoder.decode(block, final=not block)
            if text:
                yield text

    def forget_head(self) -> None:
        """Free the sample of a file that has been read, since a folder may hold thousands."""
        self.__dict__.pop("_sniffed", None)

    @cached_property
    def _sniffed(self) -> tuple[str, str, bool]:
        """The head, the encoding, and whether lines end in a bare CR."""
        with self.open() as stream:
            start = stream.read(HEAD_BYTES)
        encoding = _wide_encoding(start)
        if encoding:
            head = start.decode(encoding, errors="replace")
        elif _looks_binary(start):
            return "", "binary", False
        else:
            encoding, head = "utf-8", decode(start)
        bare_cr = "\r" in head[:-1] and "\n" not in head
        return (head.replace("\r", "\n") if bare_cr else head).lstrip("\ufeff"), encoding, bare_cr


class LiveSource(Source):
    """Lines as they arrive. Its head is the lines that have been `peek`ed at."""

    live = True

    def __init__(self, name: str, lines: Iterable[bytes]) -> None:
        super().__init__(name)
        self._arriving = (decode(line).rstrip("\r\n").lstrip("\ufeff") for line in lines)
        self._peeked: list[str] = []

    def peek(self) -> bool:
        """Wait for one more line that is not blank; False at the end."""
        for line in self._arriving:
            self._peeked.append(line)
            if line.strip():
                return True
        return False

    @property
    def head(self) -> str:
        return "\n".join(self._peeked)

    def lines(self) -> Iterator[str]:
        for line in chain(self._peeked, self._arriving):
            self.place += 1
            yield line


def spooled(name: str, blocks: Iterable[bytes]) -> Source:
    """Copy a pipe to a temporary file, because some formats take two passes."""
    with tempfile.NamedTemporaryFile(prefix="unbraid-", delete=False) as copy:
        path = Path(copy.name)
        source = Source.on_disk(name, path)
        weakref.finalize(source, path.unlink, missing_ok=True)
        source.size = sum(map(copy.write, blocks))
    return source


def decode(data: bytes) -> str:
    """UTF-8, with Windows-1252 for the bytes that are not: old logs change encoding from line to line."""
    return data.decode(errors=_LEGACY)


def _as_legacy(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", errors="replace"), error.end


codecs.register_error(_LEGACY, _as_legacy)


def _wide_encoding(start: bytes) -> str | None:
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        if start.startswith("\ufeff".encode(encoding)):
            return encoding
    # Without a mark, UTF-16 shows by the zero byte beside each digit, space and Latin letter.
    even, odd, quarter = start[:4096:2].count(0), start[1:4096:2].count(0), len(start[:4096]) / 8
    if odd > quarter and even < odd / 20:
        return "utf-16-le"
    if even > quarter and odd < even / 20:
        return "utf-16-be"
    return None


def _looks_binary(start: bytes) -> bool:
    # A crash leaves a run of zero bytes in a log, so each run counts once.
    controls = len(_CONTROL_BYTES.findall(re.sub(rb"\x00+", b"\x00", start[:8192])))
    only_zeros = bool(start) and not start.strip(b"\x00")
    return only_zeros or start.startswith(b"SQLite format 3") or controls > max(2, len(start[:8192]) / 60)
