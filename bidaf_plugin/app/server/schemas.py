"""The pydantic models that validate questions and describe the routes in OpenAPI."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, Strict, ValidationError

from bidaf_plugin.errors import InputError
from bidaf_plugin.tasks.question import QUESTION_SCHEMA, parse_question

_Model = TypeVar("_Model", bound=BaseModel)

ENCODING = "Of text that is not UTF-8, such as cp1252 or gb18030."


class Upload(BaseModel):
    """A document to answer from."""

    name: Annotated[str, Strict()] = Field(min_length=1, max_length=1_000, description="It tells the format.")
    content: Annotated[str, Strict()] = Field(description="The file's bytes in base64.")
    encoding: Annotated[str, Strict()] | None = Field(None, max_length=100, description=ENCODING)


class Search(BaseModel):
    """A search of the served documents. Any other key is refused, since it may be meant as a filter."""

    model_config = ConfigDict(extra="forbid", strict=True)

    question: str
    top_k: int = 5
    within: str | None = Field(None, description="Search only this folder or file of the index.")
    id: Any = None


class Excerpt(BaseModel):
    """A request for more of a cited document."""

    file: str = Field(description="As an answer names it.")
    around: str = Field(max_length=100_000, description="An answer's context, or a passage's text.")
    reach: int = Field(3_000, ge=0, le=1_000_000, description="The characters wanted on each side.")
    documents: list[Upload] | None = Field(None, description="The uploads that the answer came from, if any.")


class _WithUploads(BaseModel):
    documents: Annotated[list[Upload], Field(min_length=1, fail_fast=True)]


def validated(model: type[_Model], record: Any) -> _Model:
    """Raises InputError with the first fault."""
    try:
        return model.model_validate(record)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f'"{".".join(map(str, fault["loc"])) or "the body"}": {fault["msg"]}') from None


def validate_question(record: Any) -> dict[str, Any]:
    """The keys that `record` sets. Raises InputError as the commands and the Python API do."""
    parse_question(record, has_index=True)
    given = {key: value for key, value in record.items() if value is not None and key != "error"}
    return given | ({"documents": validated(_WithUploads, given).documents} if "documents" in given else {})


class Candidate(BaseModel):
    """One answer. `start` and `end` count Unicode code points, and are null for an abstention."""

    answer: str
    score: float = Field(ge=0, le=1)
    start: int | None
    end: int | None
    context: str | None = Field(description="The text around the answer. Without one, a probably relevant passage.")
    context_offset: tuple[int, int] | None = Field(description="Where the answer stands in `context`.")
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


class Found(BaseModel):
    """A passage. It has the same keys for its place as an answer."""

    model_config = ConfigDict(extra="allow")

    text: str
    score: float = Field(ge=0, le=1, description="The chance that it holds the answer.")
    file: str
    heading: str | None


class Surroundings(BaseModel):
    """A document's text on each side of an excerpt, and whether there is more."""

    before: str
    after: str
    has_more: bool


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
    unit: str | None = Field(None, description="What `places` counts: line, page, slide, cell or row.")
    places: list[tuple[int, int]] | None = Field(None, description="The offset at which each starts, with its number.")


class Health(BaseModel):
    """The server's state and its model."""

    status: Literal["ok"] = "ok"
    waiting: int = Field(description="Requests that are uploading, queued or running.")
    limits: dict[str, int | float]
    good_score: float = Field(description="Answers that score lower are unreliable.")
    script: str | None = Field(description="The script of the model's training text, such as Latin or Chinese.")
    has_index: bool = Field(description="Whether a question without a passage is answered from served documents.")
    needs_token: bool = Field(description="Whether the other routes need `Authorization: Bearer TOKEN`.")


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    """A null counts as absent."""
    kind = {key: value for key, value in schema.items() if key != "description"}
    return {"anyOf": [kind, {"type": "null"}]} | {key: schema[key] for key in schema.keys() - kind}


def _errors(causes: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Error, "description": cause} for status, cause in causes.items()}


REFUSALS = _errors(
    {
        400: "The body cannot be read",
        401: "The server needs its bearer token",
        403: "The Host or Origin header is not allowed",
        408: "The body arrived too slowly",
        413: "The request is over a limit on its size, its reply, its CPU time or its memory",
        422: "The question or a parameter is invalid",
        500: "The work failed, or its process was killed",
        503: "Too many requests are waiting, or the server is stopping",
    }
)
# The routes read their own bodies, since FastAPI would parse 10 MB on the event loop and stall every other request.
_DOCUMENTS = {"type": "array", "items": Upload.model_json_schema(), "description": "Files to answer from."}
_KEYS: Any = QUESTION_SCHEMA["properties"]
_OPTIONAL = {key: each for key, each in _KEYS.items() if key != "question"} | {"documents": _DOCUMENTS}
_QUESTION = QUESTION_SCHEMA | {
    "properties": _KEYS | {key: _or_null(each) for key, each in _OPTIONAL.items()},
    "examples": [{"question": "Who built the mill?", "passage": "Ida Marsh built the mill in 1902."}],
}
_EXCERPT = Excerpt.model_json_schema()
_EXCERPT["properties"]["documents"] = _DOCUMENTS
del _EXCERPT["$defs"]
SEARCH_BODY = {"content": {"application/json": {"schema": Search.model_json_schema()}}}
EXCERPT_BODY = {"content": {"application/json": {"schema": _EXCERPT}}}
_QUESTIONS = {"oneOf": [_QUESTION, {"type": "array", "items": _QUESTION}]}
ANSWER_BODY = {"description": "A question, or a list", "content": {"application/json": {"schema": _QUESTIONS}}}
TEXT_BODY = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
