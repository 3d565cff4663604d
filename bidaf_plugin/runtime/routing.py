"""Chooses the model that answers a question."""

import threading
from collections.abc import Callable
from typing import Protocol

from bidaf_plugin.runtime.bundled import FOR_LANGUAGE
from bidaf_plugin.runtime.pipeline import Pipeline
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.text.languages import CHINESE, ENGLISH, language_of


class Router(Protocol):
    """Gives the pipeline for a question, or without one the pipeline that stands for the whole."""

    def __call__(self, question: Question | None = None) -> Pipeline: ...


def always(pipeline: Pipeline) -> Router:
    """For a model that the user named."""
    return lambda question=None: pipeline


class ByLanguage:
    """The bundled model for each question's language. `load` is called once for each name, when it is first needed."""

    def __init__(self, load: Callable[[str], Pipeline]) -> None:
        self._load = load
        self._loaded: dict[str, Pipeline] = {}
        self._loading = threading.Lock()

    def __call__(self, question: Question | None = None) -> Pipeline:
        name = bundled_model_for(question)
        if name not in self._loaded:
            with self._loading:
                if name not in self._loaded:
                    self._loaded[name] = self._load(name)
        return self._loaded[name]


def bundled_model_for(question: Question | None) -> str:
    """The one that answers by default."""
    return FOR_LANGUAGE[bundled_language(question)]


def bundled_language(question: Question | None) -> str:
    """Chinese if the question or its passage is in it, and otherwise English."""
    languages = (language_of(question.text), language_of(*question.passages[:3])) if question else ()
    return CHINESE if CHINESE in languages else ENGLISH
