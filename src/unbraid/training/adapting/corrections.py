"""A file of links that a person has checked."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from unbraid.archive.reading import corrected_records
from unbraid.formats import Reading
from unbraid.formats.archive_file import is_archive
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.table import find_header, read_rows
from unbraid.text.escaping import from_spreadsheet

_SHAPE = (
    "Give CSV or JSON Lines with `id` and `parent` (empty where a thread starts), and optionally `channel`."
)


@dataclass(frozen=True)
class Correction:
    id: str
    parent: str | None
    channel: str | None
    where: str
    """The file and line that it came from."""


def read_corrections(path: Path) -> list[Correction]:
    """Other columns are ignored, so a corrected analysis file will do."""
    source = Source.on_disk(str(path), path)
    corrections = []
    for row in _rows(source):
        cells = {name.lower(): value for name, value in row.items()}
        if _text(cells.get("id")) is None or "parent" not in cells:
            raise source.error(f"the record lacks `id` or `parent`. {_SHAPE}")
        own, parent, channel = (_text(cells.get(name)) for name in ("id", "parent", "channel"))
        corrections.append(Correction(own or "", parent, channel, source.where))
    if not corrections:
        raise source.error(f"there are no links in it. {_SHAPE}")
    return corrections


def archived_corrections(reading: Reading) -> list[Correction]:
    """The links that readers corrected in the archives among the inputs."""
    return [
        Correction(record.id, record.parent, record.channel, path)
        for path in filter(is_archive, reading.paths)
        for record in corrected_records(path, reading.options)
    ]


def _rows(source: Source) -> Iterator[dict[str, Any]]:
    if source.head.lstrip().startswith("{"):
        for line in filter(str.strip, source.lines()):
            try:
                yield dict(orjson.loads(line))
            except (ValueError, TypeError):
                raise source.error(f"this is not a JSON object. {_SHAPE}") from None
    elif header := find_header(source, lambda names: {"id", "parent"} <= {name.lower() for name in names}):
        for row in read_rows(source, header):
            yield {name: from_spreadsheet(cell) for name, cell in row.items()}
    else:
        raise source.error(f"no header names `id` and `parent`. {_SHAPE}")


def _text(value: object) -> str | None:
    return None if value is None else str(value).strip() or None
