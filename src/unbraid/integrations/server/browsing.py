"""The routes that page through an archive. Their docstrings go into the OpenAPI description."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Literal

from fastapi import APIRouter, Query

from unbraid.answers.requests.finding import Question
from unbraid.answers.requests.finding import Status as RequestStatus
from unbraid.archive.archive import Archive
from unbraid.archive.browsing import Sort
from unbraid.archive.results import Status, ThreadSummary, TopicSummary
from unbraid.archive.store.database import NotFoundError
from unbraid.core.message import AnalyzedMessage
from unbraid.integrations.server.parameters import (
    Limit,
    MessageFilters,
    Name,
    Offset,
    OptionalName,
    Page,
    Served,
    Since,
    ThreadFilters,
    Until,
)

router = APIRouter(tags=["Browsing"])

MOST_PEOPLE = 5000
_Neighbours = Annotated[int, Query(ge=0, le=200)]


@dataclass(frozen=True)
class Person:
    name: str
    messages: int


@dataclass(frozen=True)
class Activity:
    period: str
    messages: int


@dataclass(frozen=True)
class ThreadDetail:
    thread: ThreadSummary
    topics: list[TopicSummary]


class StreamPage(Page[AnalyzedMessage]):
    """Part of the stream, with the threads of its messages."""

    threads: list[ThreadSummary]


@router.get("/status")
def status(archive: Served) -> Status:
    """What the archive holds."""
    return archive.status()


@router.get("/revision")
def revision(archive: Served) -> int:
    """A number that rises with each import and correction. It is cheap to poll."""
    return archive.revision()


@router.get("/people")
def people(archive: Served, limit: Annotated[int, Query(ge=1, le=MOST_PEOPLE)] = 100) -> list[Person]:
    """Those who wrote most."""
    return _everyone(archive, archive.revision())[:limit]


@lru_cache(maxsize=1)
def _everyone(archive: Archive, _revision: int) -> list[Person]:
    return [Person(*each) for each in archive.people(MOST_PEOPLE)]


@router.get("/activity")
def activity(
    archive: Served,
    channel: OptionalName = None,
    since: Since = None,
    until: Until = None,
    by: Literal["day", "month"] = "day",
) -> list[Activity]:
    """How many messages were written in each day or month that has any."""
    return [Activity(*each) for each in archive.activity(channel=channel, since=since, until=until, by=by)]


@router.get("/threads")
def threads(
    archive: Served, filters: ThreadFilters, sort: Sort = "recent", limit: Limit = 50, offset: Offset = 0
) -> Page[ThreadSummary]:
    """Threads by their last message, their first, their size, or how many people took part."""
    items = archive.threads(**filters, sort=sort, limit=limit, offset=offset)
    return Page(total=archive.count_threads(**filters), items=items)


@router.get("/thread")
def thread(archive: Served, channel: Name, id: Name) -> ThreadDetail:
    """The thread that holds a message, with its topics."""
    found = archive.thread(channel, id)
    return ThreadDetail(found, archive.topics(channel, found.id))


@router.get("/thread/messages")
def thread_messages(
    archive: Served, channel: Name, id: Name, limit: Limit = 200, offset: Offset = 0
) -> Page[AnalyzedMessage]:
    """The records of the thread that holds a message, in order."""
    found = archive.thread(channel, id)
    return Page(total=found.size, items=archive.messages(channel, found.id, limit=limit, offset=offset))


@router.get("/around")
def around(
    archive: Served, channel: Name, id: Name, before: _Neighbours = 10, after: _Neighbours = 10
) -> list[AnalyzedMessage]:
    """A message with its neighbours in the channel, of whatever thread."""
    return archive.around(channel, id, before=before, after=after)


@router.get("/stream")
def stream(archive: Served, filters: ThreadFilters, limit: Limit = 200, offset: Offset = 0) -> StreamPage:
    """The messages, within the dates, of the threads that pass the filters, a channel after another."""
    total, items = archive.stream(**filters, limit=limit, offset=offset)
    return StreamPage(total=total, items=items, threads=archive.threads_of(items))


@router.get("/stream/offset")
def stream_offset(archive: Served, filters: ThreadFilters, of_channel: Name, id: Name) -> int:
    """Where the message `id` of the channel `of_channel` is in the stream with these filters."""
    offset = archive.offset_in_stream(of_channel, id, **filters)
    if offset is None:
        raise NotFoundError(f"The filters leave out the message {id!r}.")
    return offset


@router.get("/requests")
def requests(
    archive: Served,
    filters: MessageFilters,
    status: RequestStatus | Literal["all"] = "open",
    thread: OptionalName = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> Page[Question]:
    """Requests for help and what became of them, newest first."""
    wanted = None if status == "all" else status
    items = archive.requests(wanted, **filters, thread=thread, limit=limit, offset=offset)
    return Page(total=archive.count_requests(wanted, **filters, thread=thread), items=items)
