"""One input as a reader sees it: a file of any encoding, or a folder or archive of them."""

import codecs
import io
import logging
import os
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from itertools import chain
from pathlib import Path, PurePath
from typing import IO, TypeVar

from unbraid.core.errors import InputError
from unbraid.formats import limits
from unbraid.formats.inputs.encodings import LEGACY, SAMPLE_BYTES, decode, encoding_of, telling_part

logger = logging.getLogger(__name__)

HEAD_BYTES = 2**16
BLOCK_BYTES = 2**18
HIDDEN = "hidden files and folders"
_WRONG_SHAPE = (
    LookupError,
    TypeError,
    AttributeError,
    ValueError,
    OverflowError,
    AssertionError,
    RecursionError,
)

T = TypeVar("T")
R = TypeVar("R")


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
        self.is_archived = False
        self.left_out: Counter[str] = Counter()
        """What a folder or archive holds besides its `files`, by the reason for leaving it out."""
        self.encoding: str | None = None
        """Set where it is known. Otherwise it is detected."""
        self._opener = opener
        self._bytes_read = 0
        self._has_warned = False
        self._on_odd: Callable[[InputError], None] | None = None
        self._odd_in_pass = self._odd_reported = 0

    @classmethod
    def on_disk(cls, name: str, location: Path) -> "Source":
        source = cls(name, lambda: location.open("rb"), location.stat().st_size)
        source.location = location
        return source

    def holding(self, files: dict[str, "Source"]) -> "Source":
        """This folder or archive with only some of its files."""
        return Source(self.name, size=sum(file.size for file in files.values()), files=files)

    def again(self) -> "Source":
        """The same file, for a pass in the middle of another. Its odd records are not reported."""
        other = copy(self)
        other.report_odd_records(lambda _: None)
        return other

    @property
    def where(self) -> str:
        return f"{self.name}, {self.unit} {self.place:,}" if self.place else self.name

    def error(self, problem: str) -> InputError:
        """An error that names this file and the place in hand."""
        return InputError(f"{self.where}: {problem}")

    def odd_record(self, problem: str) -> None:
        """Pass over the record in hand: it is reported and counted, once however many passes are made."""
        if self._on_odd is None:
            raise self.error(problem)
        self._odd_in_pass += 1
        if self._odd_in_pass > self._odd_reported:
            self._odd_reported += 1
            self._on_odd(self.error(problem))

    def report_odd_records(self, on_odd: Callable[[InputError], None]) -> None:
        """Until this is called, an odd record is an error."""
        self._on_odd, self._odd_reported = on_odd, 0

    def each(self, convert: Callable[[T], R | None], records: Iterable[T]) -> Iterator[R]:
        """What `convert` makes of each record, unless that is None or the record has another shape."""
        for record in records:
            try:
                result = convert(record)
            except _WRONG_SHAPE as error:
                self.odd_record(f"this record has an unusual shape ({_described(error)}). Mend or remove it.")
            else:
                if result is not None:
                    yield result

    @contextmanager
    def expecting(self, format: str) -> Iterator[None]:
        """Readers trust the shape of their format. A field that is missing or of another type ends here."""
        try:
            yield
        except _WRONG_SHAPE as error:
            raise self.error(
                f"this record does not have the shape of the {format} format ({_described(error)}). "
                "Mend it, export the chat again, or name another --format."
            ) from error

    @property
    def bytes_read(self) -> int:
        return sum(file.bytes_read for file in self.files.values()) or min(self._bytes_read, self.size)

    @property
    def head(self) -> str:
        """The first 64 kB as text. Empty for a folder or a binary file."""
        return "" if self.is_binary else self._sniffed[0]

    @property
    def is_binary(self) -> bool:
        return self._sniffed[1]

    def head_lines(self, count: int = 200) -> list[str]:
        """The first lines that are not blank, cut to a length that is cheap to match."""
        lines = (line[:2000].rstrip("\r") for line in self.head.split("\n"))
        return [line for line in lines if line.strip()][:count]

    def blocks(self, encoding: str | None = None) -> Iterator[str]:
        """The text in pieces of any length, with its own line ends and no byte-order mark."""
        self._odd_in_pass = 0
        text = self._decoded(encoding or self.encoding or self._detected)
        if self._sniffed[2]:
            text = (block.replace("\r", "\n") for block in text)
        return chain([next(text, "").lstrip("\ufeff")], text)

    def mixed_lines(self) -> Iterator[str]:
        """The lines of a log that holds each sender's bytes as they came, in any encoding."""
        if self.live or self.encoding or (data := self._sample()).isascii() or encoding_of(data) != LEGACY:
            return self.lines()
        return (decode(line.encode("latin-1")).lstrip("\ufeff") for line in self.lines("latin-1"))

    def lines(self, encoding: str | None = None) -> Iterator[str]:
        """The lines, cut at LF or CRLF and nowhere else."""
        self.place = pending_length = 0
        pending: list[str] = []
        for block in chain(self.blocks(encoding), [None]):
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

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The same for a library that jumps about in the file: what is packed is first copied to disk."""
        on_disk = self if self.location else spooled(self.name, self.raw_blocks())
        with on_disk.open() as stream:
            yield stream

    def raw_blocks(self) -> Iterator[bytes]:
        with self.open() as stream:
            self._bytes_read = 0
            while block := stream.read(BLOCK_BYTES):
                self._bytes_read += len(block)
                yield block

    def _decoded(self, encoding: str) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(encoding)()
        if encoding == LEGACY and not self.encoding:
            self._warn_once("it is not UTF-8, and is read as Windows-1252. If letters come out wrong")
        for block in chain(self.raw_blocks(), [b""]):
            try:
                text = decoder.decode(block, final=not block)
            except UnicodeDecodeError:
                self._warn_once(f"some bytes are not {encoding}, and are read as \ufffd. If letters are lost")
                decoder.errors = "replace"
                text = decoder.decode(block, final=not block)
            if text:
                yield text

    def _warn_once(self, problem: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            logger.warning("%s: %s, name its encoding with --encoding.", self.name, problem)

    def forget_head(self) -> None:
        """Free the sample of a file that has been read, since a folder may hold thousands."""
        self.__dict__.pop("_sniffed", None)

    def _sample(self) -> bytes:
        with self.open() as stream:
            return stream.read(SAMPLE_BYTES)

    @cached_property
    def _detected(self) -> str:
        return encoding_of(telling_part(self._sample()))

    @cached_property
    def _sniffed(self) -> tuple[str, bool, bool]:
        """The head, whether it is binary, and whether lines end in a bare CR."""
        with self.open() as stream:
            head = stream.read(HEAD_BYTES).decode(self.encoding or self._detected, errors="replace")
        is_binary = "\0" in head and (20 * head.count("\ufffd") > len(head) or "\0" in head[:16])
        bare_cr = "\r" in head[:-1] and "\n" not in head
        return (head.replace("\r", "\n") if bare_cr else head).lstrip("\ufeff"), is_binary, bare_cr


class LiveSource(Source):
    """Lines as they arrive. Its head is the lines that have been `peek`ed at."""

    live = True

    def __init__(self, name: str, lines: Iterable[bytes], encoding: str | None = None) -> None:
        super().__init__(name)
        self._arriving = (decode(line, encoding).rstrip("\r\n").lstrip("\ufeff") for line in lines)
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

    def lines(self, encoding: str | None = None) -> Iterator[str]:
        for line in chain(self._peeked, self._arriving):
            self.place += 1
            yield line


def spooled(name: str, blocks: Iterable[bytes]) -> Source:
    """Copy a pipe to a temporary file, because some formats take two passes."""
    with tempfile.NamedTemporaryFile(prefix="unbraid-", delete=False) as file:
        path = Path(file.name)
        source = Source.on_disk(name, path)
        weakref.finalize(source, path.unlink, missing_ok=True)
        source.size = sum(map(file.write, blocks))
    return source


def container(name: str, members: Iterable[tuple[str, Source]], left_out: Counter[str]) -> Source:
    """A folder or archive. An archive may hold several files under one path."""
    files, uses = {}, Counter[str]()
    for path, file in sorted(members, key=lambda member: member[0]):
        uses[path] += 1
        files[path if uses[path] == 1 else f"{path} ({uses[path]})"] = file
    if not files:
        hidden = " but hidden ones" if left_out[HIDDEN] else ""
        raise InputError(f"{name}: there are no files in it{hidden}. Export the chat again.")
    source = Source(name).holding(files)
    source.left_out = left_out
    return source


def is_hidden(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith(".") and name not in (".", ".."))


def _described(error: Exception) -> str:
    return (
        f"it has no {error}"[:80] if isinstance(error, KeyError) else str(error)[:80] or type(error).__name__
    )
