"""Serve the HTTP API and a web page."""

import argparse
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from bidaf_plugin.answering.streaming import cores
from bidaf_plugin.app.commands.options import (
    add_index_argument,
    add_model_arguments,
    add_selection_arguments,
    load_answerer,
    selection_settings,
)
from bidaf_plugin.app.server import has_serve_extra
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.termination import on_termination
from bidaf_plugin.retrieval.index import Index, check

logger = logging.getLogger(__name__)

TOKEN_VARIABLE = "BIDAF_TOKEN"
# Each flag's default and help.
_SIZES = {
    "--workers": (2, "the most worker processes, which handle large requests and start when first needed"),
    "--max-waiting": (64, "the most requests that may be uploading, queued or running"),
    "--max-body-bytes": (10_000_000, "the largest request body"),
    "--max-reply-bytes": (10_000_000, "the largest reply to one request's questions"),
    "--max-cpu-seconds": (60, "the most CPU time that one request may use"),
    "--max-memory-bytes": (1_000_000_000, "the most memory that one request may use"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `bidaf serve`."""
    parser.add_argument("paths", metavar="PATH", nargs="*", help="documents for the questions that have no passage")
    add_index_argument(parser, "in place of the paths")
    add_selection_arguments(parser)
    add_model_arguments(parser)
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: %(default)s, this machine only)"
    )
    parser.add_argument(
        "--port", type=int, default=8000, help="the port to listen on (default: %(default)s); 0 picks a free one"
    )
    parser.add_argument(
        "--allow-host",
        metavar="NAME",
        action="append",
        default=[],
        help="also accept requests addressed to this host name, such as a reverse proxy's; repeatable; * allows any",
    )
    parser.add_argument(
        "--allow-origin",
        metavar="ORIGIN",
        action="append",
        default=[],
        help="let web pages from this origin, such as http://localhost:3000, call the API (CORS); repeatable; "
        "* allows any",
    )
    parser.add_argument(
        "--public", action="store_true", help=f"serve the documents to a network without a token in {TOKEN_VARIABLE}"
    )
    for flag, (default, text) in _SIZES.items():
        parser.add_argument(flag, metavar="N", type=int, default=default, help=f"{text} (default: %(default)s)")


def run(arguments: argparse.Namespace) -> None:
    """Serves until a signal stops it."""
    if not has_serve_extra():
        raise InputError("the server needs the `serve` extra: `pip install fastapi psutil 'pydantic>=2.8' uvicorn`")
    from bidaf_plugin.app.server.access import Access, is_loopback
    from bidaf_plugin.app.server.jobs import warm_up
    from bidaf_plugin.app.server.listening import Server, listen
    from bidaf_plugin.app.server.replies import Limits
    from bidaf_plugin.app.server.routes import make_app
    from bidaf_plugin.app.server.workers import Workers

    for flag in _SIZES:
        if getattr(arguments, flag[2:].replace("-", "_")) < 1:
            raise InputError(f"{flag} must be positive")
    if arguments.paths and arguments.index:
        raise InputError("name either the files to serve or an --index")
    if any(selection_settings(arguments).values()) and not arguments.paths:
        raise InputError(
            "--exclude, --include and --encoding choose among the paths; for an index, give them to `bidaf index`"
        )
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise InputError(f"{TOKEN_VARIABLE} must be printable ASCII, since it is sent in a header")
    if (arguments.paths or arguments.index) and not (is_loopback(arguments.host) or token or arguments.public):
        cause = f"anyone who can reach {arguments.host or 'this machine'} could read the documents"
        raise InputError(f"{cause}; set a token in {TOKEN_VARIABLE}, or pass --public")
    limits = Limits(
        body_bytes=arguments.max_body_bytes,
        waiting_requests=arguments.max_waiting,
        reply_bytes=arguments.max_reply_bytes,
        cpu_seconds=arguments.max_cpu_seconds,
        memory_bytes=arguments.max_memory_bytes,
    )
    answerer = load_answerer(arguments)
    warm_up(answerer)
    workers = Workers(answerer, limits, arguments.workers, arguments.include_package)
    host = arguments.host
    with listen(host, arguments.port) as listener, _served_index(arguments) as index:
        address, port = listener.getsockname()[:2]
        access = Access(host, address, arguments.allow_host, arguments.allow_origin)
        server = Server(make_app(answerer, limits, workers, access, index, token), workers)
        logger.info("listening on http://%s:%d", f"[{host}]" if ":" in host else host, port)
        server.run([listener])


@contextmanager
def _served_index(arguments: argparse.Namespace) -> Iterator[Index | None]:
    """Paths are indexed into a temporary file, which the worker processes can open too."""
    if not (arguments.paths or arguments.index):
        yield None
        return
    folder = tempfile.TemporaryDirectory()
    with on_termination(folder.cleanup), folder:
        index = Index(arguments.index or os.path.join(folder.name, "index"))
        if arguments.paths:
            index.update(arguments.paths, **selection_settings(arguments), workers=cores(), progress=True)
        check(index)
        yield index
