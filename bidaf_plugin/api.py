"""Answers from Python. The bundled and exported models need neither torch nor AllenNLP."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, TypedDict, cast

from bidaf_plugin.documents.collection import NO_DOCUMENT, read_documents
from bidaf_plugin.documents.document import Document
from bidaf_plugin.documents.selection import Selection
from bidaf_plugin.errors import InputError, needs_allennlp
from bidaf_plugin.retrieval.index import Index, Paths, check, index_of, path_names
from bidaf_plugin.runtime.bundled import AUTO, MODEL_KINDS, exported_path
from bidaf_plugin.runtime.language_check import language_fault
from bidaf_plugin.runtime.near_misses import warn_of_near_misses
from bidaf_plugin.runtime.pipeline import Pipeline
from bidaf_plugin.runtime.portable import PortableModel
from bidaf_plugin.runtime.routing import ByLanguage, Router, always, bundled_model_for
from bidaf_plugin.runtime.streaming import answer_records
from bidaf_plugin.runtime.transformers_call import answer_call
from bidaf_plugin.tasks.question import parse_question

logger = logging.getLogger(__name__)


class _Span(TypedDict):
    answer: str
    score: float
    start: int | None
    end: int | None


class Candidate(_Span, total=False):
    """One entry of `answers`."""

    passage_index: int | None


class Result(Candidate):
    """The best answer, with the ranked list of `answers`."""

    id: Any
    answers: list[Candidate]
    best_span_str: str
    best_span: list[int] | None


class Answerer:
    """One model, or one for each language. Any number of threads may use it at once, and it can be pickled."""

    def __init__(self, pipeline: Pipeline | None, threads: int, portable: PortableModel | None = None) -> None:
        self._router: Router = ByLanguage(_load_bundled) if pipeline is None else always(pipeline)
        self._portable = portable
        self.threads = threads

    @classmethod
    def load(cls, model: str | os.PathLike[str] = AUTO, threads: int | None = None) -> "Answerer":
        """`model` is 'auto', 'accurate', 'balanced', 'fast', 'chinese', an export, or an archive (with AllenNLP).

        With 'auto', each question goes to the bundled model for its language, which is loaded on first use.
        A batch is answered on `threads` threads, by default one for each core.
        """
        if threads is not None and threads < 1:
            raise InputError("threads must be at least 1")
        name = model if isinstance(model, str) else Path(model)
        pipeline = None if name == AUTO else load_pipeline(exported_path(name))
        return cls(pipeline, threads or cores(), PortableModel.read(name))

    def __getstate__(self) -> dict[str, Any]:
        if self._portable is None:
            raise TypeError("only an Answerer from Answerer.load can be pickled")
        return {name: value for name, value in vars(self).items() if name != "_router"}

    @cached_property
    def _router(self) -> Router:
        """An unpickled copy loads on first use, because an error while unpickling would hang a process pool."""
        return _load_portable(self._portable)

    @property
    def script(self) -> str | None:
        """The script of the model's training text, such as 'Latin' or 'Chinese'. For 'auto', the English model's."""
        return self._router().manifest.script

    @property
    def threshold(self) -> float:
        """The score below which this model's answers are unreliable. For 'auto', the English model's."""
        return self._router().manifest.threshold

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
        warn_of_near_misses(more)
        is_several = isinstance(passage, Iterable) and not isinstance(passage, str | bytes | Mapping)
        text = {"passages": list(passage)} if is_several else {"passage": passage}
        settings = {"top_k": top_k, "threshold": threshold, "max_answer_tokens": max_answer_tokens}
        asked = parse_question({"question": question, **text, **settings, **more})
        return cast(Result, self._router(asked).answer(asked))

    def ask(
        self,
        question: str,
        source: Index | Paths,
        top_k: int = 1,
        *,
        threshold: float | None = None,
        max_answer_tokens: int | None = None,
        exclude: str | Iterable[str] = (),
        include: str | Iterable[str] = (),
        encoding: str | None = None,
    ) -> dict[str, Any]:
        """Answers from an Index, or from one file or folder or several. `threshold` is by default the model's own.

        Each answer also has its `file`, `heading` and `sentence`, and its place in the file, such as `line` or `page`.
        For files, `exclude`, `include` and `encoding` are as in `Index.update`. Skipped files are logged.
        """
        settings: dict[str, Any] = {"top_k": top_k, "threshold": threshold, "max_answer_tokens": max_answer_tokens}
        settings |= {"question": question, "use_model_threshold": threshold is None}
        asked = parse_question(settings, has_index=True)
        pipeline = self._router(asked)
        selection = Selection.of(exclude, include, encoding)
        if isinstance(source, Index):
            if any(selection):
                raise InputError(
                    "exclude, include and encoding choose the files to read; for an index, give them to its update"
                )
            return pipeline.answer_from(source, asked, self.threads)
        documents = _read(path_names(source), selection)
        if pipeline.manifest.task.answers_with_spans:
            return pipeline.answer_from(index_of(documents), asked, self.threads)
        whole = list(documents)
        return pipeline.answer(parse_question(settings | {"passages": [each.text for each in whole]}), whole)

    def answer_batch(
        self, questions: Iterable[Mapping[str, Any]], *, index: Index | None = None
    ) -> list[dict[str, Any]]:
        """An answer for each question's JSON, in order, or {"id": ..., "error": ...} in its place.

        A question without a passage is answered from `index`.
        """
        return list(self.answer_stream(questions, index=index))

    def answer_stream(
        self, questions: Iterable[Mapping[str, Any]], *, index: Index | None = None
    ) -> Iterator[dict[str, Any]]:
        """As `answer_batch`, in constant memory."""
        if index is not None:
            check(index)
        return answer_records(self._router, map(_as_record, questions), self.threads, index)

    def __call__(
        self,
        question: Any = None,
        context: Any = None,
        *examples: Any,
        top_k: int = 1,
        max_answer_len: int | None = None,
        handle_impossible_answer: bool = False,
        **keywords: Any,
    ) -> Any:
        """As transformers' question-answering pipeline: a dict of `answer`, `score`, `start` and `end`.

        With `top_k` above 1 it is a list of them. Several questions give a list with one result for each, and a
        generator gives an iterator. `examples` are further dicts, and `keywords` the pipeline's other arguments.
        """
        settings = {
            "top_k": top_k,
            "max_answer_tokens": max_answer_len,
            "use_model_threshold": handle_impossible_answer,
        }
        return answer_call(self.answer_stream, (question, context, *examples), settings, keywords)


def language_warning(answerer: Answerer, record: dict[str, Any], result: dict[str, Any]) -> str | None:
    """What was logged once about the language of a question that got this result, for a caller who sees no log."""
    question = parse_question(record, has_index=True)
    passages = question.passages or [next((each["sentence"] for each in result["answers"] if "file" in each), "")]
    manifest = answerer._router(question).manifest
    return language_fault(manifest.script, manifest.language, question.text, passages[0])


def model_name(answerer: Answerer, record: dict[str, Any]) -> str:
    """What answered that question: a bundled model, or a file without its folder."""
    name = answerer._portable.name if answerer._portable else ""
    return bundled_model_for(parse_question(record, has_index=True)) if name == AUTO else name


def _read(paths: list[str], selection: Selection) -> Iterator[Document]:
    documents = read_documents(paths, logger.warning, selection)
    if (first := next(documents, None)) is None:
        raise InputError(NO_DOCUMENT)
    return chain([first], documents)


def _as_record(question: Any) -> Any:
    warn_of_near_misses(question)
    return dict(question) if isinstance(question, Mapping) else question


def load_pipeline(path: Path) -> Pipeline:
    """`path` is an exported model, an archive or a run folder."""
    if not path.exists():
        raise InputError(f"{path}: no such file; a model is {MODEL_KINDS}")
    if path.is_file():
        with path.open("rb") as file:
            is_archive = file.read(2) == b"\x1f\x8b"
        if not is_archive:
            from bidaf_plugin.runtime.exported import ExportedModel
            from bidaf_plugin.runtime.onnx_backend import onnx_pipeline

            return onnx_pipeline(ExportedModel.load(path))
    with needs_allennlp("an archive"):
        from bidaf_plugin.components.archives.archives import open_archive
        from bidaf_plugin.components.models.torch_backend import torch_pipeline
    archive = open_archive(path)
    return torch_pipeline(archive.model.eval(), archive.validation_dataset_reader)


@lru_cache(maxsize=2)  # A pool sends the Answerer again with every task.
def _load_portable(model: PortableModel) -> Router:
    if model == PortableModel(AUTO):
        return ByLanguage(_load_bundled)
    with model.as_file() as path:
        return always(load_pipeline(path))


def _load_bundled(name: str) -> Pipeline:
    return load_pipeline(exported_path(name))


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
