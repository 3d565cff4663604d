"""Answers a stream of questions on several threads, in order and in constant memory."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, groupby, islice
from typing import Any

from bidaf_plugin.answering.answer_json import error_json
from bidaf_plugin.answering.near_misses import warn_of_near_misses
from bidaf_plugin.answering.pipeline import Pipeline
from bidaf_plugin.errors import InputError
from bidaf_plugin.retrieval.index import Index, as_source
from bidaf_plugin.retrieval.passages import Source
from bidaf_plugin.tasks.question import parse_question

# Neighbouring questions on one passage go to one thread, so that the passage is encoded once.
_GROUP_SIZE = 16


def answer_records(
    pipeline: Pipeline, records: Iterable[Any], threads: int, index: Index | Source | None = None
) -> Iterator[dict[str, Any]]:
    """An answer or an error for each question's JSON. Only a few records are read ahead.

    A question without a passage is answered from `index`.
    """

    def answer_group(group: list[Any], own_threads: int = 1) -> list[dict[str, Any]]:
        results = []
        for record in group:
            try:
                question = parse_question(record, has_index=index is not None)
                source = None if index is None or question.passages else as_source(index, question.within)
                results.append(pipeline.answer(question, source, own_threads))
            except InputError as error:
                results.append(error_json(record, error))
        return results

    groups = _groups(map(_as_record, records), _GROUP_SIZE if index is None else 1)
    first = list(islice(groups, 2))
    if threads == 1 or len(first) < 2:
        yield from chain.from_iterable(answer_group(group, threads) for group in chain(first, groups))
        return
    # One spare thread keeps the cores busy while another waits for the interpreter's lock.
    pool = ThreadPoolExecutor(threads + 1, "bidaf")
    try:
        waiting: deque[Future[list[dict[str, Any]]]] = deque()
        for group in chain(first, groups):
            waiting.append(pool.submit(answer_group, group))
            if len(waiting) > 4 * threads:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _groups(records: Iterable[Any], size_without_passage: int) -> Iterator[list[Any]]:
    def text(record: Any) -> Any:
        values = (record.get("passage"), record.get("context")) if isinstance(record, dict) else ()
        return next((value for value in values if isinstance(value, str)), None)

    for passage, neighbours in groupby(records, text):
        while group := list(islice(neighbours, _GROUP_SIZE if passage else size_without_passage)):
            yield group


def _as_record(question: Any) -> Any:
    warn_of_near_misses(question)
    return dict(question) if isinstance(question, Mapping) else question


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
