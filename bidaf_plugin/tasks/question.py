"""A question, and its JSON. The fields of `Question` are the one schema, for checking and for OpenAPI alike."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from bidaf_plugin.errors import InputError
from bidaf_plugin.limits import MAX_TOP_K, check_size
from bidaf_plugin.text.tokens import is_blank

_PASSAGE_KEYS = ("passage", "context", "passages")
_NO_TEXT = ", so there is no text to read"
_TEXT = {"type": "string"}


def _key(default: Any, description: str, **schema: Any) -> Any:
    """An optional key of the JSON, with its JSON Schema."""
    return field(default=default, metadata={**schema, "description": description})


@dataclass(frozen=True, slots=True)
class Question:
    """`from_list` says that the caller gave `passages`, and so expects a `passage_index` in each answer."""

    text: str
    passages: tuple[str, ...]
    id: Any = field(default=None, metadata={"description": "Returned with the answer."})
    top_k: int = _key(1, "How many answers to list.", type="integer", minimum=1, maximum=MAX_TOP_K)
    from_list: bool = False
    threshold: float | None = _key(
        None,
        "Abstain if the best score is lower. By default the model's own for documents, and 0 for a passage.",
        type="number",
        minimum=0,
        maximum=1,
    )
    use_model_threshold: bool = _key(False, "Abstain by the model's own threshold on a passage too.", type="boolean")
    within: str | None = _key(None, "Search only this folder or file of the index.", type="string")
    max_answer_tokens: int | None = _key(None, "Replaces the model's limit.", type="integer", minimum=1, maximum=10_000)
    options: tuple[str, ...] = _key((), "For a multiple-choice model.", type="array", items=_TEXT)
    entities: Mapping[str, str] | None = _key(
        None, "For a cloze model: marker to name.", type="object", additionalProperties=_TEXT
    )
    attention: bool = _key(False, "Adds the attention weights.", type="boolean")
    full_output: bool = _key(False, "Adds the keys of allennlp-models' predictor.", type="boolean")


_OPTIONAL_KEYS = {each.name: dict(each.metadata) for each in fields(Question) if each.metadata}
SETTINGS = tuple(key for key in _OPTIONAL_KEYS if key != "id")
QUESTION_KEYS = ("id", "question", *_PASSAGE_KEYS, *SETTINGS)
QUESTION_SCHEMA = {
    "type": "object",
    "required": ["question"],
    "properties": {
        "question": _TEXT,
        "passage": _TEXT,
        "context": _TEXT | {"description": "Another name for `passage`."},
        "passages": {"type": "array", "items": _TEXT},
        **_OPTIONAL_KEYS,
    },
}


def parse_question(record: Any, has_index: bool = False) -> Question:
    """Checks a question's JSON. A null counts as absent, unknown keys are ignored, and NumPy's values are taken.

    With `has_index`, a question may have no passage or a blank one, and then its `passages` are empty.
    """
    if not isinstance(record, dict):
        raise InputError('expected a JSON object with "question" and "passage"')
    record = {key: _plain(record.get(key)) for key in QUESTION_KEYS}
    text = _text(record.get("question"), "question")
    passages = () if has_index and lacks_passage(record) else _passages(record)
    question = Question(text, passages, from_list=record.get("passages") is not None, **parse_settings(record))
    check_size(text, passages, question.options)
    if question.within and passages:
        raise InputError('"within" chooses among the files of an index, so it cannot go with a passage')
    return question


def lacks_passage(record: Mapping[str, Any]) -> bool:
    """Whether every key for a passage is absent, null or blank, as an empty cell of a spreadsheet is."""
    return all(
        value is None or (isinstance(value, str) and is_blank(value)) for value in map(record.get, _PASSAGE_KEYS)
    )


def parse_settings(record: Mapping[str, Any]) -> dict[str, Any]:
    """The optional keys that `record` has, checked."""
    return {key: _checked(key, _plain(record[key])) for key in _OPTIONAL_KEYS if record.get(key) is not None}


def _plain(value: Any) -> Any:
    """A NumPy number or array as Python's own."""
    return value.tolist() if isinstance(value, np.number | np.bool_ | np.ndarray) else value


def _checked(key: str, value: Any) -> Any:
    schema = _OPTIONAL_KEYS[key]
    match schema.get("type"):
        case "integer" | "number" as kind:
            is_number = isinstance(value, int | float) and not isinstance(value, bool)
            # pandas writes 2.0 in a column that has gaps.
            if not (is_number and schema["minimum"] <= value <= schema["maximum"]) or (kind == "integer" and value % 1):
                number = "whole number" if kind == "integer" else "number"
                raise InputError(f'"{key}" must be a {number} from {schema["minimum"]} to {schema["maximum"]}')
            return int(value) if kind == "integer" else value
        case "string":
            return _text(os.fspath(value) if isinstance(value, os.PathLike) else value, key)
        case "array":
            return _texts(value, key)
        case "object" if not (isinstance(value, dict) and all(isinstance(each, str) for each in value.values())):
            raise InputError(f'"{key}" must be an object whose values are texts')
        case "boolean":
            return bool(value)
    return value


def _passages(record: dict[str, Any]) -> tuple[str, ...]:
    keys = [key for key in _PASSAGE_KEYS if record.get(key) is not None] or ["passage"]
    if any(record[key] != record[keys[0]] for key in keys[1:]):
        raise InputError(f'"{keys[0]}" and "{keys[-1]}" differ; give only one of them')
    if "passages" not in keys:
        return (_text(record.get(keys[0]), keys[0]),)
    passages = _texts(record["passages"], "passages")
    if all(map(is_blank, passages)):
        raise InputError('"passages" holds no text')
    return passages


def _texts(value: Any, key: str) -> tuple[str, ...]:
    if not (isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)):
        raise InputError(f'"{key}" must be a list of texts')
    return tuple(value)


def _text(value: Any, key: str) -> str:
    if value is None:
        raise InputError(f'"{key}" is missing')
    if not isinstance(value, str):
        raise InputError(f'"{key}" must be text')
    if is_blank(value):
        raise InputError(f'"{key}" is blank' + {"passage": _NO_TEXT, "context": _NO_TEXT}.get(key, ""))
    return value
