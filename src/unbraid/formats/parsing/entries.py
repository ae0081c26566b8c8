"""Text in which a header line opens each message, and the lines below go on with it."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from unbraid.formats.context import Context

Header = TypeVar("Header")


def entries(
    lines: Iterable[str], header_in: Callable[[str], Header | None], context: Context
) -> Iterator[tuple[Header, list[str]]]:
    header = None
    below: list[str] = []
    for line in lines:
        if (found := header_in(line)) is not None:
            if header is not None:
                yield header, below
            header, below = found, []
        elif header is not None:
            below.append(line)
        elif line.strip():
            context.skip("lines of heading")
    if header is not None:
        yield header, below
