"""The `bidaf` command. Results go to standard output; progress and warnings to standard error."""

import argparse
import logging
import sys
from collections.abc import Sequence

from bidaf_plugin import __version__
from bidaf_plugin.app import ensemble, explain, score
from bidaf_plugin.app.study import command as study
from bidaf_plugin.text.errors import InputError

_COMMANDS = {"score": score, "explain": explain, "ensemble": ensemble, "study": study}
_NEEDED_FOR_ARCHIVES = ("torch", "allennlp", "_jsonnet")


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="bidaf", description="What AllenNLP has no command for.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    arguments = parser.parse_args(argv)
    logging.basicConfig(format=f"bidaf {arguments.command}: %(message)s")
    logging.getLogger("bidaf_plugin.app").setLevel(logging.INFO)

    try:
        _COMMANDS[arguments.command].run(arguments)
    except (InputError, OSError) as error:
        return _fail(arguments.command, str(error))
    except ModuleNotFoundError as error:
        if error.name not in _NEEDED_FOR_ARCHIVES:
            raise
        return _fail(arguments.command, "this command needs AllenNLP; run `make install` in a checkout")
    except KeyboardInterrupt:
        return _fail(arguments.command, "interrupted", 130)
    return 0


def _fail(command: str, message: str, status: int = 1) -> int:
    print(f"bidaf {command}: {message}", file=sys.stderr)
    return status
