"""Splits a SQuAD training file by article, so that recipes are chosen without the dev set.

python -m recipes.held_out train-v1.1.json runs/split
"""

import argparse
import json
from pathlib import Path

# Every fortieth article: 11 of SQuAD's 442.
_EVERY = 40


def is_held_out(number: int) -> bool:
    """For an article's place in the file, counted from 0."""
    return number % _EVERY == _EVERY - 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("squad", type=Path)
    parser.add_argument("folder", type=Path, help="gets train.json and held_out.json")
    arguments = parser.parse_args()
    squad = json.loads(arguments.squad.read_bytes())
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name, wanted in (("train", False), ("held_out", True)):
        articles = [each for number, each in enumerate(squad["data"]) if is_held_out(number) == wanted]
        (arguments.folder / f"{name}.json").write_text(json.dumps(squad | {"data": articles}), encoding="ascii")
        questions = sum(len(paragraph["qas"]) for article in articles for paragraph in article["paragraphs"])
        print(f"{name}.json: {len(articles)} articles, {questions:,} questions")


if __name__ == "__main__":
    main()
