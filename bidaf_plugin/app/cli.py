"""The `bidaf` command. Results go to standard output; progress and warnings to standard error."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence

from bidaf_plugin import __version__
from bidaf_plugin.app.commands import (
    ask,
    check,
    cloze,
    convert,
    ensemble,
    explain,
    export,
    index,
    init,
    mcp,
    plot,
    predict,
    score,
    search,
    serve,
    setup,
    study,
)
from bidaf_plugin.app.output import printable
from bidaf_plugin.errors import InputError, needs_allennlp

_COMMANDS = {
    "ask": ask,
    "search": search,
    "index": index,
    "predict": predict,
    "serve": serve,
    "mcp": mcp,
    "check": check,
    "cloze": cloze,
    "score": score,
    "explain": explain,
    "plot": plot,
    "export": export,
    "convert": convert,
    "ensemble": ensemble,
    "study": study,
    "setup": setup,
    "init": init,
}


class _Printable(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return "\n".join(map(printable, super().formatMessage(record).split("\n")))


def make_parser() -> argparse.ArgumentParser:
    """The parser of `bidaf`, with one subparser for each command."""
    parser = argparse.ArgumentParser(
        prog="bidaf", description="Answer questions, score predictions, plot attention and export models."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command, and returns its exit status."""
    arguments = make_parser().parse_args(argv)
    handler = logging.StreamHandler()
    handler.setFormatter(_Printable(f"bidaf {arguments.command}: %(message)s"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("bidaf_plugin.app").setLevel(logging.INFO)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")

    try:
        with needs_allennlp("this command"):
            if packages := getattr(arguments, "include_package", None):
                from bidaf_plugin.components.plugins import include_packages

                include_packages(packages)
            _COMMANDS[arguments.command].run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # Whoever read the output, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        return _fail(arguments.command, str(error))
    except KeyboardInterrupt:
        return _fail(arguments.command, "interrupted", 130)
    return 0


def _fail(command: str, message: str, status: int = 1) -> int:
    print(f"bidaf {command}: {printable(' '.join(message.splitlines()))}", file=sys.stderr)
    return status
