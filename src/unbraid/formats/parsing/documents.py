"""The parts of a JSON export that is one object around a long list."""

from collections.abc import Iterator
from typing import Any

from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.json_stream import JsonCursor


def listed(file: Source, *names: str) -> Iterator[Any]:
    """The items under any of these keys, in one document or several. A bare list is its own items."""
    cursor = JsonCursor(file)
    while opening := cursor.peek():
        if opening == "[":
            yield from (cursor.value() for _ in cursor.items())
            continue
        for key in cursor.fields():
            if key in names and cursor.peek() == "[":
                yield from (cursor.value() for _ in cursor.items())
            else:
                cursor.skip()


def named(file: Source, *names: str) -> dict[str, Any]:
    """Some small values of the outer object, wherever in the file they stand."""
    cursor = JsonCursor(file)
    found: dict[str, Any] = {}
    for key in cursor.fields() if cursor.peek() == "{" else ():
        if key not in names:
            cursor.skip(levels=1)
            continue
        found[key] = cursor.value()
        if len(found) == len(names):
            break
    return found
