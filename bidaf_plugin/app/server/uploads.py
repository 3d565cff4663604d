"""The `documents` that came with a request, as an index."""

import base64
from collections.abc import Sequence
from functools import lru_cache

from bidaf_plugin.app.server.schemas import Upload
from bidaf_plugin.documents.collection import parse_document
from bidaf_plugin.documents.selection import Selection
from bidaf_plugin.errors import InputError
from bidaf_plugin.retrieval.entries import document_entry, path_words
from bidaf_plugin.retrieval.index import Index, index_of


def index_of_uploads(uploads: Sequence[Upload]) -> tuple[Index, list[str]]:
    """With any warnings. Raises InputError if a document cannot be read."""
    return _indexed(tuple((each.name, each.content, each.encoding) for each in uploads))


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
    return index_of((document_entry(each), path_words(f"/{each.name}", "/")) for each in documents), warnings
