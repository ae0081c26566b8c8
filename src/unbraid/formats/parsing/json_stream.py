"""Walk a JSON document of any size one record at a time, and say where it breaks."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

import orjson

from unbraid.core.errors import InputError
from unbraid.formats import limits
from unbraid.formats.inputs.source import Source

_DECODER = json.JSONDecoder(strict=False)
_NOT_SPACE = re.compile(r"[^ \t\r\n\ufeff]")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.DOTALL)
_KEY = re.compile(r'"([\w. -]{1,40})"\s*+:')
_NEXT_KEY = re.compile(r'\s*+,?\s*+"([^"]*)"\s*:\s*')
_LONGEST_TOKEN = len(r"\ud83d\ude00") + 1
_BEFORE_OBJECT = re.compile(r"\s*,\s*(?=\{)")
_TOO_DEEP = (
    f"the JSON is nested beyond the limit of {limits.NESTING} levels. Check that this is a chat export."
)
_DEPTH_CHANGE = {"[": 1, "{": 1, "]": -1, "}": -1}


class JsonCursor:
    """A position in a document. Enter containers with `fields` and `items`; take the rest with `value`.

    Each record is parsed whole by the standard library's decoder. ijson would not do: it runs half an
    emoji into the next letter, refuses NaN, crashes on a very long number and gives no position for a fault.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._blocks = source.blocks()
        self._text = ""
        self._at = 0
        self._counted = 0
        self._line = 1
        self._column_offset = 0

    def peek(self) -> str:
        """The next character that is not white space; "" at the end."""
        while (found := _NOT_SPACE.search(self._text, self._at)) is None:
            self._at = len(self._text)
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def value(self) -> Any:
        if not self._text.startswith("{", self._at):
            self.peek()
        self._note_line(self._at)
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                in_string = error.msg.startswith("Unterminated")
                if not (in_string or error.pos > len(self._text) - _LONGEST_TOKEN):
                    raise self._broken(error.msg, error.pos) from None
                if not self._read_more():
                    is_closed = not in_string and self._text.rstrip().endswith(("}", "]"))
                    cut = not is_closed or not self._text[error.pos :].strip()
                    raise self._broken(error.msg, error.pos, cut) from None
            except RecursionError:
                raise self._source.error(_TOO_DEEP) from None
            except ValueError:
                raise self._broken("a number is too long", self._at) from None
            else:
                # A number at the edge of the buffer may go on in the next block.
                start = self._at
                if end < len(self._text) - 2 or not isinstance(value, int | float) or not self._read_more():
                    if _is_too_deep(self._text, start, end):
                        raise self._source.error(_TOO_DEEP)
                    self._at = end
                    return value

    def fields(self) -> Iterator[str]:
        """The keys of the object here. Take or `skip` each one's value before asking for the next."""
        for _ in self._members("{", "}"):
            if self.peek() != '"':
                raise self._broken("expected a name in double quotes", self._at, cut=not self.peek())
            key = self.value()
            self._expect(":")
            yield key

    def items(self) -> Iterator[None]:
        """Stop before each item of the array here."""
        return self._members("[", "]")

    def records(self) -> Iterator[dict[str, Any]]:
        """The objects of the array here."""
        return only_records((self.value() for _ in self.items()), self._source)

    def items_under(self, name: str) -> Iterator[None]:
        """Stop before each item of one array in the object here, passing over the rest."""
        for key in self.fields():
            if key == name and self.peek() != "n":  # An empty array may be written as null.
                yield from self.items()
            else:
                self.skip()

    def records_under(self, name: str) -> Iterator[dict[str, Any]]:
        return only_records((self.value() for _ in self.items_under(name)), self._source)

    def skip(self, levels: int = 3) -> None:
        """Pass over a value without holding the whole of it."""
        opening = self.peek()
        if levels and opening in ("{", "["):
            for _ in self.fields() if opening == "{" else self.items():
                self.skip(levels - 1)
        else:
            self.value()

    def finish(self) -> None:
        if self.peek():
            raise self._broken("more follows the end of the document", self._at)

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while self.peek() != closing:
            yield
            while comma := _BEFORE_OBJECT.match(self._text, self._at):  # the usual case, kept quick
                self._at = comma.end()
                yield
            if self.peek() != closing:
                self._expect(",")
        self._at += 1

    def _expect(self, character: str) -> None:
        found = self.peek()
        if found != character:
            raise self._broken(f"expected {character!r}", self._at, cut=not found)
        self._at += 1

    def _read_more(self) -> bool:
        """Double what is in hand, so that a long record is parsed only a few times."""
        held = len(self._text) - self._at
        if held > limits.RECORD_BYTES:
            raise self._source.too_long()
        pieces, length = [], 0
        for block in self._blocks:
            pieces.append(block)
            length += len(block)
            if length > held:
                break
        if length:
            self._note_line(self._at)
            self._column_offset = self._column(self._at) - 1
            self._text = "".join([self._text[self._at :], *pieces])
            self._at = self._counted = 0
        return length > 0

    def _note_line(self, position: int) -> None:
        self._line += self._text.count("\n", self._counted, position)
        self._counted = position
        self._source.place = self._line

    def _column(self, position: int) -> int:
        line_start = self._text.rfind("\n", 0, position)
        return position - line_start + (self._column_offset if line_start < 0 else 0)

    def _broken(self, fault: str, position: int, cut: bool = False) -> InputError:
        position = len(self._text) if cut else position
        self._note_line(position)
        column = f"column {self._column(position):,}"
        if cut:
            return self._source.error(f"the JSON is cut short at {column}. Export or download it again.")
        return self._source.error(f"the JSON is broken at {column} ({fault}). Mend it or export it again.")


