import pytest

from bidaf_plugin.documents.citation import citation
from bidaf_plugin.documents.document import File
from bidaf_plugin.documents.formats import parse


@pytest.fixture
def read():
    def read(content, name=None, warn=lambda _: None, **more):
        content = content.encode() if isinstance(content, str) else content
        return parse(File(name or "the file", content, warn, **more))

    return read


@pytest.fixture
def texts():
    """A document's blocks as text, with their list markers."""
    return lambda document: [
        f"{each.marker} {document.text[each.start : each.end]}".strip() for each in document.blocks
    ]


@pytest.fixture
def cite():
    """The citation of the first place where a document has those words."""
    return lambda document, words: citation(document, start := document.text.index(words), start + len(words))
