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


def on_wrong_articles(questions: list[Asked], share: float, chance: random.Random) -> Iterator[Asked]:
    """That share of the questions, each on a passage of another article, where it has no answer."""
    for asked in chance.sample(questions, round(share * len(questions))):
        other = chance.choice(questions)
        if other.title != asked.title and not any(each["text"] in other.passage for each in asked.record["answers"]):
            record = {"id": f"{asked.record['id']}-elsewhere", "answers": [], "is_impossible": True}
            yield other._replace(record=asked.record | record)
