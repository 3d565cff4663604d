"""The one way from a question's JSON to its answer's, whichever back end reads."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, groupby, islice
from typing import Any, Protocol

from bidaf_plugin.decoding.answers import Answer
from bidaf_plugin.runtime.questions import Question, answer_json, error_json, parse_question
from bidaf_plugin.runtime.reading import Reading, attention_json, full_output_json
from bidaf_plugin.text.errors import InputError

# Neighbouring questions on one passage go to one thread, so that the passage is encoded once.
_QUESTIONS_A_TASK = 16


class Backend(Protocol):
    """Its methods are safe to call from several threads."""

    multiple_choice: bool

    @property
    def script(self) -> str | None:
        """The script of the model's vocabulary, as `text.scripts` names it."""

    def answer(self, question: Question) -> list[Answer]: ...

    def look_inside(self, question: Question) -> Reading: ...


def answer_record(backend: Backend, record: Any) -> dict[str, Any]:
    return answer_question(backend, parse_question(record, backend.multiple_choice))


def answer_question(backend: Backend, question: Question) -> dict[str, Any]:
    if not question.looks_inside:
        return answer_json(question, backend.answer(question))
    reading = backend.look_inside(question)
    answer = answer_json(question, reading.answers)
    if question.attention:
        answer["attention"] = attention_json(reading)
    return answer | full_output_json(reading, answer["best_span"]) if question.full_output else answer


def answer_records(backend: Backend, records: Iterable[Any], threads: int) -> Iterator[dict[str, Any]]:
    """An answer or an error for each, in order. Only a few records are read ahead."""

    def answer_all(task: list[Any]) -> list[dict[str, Any]]:
        results = []
        for record in task:
            try:
                results.append(answer_record(backend, record))
            except InputError as error:
                results.append(error_json(record, error))
        return results

    tasks = _tasks(records)
    first = list(islice(tasks, 2))
    if threads == 1 or len(first) < 2:
        yield from chain.from_iterable(map(answer_all, chain(first, tasks)))
        return
    # One spare thread keeps the cores busy while another waits for the interpreter's lock.
    pool = ThreadPoolExecutor(threads + 1, "bidaf")
    try:
        waiting: deque[Future[list[dict[str, Any]]]] = deque()
        for task in chain(first, tasks):
            waiting.append(pool.submit(answer_all, task))
            if len(waiting) > 4 * threads:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _tasks(records: Iterable[Any]) -> Iterator[list[Any]]:
    def text(record: Any) -> Any:
        return (record.get("passage") or record.get("context")) if isinstance(record, dict) else None

    for _, group in groupby(records, text):
        while task := list(islice(group, _QUESTIONS_A_TASK)):
            yield task
