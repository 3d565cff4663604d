"""What a source finds for a question, and the source that a caller's own text is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from bidaf_plugin.documents.document import Document
from bidaf_plugin.documents.formats.plain_text import as_written
from bidaf_plugin.retrieval.chunks import chunks
from bidaf_plugin.text.bm25 import Bm25, Row
from bidaf_plugin.text.tokens import is_blank

Staleness = Literal["changed", "missing"]


class Location(NamedTuple):
    """`start` to `end` of the text of `document`, which is `number` in its source.

    `stale` says what has become of the file since it was indexed.
    """

    document: Document
    number: int
    start: int
    end: int
    stale: Staleness | None = None

    @classmethod
    def of_whole(cls, document: Document, number: int) -> "Location":
        return cls(document, number, 0, len(document.text))

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]


@dataclass(frozen=True)
class Passage:
    """A few paragraphs from `file`, under those `headings`, outermost first. `score` is the search's own, such as BM25.

    `locate` finds it in its whole document, for a source that has that.
    """

    text: str
    file: str = ""
    headings: Sequence[str] = ()
    score: float = 0.0
    locate: Callable[[], Location] | None = field(default=None, repr=False, compare=False)

    def location(self, number: int) -> Location:
        """Without `locate`, the passage is a document of its own, with that number."""
        if self.locate:
            return self.locate()
        document = as_written(self.text, self.file or f"passage {number}")
        blocks = tuple(block._replace(headings=(*self.headings, *block.headings)) for block in document.blocks)
        return Location.of_whole(Document(document.name, self.text, blocks), number)


@runtime_checkable
class Source(Protocol):
    """Anything that can be searched. `Answerer.ask` reranks, reads and cites what it finds."""

    def search(self, question: str, k: int) -> Sequence[Passage]:
        """Up to `k` passages, best first."""


class GivenPassages:
    """The texts that came with a question, each as a document without a name."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.documents = list(map(as_written, texts))

    def search(self, question: str, k: int) -> list[Passage]:
        found = []
        for row, score in self._bm25.best(question, k).items():
            location, headings = self._chunks[row]
            found.append(Passage(location.text, "", headings, score, partial(Location, *location)))
        return found

    @cached_property
    def _chunks(self) -> list[tuple[Location, tuple[str, ...]]]:
        return [
            (Location(document, number, start, end), headings)
            for number, document in enumerate(self.documents)
            for start, end, headings in chunks(document)
            if not is_blank(document.text[start:end])
        ]

    @cached_property
    def _bm25(self) -> Bm25:
        return Bm25(Row.of(location.text, headings) for location, headings in self._chunks)


# Questions on the same passages mostly follow each other.
given_passages = lru_cache(maxsize=2)(GivenPassages)
