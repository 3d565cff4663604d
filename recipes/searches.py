"""The searches that the ranking is fitted on: questions with an answer and without, and the passages that they find.

They come from collections, and from held-out files in SQuAD's layout, whose articles become documents. Each is searched
whole, and dealt into small folders. It is also asked some questions of the others, and its own with a name swapped.
"""

import random
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import cycle, groupby, islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.collection import Asked, evenly, read_collection, share_held
from bidaf_plugin import Index, Passage
from bidaf_plugin.retrieval.index import IndexSource
from bidaf_plugin.retrieval.ranking import SEARCHED
from bidaf_plugin.text.languages import CHINESE, language_of
from recipes import squad_files
from recipes.fitting import with_swapped_name

# Of each kind, for each question that has an answer.
_SHARES = {"own": 1.0, "unanswerable": 0.5, "foreign": 0.2, "swapped": 0.1}
_FOLDER_SIZES = (2, 3, 6, 12)
# A passage of the right file that lacks the answer is still worth more than another file's.
_RIGHT_FILE = 0.3


class Searched(NamedTuple):
    """A question of that `kind`, and the passages that were found. Only an "own" one has an answer."""

    asked: Asked
    kind: str
    found: Sequence[Passage]

    def search(self, question: str, k: int) -> Sequence[Passage]:
        return self.found

    def relevance(self, number: int) -> float:
        location = self.found[number].location(number)
        if self.kind not in ("own", "unanswerable") or not self.asked.is_right_file(location.document.name):
            return 0.0
        is_part = any(share_held(location.text, each) >= 0.5 for each in self.asked.answers)
        return 1.0 if is_part or self.asked.is_held_by(location.text) else _RIGHT_FILE

    def rightness(self, answer: str, file: str) -> float:
        """A short answer is right if it lies in a long gold answer of the right file."""
        if self.kind != "own":
            return 0.0
        is_part = self.asked.is_right_file(file) and any(share_held(answer, each) == 1 for each in self.asked.answers)
        return max(self.asked.f1(answer), float(is_part))


class _Collection(NamedTuple):
    """`texts` are by file name."""

    texts: Mapping[str, str]
    questions: Sequence[Asked]

    @property
    def is_chinese(self) -> bool:
        return language_of(*(each.question for each in self.questions[:9])) == CHINESE


def searches(paths: Sequence[Path], count: int, scratch: Path) -> dict[tuple[str, str], list[Searched]]:
    """By each path's name, and "whole" or "dealt". The documents are written into `scratch`, which must outlast them.

    Up to `count` of the questions in each have an answer.
    """
    collections, result = {path.stem: _read(path) for path in paths}, {}
    for name, own in collections.items():
        others = (each for each in collections.values() if each is not own and each.is_chinese == own.is_chinese)
        foreign = [asked for other in others for asked in evenly(other.questions, count)]
        for form, folders in (("whole", [list(own.texts)]), ("dealt", list(_dealt(own)))):
            result[name, form] = list(_searched(own, foreign, folders, count, scratch / name / form))
    return result


def _searched(
    own: _Collection, foreign: Sequence[Asked], folders: Sequence[Sequence[str]], count: int, scratch: Path
) -> Iterator[Searched]:
    @cache
    def source(number: int) -> IndexSource:
        (folder := scratch / str(number)).mkdir(parents=True)
        for name in folders[number]:
            (folder / name).write_text(own.texts[name], encoding="utf-8")
        (index := Index()).update(folder)
        return IndexSource(index)

    chance, folder_of = random.Random(0), {name: number for number, names in enumerate(folders) for name in names}
    answerable = [each for each in own.questions if each.answers]
    swapped = ((each, with_swapped_name(each.question, own.texts[each.files[0]], chance)) for each in answerable)
    kinds = {
        "own": answerable,
        "unanswerable": [each for each in own.questions if not each.answers],
        "foreign": foreign,
        "swapped": [each._replace(question=new) for each, new in swapped if new],
    }
    for kind, share in _SHARES.items():
        for asked in evenly(kinds[kind], int(share * min(count, len(answerable)))):
            number = chance.randrange(len(folders)) if kind == "foreign" else folder_of[asked.files[0]]
            if found := source(number).search(asked.question, SEARCHED):
                yield Searched(asked, kind, found)


def _dealt(collection: _Collection) -> Iterator[list[str]]:
    names = iter(random.Random(0).sample(sorted(collection.texts), len(collection.texts)))
    for size in cycle(_FOLDER_SIZES):
        if not (folder := list(islice(names, size))):
            return
        yield folder


def _read(path: Path) -> _Collection:
    if path.is_dir():
        files = sorted((path / "documents").iterdir())
        return _Collection({each.name: each.read_text("utf-8") for each in files}, read_collection(path))
    texts, questions = {}, []
    for number, (_, grouped) in enumerate(groupby(squad_files.read(path), lambda each: each.title)):
        name, article = f"{number}.txt", list(grouped)
        texts[name] = "\n\n".join(dict.fromkeys(each.passage for each in article))
        for _, _, record in article:
            questions.append(Asked(record["id"], record["question"], [x["text"] for x in record["answers"]], [name]))
    return _Collection(texts, questions)
