"""Recognise another version of a stored message, and decide which of the two stands."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher

from unbraid.archive.importing.comparing import content, has_derived_id
from unbraid.archive.results import ImportReport
from unbraid.archive.store.database import Connection, salted, scalar, setting
from unbraid.archive.store.rows import MESSAGE_COLUMNS
from unbraid.core.assembling import FIELDS, field_values
from unbraid.core.message import Message
from unbraid.formats.archive_file import as_message
from unbraid.formats.dates.times import instant
from unbraid.formats.identity import amended

_FILLED_IN = ("reply_to", "thread_root", "speaker_id", "permalink", "thread_title")
"""An export that lacks one of these does not take it away."""
_COMPARED_CHARACTERS = 300

_LIKENESSES: tuple[Callable[[Message], Hashable | None], ...] = (
    content,
    lambda message: (message.time, message.text) if message.time else None,  # The speaker was renamed.
    lambda message: (message.speaker, message.time) if message.kind != "system" else None,
)


def pair_versions(new: Sequence[Message], absent: Sequence[Message], *, enclosed: bool) -> dict[int, int]:
    """For new messages without ids, the stored ones that the export has them in place of.

    `enclosed` says that the export and the archive agree on both sides of them.
    """
    pairs: dict[int, int] = {}
    unpaired = [index for index, message in enumerate(absent) if has_derived_id(message)]
    for likeness in _LIKENESSES if unpaired else ():
        candidates: dict[Hashable, deque[int]] = defaultdict(deque)
        for index in unpaired:
            candidates[likeness(absent[index])].append(index)
        candidates.pop(None, None)
        for index, message in enumerate(new):
            alike = candidates.get(likeness(message))
            if not alike or index in pairs or not has_derived_id(message):
                continue
            if message.time or (enclosed and len(new) == len(absent)) or _similar(message, absent[alike[0]]):
                pairs[index] = alike.popleft()
        paired = set(pairs.values())
        unpaired = [index for index in unpaired if index not in paired]
    return pairs


def _similar(one: Message, other: Message) -> bool:
    texts = one.text[:_COMPARED_CHARACTERS], other.text[:_COMPARED_CHARACTERS]
    return one.kind == "deleted" or SequenceMatcher(None, *texts, autojunk=False).ratio() > 0.6


class Editor:
    def __init__(self, database: Connection, channel: str, as_of: float | None, report: ImportReport) -> None:
        self._database, self._channel, self._as_of, self._report = database, channel, as_of, report
        self._salt = setting(database, "salt")
        self.changed: list[int] = []
        """The keys of the messages that were rewritten."""

    def offer(self, position: int, offered: Message) -> None:
        """Store this version of the message at `position`, unless the one there is later."""
        query = f"SELECT key, as_of, {MESSAGE_COLUMNS} FROM messages WHERE channel = ? AND position = ?"
        key, as_of, *values = self._database.execute(query, (self._channel, position)).fetchone()
        stored = as_message(values)
        if content(stored) == content(offered):
            offered = amended(offered, id=stored.id)
        wins = self._is_later(offered, stored, key, as_of)
        later, earlier = (offered, stored) if wins else (stored, offered)
        merged = amended(
            later, **{name: getattr(later, name) or getattr(earlier, name) for name in _FILLED_IN}
        )
        if merged == stored:
            self._report.known += 1
            return
        if merged.id != stored.id:
            merged = amended(merged, id=free_id(self._database, merged))
            self._rename(stored.id, merged.id)
        if wins:
            self._database.execute("REPLACE INTO superseded VALUES (?)", (self._version(stored, key),))
        assignments = ", ".join(f"{name} = ?" for name in FIELDS)
        self._database.execute(
            f"UPDATE messages SET {assignments}, instant = ?, as_of = ? WHERE key = ?",
            (*field_values(merged), instant(merged.time), self._as_of if wins else as_of, key),
        )
        self.changed.append(key)
        if merged.kind == "deleted" != stored.kind:
            self._report.deleted += 1
        else:
            self._report.edited += 1

    def _is_later(self, offered: Message, stored: Message, key: int, as_of: float | None) -> bool:
        if (offered.kind == "deleted") != (stored.kind == "deleted"):
            return offered.kind == "deleted"
        if self._as_of is not None and as_of is not None and self._as_of != as_of:
            return self._as_of > as_of
        version = self._version(offered, key)
        return not scalar(self._database, "SELECT 1 FROM superseded WHERE digest = ?", version)

    def _version(self, message: Message, key: int) -> bytes:
        return salted(self._salt, str(key), repr(content(message)), message.kind)

    def _rename(self, old: str, new: str) -> None:
        """A derived id follows the content, and what refers to the message follows the id."""
        for name in ("id", "parent"):
            query = f"UPDATE corrections SET {name} = ? WHERE channel = ? AND {name} = ?"
            self._database.execute(query, (new, self._channel, old))


def free_id(database: Connection, message: Message) -> str:
    """Its id, or for one derived from content that the channel repeats, the next number."""
    query = "SELECT 1 FROM messages WHERE id = ? AND channel = ?"
    if not scalar(database, query, message.id, message.channel):
        return message.id
    stem = message.id.partition("-")[0]
    # In the index, the numbered ids lie between these two.
    used = "SELECT count(*) FROM messages WHERE id >= ? AND id < ? AND +channel = ?"
    number = max(2, scalar(database, used, stem, f"{stem}.", message.channel) + 1)
    while scalar(database, query, f"{stem}-{number}", message.channel):
        number += 1
    return f"{stem}-{number}"
