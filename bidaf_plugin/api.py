"""Answers from Python. The bundled and exported models need neither torch nor AllenNLP."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, cast

from bidaf_plugin.runtime.bundled import exported_path
from bidaf_plugin.runtime.pipeline import Backend, answer_record, answer_records
from bidaf_plugin.text.errors import InputError, needs_allennlp

# Below this score `bidaf ask` says that it has no good answer. docs/models.md shows what that buys.
GOOD_SCORE = 0.1


class _Span(TypedDict):
    answer: str
    score: float
    start: int | None
    end: int | None


class Candidate(_Span, total=False):
    passage_index: int | None


class Result(Candidate):
    id: Any
    answers: list[Candidate]
    best_span_str: str
    best_span: list[int] | None


class Answerer:
    """One loaded model. Any number of threads may use it at once."""

    def __init__(self, backend: Backend, threads: int) -> None:
        self._backend = backend
        self.threads = threads

    @classmethod
    def load(cls, model: str | os.PathLike[str] = "default", threads: int | None = None) -> "Answerer":
        """`model` is 'default', 'fast', an exported model, or an archive, which needs AllenNLP.

        A batch is answered on `threads` threads, by default one for each core.
        """
        if threads is not None and threads < 1:
            raise InputError("threads must be at least 1")
        return cls(_backend(exported_path(model if isinstance(model, str) else Path(model))), threads or _cores())

    @property
    def script(self) -> str | None:
        """The script that the model reads, such as 'Latin' or 'Chinese'."""
        return self._backend.script

    def answer(
        self,
        question: str,
        passage: str | Sequence[str],
        top_k: int = 1,
        *,
        threshold: float = 0.0,
        max_answer_tokens: int | None = None,
        **more: Any,
    ) -> Result:
        """`passage` is one text of any length, or several. `more` are the other keys of a question's JSON.

        Raises InputError, a ValueError, for a question that cannot be answered.
        """
        text = {"passages": passage} if isinstance(passage, list | tuple) else {"passage": passage}
        settings = {"top_k": top_k, "threshold": threshold, "max_answer_tokens": max_answer_tokens}
        return cast(Result, answer_record(self._backend, {"question": question, **text, **settings, **more}))

    def answer_batch(self, questions: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """An answer for each question's JSON, in order, or {"id": ..., "error": ...} in its place."""
        return list(self.answer_stream(questions))

    def answer_stream(self, questions: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
        """As `answer_batch`, in constant memory."""
        records = (dict(each) if isinstance(each, Mapping) else each for each in questions)
        return answer_records(self._backend, records, self.threads)

    def __call__(
        self,
        question: Any = None,
        context: str | Sequence[str] | None = None,
        *,
        top_k: int = 1,
        max_answer_len: int | None = None,
        handle_impossible_answer: bool = False,
    ) -> Any:
        """As transformers' question-answering pipeline: a dict of `answer`, `score`, `start` and `end`.

        With `top_k` above 1 it is a list of them. Several questions give a list with one result for each.
        """
        questions = list(question) if isinstance(question, list | tuple) else [question]
        contexts = list(context) if isinstance(context, list | tuple) else [context] * len(questions)
        if len(questions) != len(contexts):
            raise InputError(f"there are {len(questions)} questions and {len(contexts)} contexts")
        threshold = GOOD_SCORE if handle_impossible_answer else 0
        settings = {"top_k": top_k, "max_answer_tokens": max_answer_len, "threshold": threshold}
        pairs = zip(questions, contexts, strict=True)
        records = [{**(q if isinstance(q, Mapping) else {"question": q, "context": c}), **settings} for q, c in pairs]

        results: list[Any] = []
        for result in self.answer_batch(records):
            if "error" in result:
                raise InputError(result["error"])
            spans = [{key: each[key] for key in ("score", "start", "end", "answer")} for each in result["answers"]]
            results.append(spans if top_k > 1 else spans[0])
        return results[0] if len(results) == 1 else results


def _backend(path: Path) -> Backend:
    if not path.exists():
        raise InputError(f"{path}: no such file; a model is 'default', 'fast', an exported model or an archive")
    if path.is_file():
        with path.open("rb") as file:
            is_archive = file.read(2) == b"\x1f\x8b"
        if not is_archive:
            from bidaf_plugin.runtime.exported import ExportedModel
            from bidaf_plugin.runtime.onnx_backend import OnnxBackend

            return OnnxBackend(ExportedModel.load(path))
    with needs_allennlp("an archive"):
        from bidaf_plugin.components.archives import open_archive
        from bidaf_plugin.components.predictors.archive_backend import ArchiveBackend
    archive = open_archive(path)
    return ArchiveBackend(archive.model.eval(), archive.validation_dataset_reader)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
