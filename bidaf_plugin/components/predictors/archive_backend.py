"""Answers with a model in torch, for the pipeline that exported models use too."""

import threading
from functools import cached_property
from typing import Any

from allennlp.models import Model

from bidaf_plugin.components.predictors.explain import explain
from bidaf_plugin.corpora.example import Task
from bidaf_plugin.decoding.answers import Answer
from bidaf_plugin.runtime.questions import Question
from bidaf_plugin.runtime.reading import Reading
from bidaf_plugin.text.scripts import main_script


class ArchiveBackend:
    def __init__(self, model: Model, reader: Any) -> None:
        self._model, self._reader = model, reader
        self.multiple_choice = reader.task is Task.CHOICE
        self._lock = threading.Lock()  # torch spreads one call over the cores itself.

    @cached_property
    def script(self) -> str | None:
        vocab = self._model.vocab
        return main_script(
            "".join(word for name in vocab.get_namespaces() for word in vocab.get_token_to_index_vocabulary(name))
        )

    def answer(self, question: Question) -> list[Answer]:
        with self._lock:
            outputs: Any = self._model.forward_on_instance(self._reader.text_to_instance(question))
        return outputs["answers"]

    def look_inside(self, question: Question) -> Reading:
        with self._lock:
            return explain(self._model, self._reader, question)
