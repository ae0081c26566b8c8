"""Messages from rows whose columns have any of the usual names: dicts, JSON Lines, CSV, data frames."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.calendars import Calendar, date_within
from unbraid.formats.dates.times import instant
from unbraid.formats.identity import amended
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.spool import Spool

# The best name comes first. Case, spaces and punctuation do not count.
_NAMES = {
    "text": "text message content body msg utterance messagetext messagecontent messagebody comment "
    "transcript sentence",
    "id": "id messageid msgid utteranceid eventid commentid uuid",
    "channel": "channel channelname room roomname chat chatname channelid roomid chatid conversationid "
    "conversation dialogueid dialogid sessionid meetingid",
    "speaker": "speaker speakername author authorname sender sendername displayname username user from "
    "nick nickname name participant role",
    "time": "time timestamp datetime createdat created sentat sent date ts createdutc timestampms "
    "starttime start",
    "date": "date day",
    "kind": "kind",
    "reply_to": "replyto replytoid replytomessageid inreplyto inreplytoid parentid parentmessageid",
    "thread_root": "threadroot threadts rootid threadid",
    "speaker_id": "speakerid authorid senderid userid fromid",
    "permalink": "permalink",
    "single_thread": "singlethread",
    "thread_title": "threadtitle threadname",
}
COLUMN_FIELDS = tuple(_NAMES)
_NOTHING = frozenset(("nan", "null", "none", "na", "n/a", "<na>", "\\n"))
_NOT_A_LETTER = re.compile(r"[\W_]+")

Record = Mapping[Any, Any]


@lru_cache(maxsize=1024)
def plain_name(column: object) -> str:
    return _NOT_A_LETTER.sub("", str(column)).casefold()


def find_columns(header: Iterable[Any], named: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Which column holds each field. Naming a field's column "" leaves that field out."""
    named = named or {}
    columns = list(header)
    by_name = {plain_name(column): column for column in reversed(columns)}
    found = {
        field: name if name in columns else by_name[plain_name(name)]
        for field, name in named.items()
        if name and plain_name(name) in by_name
    }
    for field, names in _NAMES.items():
        free = (by_name[n] for n in names.split() if n in by_name and by_name[n] not in found.values())
        if field not in named and (column := next(free, None)) is not None:
            found[field] = column
    # An analysed record's own `parent` is inferred, so it must not come back as a native link.
    if "reply_to" not in {*found, *named} and "parent" in by_name and "confidence" not in by_name:
        found["reply_to"] = by_name["parent"]
    if "id" not in {*found, *named} and "threadts" in by_name and "ts" in by_name:
        found["id"] = by_name["ts"]
    return found


def read_records(
    records: Callable[[], Iterable[Record | Message]], source: Source, context: Context
) -> Iterator[Message]:
    """`records` is called a second time if the order of day and month has to be settled."""
    named = context.options.columns or {}
    layouts = lru_cache(maxsize=256)(lambda keys: find_columns(keys, named))

    def all_dates() -> Iterator[str]:
        for record in records():
            if not isinstance(record, Message):
                columns = layouts(tuple(record))
                if written := date_within(_written_time({f: record[c] for f, c in columns.items()})):
                    yield written

    calendar = Calendar(source, context, all_dates)
    unmet = {field for field, name in named.items() if name}
    header: tuple[Any, ...] = ()
    for record in records():
        if isinstance(record, Message):
            yield amended(record)  # a copy, since the reading fills in ids
            continue
        header = tuple(record)
        columns = layouts(header)
        if "text" not in columns:
            raise source.error(missing_column("text", named, header))
        unmet.difference_update(columns)
        yield _message({field: record[column] for field, column in columns.items()}, calendar, source)
    if unmet and header:
        source.place = 0
        raise source.error(missing_column(min(unmet), named, header))


