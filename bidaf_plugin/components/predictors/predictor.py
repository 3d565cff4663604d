"""`allennlp predict`: a question a line in, an answer or an error a line out."""

import locale
import sys
from dataclasses import replace
from typing import Any

import torch
from allennlp.common import JsonDict
from allennlp.data import Instance
from allennlp.models import Model
from allennlp.predictors import Predictor
from torch.nn.utils.rnn import pad_sequence

from bidaf_plugin.answering.answer_json import error_json
from bidaf_plugin.answering.json_line import json_line
from bidaf_plugin.answering.near_misses import warn_of_near_misses
from bidaf_plugin.answering.pipeline import Pipeline
from bidaf_plugin.components.allennlp_internals import redirect_predictor, refuse_hotflip
from bidaf_plugin.components.data.query import Query
from bidaf_plugin.components.models.answering_model import AnsweringModel
from bidaf_plugin.components.models.single_model import SingleModel
from bidaf_plugin.components.models.torch_backend import torch_reader
from bidaf_plugin.components.predictors.gradients import token_gradients
from bidaf_plugin.components.predictors.labelling import labelled_instance, query_of
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.reading import parse_json
from bidaf_plugin.tasks.question import parse_question

_NO_HOTFLIP = "Hotflip needs AllenNLP's token indexers, which this plugin's models do not use"


class _UnreadableLine(dict):
    """Stands for a line that is not JSON, since an error in `load_line` would end the whole run."""


@Predictor.register("bidaf-plugin")
class AnswerPredictor(Predictor):
    """AllenNLP's way into the pipeline. It gives the network's own answers, as `allennlp evaluate` scores them.

    `full_output` adds the keys of allennlp-models' predictor to every answer. It also serves
    AllenNLP Interpret's saliency interpreters and input reduction.
    """

    def __init__(self, model: Model, dataset_reader: Any, frozen: bool = True, full_output: bool = False) -> None:
        super().__init__(model, dataset_reader, frozen)
        self._full_output = full_output
        self._reader = torch_reader(model, dataset_reader, "the archive")
        self._pipeline = Pipeline(lambda question, text: self._reader, reranker=None)
        self._answering_model = model
        self._interpreted = torch.nn.Identity()
        refuse_hotflip(dataset_reader, _NO_HOTFLIP)

    @classmethod
    def as_reading_comprehension(cls, *arguments: Any, **keywords: Any) -> "AnswerPredictor":
        """In the place of allennlp-models' predictor, so with its keys if the model has them."""
        predictor = cls(*arguments, **keywords)
        if "full_output" not in keywords:
            predictor._full_output = "error" not in predictor.predict("a", "a", full_output=True)
        return predictor

    def predict(self, question: str, passage: str, top_k: int = 1, **more: Any) -> JsonDict:
        """`more` are a question's other keys, such as `options` or `entities`."""
        return self.predict_json({"question": question, "passage": passage, "top_k": top_k, **more})

    def load_line(self, line: str) -> JsonDict:
        text = line.removeprefix("\ufeff").strip()
        try:
            return parse_json(text, f"the line that starts {text[:40]!r}")
        except InputError as error:
            return _UnreadableLine(error=f"{error}; for a data file add --use-dataset-reader")

    def dump_line(self, outputs: JsonDict) -> str:
        # AllenNLP prints the line, and writes it to a file that it opens in the locale's encoding.
        return json_line(outputs, getattr(sys.stdout, "encoding", None), locale.getpreferredencoding(False)) + "\n"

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
        queries = list(map(query_of, instances))
        if self._full_output:
            queries = [replace(query, question=replace(query.question, full_output=True)) for query in queries]
        results = []
        for query, read in zip(queries, self._reader.read_prepared(queries), strict=True):
            # A model that was trained to abstain does so here as it does in its metrics.
            abstains = read.reading.no_answer > getattr(self._reader.manifest.task, "abstain_above", 1.0)
            question = replace(query.question, threshold=1.0) if abstains else query.question
            try:
                results.append(self._pipeline.answer_read(question, self._reader, read))
            except InputError as error:
                results.append(error_json({"id": query.question.id}, error))
        return results

    def json_to_labeled_instances(self, inputs: JsonDict) -> list[Instance]:
        """The question, labelled with the model's best answer whatever its score."""
        instance = self._json_to_instance(inputs)
        (read,) = self._reader.read_prepared([query_of(instance)])
        answers = [next(read.reading.answers)]
        return self.predictions_to_labeled_instances(instance, {"answers": answers})

    def predictions_to_labeled_instances(self, instance: Instance, outputs: dict[str, Any]) -> list[Instance]:
        """`outputs` are a prediction, or `{"best_span": [first token, last token]}` for any other span."""
        return [labelled_instance(self._reader.manifest.task, query_of(instance), outputs)]

    def get_gradients(self, instances: list[Instance]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The mean loss's gradients, each (instances, tokens, width), and the `loss` with the `answers`.

        As in allennlp-models, `grad_input_1` is the passage's and `grad_input_2` the question's.
        """
        if not isinstance(model := self._answering_model, SingleModel):
            raise InputError("an ensemble votes, so it has no gradient; interpret one of its members")
        found = (token_gradients(model, query_of(instance), self._interpreted) for instance in instances)
        gradients, losses, answers = zip(*found, strict=True)
        padded = {
            key: pad_sequence([each[name] for each in gradients], batch_first=True).cpu().numpy() / len(instances)
            for key, name in (("grad_input_1", "passage"), ("grad_input_2", "question"))
        }
        return padded, {"loss": torch.stack(losses).mean(), "answers": list(answers)}

    def get_interpretable_layer(self) -> torch.nn.Module:
        """The model embeds each distinct word once, so interpreters get a layer that sees every token's vector."""
        return self._interpreted

    def get_interpretable_text_field_embedder(self) -> torch.nn.Module:
        return self._interpreted

    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        if isinstance(json_dict, _UnreadableLine):
            raise InputError(json_dict["error"])
        warn_of_near_misses(json_dict)
        return Query.unlabelled(self._reader.prepare(parse_question(json_dict))).as_instance()


redirect_predictor("reading_comprehension", AnsweringModel, AnswerPredictor.as_reading_comprehension)
