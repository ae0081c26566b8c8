"""Compare an export with the archive as it is read, and set aside only what differs.

Each message that the archive holds is an anchor. The new ones form runs, each between two anchors.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from unbraid.archive.results import ImportReport
from unbraid.archive.store.database import IN_LIST, Connection, as_json, scalar
from unbraid.archive.store.rows import MESSAGE_COLUMNS, channel_names, extent, messages_between
from unbraid.core.assembling import FIELDS, field_values
from unbraid.core.disk_map import scratch_database
from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.formats.archive_file import as_message
from unbraid.formats.dates.times import instant
from unbraid.formats.identity import DEFAULT_CHANNEL, amended, fingerprint
from unbraid.formats.parsing.spool import packed, unpacked

_HELD = 20_000
_OPENING = 20
_STREAK = 3
"""Without ids or dates, a shared "yes" or two proves nothing."""
_EDITS = -1
_TEXT, _ID = 1 + FIELDS.index("text"), 1 + FIELDS.index("id")


@dataclass(slots=True)
class Run:
    number: int
    after: int | None
    """The position of the anchor before it."""
    before: int | None = None
    size: int = 0


@dataclass(slots=True)
class ChannelChanges:
    number: int
    name: str
    """In the archive."""
    held: range
    after: int | None = None
    """The position of the latest anchor."""
    end: float | None = None
    """The latest instant in the export, which says how recent its versions are."""
    runs: list[Run] = field(default_factory=list)


def content(message: Message) -> tuple[str | None, str | None, str]:
    return message.speaker, message.time, message.text


def has_derived_id(message: Message) -> bool:
    return message.id.startswith(fingerprint(*content(message)))


class Comparison:
    def __init__(
        self, report: ImportReport, file_names: Sequence[str], continuing: Mapping[str, tuple[str, str]]
    ) -> None:
        """`continuing` has, for the channels of a live log, the archive's channel and id of the last line."""
        self.channels: dict[str, ChannelChanges] = {}
        self._report = report
        self._file_names = file_names
        self._continuing = continuing
        self._claimed: set[str] = set()
        self._aside = scratch_database(self)
        self._aside.execute("CREATE TABLE aside (channel, run, position, data)")

    def read(self, database: Connection, messages: Iterable[Message]) -> None:
        held = set(channel_names(database))
        for name, batch in _batches(messages):
            if name not in self.channels:
                self.channels[name] = self._open(database, name, batch[:_OPENING], held)
            changes = self.channels[name]
            if changes.name != name:
                batch = [amended(message, channel=changes.name) for message in batch]
            self._compare(database, changes, batch)
        self._aside.execute("CREATE INDEX by_run ON aside (channel, run)")

    def new_messages(self, changes: ChannelChanges, run: Run) -> Iterator[Message]:
        return (message for _, message in self._set_aside(changes, run.number))

    def other_versions(self, changes: ChannelChanges) -> Iterator[tuple[int, Message]]:
        """Messages that the archive holds in another form, each with its position there."""
        return self._set_aside(changes, _EDITS)

    def _set_aside(self, changes: ChannelChanges, run: int) -> Iterator[tuple[int, Message]]:
        query = "SELECT position, data FROM aside WHERE channel = ? AND run = ? ORDER BY rowid"
        for position, data in self._aside.execute(query, (changes.number, run)):
            yield position, unpacked(data)

    def _open(
        self, database: Connection, name: str, opening: list[Message], held: set[str]
    ) -> ChannelChanges:
        after = None
        if name in self._continuing:
            name, id = self._continuing[name]
            after = scalar(database, "SELECT position FROM messages WHERE id = ? AND channel = ?", id, name)
        elif held and (name not in held or name == DEFAULT_CHANNEL):
            found = self._same_channel(database, name, opening)
            if found and found not in self._claimed:
                name = found
            elif name in held and self._file_names and _stands_alone(opening):
                name = _unused(self._file_names[0], held | self._claimed)
        if name in self._claimed:
            name = _unused(name, held | self._claimed)
        self._claimed.add(name)
        return ChannelChanges(len(self.channels), name, extent(database, name), after)

    def _same_channel(self, database: Connection, name: str, opening: list[Message]) -> str | None:
        """Where the archive has these messages, if their channel was renamed or never had a name."""
        unnamed = name == DEFAULT_CHANNEL or name in self._file_names
        by_id = {message.id: message for message in opening}
        shared: dict[str, int] = {}
        query = f"SELECT {MESSAGE_COLUMNS} FROM messages WHERE id {IN_LIST} LIMIT 2000"
        for stored in map(as_message, database.execute(query, (as_json(by_id),)).fetchall()):
            message = by_id[stored.id]
            if stored.permalink and stored.permalink == message.permalink and not stored.single_thread:
                return stored.channel
            if content(stored) == content(message) and (unnamed or stored.channel == DEFAULT_CHANNEL):
                weight = _STREAK if instant(message.time) is not None and message.kind != "system" else 1
                shared[stored.channel] = shared.get(stored.channel, 0) + weight
        best = max(shared, key=shared.__getitem__, default=None)
        if best is None or shared[best] < min(_STREAK, len(extent(database, best))):
            return None
        return best

    def _compare(self, database: Connection, changes: ChannelChanges, batch: list[Message]) -> None:
        stored = _stored_by_id(database, changes, batch)
        others_agree = any(stored[m.id][_TEXT] == m.text for m in batch if m.id in stored)
        aside: list[tuple[int, int, int, bytearray]] = []
        for index, message in enumerate(batch):
            moment = instant(message.time)
            if moment is not None and (changes.end is None or moment > changes.end):
                changes.end = moment
            row = stored.get(message.id)
            if row is None or (moment is None and not _is_anchor(database, changes, batch, index, row[0])):
                run = self._open_run(changes)
                run.size += 1
                aside.append((changes.number, run.number, 0, packed(message)))
                continue
            position = row[0]
            if row[1:] == field_values(message):
                self._report.known += 1
            else:
                _check_same_message(as_message(row[1:]), message, others_agree=others_agree)
                aside.append((changes.number, _EDITS, position, packed(message)))
            if changes.after is None or position > changes.after:
                if changes.runs and changes.runs[-1].before is None:
                    changes.runs[-1].before = position
                changes.after = position
        self._aside.executemany("INSERT INTO aside VALUES (?, ?, ?, ?)", aside)

    def _open_run(self, changes: ChannelChanges) -> Run:
        if not changes.runs or changes.runs[-1].before is not None:
            changes.runs.append(Run(len(changes.runs), changes.after))
        return changes.runs[-1]


