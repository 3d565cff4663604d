"""`allennlp predict`: a question a line in, an answer or an error a line out."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from allennlp.common import JsonDict
from allennlp.data import Instance
from allennlp.models import Model
from allennlp.predictors import Predictor

from bidaf_plugin.components.dataset_readers.query import Query
from bidaf_plugin.components.predictors.archive_backend import ArchiveBackend
from bidaf_plugin.corpora.files import parse_json
from bidaf_plugin.runtime.pipeline import answer_question
from bidaf_plugin.runtime.questions import Question, answer_json, error_json, parse_question
from bidaf_plugin.text.errors import InputError

# Padded passage tokens in one pass, so that one long passage does not multiply by the batch size.
_TOKENS_AT_ONCE = 16_000
# However short a row is, it has weights of its own that take about as much memory as this many tokens.
_LEAST_TOKENS = 50


class _UnreadableLine(dict):
    """Stands for a line that is not JSON, since an error in `load_line` would end the whole run."""


@Predictor.register("bidaf-plugin")
class ReaderPredictor(Predictor):
    """`full_output` adds the keys of allennlp-models' predictor to every answer."""

    def __init__(self, model: Model, dataset_reader: Any, frozen: bool = True, full_output: bool = False) -> None:
        super().__init__(model, dataset_reader, frozen)
        self._full_output = full_output
        self._backend = ArchiveBackend(model, dataset_reader)

    def predict(self, question: str, passage: str, top_k: int = 1, **more: Any) -> JsonDict:
        """`more` are a question's other keys, such as `options` or `entities`."""
        return self.predict_json({"question": question, "passage": passage, "top_k": top_k, **more})

    def load_line(self, line: str) -> JsonDict:
        text = line.removeprefix("\ufeff").strip()
        try:
            return parse_json(text, f"the line that starts {text[:40]!r}")
        except InputError as error:
            return _UnreadableLine(error=f"{error}; for a data file add --use-dataset-reader")

    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        results: dict[int, JsonDict] = {}
        instances = {}
        for index, record in enumerate(inputs):
            try:
                instances[index] = self._json_to_instance(record)
            except InputError as error:
                results[index] = error_json(record, error)
        results.update(zip(instances, self.predict_batch_instance(list(instances.values())), strict=True))
        return [results[index] for index in range(len(inputs))]

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        queries: list[Query] = [instance["queries"].metadata for instance in instances]  # type: ignore[attr-defined]
        results = {index: self._alone(query) for index, query in enumerate(queries) if self._asked(query).looks_inside}
        for group in _groups_of_like_length({n: query for n, query in enumerate(queries) if n not in results}):
            outputs: list[Any] = self._model.forward_on_instances([instances[index] for index in group])
            for index, output in zip(group, outputs, strict=True):
                results[index] = answer_json(queries[index].question, output["answers"])
        return [results[index] for index in range(len(instances))]

    def _asked(self, query: Query) -> Question:
        return replace(query.question, full_output=True) if self._full_output else query.question

    def _alone(self, query: Query) -> JsonDict:
        try:
            return answer_question(self._backend, self._asked(query))
        except InputError as error:
            return error_json({"id": query.question.id}, error)

    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        if isinstance(json_dict, _UnreadableLine):
            raise InputError(json_dict["error"])
        return self._dataset_reader.text_to_instance(parse_question(json_dict, self._backend.multiple_choice))


def _groups_of_like_length(queries: dict[int, Query]) -> Iterator[list[int]]:
    lengths = {
        n: max(_LEAST_TOKENS, len(each.question_rows[0]), *map(len, each.windows)) for n, each in queries.items()
    }
    group: list[int] = []
    rows = 0
    for index in sorted(queries, key=lengths.__getitem__):
        if group and (rows + len(queries[index].windows)) * lengths[index] > _TOKENS_AT_ONCE:
            yield group
            group, rows = [], 0
        group.append(index)
        rows += len(queries[index].windows)
    if group:
        yield group
