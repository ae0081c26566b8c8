"""Write what a comparison set aside into its channel, in order."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from unbraid.archive.importing.comparing import ChannelChanges, Comparison, Run, has_derived_id
from unbraid.archive.importing.editing import Editor, free_id, pair_versions
from unbraid.archive.results import ImportReport
from unbraid.archive.store.database import IN_LIST, Connection, as_json, column, scalar
from unbraid.archive.store.rows import messages_between
from unbraid.core.assembling import FIELDS, field_values
from unbraid.core.message import Message
from unbraid.formats.dates.times import instant
from unbraid.formats.identity import amended

_UNPLACED = 2**48
"""New rows wait at this position and beyond, until room has been made for them."""
_PAIRED_AT_MOST = 50_000
_SLACK = 20
_COLUMNS = ("position", "instant", "as_of", *FIELDS)
_INSERT = f"INSERT INTO messages ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"


class Placer:
    def __init__(self, database: Connection, changes: ChannelChanges, report: ImportReport) -> None:
        self._database, self._changes, self._report = database, changes, report
        self._editor = Editor(database, changes.name, changes.end, report)
        self._inserted: Counter[int] = Counter()
        """How many new messages go in front of each old position."""
        self._count = 0
        self._paired = 0
        """The position of the latest old message that the run in hand has another version of."""
        self._last = changes.after
        self.last_id: str | None = None
        """What the archive calls the export's last message."""

    def place(self, comparison: Comparison) -> tuple[list[range], list[range]]:
        """The positions that are new, and those that were edited."""
        database, changes = self._database, self._changes
        database.execute("INSERT OR IGNORE INTO channels VALUES (?)", (changes.name,))
        for position, message in comparison.other_versions(changes):
            self._editor.offer(position, message)
        for run in changes.runs:
            gap = range(
                changes.held.start if run.after is None else run.after + 1,
                changes.held.stop if run.before is None else run.before,
            )
            self._insert(self._without_edits(comparison.new_messages(changes, run), run, gap), run, gap)
        self._report.added += self._count
        query = "SELECT id FROM messages WHERE channel = ? AND position = ?"
        self.last_id = scalar(database, query, changes.name, self._last)
        added = self._make_room()
        edited = column(
            database, f"SELECT position FROM messages WHERE key {IN_LIST}", as_json(self._editor.changed)
        )
        return added, [range(position, position + 1) for position in edited]

    def _without_edits(self, messages: Iterator[Message], run: Run, gap: range) -> Iterator[Message]:
        """An export has no holes, so what it lacks beside an anchor is there in another version, or gone."""
        if not gap or (run.after is None and run.before is None):
            yield from messages
            return
        size = min(run.size, _PAIRED_AT_MOST)
        if run.after is None:
            yield from islice(messages, run.size - size)
        near = gap[-size - _SLACK :] if run.after is None else gap[: size + _SLACK]
        new = list(islice(messages, size))
        absent = messages_between(self._database, self._changes.name, near.start, near.stop)
        pairs = pair_versions(new, absent, enclosed=run.after is not None and run.before is not None)
        for index, message in enumerate(new):
            if index in pairs:
                self._editor.offer(near[pairs[index]], message)
                self._paired = near[pairs[index]]
                if run.before is None:
                    self._last = self._paired
            else:
                yield message
        yield from messages

    def _insert(self, messages: Iterable[Message], run: Run, gap: range) -> None:
        database, changes = self._database, self._changes
        self._paired = gap.start - 1
        slot: int | None = None
        for message in messages:
            moment = instant(message.time)
            if slot is None and moment is None:
                # With no date to go by, it stays beside its anchor; with no anchor, it is the latest.
                slot = gap.start if run.after is not None and run.before is not None else gap.stop
            slot = max(gap.start if slot is None else slot, self._paired + 1)
            if moment is not None and slot < gap.stop:
                slot = self._first_later(moment, range(slot, gap.stop))
            if changes.held and has_derived_id(message):
                message = amended(message, id=free_id(database, message))
            position = _UNPLACED + self._count if changes.held else self._count
            database.execute(_INSERT, (position, moment, changes.end, *field_values(message)))
            self._inserted[slot] += 1
            self._count += 1
            if run.before is None:
                self._last = position

    def _first_later(self, moment: float, among: range) -> int:
        """Of two messages with one time, that of the export which ends first comes first."""
        database, changes = self._database, self._changes
        between = "FROM messages WHERE channel = ? AND position >= ? AND position < ?"
        query = f"SELECT position {between} AND (instant, as_of) > (?, ?) ORDER BY position LIMIT 1"
        found = scalar(database, query, changes.name, among.start, among.stop, moment, changes.end)
        if found is None:
            return among.stop
        # Undated notices at the very start stay with the message that they came before.
        dated = f"SELECT 1 {between} AND instant IS NOT NULL"
        if among.start == changes.held.start and not scalar(
            database, dated, changes.name, among.start, found
        ):
            return among.start
        return found

    def _make_room(self) -> list[range]:
        held = self._changes.held
        if not held:
            return [range(self._count)] if self._count else []
        slots = sorted(self._inserted)
        # Older messages take positions below the first, so that they move nothing either.
        shift, waiting = -self._inserted[held.start], _UNPLACED
        moves, added = [], []
        for slot, following in zip(slots, [*slots[1:], held.stop], strict=False):
            count = self._inserted[slot]
            added.append((range(waiting, waiting + count), range(slot + shift, slot + shift + count)))
            shift, waiting = shift + count, waiting + count
            moves.append((range(slot, following), shift))
        for moved, distance in reversed(moves):
            for table in ("messages", "windows"):
                move(self._database, table, self._changes.name, moved, distance)
        for unplaced, placed in added:
            move(self._database, "messages", self._changes.name, unplaced, placed.start - unplaced.start)
        return [placed for _, placed in added]


def move(database: Connection, table: str, channel: str, positions: range, distance: int) -> None:
    if distance and positions:
        database.execute(
            f"UPDATE {table} SET position = position + ? "
            "WHERE channel = ? AND position >= ? AND position < ?",
            (distance, channel, positions.start, positions.stop),
        )
