"""Remove a person or a channel, and keep them out."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import orjson

from unbraid.archive.importing.linking import relink
from unbraid.archive.importing.placing import move
from unbraid.archive.importing.summaries import count_days, summarise
from unbraid.archive.pseudonyms import stored_pseudonyms
from unbraid.archive.results import ImportReport
from unbraid.archive.search.passages import delete_passages
from unbraid.archive.store.database import (
    IN_LIST,
    Connection,
    NotFoundError,
    as_json,
    column,
    salted,
    scalar,
    setting,
)
from unbraid.archive.store.filters import folded_name
from unbraid.archive.store.rows import extent, find_channels
from unbraid.core.errors import UnbraidError
from unbraid.core.message import Message
from unbraid.formats.context import channel_key

_LONGEST_NAME = 5
_BY_KEY = ("decisions", "vectors", "requests", "messages")


def without_forgotten(
    database: Connection, messages: Iterable[Message], report: ImportReport
) -> Iterator[Message]:
    forgotten, salt = set(column(database, "SELECT digest FROM forgotten")), setting(database, "salt")
    if not forgotten:
        yield from messages
        return

    @lru_cache(maxsize=65_536)
    def is_forgotten(channel: str, speaker: str | None, speaker_id: str | None) -> bool:
        name = folded_name(speaker or "")
        marks = [("channel", channel_key(channel)), ("name", name)]
        marks.append(("id", speaker_id) if speaker_id else ("name without id", name))
        return any(salted(salt, *mark) in forgotten for mark in marks)

    def is_about_them(message: Message) -> bool:
        subjects = _subjects(message.text) if message.kind == "system" and not message.speaker else ()
        return any(salted(salt, "notice", subject) in forgotten for subject in subjects)

    for message in messages:
        if is_forgotten(message.channel, message.speaker, message.speaker_id) or is_about_them(message):
            report.left_out += 1
        else:
            yield message


def forget_channel(database: Connection, name: str) -> int:
    count = 0
    for channel in find_channels(database, name):
        count += len(extent(database, channel))
        _drop_channel(database, channel)
    _keep_out(database, [("channel", channel_key(name))])
    return count


def forget_person(database: Connection, person: str) -> int:
    """`person` is a name, or the platform's id. Where there are ids, a namesake is left alone."""
    if pseudonyms := stored_pseudonyms(database, wanted=False):
        person = pseudonyms.known_as(person) or person
    speakers = database.execute("SELECT DISTINCT speaker, speaker_id FROM messages").fetchall()
    wanted = folded_name(person)
    named = [(name, id) for name, id in speakers if name and folded_name(name) == wanted]
    ids = {id for _, id in speakers if id == person} or {id for _, id in named if id}
    if len(ids) > 1:
        raise UnbraidError(f"Several people are called {person!r}. Give one's id: {', '.join(sorted(ids))}.")
    if not ids and not named:
        raise NotFoundError(f"Nobody called {person!r} speaks in the archive. Give the name as it shows it.")
    names = {folded_name(name) for name, id in speakers if name and id in ids} if ids else {wanted}
    spellings = {name for name, id in speakers if name and not id and folded_name(name) in names}
    marks = [("name without id" if ids else "name", name) for name in names] + [("id", id) for id in ids]
    _keep_out(database, [*marks, *(("notice", name) for name in names)])

    notices = database.execute("SELECT key, text FROM messages WHERE kind = 'system' AND speaker IS NULL")
    about = [key for key, text in notices if names.intersection(_subjects(text))]
    theirs = f"speaker_id {IN_LIST} OR (speaker_id IS NULL AND speaker {IN_LIST}) OR key {IN_LIST}"
    query = f"SELECT channel, json_group_array(key) FROM messages WHERE {theirs} GROUP BY channel"
    count = 0
    for channel, listed in database.execute(
        query, (as_json(ids), as_json(spellings), as_json(about))
    ).fetchall():
        keys = orjson.loads(listed)
        count += len(keys)
        if len(keys) == len(extent(database, channel)):
            _drop_channel(database, channel)
        else:
            _remove(database, channel, listed)
    return count


