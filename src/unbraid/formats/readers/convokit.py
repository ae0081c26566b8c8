"""A ConvoKit corpus: its folder, or `utterances.jsonl` alone."""

from collections.abc import Iterator
from typing import Any

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.calendars import Calendar
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.json_stream import first_record, json_records
from unbraid.formats.parsing.records import id_from

_UTTERANCES = ("utterances.jsonl", "utterances.json")
_EARLIEST_EPOCH = 10**8
"""Many corpora number their turns in `timestamp`; a small number there is no time."""


def recognises(source: Source) -> bool:
    if source.files:
        files = _utterance_files(source)
        return len(files) == 1 and recognises(files[0])
    keys = first_record(source).keys()
    is_convokits = "reply-to" in keys or "meta" in keys or source.path.name in _UTTERANCES
    return is_convokits and keys >= {"id", "text"} and bool(keys & {"conversation_id", "root"})


def read(source: Source, context: Context) -> Iterator[Message]:
    file = _utterance_files(source)[0] if source.files else source
    calendar = Calendar(file, context, tuple)
    with file.expecting("convokit"):
        for record in json_records(file):
            id, speaker = id_from(record["id"]) or "", record.get("speaker", record.get("user"))
            parent = id_from(record.get("reply-to", record.get("reply_to")))
            yield Message(
                str(record["text"] or ""),
                id=id,
                speaker=id_from(speaker.get("id") if isinstance(speaker, dict) else speaker),
                time=_time(record.get("timestamp"), calendar),
                kind="deleted" if record["text"] in ("[deleted]", "[removed]") else "message",
                reply_to=None if parent == id else parent,
                thread_root=id_from(record.get("conversation_id", record.get("root"))),
            )


def _utterance_files(folder: Source) -> list[Source]:
    return [file for file in folder.files.values() if file.path.name in _UTTERANCES]


def _time(value: Any, calendar: Calendar) -> str | None:
    try:
        is_number = isinstance(value, int | float) or str(value).isdigit()
        return (
            None if value is None or (is_number and float(value) < _EARLIEST_EPOCH) else calendar.iso(value)
        )
    except ValueError:
        return None
