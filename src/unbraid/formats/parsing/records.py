"""Messages from rows whose columns have any of the usual names: dicts, JSON Lines, CSV, data frames."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.calendars import Calendar, date_within
from unbraid.formats.dates.times import UNREADABLE_TIMES, instant
from unbraid.formats.identity import amended
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.spool import reversed_messages

# The best name comes first. Case, spaces and punctuation do not count.
_NAMES = {
    "text": "text message content body msg utterance messagetext messagecontent messagebody comment "
    "transcript sentence contents",
    "id": "id messageid msgid utteranceid eventid commentid uuid",
    "channel": "channel channelname room roomname chat chatname channelid roomid chatid conversationid "
    "conversation dialogueid dialogid sessionid meetingid",
    "speaker": "speaker speakername author authorname sender sendername displayname username user from "
    "senderdisplayname authordisplayname fromname fromuser nick nickname name participant person who "
    "character speakerlabel role",
    "time": "time timestamp datetime createdat created sentat sent date ts createdutc timestampms "
    "starttime start",
    "date": "date day",
    "kind": "kind",
    "reply_to": "replyto replytoid replytomessageid inreplyto inreplytoid parentid parentmessageid "
    "referencedmessage",
    "thread_root": "threadroot threadts rootid threadid",
    "speaker_id": "speakerid authorid senderid userid fromid",
    "permalink": "permalink",
    "single_thread": "singlethread",
    "thread_title": "threadtitle threadname",
}
COLUMN_FIELDS = tuple(_NAMES)
_NOTHING = frozenset(
    ("nan", "null", "none", "na", "n/a", "<na>", "\\n", "-", "#n/a", "#ref!", "#value!", "#div/0!")
)
_NOT_A_LETTER = re.compile(r"[\W_]+")

_LOG_COLUMNS = frozenset(("level", "levelname", "loglevel", "severity", "lvl"))
_PLAIN_TYPES = frozenset((str, int, type(None)))
_EXACT_FLOATS = 2**53
_ROUNDED_NUMBER = re.compile(r"\d\.\d{1,20}[eE]\+(?:1[6-9]|2\d)")
_TRIAL_RECORDS = 100
"""After this many records without one that has a text, or a readable time, the column is the wrong one."""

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


def is_log(header: Iterable[Any]) -> bool:
    """A program's log has levels where a chat has speakers."""
    names = set(map(plain_name, header))
    speaker = find_columns(names).get("speaker")
    return bool(names & _LOG_COLUMNS) and speaker in (None, "name") and "text" not in names


def read_records(
    records: Callable[[], Iterable[Record | Message]], source: Source, context: Context, typed: bool = False
) -> Iterator[Message]:
    """`records` is called a second time if the order of day and month has to be settled.

    Where they are `typed`, as in JSON, a string is never a number that a spreadsheet has rewritten.
    """
    named = context.options.columns or {}
    layouts = lru_cache(maxsize=256)(lambda keys: find_columns(keys, named))

    def all_dates() -> Iterator[str]:
        for record in records():
            if not isinstance(record, Message):
                columns = layouts(tuple(record))
                if written := date_within(_written_time(_values(record, columns))):
                    yield written

    rows = _Rows(Calendar(source, context, all_dates), source, context, typed)
    unmet = {field for field, name in named.items() if name}
    header: tuple[Any, ...] = ()
    for record in records():
        if isinstance(record, Message):
            yield amended(record)  # a copy, since the reading fills in ids
            continue
        if (keys := tuple(record)) != header or not keys:
            columns = layouts(keys)
            if not header:
                _check_first(keys, columns, source, context)
            header = keys
            unmet.difference_update(columns)
        if message := rows.message(_values(record, columns), header):
            yield message
    rows.finish()
    if unmet and header:
        source.place = 0
        raise source.error(missing_column(min(unmet), named, header))


def _check_first(header: tuple[Any, ...], columns: dict[str, Any], source: Source, context: Context) -> None:
    if not context.format or context.options.format or context.options.columns or "text" not in columns:
        return
    if is_log(header):
        raise source.error(
            "this looks like a program's log, with levels and no speakers. "
            f"If it is a chat, say so with --format {context.format}."
        )
    unused = [repr(str(name)[:40]) for name in header if name and name not in columns.values()]
    if unused and not {"speaker", "speaker_id"} & columns.keys():
        context.warn(
            source.name,
            f"no speakers were found. If one of {', '.join(unused[:10])} holds them, "
            "use --column speaker=NAME.",
        )


def _values(record: Record, columns: dict[str, Any]) -> dict[str, Any]:
    return {
        field: value if type(value := record[column]) in _PLAIN_TYPES else _plain(value)
        for field, column in columns.items()
    }


def _plain(value: Any) -> Any:
    """A value of NumPy's or pandas's as Python's own."""
    kind = type(value).__name__
    if kind in ("NAType", "NaTType"):
        return None
    if kind in ("datetime64", "timedelta64"):
        return value.astype(f"{kind}[us]").item()
    if getattr(value, "shape", None) == ():
        value = value.item()
    return None if isinstance(value, float) and value != value else value