def _subjects(notice: str) -> list[str]:
    """Whom a notice such as "Ann Lee joined" could be about."""
    words = folded_name(notice[:200]).split()[:_LONGEST_NAME]
    return [" ".join(words[:length]) for length in range(1, len(words) + 1)]


def _keep_out(database: Connection, marks: Iterable[tuple[str, str]]) -> None:
    salt = setting(database, "salt")
    removal = scalar(database, "SELECT coalesce(max(removal), 0) + 1 FROM forgotten")
    rows = [(salted(salt, *mark), removal) for mark in marks]
    database.executemany("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", rows)


def _drop_channel(database: Connection, channel: str) -> None:
    delete_passages(database, column(database, "SELECT key FROM passages WHERE channel = ?", channel))
    for table in _BY_KEY:
        query = f"DELETE FROM {table} WHERE key IN (SELECT key FROM messages WHERE channel = ?)"
        database.execute(query, (channel,))
    for table in ("threads", "topics", "corrections", "days", "windows"):
        database.execute(f"DELETE FROM {table} WHERE channel = ?", (channel,))
    database.execute("DELETE FROM channels WHERE name = ?", (channel,))


def _remove(database: Connection, channel: str, keys: str) -> None:
    """The others' messages keep their decisions."""
    query = f"SELECT position, id, thread FROM messages WHERE key {IN_LIST} ORDER BY position"
    positions, ids, threads = zip(*database.execute(query, (keys,)), strict=True)
    held = extent(database, channel)
    _link_past(database, channel, set(ids))
    for name in ("id", "parent"):
        database.execute(
            f"DELETE FROM corrections WHERE channel = ? AND {name} {IN_LIST}", (channel, as_json(ids))
        )
    for table in _BY_KEY:
        database.execute(f"DELETE FROM {table} WHERE key {IN_LIST}", (keys,))
    for count, (position, following) in enumerate(
        zip(positions, [*positions[1:], held.stop], strict=True), 1
    ):
        for table in ("messages", "windows"):
            move(database, table, channel, range(position + 1, following + 1), -count)
    left = extent(database, channel)
    database.execute(  # Windows that have lost all their messages.
        "DELETE FROM windows WHERE channel = ?1 AND (position >= ?2 OR rowid NOT IN ("
        "  SELECT rowid FROM ("
        "    SELECT rowid, max(digest IS NULL) FROM windows WHERE channel = ?1 GROUP BY position)"
        "))",
        (channel, left.stop),
    )
    database.execute("DELETE FROM days WHERE channel = ?", (channel,))
    count_days(database, channel, left, 1)
    touched = relink(database, channel, [range(positions[0], left.stop)], rewritten=False)
    closed = f"SELECT thread FROM requests WHERE channel = ? AND (answer {IN_LIST} OR confirmation {IN_LIST})"
    for thread in (*threads, *column(database, closed, channel, as_json(ids), as_json(ids))):
        touched.add(thread, left.start)
    summarise(database, channel, touched)


def _link_past(database: Connection, channel: str, removed: set[str]) -> None:
    """A reply to a removed message passes to that one's parent, so that the thread stays whole."""
    # For each message: itself if it remains, else its nearest ancestor that does, else its thread's start.
    heirs: dict[str, str] = {}
    starts: dict[str, str] = {}
    changes = []
    query = (
        "SELECT key, id, messages.parent, decisions.parent FROM messages JOIN decisions USING (key) "
        "WHERE channel = ? ORDER BY position"
    )
    for key, id, parent, decided in database.execute(query, (channel,)):
        heirs[id] = heirs.get(parent, id) if id in removed else id
        if id not in removed and decided in removed:
            heir = heirs.get(decided, decided)
            if heir in removed:  # They began the thread, and its first remaining message now does.
                heir = starts.setdefault(heir, id)
            changes.append((None if heir == id else heir, key))
    database.executemany("UPDATE decisions SET parent = ?, relation = NULL WHERE key = ?", changes)
