"""The error that bad input raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A fault in the user's input. Its message is complete, so commands show it without a traceback."""


@contextmanager
def at_place(place: str) -> Iterator[None]:
    """Puts the file and the record before the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


@contextmanager
def needs_allennlp(what: str) -> Iterator[None]:
    """Says what to do if an import in the block finds torch or AllenNLP missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in ("torch", "allennlp", "_jsonnet", "numba", "onnx"):
            raise
        cause = f"{what} needs AllenNLP and torch, and {error.name} is missing"
        raise InputError(f"{cause}; run `bidaf setup`") from None


@contextmanager
def needs_transformers(what: str) -> Iterator[None]:
    """Says what to do if an import in the block finds a package of the `hf` extra missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = "install the `hf` extra: `pip install torch transformers onnx usearch`"
        raise InputError(f"{what} needs {error.name}, which is missing; {advice}") from None
