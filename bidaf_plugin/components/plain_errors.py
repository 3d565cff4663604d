"""Lets AllenNLP's commands end on bad input with one line instead of a traceback."""

import ast
import logging
import sys
from types import TracebackType

from allennlp.data.data_loaders import WorkerError

from bidaf_plugin.text.errors import InputError

logger = logging.getLogger(__name__)


def show_input_errors_plainly() -> None:
    """`allennlp train` installs its own hook after the plugins load, so a reader calls this as it is built."""
    if not isinstance(sys.excepthook, _Hook):
        sys.excepthook = _Hook()


class _Hook:
    def __init__(self) -> None:
        self._previous = sys.excepthook

    def __call__(self, kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        message = _message(error)
        if message is None:
            self._previous(kind, error, traceback)
        else:
            logger.error("%s", message)


def _message(error: BaseException) -> str | None:
    if isinstance(error, InputError | FileNotFoundError):
        return str(error)
    if isinstance(error, UnicodeDecodeError):  # AllenNLP itself opens the input of `predict`, and word vectors.
        nearby = error.object[max(error.start - 30, 0) : error.end + 10]
        return f"the input is not UTF-8 text near {nearby!r}; save it as UTF-8"
    if isinstance(error, WorkerError):  # Only the original's repr leaves a loader's worker, on the first line.
        original = str(error).partition("\n")[0].partition(InputError.__name__)[2]
        return ast.literal_eval(original) if original else None
    return None
