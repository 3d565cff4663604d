"""Reading, mixing and writing files in SQuAD's layout, for the scripts that prepare training data."""

import json
import random
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple


class Asked(NamedTuple):
    title: str
    passage: str
    record: dict[str, Any]


def read(path: Path) -> list[Asked]:
    articles = json.loads(path.read_bytes())["data"]
    return [
        Asked(article.get("title", ""), paragraph["context"], record)
        for article in articles
        for paragraph in article["paragraphs"]
        for record in paragraph["qas"]
    ]


def write(path: Path, questions: Iterable[Asked]) -> None:
    ordered = sorted(questions, key=lambda each: each[:2])
    articles = [
        {
            "title": title,
            "paragraphs": [
                {"context": passage, "qas": [each.record for each in same]}
                for passage, same in groupby(article, lambda each: each.passage)
            ],
        }
        for title, article in groupby(ordered, lambda each: each.title)
    ]
    path.write_text(json.dumps({"data": articles}), encoding="ascii")
    unanswerable = sum(not each.record["answers"] for each in ordered)
    print(f"{path.name}: {len(ordered):,} questions, {unanswerable:,} unanswerable")


def unanswerable(asked: Asked, suffix: str) -> Asked:
    changes = {"id": f"{asked.record['id']}-{suffix}", "answers": [], "is_impossible": True}
    return asked._replace(record=asked.record | changes)


def repeated(questions: list[Asked], times: int) -> Iterator[Asked]:
    """Each copy has an id of its own."""
    for number, asked in enumerate(questions * times):
        yield asked._replace(record=asked.record | {"id": f"{asked.record['id']}-{number}"})


def on_wrong_articles(questions: list[Asked], share: float, chance: random.Random) -> Iterator[Asked]:
    """That share of the questions, each on a passage of another article, where it has no answer."""
    for asked in chance.sample(questions, round(share * len(questions))):
        other = chance.choice(questions)
        if other.title != asked.title and not any(each["text"] in other.passage for each in asked.record["answers"]):
            yield unanswerable(other._replace(record=asked.record), "elsewhere")
