"""Answers from Python. The bundled and exported models need neither torch nor AllenNLP."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from bidaf_plugin.answering.answer_json import Result
from bidaf_plugin.answering.near_misses import warn_of_near_misses
from bidaf_plugin.answering.pipeline import Pipeline
from bidaf_plugin.answering.streaming import answer_records, cores
from bidaf_plugin.answering.transformers_call import answer_call
from bidaf_plugin.documents.collection import read_documents
from bidaf_plugin.documents.selection import Selection
from bidaf_plugin.errors import InputError
from bidaf_plugin.loading import PortableModel, load_pipeline, load_portable
from bidaf_plugin.readers.bundled import AUTO
from bidaf_plugin.retrieval.index import Index, Paths, as_source, check, index_of_paths, path_names
from bidaf_plugin.retrieval.passages import Source
from bidaf_plugin.retrieval.searching import best_passages
from bidaf_plugin.tasks.question import parse_question

logger = logging.getLogger(__name__)

_Path = str | os.PathLike[str]


class Answerer:
    """One model, or one for each language. Any number of threads may use it at once, and it can be pickled."""

    def __init__(self, pipeline: Pipeline, threads: int, portable: Sequence[PortableModel] = ()) -> None:
        self._pipeline, self._portable, self.threads = pipeline, portable, threads

    @classmethod
    def load(cls, model: _Path = AUTO, threads: int | None = None, *, reranker: _Path | None = None) -> "Answerer":
        """`model` is 'auto', a bundled model's name, an export, an archive, 'hf://ORG/NAME' or a Hugging Face folder.

        With 'auto', each question goes to the bundled model for its language, which is loaded on first use.
        `reranker` is a Hugging Face cross-encoder in place of the bundled one, or 'none'.
        A batch is answered on `threads` threads, by default one for each core.
        """
        if threads is not None and threads < 1:
            raise InputError("threads must be at least 1")
        names: Any = [Path(each) if isinstance(each, os.PathLike) else each for each in (model, reranker)]
        return cls(load_pipeline(*names), threads or cores(), tuple(map(PortableModel.read, names)))

    def __getstate__(self) -> dict[str, Any]:
        if not self._portable:
            raise TypeError("only an Answerer from Answerer.load can be pickled")
        return {name: value for name, value in vars(self).items() if name != "_pipeline"}

    @cached_property
    def _pipeline(self) -> Pipeline:
        """An unpickled copy loads on first use, because an error while unpickling would hang a process pool."""
        return load_portable(*self._portable)

    @property
    def script(self) -> str | None:
        """The script of the model's training text, such as 'Latin' or 'Chinese'. For 'auto', the English model's."""
        return self._pipeline.reader_for("", "").traits.script

    @property
    def threshold(self) -> float:
        """The score below which this model's answers are unreliable. For 'auto', the English model's."""
        return self._pipeline.reader_for("", "").traits.threshold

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
        is_several = isinstance(passage, Iterable) and not isinstance(passage, str | bytes | Mapping)
        text = {"passages": list(passage)} if is_several else {"passage": passage}
        settings = {"top_k": top_k, "threshold": threshold, "max_answer_tokens": max_answer_tokens}
        warn_of_near_misses(text | more)
        asked = parse_question({"question": question, **text, **settings, **more})
        return cast(Result, self._pipeline.answer(asked, threads=self.threads))

    def ask(
        self,
        question: str,
        source: Index | Source | Paths,
        top_k: int = 1,
        *,
        threshold: float | None = None,
        max_answer_tokens: int | None = None,
        within: _Path | None = None,
        exclude: str | Iterable[str] = (),
        include: str | Iterable[str] = (),
        encoding: str | None = None,
        workers: int = 1,
    ) -> dict[str, Any]:
        """Answers from an Index or another Source, or from files and folders. `threshold` is by default the model's.

        Each answer also has its `file`, `heading` and `sentence`, and its place in the file, such as `line` or `page`.
        `within` is one folder or file of an index. For files, `exclude`, `include`, `encoding` and `workers` are as in
        `Index.update`, and those that are skipped are logged.
        """
        settings = {"top_k": top_k, "threshold": threshold, "max_answer_tokens": max_answer_tokens, "within": within}
        asked = parse_question({"question": question, **settings}, has_index=True)
        selection = Selection.of(exclude, include, encoding)
        if isinstance(source, Index | Source):
            if any(selection):
                raise InputError(
                    "exclude, include and encoding choose the files to read; for an index, give them to its update"
                )
        elif self._pipeline.reader_for(question, "").answers_with_spans:
            source = index_of_paths(path_names(source), selection, workers)
        else:
            return self._pipeline.answer_whole(
                asked, list(read_documents(path_names(source), logger.warning, selection))
            )
        return self._pipeline.answer(asked, as_source(source, asked.within), self.threads)

    def search(
        self, question: str, source: Index | Source, top_k: int = 5, *, within: _Path | None = None
    ) -> list[dict[str, Any]]:
        """As `Index.search`, with this Answerer's reranker and threads."""
        return best_passages(question, as_source(source, within), top_k, self._pipeline.reranker, self.threads)

    def answer_batch(
        self, questions: Iterable[Mapping[str, Any]], *, index: Index | Source | None = None
    ) -> list[dict[str, Any]]:
        """An answer for each question's JSON, in order, or {"id": ..., "error": ...} in its place.

        A question without a passage is answered from `index`.
        """
        return list(self.answer_stream(questions, index=index))

    def answer_stream(
        self, questions: Iterable[Mapping[str, Any]], *, index: Index | Source | None = None
    ) -> Iterator[dict[str, Any]]:
        """As `answer_batch`, in constant memory."""
        if isinstance(index, Index):
            check(index)
        return answer_records(self._pipeline, questions, self.threads, index)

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