def _batches(messages: Iterable[Message]) -> Iterator[tuple[str, list[Message]]]:
    waiting: dict[str, list[Message]] = {}
    for count, message in enumerate(messages, 1):
        waiting.setdefault(message.channel, []).append(message)
        if count % _HELD == 0:
            yield from waiting.items()
            waiting = {}
    yield from waiting.items()


def _stored_by_id(
    database: Connection, changes: ChannelChanges, batch: list[Message]
) -> dict[str, tuple[Any, ...]]:
    if not changes.held:
        return {}
    query = (
        f"SELECT position, {MESSAGE_COLUMNS} FROM json_each(?) AS wanted "
        "CROSS JOIN messages ON messages.id = wanted.value AND channel = ?"
    )
    rows = database.execute(query, (as_json(message.id for message in batch), changes.name))
    return {row[_ID]: row for row in rows}


def _is_anchor(
    database: Connection, changes: ChannelChanges, batch: list[Message], index: int, position: int
) -> bool:
    """Whether a message with no date is the stored one of the same id. The next ones may have to agree."""
    if position - 1 == changes.after or not has_derived_id(batch[index]):
        return True
    if changes.after is not None and position <= changes.after:
        return False
    length = min(_STREAK, len(changes.held))
    stored = messages_between(database, changes.name, position, position + length)
    return len(stored) == length and list(map(content, stored)) == list(
        map(content, batch[index : index + length])
    )


def _check_same_message(stored: Message, message: Message, *, others_agree: bool) -> None:
    """Two tables may well number their rows alike."""
    if stored.text == message.text or "deleted" in (stored.kind, message.kind):
        return
    then, now = instant(stored.time), instant(message.time)
    if then is None or now is None:
        same_time = stored.time == message.time and others_agree
    else:  # Exports may be made in different zones.
        same_time = abs(then - now) < 1 or (
            others_agree and abs(then - now) < 86_400 and (then - now) % 900 == 0
        )
    by_id = stored.speaker_id and message.speaker_id
    same_person = stored.speaker_id == message.speaker_id if by_id else stored.speaker == message.speaker
    if not (same_time and (same_person or others_agree)):
        raise InputError(
            f"The archive has a different message with the id {message.id!r} in the channel "
            f"{message.channel!r}. Use another archive, or have ids derived (--column id=)."
        )


def _stands_alone(opening: Collection[Message]) -> bool:
    """A meeting, or a log with no dates, does not continue another file just because neither has a name."""
    return any(m.single_thread for m in opening) or all(instant(m.time) is None for m in opening)


def _unused(name: str, taken: Collection[str]) -> str:
    candidates = (f"{name} ({number})" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)
