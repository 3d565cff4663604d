"""The question JSON, checked, and the answer JSON made for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bidaf_plugin.decoding.answers import MAX_TOP_K, Answer, with_threshold
from bidaf_plugin.text.errors import InputError
from bidaf_plugin.text.limits import check_size
from bidaf_plugin.text.tokens import is_blank

_PASSAGE_KEYS = ("passage", "context", "passages")
_MAX_ANSWER_TOKENS = 10_000


@dataclass(frozen=True, slots=True)
class Question:
    """`from_list` says that the caller gave `passages`, and so expects a `passage_index` in each answer."""

    text: str
    passages: tuple[str, ...]
    id: Any = None
    top_k: int = 1
    from_list: bool = False
    threshold: float = 0.0
    max_answer_tokens: int | None = None
    options: tuple[str, ...] = ()
    entities: Mapping[str, str] | None = None
    attention: bool = False
    full_output: bool = False

    @property
    def looks_inside(self) -> bool:
        return self.attention or self.full_output


def parse_question(record: Any, multiple_choice: bool = False) -> Question:
    if not isinstance(record, dict):
        raise InputError('expected a JSON object with "question" and "passage"')
    text = _text(record.get("question"), "question")
    passages, options = _passages(record), _options(record.get("options"), multiple_choice)
    check_size(text, passages, options)
    threshold = 0.0 if record.get("threshold") is None else record["threshold"]
    if isinstance(threshold, bool) or not isinstance(threshold, int | float) or not 0 <= threshold <= 1:
        raise InputError('"threshold" must be a number from 0 to 1')
    entities = record.get("entities")
    if entities is not None and not (isinstance(entities, dict) and _are_texts(list(entities.values()))):
        raise InputError('"entities" must be an object of marker to name')
    return Question(
        text,
        passages,
        record.get("id"),
        top_k=_count(record, "top_k", MAX_TOP_K) or 1,
        from_list=record.get("passages") is not None,
        threshold=threshold,
        max_answer_tokens=_count(record, "max_answer_tokens", _MAX_ANSWER_TOKENS),
        options=options,
        entities=entities,
        attention=bool(record.get("attention")),
        full_output=bool(record.get("full_output")),
    )


def answer_json(question: Question, answers: Sequence[Answer]) -> dict[str, Any]:
    answers = with_threshold(answers, question.threshold, question.top_k)
    listed = []
    for answer in answers:
        start, end = answer.characters or (None, None)
        entry = {"answer": answer.text, "score": answer.score, "start": start, "end": end, **answer.details}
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
    if not _are_texts(passages):
        raise InputError('"passages" must be a list of texts')
    if all(map(is_blank, passages)):
        raise InputError('"passages" holds no text')
    return tuple(passages)


def _options(options: Any, multiple_choice: bool) -> tuple[str, ...]:
    if not multiple_choice:
        if options is not None:
            raise InputError('"options" needs a multiple-choice model, and this is not one')
        return ()
    if not options or not _are_texts(options):
        raise InputError('"options" must be a list of texts, since this is a multiple-choice model')
    return tuple(options)


def _are_texts(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)


def _count(record: dict[str, Any], key: str, highest: int) -> int | None:
    value = record.get(key)
    if isinstance(value, float) and value.is_integer():  # pandas writes 2.0 in a column that has gaps.
        value = int(value)
    if value is not None and (isinstance(value, bool) or not isinstance(value, int) or not 1 <= value <= highest):
        raise InputError(f'"{key}" must be a whole number from 1 to {highest}')
    return value


def _text(value: Any, key: str) -> str:
    if value is None:
        raise InputError(f'"{key}" is missing')
    if not isinstance(value, str):
        raise InputError(f'"{key}" must be text')
    if is_blank(value):
        raise InputError(f'"{key}" is blank')
    return value
