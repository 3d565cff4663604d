"""The work behind each route. A job is pickled, so that it can run on a thread or in a worker process."""

import logging
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from typing import Any

from bidaf_plugin.api import Answerer, language_warning, model_name
from bidaf_plugin.app.server.replies import Limits, Reply, encode, refusal
from bidaf_plugin.app.server.schemas import validate_question
from bidaf_plugin.app.server.uploads import answer_from_uploads
from bidaf_plugin.documents.document import File
from bidaf_plugin.documents.formats import parse
from bidaf_plugin.documents.selection import Selection
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.reading import decode_text, parse_json
from bidaf_plugin.retrieval.index import Index
from bidaf_plugin.runtime.answer_json import error_json
from bidaf_plugin.tasks.question import lacks_passage

logger = logging.getLogger(__name__)

Job = Callable[[Answerer, Limits, bytes], Reply]

# A small request is within all of these. It takes a fraction of a second, so it never has to be interrupted.
_SMALL_BYTES = 32_000  # The body's size times its number of questions.
_SMALL_QUESTION_CHARACTERS = 300
_SMALL_OPTIONS = 10
_SMALL_TOP_K = 20


def run_job(job: Job, answerer: Answerer, limits: Limits, body: bytes) -> Reply:
    """The job's reply, or a refusal if it raises."""
    try:
        return job(answerer, limits, body)
    except InputError as error:
        return refusal(400, str(error))
    except Exception:
        logger.exception("a request failed")
        return refusal(500, "the request failed; the server's log has the cause")


def warm_up(answerer: Answerer) -> None:
    """Loads what the model and its tokenizer load on first use."""
    answerer.answer_batch([{"question": "Who's there?", "passage": "It's Ida."}])


def answer(answerer: Answerer, limits: Limits, body: bytes, index: Index | None = None) -> Reply:
    """Answers the question, or the list of questions, that `body` holds. `index` serves those without a passage."""
    asked = _parse(body)
    is_list = isinstance(asked, list)
    if is_list and len(asked) > limits.batch_questions:
        return refusal(413, f"the batch has {len(asked):,} questions; the limit is {limits.batch_questions}")
    parts, size, status = [], 0, 200
    for result in _results(answerer, asked if is_list else [asked], index):
        parts.append(encode(result))
        size += len(parts[-1]) + (len(", ") if is_list else 0)
        if size > limits.reply_bytes:
            advice = 'send fewer or shorter questions, or leave out "attention" and "full_output"'
            return refusal(413, f"the reply is over the limit of {limits.reply_bytes:,} bytes; {advice}")
        if "error" in result and not is_list:
            status = 422
    return Reply(status, b"[" + b", ".join(parts) + b"]" if is_list else parts[0])


def extract_text(name: str, encoding: str | None, _: Answerer, limits: Limits, body: bytes) -> Reply:
    """The text of the document that `body` holds. Its file `name`, if known, helps to choose the format."""
    warnings: list[str] = []
    text = parse(File(name or "the file", body, warnings.append, Selection.of((), (), encoding).encoding)).text
    most = max(limits.body_bytes, limits.reply_bytes)  # Only a compressed file can exceed this.
    if len(text) > most:
        return refusal(413, f"the text has {len(text):,} characters; the limit is {most:,}")
    return Reply(200, encode({"text": text, "warnings": warnings}))


def is_small_question(body: bytes, has_index: bool = False) -> bool:
    """Whether `answer` has little to do for `body`. This is quick enough for the event loop."""
    if len(body) > _SMALL_BYTES:
        return False
    try:
        asked = _parse(body)
    except InputError:
        return True
    records = asked if isinstance(asked, list) else [asked]
    return len(records) * len(body) <= _SMALL_BYTES and all(
        len(each.get("question", "")) <= _SMALL_QUESTION_CHARACTERS
        and len(each.get("options", ())) <= _SMALL_OPTIONS
        and each.get("top_k", 1) <= _SMALL_TOP_K
        and "documents" not in each
        and not (has_index and lacks_passage(each))
        for each in map(_question_or_error, records)
    )


def _parse(body: bytes) -> Any:
    return parse_json(decode_text(body, "the body"), "the body")


def _question_or_error(record: Any) -> dict[str, Any]:
    try:
        return validate_question(record)
    except InputError as error:
        return error_json(record, error)


def _results(answerer: Answerer, records: list[Any], index: Index | None) -> Iterator[dict[str, Any]]:
    """Large results are made one at a time, so that the work stops as soon as the reply is over its limit."""

    def can_be_batched(each: dict[str, Any]) -> bool:
        is_special = any(map(each.get, ("error", "attention", "full_output", "documents")))
        return not is_special and each.get("top_k", 1) <= _SMALL_TOP_K

    answer_batch = partial(answerer.answer_batch, index=index)

    def alone(question: dict[str, Any]) -> dict[str, Any]:
        if "error" in question:
            return question
        return answer_from_uploads(answerer, question) if "documents" in question else answer_batch([question])[0]

    said: set[str | None] = {None}
    for is_batch, group in groupby(map(_question_or_error, records), can_be_batched):
        questions = list(group)
        results = answer_batch(questions) if is_batch else map(alone, questions)
        for question, result in zip(questions, results, strict=True):
            if "error" not in result and (warning := language_warning(answerer, question, result)) not in said:
                said.add(warning)
                result["warnings"] = [*result.get("warnings", ()), warning]
            if "attention" in result:
                result["attention"]["model"] = model_name(answerer, question)
            yield result
