"""A ConvoKit corpus: its folder, or `utterances.jsonl` alone."""

import json
from collections.abc import Iterator
from typing import Any

from unbraid.core.disk_map import DiskMap
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.calendars import Calendar
from unbraid.formats.dates.times import instant
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.json_stream import first_record, json_records
from unbraid.formats.parsing.records import id_from
from unbraid.formats.parsing.spool import Spool

_UTTERANCES = ("utterances.jsonl", "utterances.json")
_METADATA = ("speakers.json", "users.json", "conversations.json", "corpus.json", "index.json")
_EARLIEST_EPOCH = 10**8
"""Many corpora number their turns in `timestamp`; a small number there is no time."""


def recognises(source: Source) -> bool:
    if source.files:
        return any(exports(source))
    keys = first_record(source).keys()
    is_convokits = "reply-to" in keys or "meta" in keys or source.path.name in _UTTERANCES
    return is_convokits and keys >= {"id", "text"} and bool(keys & {"conversation_id", "root"})


def exports(folder: Source) -> Iterator[list[str]]:
    for path, file in folder.files.items():
        if file.path.name in _UTTERANCES and recognises(file):
            yield [path, *(path.removesuffix(file.path.name) + name for name in _METADATA)]


def read(source: Source, context: Context) -> Iterator[Message]:
    """The file's order means nothing: a conversation goes by its times, and a reply after its parent."""
    file = next((file for file in source.files.values() if file.path.name in _UTTERANCES), source)
    context.skip("files of metadata", max(0, len(source.files) - 1))
    calendar = Calendar(file, context, tuple)
    conversations, places, spool = DiskMap(), _Places(), Spool()

    def utterances() -> Iterator[tuple[Message, float]]:
        return file.each(lambda record: _utterance(record, calendar), json_records(file))

    for position, (message, moment) in enumerate(utterances()):
        places.note(message.id, message.reply_to, moment, position)
    for position, (message, _) in enumerate(utterances()):
        first = conversations.get(message.thread_root or "") or f"{position:012}"
        conversations[message.thread_root or ""] = first
        moment, turn = places.of(message.id)
        spool.add(str(position), (f"{first} {moment:030.6f}", turn), message)
    return spool.drain()


class _Places:
    """Each utterance's time and position, put off where its parent's are later."""

    def __init__(self) -> None:
        self._places = DiskMap()

    def note(self, id: str, parent: str | None, moment: float, position: float) -> None:
        self._places[id] = json.dumps([parent, moment, position])

    def of(self, id: str) -> tuple[float, float]:
        chain = []
        ancestor: str | None = id
        while ancestor is not None and (noted := self._places.get(ancestor)):
            parent, moment, position = json.loads(noted)
            chain.append((ancestor, moment, position))
            self.note(ancestor, None, moment, position)  # so that no link is followed twice
            ancestor = parent
        place = (0.0, -1.0)
        for ancestor, moment, position in reversed(chain):
            place = max((moment, position), (place[0], place[1] + 1e-6))
            self.note(ancestor, None, *place)
        return place


def _utterance(record: dict[str, Any], calendar: Calendar) -> tuple[Message, float]:
    """The message, and a number to sort it by."""
    id, speaker = id_from(record["id"]) or "", record.get("speaker", record.get("user"))
    parent = id_from(record.get("reply-to", record.get("reply_to")))
    written = record.get("timestamp")
    is_number = isinstance(written, int | float) or str(written).isdecimal()
    turn = float(written or 0) if is_number else 0.0
    try:
        time = None if written is None or (is_number and turn < _EARLIEST_EPOCH) else calendar.iso(written)
    except ValueError:
        time = None
    message = Message(
        str(record["text"] or ""),
        id=id,
        speaker=id_from(speaker.get("id") if isinstance(speaker, dict) else speaker),
        time=time,
        kind="deleted" if record["text"] in ("[deleted]", "[removed]") else "message",
        reply_to=None if parent == id else parent,
        thread_root=id_from(record.get("conversation_id", record.get("root"))),
    )
    return message, max(0.0, instant(time) or turn)
