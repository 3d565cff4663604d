"""Writes the training file of the Chinese model, and a held-out file for choosing its recipe and threshold.

python -m recipes.chinese_data cmrc2018-train.json cmrc2018-trial.json runs/chinese-data

CMRC's answers are mostly clauses. So that the model also learns to answer with a name, a date or a number, rules make
such questions from CMRC's training passages and from excerpts of them.
Some questions are also asked of a wrong passage, and have no answer.
"""

import argparse
import random
import re
from pathlib import Path

from recipes.chinese_questions import made_questions
from recipes.squad_files import Asked, on_wrong_articles, read, write

_ON_A_WRONG_ARTICLE = 0.04
_PER_PASSAGE, _EXCERPTS, _PER_EXCERPT = 2, 2, 3
# Whole sentences, of at least 50 characters in all.
_EXCERPT = re.compile(r".{50,}?。", re.DOTALL)
_LONGEST_EXCERPT = 130


def excerpts(passage: str, chance: random.Random) -> list[str]:
    """CMRC's passages are long, and users' often are not."""
    found = [each for each in _EXCERPT.findall(passage) if len(each) <= _LONGEST_EXCERPT]
    return chance.sample(found, min(_EXCERPTS, len(found)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("train", "trial", "folder"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    folder, chance = arguments.folder, random.Random(0)
    folder.mkdir(parents=True, exist_ok=True)

    train, trial = read(arguments.train), read(arguments.trial)
    write(folder / "held_out.json", trial)
    passages = list(dict.fromkeys(each[:2] for each in train))
    texts = [(title, title, passage, _PER_PASSAGE) for title, passage in passages]
    # As an article of their own, so that no excerpt becomes a negative window for a whole passage.
    texts += [(title, f"{title}*", text, _PER_EXCERPT) for title, whole in passages for text in excerpts(whole, chance)]
    made = [
        Asked(article, text, record | {"id": f"made-{number}-{n}"})
        for number, (title, article, text, count) in enumerate(texts)
        for n, record in enumerate(made_questions(title, text, count, chance))
    ]
    write(folder / "train.json", [*train, *on_wrong_articles([*train, *made], _ON_A_WRONG_ARTICLE, chance), *made])


if __name__ == "__main__":
    main()
