"""What the routes take and give alike."""

from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, Query, Request
from pydantic import BaseModel

from unbraid.archive.archive import Archive

LONGEST_PAGE = 1000
_LONGEST_NAME = 1000

T = TypeVar("T")

Name = Annotated[str, Query(max_length=_LONGEST_NAME)]
OptionalName = Annotated[str | None, Query(max_length=_LONGEST_NAME)]
Since = Annotated[
    str | None,
    Query(max_length=40, description="An ISO date or time, or a span such as 7d before the last message."),
]
Until = Annotated[str | None, Query(max_length=40, description="An ISO date or time, which is included.")]
Limit = Annotated[int, Query(ge=1, le=LONGEST_PAGE)]
Offset = Annotated[int, Query(ge=0, lt=2**31)]


class Page(BaseModel, Generic[T]):
    """Part of a list. `total` is the length of the whole."""

    total: int
    items: list[T]


@dataclass(frozen=True)
class Problem:
    detail: str


async def _archive(request: Request) -> Archive:
    return request.app.state.archive


async def _message_filters(
    channel: OptionalName = None, person: OptionalName = None, since: Since = None, until: Until = None
) -> dict[str, Any]:
    return {"channel": channel, "person": person, "since": since, "until": until}


Served = Annotated[Archive, Depends(_archive)]
MessageFilters = Annotated[dict[str, Any], Depends(_message_filters)]


async def _thread_filters(filters: MessageFilters, open_requests: bool = False) -> dict[str, Any]:
    return {**filters, "open_requests": open_requests}


ThreadFilters = Annotated[dict[str, Any], Depends(_thread_filters)]
