"""A collection's questions, and how an answer to one is judged.

A collection is a folder with `documents/` and `questions.jsonl`, whose lines have `id`, `question`, `answers`, and
`files`, any of which answers it.
"""

import json
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeVar

from bidaf_plugin.text.scoring import span_scorer

_WORD = re.compile(r"[一-鿿]|[^\W_一-鿿]+")
_Item = TypeVar("_Item")


class Asked(NamedTuple):
    id: str
    question: str
    answers: Sequence[str]
    files: Sequence[str]

    def is_right_file(self, name: str | None) -> bool:
        return name is not None and Path(name).name in self.files

    def is_held_by(self, text: str) -> bool:
        """Whether the text has half of a gold answer's pairs of neighbouring words."""
        return any(share_held(each, text) >= 0.5 for each in self.answers)

    def f1(self, answer: str) -> float:
        return span_scorer(self.question, False)(answer, self.answers).f1


def read_collection(folder: Path) -> list[Asked]:
    with (folder / "questions.jsonl").open(encoding="utf-8") as lines:
        return [Asked(*(record[key] for key in Asked._fields)) for record in map(json.loads, lines)]


def evenly(items: Sequence[_Item], count: int | None) -> list[_Item]:
    """That many, evenly spaced."""
    count = min(count or len(items), len(items))
    return [items[n * len(items) // count] for n in range(count)]


def share_held(part: str, text: str) -> float:
    """The share of the part's pairs of neighbouring words that the text has. A single word counts for itself."""
    own, others = (_WORD.findall(each.lower()) for each in (part, text))
    if len(own) < 2:
        return float(bool(own) and own[0] in others)
    return len(set(pairwise(own)) & set(pairwise(others))) / len(set(pairwise(own)))
