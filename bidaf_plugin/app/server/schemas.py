"""The pydantic models that validate questions and describe the routes in OpenAPI."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, Strict, ValidationError, create_model

from bidaf_plugin.errors import InputError
from bidaf_plugin.tasks.question import QUESTION_SCHEMA, parse_question


def _whole(value: Any) -> Any:
    """JSON Schema counts 2.0 as an integer, and pandas writes it in a column that has gaps."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _python_type(schema: Mapping[str, Any]) -> Any:
    bounds = Field(ge=schema.get("minimum"), le=schema.get("maximum"))
    match schema.get("type"):
        case "string":
            return Annotated[str, Strict()]
        case "integer":
            return Annotated[int, Strict(), bounds, BeforeValidator(_whole)]
        case "number":
            return Annotated[float, Strict(), bounds]
        case "boolean":
            return Annotated[bool, BeforeValidator(bool)]
        # Without `fail_fast`, a long list of the wrong type would cost an error for each item.
        case "array":
            return Annotated[list[_python_type(schema["items"])], Field(fail_fast=True)]  # type: ignore[misc]
        case "object":
            return dict[str, _python_type(schema["additionalProperties"])]  # type: ignore[misc]
    return Any


def _field(key: str, schema: Mapping[str, Any]) -> Any:
    kind, description = _python_type(schema), schema.get("description")
    if key in QUESTION_SCHEMA["required"]:
        return kind, Field(description=description)
    return kind | None, Field(None, description=description)


ENCODING = "Of text that is not UTF-8, such as cp1252 or gb18030."


class Upload(BaseModel):
    """A document to answer from."""

    name: Annotated[str, Strict()] = Field(min_length=1, max_length=1_000, description="It tells the format.")
    content: Annotated[str, Strict()] = Field(description="The file's bytes in base64.")
    encoding: Annotated[str, Strict()] | None = Field(None, max_length=100, description=ENCODING)


_UPLOADS = Annotated[list[Upload], Field(min_length=1, fail_fast=True)]
_EXAMPLE: Any = {"question": "Who built the mill?", "passage": "Ida Marsh built the mill in 1902."}
_KEYS: Any = QUESTION_SCHEMA["properties"]
Question = create_model(
    "Question",
    __config__=ConfigDict(json_schema_extra={"examples": [_EXAMPLE]}),
    **{key: _field(key, schema) for key, schema in _KEYS.items()},
    documents=(_UPLOADS | None, Field(None, description="Files to answer from, in place of a passage.")),
)


def validate_question(record: Any) -> dict[str, Any]:
    """The known keys that `record` sets, each of its declared type. Raises InputError otherwise."""
    try:
        return {key: value for key, value in Question.model_validate(record) if value is not None}
    except ValidationError as error:
        parse_question(record, has_index=True)  # It words the fault as the commands and the Python API do.
        fault = error.errors()[0]
        raise InputError(f'"{".".join(map(str, fault["loc"]))}": {fault["msg"]}') from None


class Candidate(BaseModel):
    """One answer. `start` and `end` count Unicode code points, and are null for an abstention."""

    answer: str
    score: float = Field(ge=0, le=1)
    start: int | None
    end: int | None
    passage_index: int | None = Field(None, description="Present if the question has `passages`.")
    file: str | None = Field(None, description="This key and the following are for an answer from documents.")
    line: int | None = None
    page: int | None = None
    slide: int | None = None
    cell: int | None = None
    sheet: str | None = None
    row: int | None = None
    heading: str | None = None
    sentence: str | None = None
    evidence: bool | None = Field(None, description="The answer is the sentence that settles a yes/no question.")
    stale: Literal["changed", "missing"] | None = Field(None, description="The file's fate since it was indexed.")


class Attention(BaseModel):
    """The attention weights by name, for the window of text that holds the best answer."""

    model: str
    question_words: list[str]
    passage_words: list[str]
    offsets: list[tuple[int, int]]
    weights: dict[str, list[Any]]


class Answer(Candidate):
    """The best answer, with the ranked list of `answers`. `full_output` and some tasks add keys."""

    model_config = ConfigDict(extra="allow")

    id: Any
    answers: list[Candidate]
    best_span_str: str
    best_span: tuple[int, int] | None
    attention: Attention | None = None
    warnings: list[str] | None = Field(None, description="About the language, and unreadable parts of `documents`.")


class Error(BaseModel):
    """Why a request or a question was refused."""

    id: Any = None
    error: str


class Text(BaseModel):
    """A document's text, and any warnings about parts that could not be read."""

    text: str
    warnings: list[str]


class Health(BaseModel):
    """The server's state and its model."""

    status: Literal["ok"] = "ok"
    waiting: int = Field(description="Requests that are uploading, queued or running.")
    limits: dict[str, int | float]
    good_score: float = Field(description="Answers that score lower are unreliable.")
    script: str | None = Field(description="The script of the model's training text, such as Latin or Chinese.")
    has_index: bool = Field(description="Whether a question without a passage is answered from served documents.")


def _errors(causes: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Error, "description": cause} for status, cause in causes.items()}


REFUSALS = _errors(
    {
        400: "The body cannot be read",
        403: "The Host or Origin header is not allowed",
        408: "The body arrived too slowly",
        413: "The request is over a limit on its size, its reply, its CPU time or its memory",
        422: "The question or a parameter is invalid",
        500: "The work failed, or its process was killed",
        503: "Too many requests are waiting, or the server is stopping",
    }
)
# The routes read their own bodies, since FastAPI would parse 10 MB on the event loop and stall every other request.
_QUESTION = Question.model_json_schema()
_QUESTION["properties"]["documents"]["anyOf"][0]["items"] = _QUESTION.pop("$defs")["Upload"]
_QUESTIONS = {"oneOf": [_QUESTION, {"type": "array", "items": _QUESTION}]}
ANSWER_BODY = {"description": "A question, or a list", "content": {"application/json": {"schema": _QUESTIONS}}}
TEXT_BODY = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
