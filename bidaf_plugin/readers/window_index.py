"""Passages as overlapping windows, ranked for a question."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from bidaf_plugin.text.bm25 import Bm25, Row
from bidaf_plugin.text.windows import Window, Windowing


class WindowIndex:
    """The windows of some passages. Blank passages are left out, unless there is no other."""

    def __init__(self, passages: Sequence[str], windowing: Windowing) -> None:
        self.passages = list(map(windowing.tokenize, passages))
        self.windows = [
            Window.of(passage, index, first, stop)
            for index, passage in enumerate(self.passages)
            if passage.ends[-1] > 0
            for first, stop in windowing.cuts(passage)
        ] or [Window.of(self.passages[0])]

    def ranked(self, question: str) -> list[Window]:
        """All windows by BM25, best first."""
        if len(self.windows) == 1:
            return self.windows
        return [self.windows[index] for index in self._bm25.best(question, len(self.windows))]

    @cached_property
    def _bm25(self) -> Bm25:
        return Bm25(Row.of(window.visible_text()) for window in self.windows)

    def __getstate__(self) -> dict[str, Any]:
        return {"passages": self.passages, "windows": self.windows}
