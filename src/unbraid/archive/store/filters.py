"""What a reader may narrow a list or a search to, as SQL."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from unbraid.archive.store.database import IN_LIST, Connection, NotFoundError, as_json, column, scalar
from unbraid.archive.store.rows import find_channels
from unbraid.core.errors import InputError
from unbraid.formats.dates.times import dated, instant
from unbraid.formats.inputs.selection import date_bound, date_span

_ANY_ZONE = 14 * 3600


@dataclass(frozen=True)
class Filters:
    channel: str | Sequence[str] | None = None
    person: str | None = None
    since: str | date | None = None
    until: str | date | None = None
    open_requests: bool = False

    def on_threads(self, database: Connection) -> "Conditions":
        conditions = self._common(database, "first_", "last_")
        if self.person is not None:
            conditions.add(
                "(channel, id) IN (SELECT channel, thread FROM passage_speakers "
                "JOIN passages ON key = passage WHERE folded = ?)",
                known_person(database, self.person),
            )
        if self.open_requests:
            conditions.add("(channel, id) IN (SELECT channel, thread FROM requests WHERE status = 'open')")
        return conditions

    def on_passages(self, database: Connection) -> "Conditions":
        """All but the person, who has an index to themselves."""
        conditions = self._common(database, "first_", "last_")
        if self.open_requests:
            conditions.add(
                "(channel, thread) IN (SELECT channel, thread FROM requests WHERE status = 'open')"
            )
        return conditions

    def on_messages(self, database: Connection) -> "Conditions":
        """These fit the table of requests too."""
        conditions = self._common(database, "", "")
        if self.person is not None:
            query = "SELECT DISTINCT speaker FROM passage_speakers WHERE folded = ?"
            spellings = column(database, query, known_person(database, self.person))
            speaker = (
                "SELECT speaker FROM messages AS said WHERE said.id = this.id AND said.channel = this.channel"
            )
            conditions.add(f"({speaker}) {IN_LIST}", as_json(spellings))
        return conditions

    def dates(self, database: Connection) -> tuple[datetime | None, datetime | None]:
        """A span such as 7d counts back from the last message that the other filters let through."""
        until = date_bound("--until", self.until, time.max)
        if not (span := date_span(self.since)):
            return date_bound("--since", self.since, time.min), until
        latest = dated(self.last_time(database))
        return latest and latest - min(span, latest.replace(tzinfo=None) - datetime.min), until

    def last_time(self, database: Connection) -> str | None:
        """Of the channel or the archive, up to `until`."""
        conditions = Filters(self.channel, until=self.until)._common(database, "last_", "last_")
        query = f"SELECT last_time FROM threads WHERE {conditions} ORDER BY last_instant DESC LIMIT 1"
        return scalar(database, query, *conditions.values)

    def _common(self, database: Connection, first: str, last: str) -> "Conditions":
        conditions = Conditions()
        if self.channel is not None:
            wanted = [self.channel] if isinstance(self.channel, str) else self.channel
            names = [name for each in wanted for name in find_channels(database, each)]
            conditions.add(f"channel IN ({', '.join('?' * len(names))})", *names)
        since, until = self.dates(database)
        moments = [instant(bound.isoformat()) if bound else None for bound in (since, until)]
        if moments[0] is not None and moments[1] is not None and moments[0] > moments[1]:
            raise InputError("--since is later than --until. Swap them.")
        # A bound with no zone is compared with the clock as written, as it is for an export.
        if since and moments[0] is not None:
            conditions.add(f"{last}instant >= ?", moments[0] - (0 if since.tzinfo else _ANY_ZONE))
            if not since.tzinfo:
                written = since.isoformat(timespec="seconds").removesuffix(":00").removesuffix("T00:00")
                conditions.add(f"{last}time >= ?", written)
        if until and moments[1] is not None:
            conditions.add(f"{first}instant <= ?", moments[1] + (0 if until.tzinfo else _ANY_ZONE))
            if not until.tzinfo:
                conditions.add(f"substr({first}time, 1, 19) <= ?", until.isoformat(timespec="seconds"))
        return conditions


class Conditions:
    def __init__(self) -> None:
        self._clauses: list[str] = []
        self.values: list[Any] = []

    def add(self, clause: str, *values: Any) -> None:
        self._clauses.append(clause)
        self.values += values

    def __bool__(self) -> bool:
        return bool(self._clauses)

    def __str__(self) -> str:
        return " AND ".join(self._clauses) or "1"


def folded_name(name: str) -> str:
    return name.strip().removeprefix("@").casefold()


def known_person(database: Connection, name: str) -> str:
    folded = folded_name(name)
    if scalar(database, "SELECT 1 FROM passage_speakers WHERE folded = ?", folded):
        return folded
    query = "SELECT DISTINCT speaker FROM passage_speakers WHERE instr(folded, ?) LIMIT 5"
    alike = column(database, query, folded[:4])
    remedy = f"Did you mean {' or '.join(alike)}?" if alike else "Give the name as the messages show it."
    raise NotFoundError(f"Nobody called {name!r} speaks in the archive. {remedy}")
