"""The calling convention of transformers' question-answering pipeline, for `Answerer.__call__`."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import GeneratorType
from typing import Any

from bidaf_plugin.errors import InputError
from bidaf_plugin.tasks.question import QUESTION_KEYS, parse_settings

_Record = dict[str, Any]
_WINDOWS = "the model has its own windows"
_THREADS = "Answerer.load(threads=...) sets the parallelism"
_WITHOUT_EFFECT = {
    "doc_stride": _WINDOWS,
    "max_seq_len": _WINDOWS,
    "padding": _WINDOWS,
    "max_question_len": "a question is read whole",
    "batch_size": _THREADS,
    "num_workers": _THREADS,
    "device": "an Answerer runs on the CPU",
    "align_to_words": "an answer is always whole words or Chinese characters",
}
_KEYWORDS = {"X", "data", "topk", *_WITHOUT_EFFECT}


def answer_call(
    answer_stream: Callable[[Iterable[_Record]], Iterator[_Record]],
    arguments: Sequence[Any],
    settings: Mapping[str, Any],
    keywords: Mapping[str, Any],
) -> Any:
    """What the pipeline returns: one result, a list of them, or for a generator or a torch dataset an iterator.

    `arguments` are the question, the context and any further positional arguments. `settings` are keys of a
    question's JSON, and `keywords` the pipeline's other keyword arguments.
    """
    if unknown := sorted(keywords.keys() - _KEYWORDS):
        raise TypeError(f"an Answerer got an unexpected keyword argument {unknown[0]!r}")
    keywords = {name: value for name, value in keywords.items() if value is not None}
    settings = _settings(settings, keywords)
    inputs, context = _inputs(arguments, keywords)

    if context is None and (lazy := _lazy_items(inputs)) is not None:
        records = (record for item in lazy for record in _records(item))
        return _results(answer_stream(_with(settings, records)), settings["top_k"], numbered=True)
    listed = [record for pair in _pairs(inputs, context) for record in _records(*pair)]
    results = list(_results(answer_stream(_with(settings, listed)), settings["top_k"], numbered=len(listed) > 1))
    is_batch = _is_mapping(inputs) and _is_column(inputs.get("question"))
    return results[0] if len(results) == 1 and not is_batch else results


def _settings(given: Mapping[str, Any], keywords: Mapping[str, Any]) -> _Record:
    settings = {"top_k": 1, "max_answer_tokens": None} | parse_settings(given)
    if "topk" in keywords and settings["top_k"] == 1:
        settings |= parse_settings({"top_k": keywords["topk"]})
    elif "topk" in keywords:
        warnings.warn("topk has no effect: top_k is given too", stacklevel=4)
    for name, value in keywords.items():
        if name in _WITHOUT_EFFECT and not (name == "align_to_words" and value):
            warnings.warn(f"{name} has no effect: {_WITHOUT_EFFECT[name]}", stacklevel=4)
    return settings


def _inputs(arguments: Sequence[Any], keywords: Mapping[str, Any]) -> tuple[Any, Any]:
    """The questions or examples, and the contexts if they were given apart."""
    question, context, *more = arguments
    if more or _is_example(context):
        if not all(map(_is_example, arguments)):
            raise InputError('give a question and a context, or only dicts with "question" and "context"')
        question, context = list(arguments), None
    given = [each for each in (question, keywords.get("X"), keywords.get("data")) if each is not None]
    if len(given) > 1:
        raise InputError("give only one of question, X and data")
    return (given[0] if given else None), context


def _lazy_items(inputs: Any) -> Iterable[Any] | None:
    torch_data = sys.modules.get("torch.utils.data")  # Whoever has a dataset has imported it.
    if not (isinstance(inputs, GeneratorType) or (torch_data and isinstance(inputs, torch_data.Dataset))):
        return None
    return inputs if isinstance(inputs, Iterable) else (inputs[index] for index in range(len(inputs)))


def _pairs(questions: Any, contexts: Any) -> Iterable[tuple[Any, Any]]:
    questions = list(questions) if _is_column(questions) else [questions]
    contexts = list(contexts) if _is_column(contexts) else [contexts] * len(questions)
    if len(questions) != len(contexts):
        raise InputError(f"there are {len(questions)} questions and {len(contexts)} contexts")
    return zip(questions, contexts, strict=True)


def _records(item: Any, context: Any = None) -> list[_Record]:
    """A question with its context, a SquadExample or a dict gives one record. A dict of columns gives one a row."""
    if not _is_example(item):
        return [{"question": item, "context": context}]
    if context is not None:
        raise InputError('a dict holds its own "context"; give no other beside it')
    if not _is_mapping(item):
        return [{"question": item.question_text, "context": item.context_text}]
    if not _is_column(item.get("question")):
        return [dict(item)]
    rows = [{"question": question} for question in item["question"]]
    for key in QUESTION_KEYS:
        if key != "question" and key in item:
            column = list(item[key]) if _is_column(item[key]) else [item[key]] * len(rows)
            if len(column) != len(rows):
                raise InputError(f'"question" has {len(rows)} rows and "{key}" has {len(column)}')
            for row, value in zip(rows, column, strict=True):
                row[key] = value
    return rows


def _with(settings: Mapping[str, Any], records: Iterable[_Record]) -> Iterator[_Record]:
    for record in records:
        for key in settings:
            if record.get(key) is not None:
                warnings.warn(f'a question\'s own "{key}" has no effect in this call; use answer_batch', stacklevel=1)
        yield {**record, **settings}


def _results(answers: Iterable[_Record], top_k: int, numbered: bool) -> Iterator[Any]:
    for number, result in enumerate(answers, 1):
        if "error" in result:
            raise InputError(f"question {number}: {result['error']}" if numbered else result["error"])
        spans = [{key: each[key] for key in ("score", "start", "end", "answer")} for each in result["answers"]]
        yield spans if top_k > 1 else spans[0]


def _is_mapping(value: Any) -> bool:
    """A pandas frame or row counts too, unlike a pandas column, whose keys are row numbers."""
    return isinstance(value, Mapping) or (hasattr(value, "keys") and "question" in value)


def _is_example(value: Any) -> bool:
    """A dict, or transformers' SquadExample."""
    return _is_mapping(value) or hasattr(value, "question_text")


def _is_column(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and not _is_mapping(value)