def oldest_first(
    records: Callable[[], Iterable[Record]], source: Source, context: Context
) -> Iterator[Message]:
    """A file's messages in its own order, unless it plainly runs from the newest to the oldest."""
    if source.live or not _runs_backwards(records, source, context):
        yield from read_records(records, source, context)
        return
    context.warn(source.name, "the newest message comes first, so the file is read from its end.")
    spool = Spool()
    for position, message in enumerate(read_records(records, source, context)):
        spool.add(str(position), (-position, 0), message)
    source.place = 0
    yield from spool.drain()


def _runs_backwards(records: Callable[[], Iterable[Record]], source: Source, context: Context) -> bool:
    latest: dict[str, float] = {}
    steps_back = 0
    with context.looking_ahead():
        for message in islice(read_records(records, source, context), 1000):
            moment = instant(message.time)
            if moment is None or moment > latest.get(message.channel, moment):
                return False
            steps_back += moment < latest.get(message.channel, moment)
            latest[message.channel] = moment
    return steps_back >= 3


def missing_column(field: str, named: Mapping[str, str], header: Iterable[Any]) -> str:
    wanted = f"{named[field]!r}" if named.get(field) else f"for the {field!r} of a message"
    names = ", ".join(repr(str(column)[:40]) for column in list(header)[:20]) or "nothing"
    return f"there is no column {wanted} among {names}. Name the right one with --column {field}=NAME."


def _message(values: dict[str, Any], calendar: Calendar, source: Source) -> Message:
    get = values.get
    text, speaker, speaker_id = values["text"], get("speaker"), get("speaker_id")
    if isinstance(text, dict | list):
        raise source.error("the text is a list or an object. Name a column of text with --column text=NAME.")
    if isinstance(speaker, dict):
        person = find_columns(speaker)
        speaker_id = speaker_id or speaker.get(person.get("id"))
        speaker = speaker.get(person.get("speaker")) or speaker_id
    written = _written_time(values)
    try:
        time = None if written is None or str(written).lower() in _NOTHING else calendar.iso(written)
    except ValueError:
        raise source.error(
            f"cannot read the time {str(written)[:60]!r}. Write it as 2024-03-09T17:01:30, check "
            "--date-order, "
            "or name another column with --column time=NAME (--column time= reads no times)."
        ) from None
    return Message(
        text if isinstance(text, str) else _label(text) or "",
        id=id_from(get("id")) or "",
        channel=_label(get("channel")) or "",
        speaker=_label(speaker if "speaker" in values else speaker_id),
        time=time,
        kind=(_label(get("kind")) or "message").lower(),
        reply_to=_link(get("reply_to")),
        thread_root=_link(get("thread_root")),
        speaker_id=id_from(speaker_id),
        permalink=_label(get("permalink")),
        single_thread=str(get("single_thread")).strip().lower() in ("true", "1", "yes"),
        thread_title=_label(get("thread_title")),
    )


def _written_time(values: dict[str, Any]) -> Any:
    """The time, joined to its date where that has a column of its own."""
    time, day = values.get("time"), values.get("date")
    if day and (not time or (len(str(time)) < 16 and ":" in str(time)[:5] and not date_within(time))):
        return f"{day} {time or ''}".strip()
    return time


def _label(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return (value and value.strip()) or None
    if isinstance(value, float):
        # A data frame turns a column of whole numbers with gaps into floats and NaN.
        return None if value != value else str(int(value)) if value.is_integer() else str(value)
    return str(value)


def id_from(value: Any) -> str | None:
    """A table that went through a data frame has 12.0 for 12."""
    id = _label(value)
    return id[:-2] if id and id.endswith(".0") and id[:-2].isdigit() else id


def _link(value: Any) -> str | None:
    id = id_from(value)
    return None if id and id.lower() in _NOTHING else id


def frame_records(frame: Any) -> Iterator[Record]:
    """The rows of a pandas or Polars data frame, with None for what is missing."""
    if hasattr(frame, "iter_rows"):
        yield from frame.iter_rows(named=True)
        return
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    for start in range(0, len(frame), 10_000):
        rows = frame.iloc[start : start + 10_000].astype(object)
        yield from rows.where(rows.notna(), None).to_dict("records")
