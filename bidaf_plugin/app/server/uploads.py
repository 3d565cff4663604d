"""Answers a question from the `documents` that came with it."""

import base64
from functools import lru_cache
from typing import Any

from bidaf_plugin.api import Answerer
from bidaf_plugin.documents.collection import parse_document
from bidaf_plugin.documents.selection import Selection
from bidaf_plugin.errors import InputError
from bidaf_plugin.retrieval.index import Index, index_of
from bidaf_plugin.runtime.answer_json import error_json
from bidaf_plugin.tasks.question import lacks_passage


def answer_from_uploads(answerer: Answerer, question: dict[str, Any]) -> dict[str, Any]:
    """The answer with any `warnings`, or an error if a document cannot be read."""
    try:
        if not lacks_passage(question):
            raise InputError('give either "documents" or a passage')
        index, warnings = _indexed(tuple((each.name, each.content, each.encoding) for each in question["documents"]))
    except InputError as error:
        return error_json(question, error)
    return answerer.answer_batch([question], index=index)[0] | ({"warnings": warnings} if warnings else {})


@lru_cache(maxsize=1)  # The page sends the same files with each question.
def _indexed(uploads: tuple[tuple[str, str, str | None], ...]) -> tuple[Index, list[str]]:
    contents: dict[str, tuple[bytes, str | None]] = {}
    for given_name, content, encoding in uploads:
        if (name := given_name.encode(errors="replace").decode()) in contents:
            raise InputError(f"two documents are named {name}")
        try:
            contents[name] = (
                base64.b64decode("".join(content.split()), validate=True),
                Selection.of((), (), encoding).encoding,
            )
        except InputError:
            raise
        except ValueError:
            raise InputError(f'{name}: its "content" is not base64') from None
    warnings: list[str] = []
    documents = (parse_document(name, content, warnings.append, codec) for name, (content, codec) in contents.items())
    return index_of(documents), warnings
