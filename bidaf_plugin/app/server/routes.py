"""The routes, and the limits that guard them."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException as AnyHttpError
from starlette.requests import ClientDisconnect

from bidaf_plugin import __version__
from bidaf_plugin.api import GOOD_SCORE, Answerer
from bidaf_plugin.app.server import schemas
from bidaf_plugin.corpora.documents import read_pdf
from bidaf_plugin.corpora.files import decode_text, parse_json
from bidaf_plugin.text.errors import InputError

_PAGE = Path(__file__).parent / "page"
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}


class Limits(NamedTuple):
    body_bytes: int = 10_000_000
    waiting_requests: int = 64
    batch_questions: int = 256
    body_seconds: float = 30


class _Desk:
    """Takes requests in up to the limits, and does their work on a few threads."""

    def __init__(self, threads: int, limits: Limits) -> None:
        self._pool, self._limits = ThreadPoolExecutor(threads, "bidaf-server"), limits
        self.waiting = 0  # Only the event loop's thread changes it.

    async def handle(self, request: Request, work: Callable[[bytes], Response]) -> Response:
        if self.waiting >= self._limits.waiting_requests:
            raise HTTPException(503, f"{self.waiting} requests are waiting, which is the limit", {"Retry-After": "1"})
        self.waiting += 1
        try:
            body = await asyncio.wait_for(self._body(request), self._limits.body_seconds)
            return await asyncio.get_running_loop().run_in_executor(self._pool, work, body)
        except (asyncio.TimeoutError, ClientDisconnect):
            raise HTTPException(408, f"the body did not arrive within {self._limits.body_seconds} seconds") from None
        except InputError as error:
            raise HTTPException(400, str(error)) from None
        finally:
            self.waiting -= 1

    async def _body(self, request: Request) -> bytes:
        too_large = HTTPException(413, f"the body is over the limit of {self._limits.body_bytes:,} bytes")
        if int(request.headers.get("content-length", 0)) > self._limits.body_bytes:
            raise too_large
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > self._limits.body_bytes:
                raise too_large
        return bytes(body)


def make_app(answerer: Answerer, limits: Limits) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from another host.
    app = FastAPI(title="bidaf-plugin", version=__version__, docs_url=None, redoc_url=None)
    app.description = f"Answers questions from passages. Limits: {json.dumps(limits._asdict())}."
    desk = _Desk(answerer.threads, limits)

    def answer_body(body: bytes) -> Response:
        asked = parse_json(decode_text(body, "the body"), "the body")
        if not isinstance(asked, list):
            (result,) = answerer.answer_batch([asked])
            return _json(result, 422 if "error" in result else 200)
        if len(asked) > limits.batch_questions:
            raise HTTPException(413, f"the batch has {len(asked):,} questions; the limit is {limits.batch_questions}")
        return _json(answerer.answer_batch(asked))

    def text_of_body(body: bytes) -> Response:
        warnings: list[str] = []
        is_pdf = body.startswith(b"%PDF")
        text = read_pdf("the file", body, warnings.append).text if is_pdf else decode_text(body, "the file")
        return _json({"text": text, "warnings": warnings})

    @app.post("/answer", openapi_extra=schemas.ANSWER_ROUTE)
    async def answer(request: Request) -> Response:
        """Answers one question, or a list of them. In a list, an error stands in the place of a bad question."""
        return await desk.handle(request, answer_body)

    @app.post("/text", openapi_extra=schemas.TEXT_ROUTE)
    async def text(request: Request) -> Response:
        """The text of the PDF or text file that the body holds."""
        return await desk.handle(request, text_of_body)

    @app.get("/health")
    async def health() -> dict[str, Any]:
        """Answers at once, however busy the server is."""
        return {"status": "ok", "waiting": desk.waiting, "limits": limits._asdict(), "good_score": GOOD_SCORE}

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html", headers=_PAGE_HEADERS)

    @app.exception_handler(AnyHttpError)
    async def refusal(request: Request, error: AnyHttpError) -> Response:
        return _json({"error": error.detail}, error.status_code, error.headers)

    app.mount("/page", StaticFiles(directory=_PAGE))
    return app


def _json(value: Any, status: int = 200, headers: Any = None) -> Response:
    """As ASCII, since a question's JSON may hold a lone surrogate, which UTF-8 cannot."""
    return Response(json.dumps(value), status, headers, "application/json")
