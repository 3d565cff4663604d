"""The one path of a question: retrieve -> prepare -> network -> decode -> cite."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bidaf_plugin.documents.document import Document
from bidaf_plugin.errors import InputError
from bidaf_plugin.retrieval.index import Index, find
from bidaf_plugin.runtime.answer_json import answer_json, error_json
from bidaf_plugin.runtime.backend import Backend, NetworkOutput
from bidaf_plugin.runtime.document_answers import READ_CHUNKS, SPANS_PER_CHUNK, combined, with_tokens
from bidaf_plugin.runtime.evidence import evidence, is_yes_no
from bidaf_plugin.runtime.explanation import Explanation, explain
from bidaf_plugin.runtime.inspection import attention_json, full_output_json
from bidaf_plugin.runtime.language_check import LanguageCheck
from bidaf_plugin.runtime.manifest import Manifest
from bidaf_plugin.tasks.answers import Answer
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.tasks.span import SpanTask
from bidaf_plugin.tasks.task import PreparedQuestion


class Pipeline:
    """A model, ready to answer. Python, the commands, the server and AllenNLP's predictor all call this."""

    def __init__(self, manifest: Manifest, backend: Backend) -> None:
        self.manifest, self.backend = manifest, backend
        self._check_language = LanguageCheck(manifest.script, manifest.language)

    def answer(self, question: Question, documents: Sequence[Document] = ()) -> dict[str, Any]:
        """The answer's JSON. If there are `documents`, they are the question's passages, and are cited."""
        prepared = self.prepare(question)
        (output,) = self.backend.run([prepared])
        return self._decode_and_cite(prepared, output, documents)

    def answer_from(self, index: Index, question: Question, threads: int = 1) -> dict[str, Any]:
        """The answer's JSON for a question without passages. Each of the index's best chunks is read as a passage."""
        if not self.manifest.task.answers_with_spans:
            raise InputError("this model does not extract spans, so it cannot answer from an index")
        if question.attention or question.full_output or question.options:
            raise InputError('"attention", "full_output" and "options" need a "passage"')
        hits = find(index, question.text, READ_CHUNKS, threads)
        self._check_language(question.text, hits[0].text)
        if is_yes_no(question.text):
            answers = evidence(question, hits, threads)
        else:
            batch = [self.prepare(replace(question, passages=(hit.text,), top_k=SPANS_PER_CHUNK)) for hit in hits]
            outputs = zip(batch, self.backend.run(batch), strict=True)
            # Without `no_answer_threshold`: on manuals it rejects two thirds of the answerable questions.
            answers = combined(question, hits, [self.manifest.task.decode(each, out.logits) for each, out in outputs])
        answers[0] = with_tokens(answers[0], hits, self.manifest.retriever.windowing)
        question = replace(self._with_threshold(question), from_list=True)
        return answer_json(question, answers, {hit.position: hit.document for hit in hits})

    def prepare(self, question: Question) -> PreparedQuestion:
        """Retrieves the windows to read, and makes them the network's input."""
        retriever = self.manifest.retriever
        windows = retriever.retrieve(question.text, question.passages)
        return self.manifest.task.prepare(question, windows, retriever.windowing)

    def answer_prepared(self, batch: Sequence[PreparedQuestion]) -> list[dict[str, Any]]:
        """An answer or an error for each, from one call of the back end."""
        results = []
        for prepared, output in zip(batch, self.backend.run(batch), strict=True):
            try:
                results.append(self._decode_and_cite(prepared, output))
            except InputError as error:
                results.append(error_json({"id": prepared.question.id}, error))
        return results

    def explain(self, question: Question) -> Explanation:
        """The answer with the attention and the vectors behind it."""
        prepared, task = self.prepare(question), self.manifest.task
        self._check_language(question.text, question.passages[0])
        (output,) = self.backend.run([prepared], with_vectors=True)
        return explain(task, prepared, output, task.decode(prepared, output.logits))

    def _decode(self, prepared: PreparedQuestion, output: NetworkOutput) -> list[Answer]:
        task = self.manifest.task
        if prepared.question.use_model_threshold and isinstance(task, SpanTask):
            task = replace(task, abstain_above=min(task.abstain_above, self.manifest.no_answer_threshold))
        return task.decode(prepared, output.logits)

    def _with_threshold(self, question: Question) -> Question:
        if not question.use_model_threshold:
            return question
        return replace(question, threshold=max(question.threshold, self.manifest.threshold))

    def _decode_and_cite(
        self, prepared: PreparedQuestion, output: NetworkOutput, documents: Sequence[Document] = ()
    ) -> dict[str, Any]:
        question = self._with_threshold(prepared.question)
        self._check_language(question.text, prepared.windows[0].visible_text())
        answers = self._decode(prepared, output)
        result = answer_json(question, answers, dict(enumerate(documents)))
        if question.attention or question.full_output:
            task = self.manifest.task
            # After an abstention, the attention is that of the best guess.
            guesses = answers if answers[0].text else task.decode(prepared, output.logits)
            explanation = explain(task, prepared, output, guesses)
            if question.attention:
                result["attention"] = attention_json(explanation)
            if question.full_output:
                result |= full_output_json(explanation, result["best_span"])
        return result
