"""The work behind each route. A job is pickled, so that it can run on a thread or in a worker process."""

import logging
import os
from collections.abc import Callable, Collection, Iterator
from itertools import groupby
from typing import Any

from bidaf_plugin.answering.answer_json import Warned, error_json
from bidaf_plugin.answering.near_misses import near_misses
from bidaf_plugin.api import Answerer
from bidaf_plugin.app.server.replies import Limits, Reply, encode, refusal
from bidaf_plugin.app.server.schemas import Excerpt, Search, validate_question, validated
from bidaf_plugin.app.server.uploads import index_of_uploads
from bidaf_plugin.documents.context import surroundings
from bidaf_plugin.documents.document import File
from bidaf_plugin.documents.formats import parse
from bidaf_plugin.documents.selection import Selection
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.reading import decode_text, parse_json
from bidaf_plugin.retrieval.index import Index, contents, indexed_document
from bidaf_plugin.retrieval.roots import with_parents
from bidaf_plugin.tasks.question import QUESTION_KEYS, lacks_passage

logger = logging.getLogger(__name__)

Job = Callable[[Answerer, Limits, bytes], Reply]

# A small request is within all of these. It takes a fraction of a second, so it never has to be interrupted.
_SMALL_BYTES = 32_000  # The body's size times its number of questions.
_SMALL_QUESTION_CHARACTERS = 300
_SMALL_OPTIONS = 10
_SMALL_TOP_K = 20
_MOST_FOLDERS = 500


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


def extract_text(name: str, encoding: str | None, with_places: bool, _: Answerer, limits: Limits, body: bytes) -> Reply:
    """The text of the document that `body` holds. Its file `name`, if known, helps to choose the format."""
    warnings: list[str] = []
    document = parse(File(name or "the file", body, warnings.append, Selection.of((), (), encoding).encoding))
    text, unit, places = document.text, document.unit, document.page_turns
    if not places:
        unit, places = "line", tuple((each.start, each.line) for each in document.blocks if each.line)
    most = max(limits.body_bytes, limits.reply_bytes)  # Only a compressed file can exceed this.
    if len(text) > most:
        return refusal(413, f"the text has {len(text):,} characters; the limit is {most:,}")
    return Reply(
        200, encode({"text": text, "warnings": warnings} | ({"unit": unit, "places": places} if with_places else {}))
    )


def search(answerer: Answerer, limits: Limits, body: bytes, index: Index | None = None) -> Reply:
    """The best passages for the question that `body` holds."""
    record = _parse(body)
    try:
        asked = validated(Search, record)
        reply = encode(answerer.search(asked.question, _served(index), asked.top_k, within=asked.within))
    except InputError as error:
        return refusal(422, "; ".join([str(error), *near_misses(record).values()]).replace("is ignored", "is unknown"))
    if len(reply) > limits.reply_bytes:
        return refusal(413, f"the reply is over the limit of {limits.reply_bytes:,} bytes; ask for fewer passages")
    return Reply(200, reply)


def read_on(_: Answerer, limits: Limits, body: bytes, index: Index | None = None) -> Reply:
    """More of a cited document, from the index's own copy. No file is opened."""
    asked = validated(Excerpt, _parse(body))
    index = index_of_uploads(asked.documents)[0] if asked.documents else _served(index)
    before, after = surroundings(indexed_document(index, asked.file).text, asked.around)
    parts = {"before": before[max(0, len(before) - asked.reach) :], "after": after[: asked.reach]}
    return Reply(200, encode(parts | {"has_more": max(len(before), len(after)) > asked.reach}))


def list_folders(_: Answerer, limits: Limits, body: bytes, index: Index | None = None) -> Reply:
    """The served folders that hold a document, the outer ones first if there are too many."""
    roots, files = contents(_served(index))
    paths = {each for file in files if file.has_document for each in with_parents(os.path.dirname(file.path))}
    names = sorted((roots.name_of(each) for each in paths if roots.owner(each)), key=lambda name: name.count(os.sep))
    return Reply(200, encode(sorted(names[:_MOST_FOLDERS])))


def _served(index: Index | None) -> Index:
    if index is None:
        raise InputError("this server has no documents; start it with paths or an --index")
    return index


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

    said: set[str] = set()

    def with_language_warning(result: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(result, Warned) or result.warning in said:
            return result
        said.add(result.warning)
        return _with_warnings(result, [result.warning])

    def answer_batch(questions: list[dict[str, Any]], source: Index | None = index) -> list[dict[str, Any]]:
        known = [{key: each[key] for key in QUESTION_KEYS if key in each} for each in questions]
        return list(map(with_language_warning, answerer.answer_batch(known, index=source)))

    def alone(question: dict[str, Any]) -> dict[str, Any]:
        if "documents" not in question:
            return question if "error" in question else answer_batch([question])[0]
        try:
            if not lacks_passage(question):
                raise InputError('give either "documents" or a passage')
            uploaded, warnings = index_of_uploads(question["documents"])
        except InputError as error:
            return error_json(question, error)
        return _with_warnings(answer_batch([question], uploaded)[0], warnings)

    for is_batch, group in groupby(map(_question_or_error, records), can_be_batched):
        questions = list(group)
        for question, result in zip(
            questions, answer_batch(questions) if is_batch else map(alone, questions), strict=True
        ):
            yield _with_warnings(result, near_misses(question).values())


def _with_warnings(result: dict[str, Any], warnings: Collection[str]) -> dict[str, Any]:
    return (
        result | {"warnings": [*warnings, *result.get("warnings", ())]}
        if warnings and "error" not in result
        else result
    )