def json_lines(source: Source) -> Iterator[Any]:
    """One value a line."""
    for line in source.lines():
        if not line or line.isspace():
            continue
        if _is_too_deep(line, 0, len(line)):
            if not source.live:
                raise source.error(_TOO_DEEP)
            source.odd_record(_TOO_DEEP)
            continue
        try:
            value = orjson.loads(line)
        except orjson.JSONDecodeError:
            try:  # The standard library also takes NaN and half an emoji.
                value = _DECODER.decode(line.rstrip().removesuffix(","))
            except ValueError as error:
                fault = (
                    f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
                )
                source.odd_record(
                    f"the line is broken or cut short, and is not JSON ({fault}). Mend or remove it."
                )
                continue
        yield value


def json_values(source: Source) -> Iterator[Any]:
    """The values in a file of JSON Lines or of indented objects, or the items of its one array."""
    if source.live or is_json_lines(source):
        yield from json_lines(source)
        return
    cursor = JsonCursor(source)
    while opening := cursor.peek():
        for _ in cursor.items() if opening == "[" else [None]:
            yield cursor.value()


def is_json_lines(source: Source) -> bool:
    line, *below = [line for line in source.head.split("\n", 20)[:20] if line.strip()] or [""]
    if not below:
        return False
    # The first line may itself be the broken one.
    return _is_json(line) or (
        not line.rstrip().endswith("[") and all(each[0] == "{" and _is_json(each) for each in below[:2])
    )


def json_records(source: Source) -> Iterator[dict[str, Any]]:
    return only_records(json_values(source), source)


def only_records(values: Iterable[Any], source: Source) -> Iterator[dict[str, Any]]:
    for value in values:
        if isinstance(value, dict):
            yield value
        else:
            source.odd_record(f"expected a JSON object and found {str(value)[:40]!r}. Mend or remove it.")


def head_keys(source: Source) -> set[str]:
    """The keys, at any depth, in the head of a file that starts as JSON; otherwise none."""
    return set(_KEY.findall(source.head)) if re.match(r'[\s\[]*+\{\s*["}]', source.head) else set()


def first_record(source: Source) -> dict[str, Any]:
    """The first object, as far as the head shows it: a value that is cut off is None."""
    head = source.head
    record: dict[str, Any] = {}
    opening = re.match(r"\s*(?:\[\s*)?\{", head)
    position = opening.end() if opening else len(head)
    with suppress(ValueError, RecursionError):
        while key := _NEXT_KEY.match(head, position):
            record[key[1]] = None
            record[key[1]], position = _DECODER.raw_decode(head, key.end())
    return record


def _is_json(line: str) -> bool:
    try:
        return _DECODER.decode(line) is not None
    except (ValueError, RecursionError):
        return False


def _is_too_deep(text: str, start: int, end: int) -> bool:
    if (
        end - start <= limits.NESTING
        or text.count("[", start, end) + text.count("{", start, end) <= limits.NESTING
    ):
        return False
    changes = (_DEPTH_CHANGE.get(token[0], 0) for token in _STRING_OR_BRACKET.finditer(text, start, end))
    return any(depth > limits.NESTING for depth in accumulate(changes))
