"""Files of predictions, so that a slow model runs once and any other system can be scored.

Our format is JSON Lines: a header, then an object for each log or dialogue. Links may also come in the
format of the IRC corpus's own tools, a `NAME:parent reply -` line for each.
"""

import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TextIO, TypeVar

import orjson

from unbraid.core.errors import InputError
from unbraid.corpora.dialogues import relation_name
from unbraid.corpora.labelled import Arc, Dialogue, TangledLog
from unbraid.metrics.predicting import UNLABELLED, Linking

logger = logging.getLogger(__name__)

FORMAT = "unbraid-predictions"
VERSION = 1
_GRAPH_LINE = re.compile(
    r"(?:.*[/\\])?(.+?)(?:\.(?:annotation|ascii|raw|tok)\.txt)?:\s*(\d+)\s+(\d+)(?:\s+-)?"
)
_REMEDY = "docs/research/benchmarks.md describes the format."

P = TypeVar("P")
Items = Sequence[TangledLog | Dialogue]


@dataclass(frozen=True)
class Codec(Generic[P]):
    """How the prediction for one log or dialogue is stored, as a list under `key`."""

    key: str
    shape: str
    encode: Callable[[P], list[Any]]
    check: Callable[[Any, int], Any]
    """An entry in its full form, given the number of messages. Raises ValueError or TypeError."""
    build: Callable[[list[Any]], P]


def write_predictions(
    file: TextIO, codec: Codec[P], items: Items, predictions: Sequence[P], about: Mapping[str, Any]
) -> None:
    lines = [
        {"name": item.name, codec.key: codec.encode(prediction)}
        for item, prediction in zip(items, predictions, strict=True)
    ]
    for line in [{"format": FORMAT, "version": VERSION, **about}, *lines]:
        print(orjson.dumps(line).decode(), file=file)


def write_graph(file: TextIO, items: Items, predictions: Sequence[Any], reply_first: bool = False) -> None:
    """Links for the IRC corpus's own scorer, which has no place for confidences and takes either order."""
    for item, linking in zip(items, predictions, strict=True):
        for parent, reply, *_ in LINKS.encode(linking):
            first, second = (reply, parent) if reply_first else (parent, reply)
            print(f"{item.name}:{first} {second} -", file=file)


def read_predictions(path: Path, codec: Codec[P], items: Items, about: Mapping[str, Any]) -> list[P]:
    """One prediction for each of `items`. A header must agree with `about` wherever both have a key."""
    sizes = {item.name: len(item.messages) for item in items}
    entries: dict[str, list[Any]] = {}
    for place, line in _lines(path):
        try:
            record = _record(line, codec.key)
            if "format" in record:
                _check_header(place, record, about)
                continue
            name = record["name"]
            if name not in sizes:
                raise InputError(f"{place}: '{name}' is not in this split of the corpus. Check --split.")
            entries.setdefault(name, []).extend(codec.check(each, sizes[name]) for each in record[codec.key])
        except (ValueError, TypeError, KeyError) as error:
            detail = f" ({error})" if isinstance(error, _OutOfRange) else ""
            raise InputError(f"{place}: expected {codec.shape}{detail}. {_REMEDY}") from None
    if missing := [name for name in sizes if name not in entries]:
        raise InputError(
            f"{path} has no predictions for {len(missing)} of the {len(sizes)} logs or dialogues, "
            f"such as '{missing[0]}'. Predict the whole split."
        )
    predictions = [codec.build(entries[name]) for name in sizes]
    _warn_of_gaps(path, items, predictions)
    return predictions


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Name a file of predictions.") from None
    # Windows PowerShell redirects output as UTF-16.
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    for number, line in enumerate(content.decode(encoding, errors="replace").split("\n"), 1):
        if line.strip() and not line.startswith("#"):
            yield f"{path}, line {number}", line.strip()


def _record(line: str, key: str) -> dict[str, Any]:
    if line.startswith("{"):
        return orjson.loads(line)
    if key == LINKS.key and (match := _GRAPH_LINE.fullmatch(line)):
        return {"name": match[1], key: [[int(match[2]), int(match[3])]]}
    raise ValueError(line)


def _check_header(place: str, header: Mapping[str, Any], about: Mapping[str, Any]) -> None:
    if (header["format"], header.get("version")) != (FORMAT, VERSION):
        raise InputError(
            f"{place}: this is not version {VERSION} of {FORMAT}. Upgrade unbraid, or predict again."
        )
    for key, wanted in about.items():
        if header.get(key, wanted) != wanted:
            raise InputError(
                f"{place}: these predictions were made with {key} = {header[key]}, not {wanted}. "
                "Give the options that they were saved with."
            )


def _warn_of_gaps(path: Path, items: Items, predictions: Sequence[object]) -> None:
    gaps = sum(
        len(item.threads.keys() - prediction.parents.keys())
        for item, prediction in zip(items, predictions, strict=True)
        if isinstance(item, TangledLog) and isinstance(prediction, Linking)
    )
    if gaps:
        logger.warning(
            "%s has no link for %d labelled messages; each is taken to start a thread.", path, gaps
        )


class _OutOfRange(ValueError):
    pass


def _position(value: Any, size: int) -> int:
    if type(value) is not int or not 0 <= value < size:
        raise _OutOfRange(f"{value!r} is not a position from 0 to {size - 1}")
    return value


def _check_link(entry: Any, size: int) -> tuple[int, int, float | None]:
    first, second, confidence = entry if len(entry) == 3 else (*entry, None)
    if confidence is not None and not 0 <= confidence <= 1:
        raise _OutOfRange(f"{confidence} is not a confidence from 0 to 1")
    parent, reply = sorted((_position(first, size), _position(second, size)))
    return parent, reply, confidence


def _encode_links(linking: Linking) -> list[Any]:
    return [
        [parent, reply, linking.confidence.get(reply)]
        for reply, parents in linking.parents.items()
        for parent in parents
    ]


def _build_linking(entries: list[Any]) -> Linking:
    linking = Linking()
    for parent, reply, confidence in sorted(entries, key=lambda entry: entry[0]):
        linking.parents.setdefault(reply, []).append(parent)
        if confidence is not None:
            linking.confidence[reply] = confidence
    return linking


def _check_arc(entry: Any, size: int) -> Arc:
    head, dependent, relation = entry if len(entry) == 3 else (*entry, None)
    return Arc(_position(head, size), _position(dependent, size), relation_name(str(relation or UNLABELLED)))


LINKS: Codec[Linking] = Codec(
    "links",
    """'NAME:parent reply -' or {"name": ..., "links": [[parent, reply, confidence], ...]}""",
    _encode_links,
    _check_link,
    _build_linking,
)
ARCS: Codec[list[Arc]] = Codec(
    "arcs",
    '{"name": ..., "arcs": [[head, dependent, relation], ...]}',
    lambda arcs: [[arc.head, arc.dependent, arc.relation or None] for arc in arcs],
    _check_arc,
    list,
)
BOUNDARIES: Codec[list[int]] = Codec(
    "boundaries", '{"name": ..., "boundaries": [position, ...]}', list, _position, sorted
)
