"""Delimited text as spreadsheets and scripts save it."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from unbraid.formats import limits
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.records import find_columns, plain_name

DELIMITERS = ",;\t|"
_TITLE_LINES = 20


@dataclass(frozen=True)
class Header:
    line: int
    """How many lines stand above it."""
    delimiter: str
    names: list[str]


def find_header(source: Source, score: Callable[[list[str]], float]) -> Header | None:
    """The row near the top, under any delimiter, with the highest score above zero."""
    best, best_score = None, 0.0
    for number, line in enumerate(source.head.split("\n", _TITLE_LINES)[:_TITLE_LINES]):
        for delimiter in DELIMITERS:
            try:
                cells = next(csv.reader([line.rstrip("\r")], delimiter=delimiter, skipinitialspace=True))
            except csv.Error:
                continue
            names = [cell.strip() for cell in cells]
            if (points := score(names)) > best_score:
                best, best_score = Header(number, delimiter, names), points
    return best


def header_with(source: Source, *names: str, optional: Sequence[str] = ()) -> Header | None:
    """A platform's own header, spelled its own way again after whatever a spreadsheet did to it."""
    if source.head.lstrip()[:1] in "{[<":
        return None
    spellings = {plain_name(name): name for name in (*names, *optional)}
    header = find_header(source, lambda cells: set(map(plain_name, names)) <= set(map(plain_name, cells)))
    return header and replace(header, names=[spellings.get(plain_name(name), name) for name in header.names])


def read_rows(source: Source, header: Header, context: Context | None = None) -> Iterator[dict[str, str]]:
    """The rows below the header. What is passed over is counted in `context`, if there is one."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_BYTES))
    lines = source.lines()
    titles = sum(bool(line.strip(DELIMITERS + " ")) for line in islice(lines, header.line + 1)) - 1
    if context:
        context.skip("lines above the header", titles)
    names, delimiter, width = header.names, header.delimiter, len(header.names)
    needed = max(index for index, name in enumerate(names, 1) if name)
    # Tab-separated text often has no quoting at all, so that a quotation mark is just a character.
    unquoted = delimiter == "\t" and not _quotes_properly(source, width)
    padded = f"{delimiter} " in source.head.split("\n", header.line + 1)[header.line]
    rows = csv.reader(
        (line + "\n" for line in lines),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        strict=True,
        skipinitialspace=padded,
    )
    start = source.place + 1
    try:
        for row in _well_quoted(rows, source):
            end, source.place = source.place, start
            if not "".join(row).strip():
                pass
            elif len(row) > width and "".join(row[width:]).strip():
                source.odd_record(
                    f"the row has {len(row)} cells and the header {width}. "
                    f"Put double quotes around text that holds {delimiter!r}."
                )
            elif len(row) < needed and not _lacks_only_extras(names[len(row) :]):
                source.odd_record(
                    f"the row has {len(row)} of the header's {width} cells, so it is broken or cut short. "
                    "Mend it, and put double quotes around text that spans lines."
                )
            elif row == names and width > 1:
                if context:
                    context.skip("repeated headers")
            else:
                yield dict(zip(names, row + [""] * (width - len(row)), strict=False))
            source.place, start = end, end + 1
    except csv.Error as error:
        source.place = start
        raise source.error(
            f"the row is broken or cut short ({error}). Close its quotation marks and double any inside "
            "the text."
        ) from None


def _well_quoted(rows: Iterator[list[str]], source: Source) -> Iterator[list[str]]:
    """A stray quotation mark within one line spoils that row alone, which comes back empty."""
    while True:
        start = source.place + 1
        try:
            yield next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            if source.place != start or "end of data" in str(error):
                raise
            source.odd_record(f"the row is broken ({error}). Double the quotation marks inside its text.")
            yield []


def _lacks_only_extras(absent: list[str]) -> bool:
    """Some writers leave out empty cells at the end of a row; the message itself must be there."""
    return not {"text", "speaker", "time"} & find_columns(absent).keys()


def _quotes_properly(source: Source, width: int) -> bool:
    """Not if the quoting is broken, or if a quoted cell would swallow whole rows."""
    try:
        for row in csv.reader(source.head.splitlines(keepends=True), delimiter="\t", strict=True):
            if width > 1 and any(
                line.count("\t") == width - 1 for cell in row for line in cell.split("\n")[1:]
            ):
                return not all(line.count("\t") == width - 1 for line in source.head_lines()[1:-1])
    except csv.Error as error:
        return "end of data" in str(error) and source.size > len(source.head.encode())
    return True
