"""The web application: the page, the routes behind it, and how errors are answered."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

from anyio import CapacityLimiter
from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer

from unbraid import __version__
from unbraid.archive.archive import Archive
from unbraid.archive.store.database import BusyError, NotFoundError
from unbraid.core.errors import UnbraidError
from unbraid.integrations.server import answering, browsing, correcting
from unbraid.integrations.server.guards import Guards
from unbraid.integrations.server.parameters import Problem
from unbraid.outputs.report.page import render_page

LARGEST_BODY = 2_000_000
_PROBLEMS_NAMED = 5


def make_app(archive: Archive, name: str, token: str | None = None) -> FastAPI:
    app = FastAPI(
        title="unbraid",
        version=__version__,
        description="Search, read and correct an archive of chat.",
        lifespan=_lifespan,
        max_body_size=LARGEST_BODY,
        generate_unique_id_function=lambda route: route.name,
        # Their pages load scripts from other hosts.
        docs_url=None,
        redoc_url=None,
    )
    app.state.archive = archive
    app.add_middleware(Guards, token=token)
    app.exception_handler(UnbraidError)(_explain_error)
    app.exception_handler(RequestValidationError)(_explain_invalid)

    # The guards check the token. This only tells clients of the description that there is one.
    described = [Depends(HTTPBearer(auto_error=False))] if token else []
    api = APIRouter(prefix="/api", dependencies=described, responses={"4XX": {"model": Problem}})
    for routes in (answering, browsing, correcting):
        api.include_router(routes.router)
    app.include_router(api)

    html = "".join(render_page(name, None))

    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(html)

    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    # Digests and analyses queue here, and leave the other threads to readers.
    app.state.long_jobs = CapacityLimiter(1)
    yield


async def _explain_error(_: Request, error: UnbraidError) -> JSONResponse:
    problem = {"detail": str(error).encode(errors="replace").decode()}
    if isinstance(error, BusyError):
        return JSONResponse(problem, HTTPStatus.SERVICE_UNAVAILABLE, {"Retry-After": "5"})
    return JSONResponse(
        problem, HTTPStatus.NOT_FOUND if isinstance(error, NotFoundError) else HTTPStatus.BAD_REQUEST
    )


async def _explain_invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    """In the shape of every other error, and without sending the input back."""
    problems = (
        f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:_PROBLEMS_NAMED]
    )
    return JSONResponse({"detail": " ".join(problems)}, 422)
