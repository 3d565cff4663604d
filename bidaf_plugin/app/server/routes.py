"""The routes, and the middleware around them."""

import json
import mimetypes
import secrets
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI, Query, Request, Response
from fastapi.datastructures import Headers
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from bidaf_plugin import __version__
from bidaf_plugin.api import Answerer
from bidaf_plugin.app.server import jobs
from bidaf_plugin.app.server.access import Access
from bidaf_plugin.app.server.replies import Limits, Reply, refusal
from bidaf_plugin.app.server.request_queue import RequestQueue
from bidaf_plugin.app.server.schemas import (
    ANSWER_BODY,
    ENCODING,
    EXCERPT_BODY,
    REFUSALS,
    SEARCH_BODY,
    TEXT_BODY,
    Answer,
    Error,
    Found,
    Health,
    Surroundings,
    Text,
)
from bidaf_plugin.app.server.workers import Workers
from bidaf_plugin.retrieval.index import Index

_PAGE = Path(__file__).parent / "page"
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}
_PAGE_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript"}


def make_app(
    answerer: Answerer,
    limits: Limits,
    workers: Workers | None = None,
    access: Access | None = None,
    index: Index | None = None,
    token: str | None = None,
) -> FastAPI:
    """The application. Without `workers` it runs in one process, and without `access` it accepts any Host or Origin.

    With a `token`, only the page and `/health` can be had without it.
    """
    # FastAPI's own documentation pages load their scripts from another host.
    app = FastAPI(title="bidaf-plugin", version=__version__, docs_url=None, redoc_url=None)
    app.description = f"Answers questions from passages. Limits: {json.dumps(limits._asdict())}."
    app.state.queue = queue = RequestQueue(answerer, limits, workers)

    @app.post(
        "/answer",
        response_model=Answer | list[Answer | Error],
        responses=REFUSALS,
        openapi_extra={"requestBody": ANSWER_BODY},
    )
    async def answer(request: Request) -> Response:
        """Answers one question, or a list of them. In a list, an invalid question gets an error at its position."""
        is_small = partial(jobs.is_small_question, has_index=index is not None)
        return _response(await queue.handle(request, partial(jobs.answer, index=index), is_small))

    @app.post("/text", response_model=Text, responses=REFUSALS, openapi_extra={"requestBody": TEXT_BODY})
    async def text(
        request: Request,
        name: Annotated[str, Query(max_length=1_000, description="The file's name, which tells its format.")] = "",
        encoding: Annotated[str | None, Query(max_length=100, description=ENCODING)] = None,
        places: Annotated[bool, Query(description="Also say where each page or line starts.")] = False,
    ) -> Response:
        """Extracts the text of the document that the body holds."""
        return _response(await queue.handle(request, partial(jobs.extract_text, name, encoding, places)))

    @app.post("/search", response_model=list[Found], responses=REFUSALS, openapi_extra={"requestBody": SEARCH_BODY})
    async def search(request: Request) -> Response:
        """The served documents' best passages for a question, cited."""
        return _response(await queue.handle(request, partial(jobs.search, index=index)))

    @app.post("/excerpt", response_model=Surroundings, responses=REFUSALS, openapi_extra={"requestBody": EXCERPT_BODY})
    async def excerpt(request: Request) -> Response:
        """More of a cited document's text."""
        return _response(await queue.handle(request, partial(jobs.read_on, index=index)))

    @app.get("/folders", response_model=list[str], responses=REFUSALS)
    async def folders(request: Request) -> Response:
        """The served folders, as `within` takes them."""
        return _response(await queue.handle(request, partial(jobs.list_folders, index=index)))

    @app.get("/health")
    async def health() -> Health:
        """Answers at once, however many requests are waiting."""
        script = getattr(answerer, "script", None)
        return Health(
            waiting=queue.waiting,
            limits=limits._asdict(),
            good_score=answerer.threshold,
            script=script,
            has_index=index is not None,
            needs_token=bool(token),
        )

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html", headers=_PAGE_HEADERS)

    @app.exception_handler(RequestValidationError)
    async def invalid_parameter(_: Request, error: RequestValidationError) -> Response:
        return _response(refusal(422, "; ".join(f'"{each["loc"][-1]}": {each["msg"]}' for each in error.errors())))

    # Windows' registry may call .js plain text, and a browser then refuses to run it.
    for suffix, media_type in _PAGE_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/page", StaticFiles(directory=_PAGE))

    app.add_middleware(_HeadAsGet)
    if token:
        app.add_middleware(_CheckToken, token=token)
    if access is not None:
        if access.origins:
            methods = ["GET", "HEAD", "POST"]
            app.add_middleware(CORSMiddleware, allow_origins=access.origins, allow_methods=methods, allow_headers=["*"])
        app.add_middleware(_CheckAccess, access=access)
    return app


def _response(reply: Reply) -> Response:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}.get(reply.status)
    return Response(reply.body, reply.status, headers, "application/json")


class _HeadAsGet:
    """FastAPI's GET routes do not take HEAD. The HTTP server still sees a HEAD, and leaves the body out."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app({**scope, "method": "GET"} if scope.get("method") == "HEAD" else scope, receive, send)


class _CheckAccess:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=list(scope.get("headers", ())))
        fault = self._access.fault(headers.get("host"), headers.get("origin"))
        await (_response(refusal(403, fault)) if fault else self._app)(scope, receive, send)


class _CheckToken:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "/")
        scheme, _, given = dict(scope.get("headers", ())).get(b"authorization", b"").partition(b" ")
        is_right = scheme.lower() == b"bearer" and secrets.compare_digest(given.strip(), self._token)
        if is_right or path in ("/", "/health") or path.startswith("/page/"):
            await self._app(scope, receive, send)
        else:
            await _response(refusal(401, "send the server's token as `Authorization: Bearer TOKEN`"))(
                scope, receive, send
            )
