"""What readers say about links and requests. It is kept apart from the decisions, and outranks them."""

from datetime import UTC, datetime

from unbraid.archive.importing.linking import relink
from unbraid.archive.importing.requests import apply_marks
from unbraid.archive.importing.summaries import summarise
from unbraid.archive.results import Correction, CorrectionKind
from unbraid.archive.store.database import Connection, NotFoundError, scalar
from unbraid.archive.store.rows import Row, find_row
from unbraid.core.errors import UnbraidError

MARKS = ("solved", "no-request")


def correct_link(database: Connection, channel: str, id: str, parent: str | None) -> Correction:
    row = find_row(database, channel, id)
    _check_link(row, None if parent is None else find_row(database, channel, parent))
    return _applied(database, _insert(database, "split" if parent is None else "relink", channel, id, parent))


def mark_request(database: Connection, channel: str, id: str, mark: CorrectionKind) -> Correction:
    if mark not in MARKS:
        raise UnbraidError(f"A request can be marked {' or '.join(MARKS)}, not {mark!r}.")
    if not scalar(database, "SELECT 1 FROM requests WHERE key = ?", find_row(database, channel, id).key):
        raise UnbraidError(f"The message {id!r} is not listed as a request, so there is nothing to mark.")
    return _applied(database, _insert(database, mark, channel, id, None))


def undo(database: Connection, number: int) -> None:
    correction = next((each for each in list_corrections(database) if each.number == number), None)
    if correction is None:
        raise NotFoundError(f"There is no correction number {number}.")
    database.execute("DELETE FROM corrections WHERE number = ?", (number,))
    _applied(database, correction)


def list_corrections(database: Connection) -> list[Correction]:
    query = "SELECT number, kind, channel, id, parent, made FROM corrections ORDER BY number"
    return [Correction(*row) for row in database.execute(query)]


def _check_link(row: Row, parent: Row | None) -> None:
    record = row.record
    if record.reply_to:
        raise UnbraidError("The platform recorded this reply, and what it recorded is never overridden.")
    if parent is not None and parent.position >= row.position:
        raise UnbraidError("A message can respond only to an earlier one. Choose another parent.")
    leaves = parent is None or parent.record.thread != record.thread
    if leaves and record.single_thread:
        raise UnbraidError("This channel is one conversation, so it cannot be split.")
    if leaves and record.thread_root:
        raise UnbraidError("The platform recorded this message's thread. Choose a parent within it.")


def _insert(
    database: Connection, kind: CorrectionKind, channel: str, id: str, parent: str | None
) -> Correction:
    values = (kind, channel, id, parent, datetime.now(UTC).isoformat(timespec="seconds"))
    number = database.execute("INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?, ?)", values).lastrowid
    assert number is not None
    return Correction(number, *values)


def _applied(database: Connection, correction: Correction) -> Correction:
    row = find_row(database, correction.channel, correction.id)
    if correction.kind in MARKS:
        database.execute("UPDATE requests SET status = found WHERE key = ?", (row.key,))
        apply_marks(database, correction.channel)
    else:
        touched = relink(
            database, correction.channel, [range(row.position, row.position + 1)], rewritten=False
        )
        summarise(database, correction.channel, touched)
    return correction