class _Rows:
    """Makes the messages. A few may lack a text or a readable time; if most do, that is an error."""

    def __init__(self, calendar: Calendar, source: Source, context: Context, typed: bool) -> None:
        self._calendar, self._source, self._context = calendar, source, context
        self._id_from = id_from if typed else _id_in_cell
        self._typed = typed
        self._counts: Counter[tuple[str, bool]] = Counter()
        self._errors: dict[str, InputError] = {}

    def message(self, values: dict[str, Any], header: tuple[Any, ...]) -> Message | None:
        get, source = values.get, self._source
        text, speaker, speaker_id = get("text"), get("speaker"), get("speaker_id")
        if "text" not in values:
            problem = missing_column("text", self._context.options.columns or {}, header)
            if source.live or not (speaker or speaker_id):
                source.odd_record(problem)
                return None
            self._fail("text", problem)
        self._counts["text", True] += "text" in values
        if isinstance(text, dict | list):
            source.odd_record(
                "the text is a list or an object. Name a column of text with --column text=NAME."
            )
            return None
        if text == "" and speaker == "" and not get("time") and not get("kind") and self._context.format:
            self._context.skip("rows with no text, speaker or time")
            return None
        if isinstance(speaker, dict):
            person = find_columns(speaker)
            speaker_id = speaker_id or speaker.get(person.get("id"))
            speaker = speaker.get(person.get("speaker")) or speaker_id
        return Message(
            text if isinstance(text, str) else _label(text) or "",
            id=self._id(get("id")) or "",
            channel=_channel(get("channel")),
            speaker=_label(speaker if "speaker" in values else speaker_id),
            time=self._time(_written_time(values)),
            kind=(_label(get("kind")) or ("message" if "text" in values else "media")).lower(),
            reply_to=_link(self._id(get("reply_to"))),
            thread_root=_link(self._id(get("thread_root"))),
            speaker_id=self._id_from(speaker_id),
            permalink=_label(get("permalink")),
            single_thread=str(get("single_thread")).strip().lower() in ("true", "1", "yes"),
            thread_title=_label(get("thread_title")),
        )

    def finish(self) -> None:
        for field, error in self._errors.items():
            allowed = self._counts[field, True] * (1 if field == "time" else _TRIAL_RECORDS)
            if self._counts[field, False] > allowed and not self._source.live:
                raise error

    def _time(self, written: Any) -> str | None:
        if written is None or str(written).lower() in _NOTHING:
            return None
        try:
            time = self._calendar.iso(written)
        except (ValueError, OverflowError):
            problem = f"cannot read the time {str(written)[:60]!r}"
            remedy = (
                "Write it as 2024-03-09T17:01:30, check --date-order, "
                "or name another column with --column time=NAME (--column time= reads no times)."
            )
            self._fail("time", f"{problem}. {remedy}")
            self._context.skip(UNREADABLE_TIMES)
            if self._counts["time", False] == 1:
                self._context.warn(self._source.where, f"{problem}.")
            return None
        self._counts["time", True] += time is not None
        return time

    def _fail(self, field: str, problem: str) -> None:
        error = self._errors.setdefault(field, self._source.error(problem))
        self._counts[field, False] += 1
        is_hopeless = self._counts[field, False] > _TRIAL_RECORDS and not self._counts[field, True]
        if not self._context.format or (is_hopeless and not self._source.live):  # A program hears at once.
            raise error

    def _id(self, value: Any) -> str | None:
        if value is None:
            return None
        if isinstance(value, dict):  # the whole parent
            value = value.get(find_columns(value).get("id"))
        if isinstance(value, str) and (self._typed or "." not in value):
            return value.strip() or None
        is_float = isinstance(value, float)
        if (
            abs(value) >= _EXACT_FLOATS
            if is_float
            else isinstance(value, str) and _ROUNDED_NUMBER.fullmatch(value)
        ):
            self._context.warn(
                self._source.where,
                "a long id was stored as a floating-point number and has lost its last digits; such ids are "
                "left out. Keep the id columns as text.",
            )
            self._context.skip("ids that had lost digits (their messages are kept)")
            return None
        return self._id_from(value)


def oldest_first(
    records: Callable[[], Iterable[Record]], source: Source, context: Context, typed: bool = False
) -> Iterator[Message]:
    """A file's messages in its own order, unless it plainly runs from the newest to the oldest."""
    read = partial(read_records, records, source, context, typed)
    if source.live or not _runs_backwards(read(), context):
        yield from read()
        return
    context.warn(source.name, "the newest message comes first, so the file is read from its end.")
    messages = reversed_messages(read())
    source.place = 0
    yield from messages


def _runs_backwards(messages: Iterator[Message], context: Context) -> bool:
    latest: dict[str, float] = {}
    steps_back = 0
    with context.looking_ahead():
        for message in islice(messages, 1000):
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


def _channel(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("name") or value.get("title") or value.get("id")
    return _label(value) or ""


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
    """The number 12.0 is "12", and a string stays as it is."""
    return _label(value)


def _id_in_cell(value: Any) -> str | None:
    """A table that went through a data frame has 12.0 for 12."""
    id = _label(value)
    return id[:-2] if id and id.endswith(".0") and id[:-2].isdigit() else id


def _link(id: str | None) -> str | None:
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
