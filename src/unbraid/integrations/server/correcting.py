"""The routes by which a reader puts the archive right."""

from http import HTTPStatus
from typing import Self

from fastapi import APIRouter
from pydantic import BaseModel, Field, model_validator

from unbraid.archive.results import Correction, CorrectionKind
from unbraid.integrations.server.parameters import Limit, Offset, Page, Served

router = APIRouter(prefix="/corrections", tags=["Corrections"])


class NewCorrection(BaseModel):
    """`relink` gives a message another parent; `split` starts a thread at it; the others mark a request."""

    kind: CorrectionKind
    channel: str = Field(min_length=1)
    id: str = Field(min_length=1)
    parent: str | None = Field(None, min_length=1)

    @model_validator(mode="after")
    def _has_parent_to_relink(self) -> Self:
        if (self.kind == "relink") != (self.parent is not None):
            raise ValueError("a relink needs a parent, and no other kind takes one")
        return self


@router.get("")
def corrections(archive: Served, limit: Limit = 50, offset: Offset = 0) -> Page[Correction]:
    """Newest first. Of several for one link or request, the newest stands."""
    made = archive.corrections()[::-1]
    return Page(total=len(made), items=made[offset : offset + limit])


@router.post("", status_code=HTTPStatus.CREATED)
def correct(archive: Served, new: NewCorrection) -> Correction:
    """Store a correction. It outranks the models, and survives later imports."""
    if new.kind == "relink":
        return archive.relink(new.channel, new.id, new.parent or "")
    if new.kind == "split":
        return archive.split(new.channel, new.id)
    return archive.mark(new.channel, new.id, new.kind)


@router.delete("/{number}", status_code=HTTPStatus.NO_CONTENT)
def undo(archive: Served, number: int) -> None:
    """Take a correction back."""
    archive.undo(number)
