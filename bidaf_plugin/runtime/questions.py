"""The question JSON, checked, and the answer JSON made for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bidaf_plugin.decoding.answers import MAX_TOP_K, Answer
from bidaf_plugin.text.errors import InputError
from bidaf_plugin.text.limits import check_size
from bidaf_plugin.text.tokens import is_blank

_PASSAGE_KEYS = ("passage", "context", "passages")


@dataclass(frozen=True, slots=True)
class Question:
    """`from_list` says that the caller gave `passages`, and so expects a `passage_index` in each answer."""

    text: str
    passages: tuple[str, ...]
    id: Any = None
    top_k: int = 1
    from_list: bool = False


def parse_question(record: Any) -> Question:
    if not isinstance(record, dict):
        raise InputError('expected a JSON object with "question" and "passage"')
    if record.get("options") is not None:
        raise InputError('"options" needs a multiple-choice model; this one answers with a span of the passage')
    text = _text(record.get("question"), "question")
    passages = _passages(record)
    check_size(text, passages)
    top_k = 1 if record.get("top_k") is None else record["top_k"]
    if isinstance(top_k, bool) or not isinstance(top_k, int) or not 1 <= top_k <= MAX_TOP_K:
        raise InputError(f'"top_k" must be a whole number from 1 to {MAX_TOP_K}')
    return Question(text, passages, record.get("id"), top_k, from_list=record.get("passages") is not None)


def answer_json(question: Question, answers: Sequence[Answer]) -> dict[str, Any]:
    listed = []
    for answer in answers:
        start, end = answer.characters or (None, None)
        entry = {"answer": answer.text, "score": answer.score, "start": start, "end": end}
        listed.append(entry | {"passage_index": answer.passage_index} if question.from_list else entry)
    best = answers[0]
    return {
        "id": question.id,
        **listed[0],
        "answers": listed,
        "best_span_str": best.text,
        "best_span": list(best.tokens) if best.tokens else None,
    }


def error_json(record: Any, error: InputError) -> dict[str, Any]:
    return {"id": record.get("id") if isinstance(record, dict) else None, "error": str(error)}


def _passages(record: dict[str, Any]) -> tuple[str, ...]:
    keys = [key for key in _PASSAGE_KEYS if record.get(key) is not None] or ["passage"]
    if any(record[key] != record[keys[0]] for key in keys[1:]):
        raise InputError(f'"{keys[0]}" and "{keys[-1]}" differ; give only one of them')
    if "passages" not in keys:
        return (_text(record.get(keys[0]), keys[0]),)
    passages = record["passages"]
    if not isinstance(passages, list) or not all(isinstance(passage, str) for passage in passages):
        raise InputError('"passages" must be a list of texts')
    if all(map(is_blank, passages)):
        raise InputError('"passages" holds no text')
    return tuple(passages)


def _text(value: Any, key: str) -> str:
    if value is None:
        raise InputError(f'"{key}" is missing')
    if not isinstance(value, str):
        raise InputError(f'"{key}" must be text')
    if is_blank(value):
        raise InputError(f'"{key}" is blank')
    return value
