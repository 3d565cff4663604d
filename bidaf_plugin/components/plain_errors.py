"""Lets AllenNLP's commands end on bad input with one line instead of a traceback."""

import ast
import errno
import logging
import sys
from types import TracebackType

from allennlp.data.data_loaders import WorkerError
from torch.multiprocessing import ProcessRaisedException

from bidaf_plugin.errors import InputError

logger = logging.getLogger(__name__)


def show_input_errors_plainly() -> None:
    """`allennlp train` installs its own hook after the plugins load, so a reader calls this again as it is built."""
    if is_allennlp_command() and not isinstance(sys.excepthook, _Hook):
        sys.excepthook = _Hook()


def is_allennlp_command() -> bool:
    """Any other program that imports the plugin keeps its own `sys.excepthook` and its own logging."""
    main = getattr(sys.modules.get("__main__"), "__spec__", None)
    return "allennlp.__main__" in sys.modules or getattr(main, "name", None) == "allennlp.__main__"


class _Hook:
    def __init__(self) -> None:
        self._previous = sys.excepthook

    def __call__(self, kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        message = _bad_input(error)
        if message is None:
            self._previous(kind, error, traceback)
        else:
            logger.error("%s", message)


def _bad_input(error: BaseException) -> str | None:
    if isinstance(error, InputError | FileNotFoundError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"{error}; free some space, then resume with --recover"
    if isinstance(error, UnicodeDecodeError):  # AllenNLP itself opens the input of `predict`, and word vectors.
        nearby = error.object[max(error.start - 30, 0) : error.end + 10]
        return f"the input is not UTF-8 text near {nearby!r}; save it as UTF-8"
    if isinstance(error, WorkerError):  # Only the original's repr leaves a loader's worker, on the first line.
        original = str(error).partition("\n")[0].partition(InputError.__name__)[2]
        return ast.literal_eval(original) if original else None
    if isinstance(error, ProcessRaisedException):  # Only the traceback's text leaves a distributed run's process.
        return str(error).rstrip().rpartition("\n")[2].partition(f"{InputError.__name__}: ")[2] or None
    return None
