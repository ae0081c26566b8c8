"""The routes that run a model: search, the digest, and the analysis of posted messages."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from unbraid.answers.digest.content import Digest
from unbraid.api.analyzing import analyze as analyze_messages
from unbraid.archive.results import Hit, ThreadSummary
from unbraid.core.message import AnalyzedMessage, Message
from unbraid.integrations.server.parameters import OptionalName, Served, Since, ThreadFilters, Until
from unbraid.models.base import Model
from unbraid.models.loading import load_model

router = APIRouter(tags=["Answers"])

LARGEST_BATCH = 2000
_Words = Annotated[
    str,
    Query(min_length=1, max_length=500, description="What stands in double quotes must occur as written."),
]
_Few = Annotated[int, Query(ge=1, le=100)]


@dataclass(frozen=True)
class Passage:
    thread: ThreadSummary
    messages: list[AnalyzedMessage]
    best: str


class Batch(BaseModel):
    """Messages in the order that they were written. Only `text` is required."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    messages: list[Message] = Field(min_length=1, max_length=LARGEST_BATCH)
    single_thread: bool = False
    topic_detail: float = Field(1.0, gt=0, le=100)


@router.get("/search")
def search(
    archive: Served,
    q: _Words,
    filters: ThreadFilters,
    limit: _Few = 10,
    offset: Annotated[int, Query(ge=0, le=1000)] = 0,
) -> list[Hit]:
    """The conversations that match best, each with the passage that matched."""
    return archive.search(q, **filters, limit=limit, offset=offset)


@router.get("/search/passages")
def search_passages(archive: Served, q: _Words, filters: ThreadFilters, limit: _Few = 10) -> list[Passage]:
    """The same hits, each as its thread and the records of its passage."""
    passages = []
    for hit in archive.search(q, **filters, limit=limit):
        records = archive.records_of(hit)
        # An import may have removed them since.
        passages += [Passage(thread, records, hit.best) for thread in archive.threads_of(records[:1])]
    return passages


@router.get("/digest")
async def digest(
    request: Request,
    archive: Served,
    since: Since = "7d",
    until: Until = None,
    channel: OptionalName = None,
    limit: _Few = 10,
) -> Digest:
    """What was discussed in a period, who is waiting, what keeps being asked, and who helped."""
    return await to_thread.run_sync(
        lambda: archive.digest(since=since, until=until, channel=channel, limit=limit),
        limiter=request.app.state.long_jobs,
    )


@router.post("/analyze")
async def analyze(request: Request, archive: Served, batch: Batch) -> list[AnalyzedMessage]:
    """The records of the posted messages, by the archive's models. Nothing is stored."""

    def run() -> list[AnalyzedMessage]:
        models = _loaded(archive.status().models)
        return analyze_messages(
            batch.messages, model=models, single_thread=batch.single_thread, topic_detail=batch.topic_detail
        ).messages

    return await to_thread.run_sync(run, limiter=request.app.state.long_jobs)


@lru_cache(maxsize=1)
def _loaded(names: tuple[str, ...]) -> list[Model]:
    return [load_model(name) for name in names]
