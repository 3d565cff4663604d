"""`allennlp evaluate --predictions-output-file`: one answer a line, where AllenNLP writes one batch a line."""

from collections.abc import Callable
from typing import Any

from allennlp.data import DataLoader
from allennlp.evaluation import Serializer

from bidaf_plugin.answering.answer_json import answer_json
from bidaf_plugin.answering.json_line import json_line


@Serializer.register("bidaf-plugin-answers")
class AnswerSerializer(Serializer):
    """Writes each question's answer as the JSON that `allennlp predict` gives."""

    def __call__(
        self,
        batch: dict[str, Any],
        output_dict: dict[str, Any],
        data_loader: DataLoader,
        output_postprocess_function: Callable | None = None,
    ) -> str:
        pairs = zip(batch["queries"], output_dict["answers"], strict=True)
        return "\n".join(json_line(answer_json(query.question, answers)) for query, answers in pairs)
