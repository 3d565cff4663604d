"""Chooses the bundled model that answers a question."""

import threading
from collections.abc import Callable

from bidaf_plugin.readers.bundled import FOR_LANGUAGE
from bidaf_plugin.readers.protocols import Reader
from bidaf_plugin.text.languages import CHINESE, ENGLISH, language_of


class ByLanguage:
    """The bundled model for each question's language. `load` is called once for each name, when it is first needed."""

    def __init__(self, load: Callable[[str], Reader]) -> None:
        self._load = load
        self._loaded: dict[str, Reader] = {}
        self._loading = threading.Lock()

    def __call__(self, question: str, text: str) -> Reader:
        name = FOR_LANGUAGE[bundled_language(question, text)]
        if name not in self._loaded:
            with self._loading:
                if name not in self._loaded:
                    self._loaded[name] = self._load(name)
        return self._loaded[name]


def bundled_language(question: str, text: str) -> str:
    """Chinese if the question or the text is in it, and otherwise English."""
    return CHINESE if CHINESE in (language_of(question), language_of(text)) else ENGLISH
