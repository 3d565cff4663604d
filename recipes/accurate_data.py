"""Writes the training files of the accurate model, and held-out files for choosing its recipe and threshold.

python -m recipes.accurate_data train-v1.1.json train-v2.0.json tydiqa-en-train.json runs/accurate-data

The second file may be a reworded copy of SQuAD 2.0. Half of its answerable questions are left out, so that its two
classes are of one size. The few natural questions are written twice, typed differently.
"""

import argparse
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from recipes.held_out import is_held_out
from recipes.squad_files import Asked, on_wrong_articles, read, write

# Shares of the questions.
_WITHOUT_QUESTION_MARK = 0.25
_WITH_TYPO = 0.08
_ON_A_WRONG_ARTICLE = 0.04
_NATURAL_HELD_OUT = 0.1


def as_typed(question: str, chance: random.Random, with_typo: float) -> str:
    """As in a search box: at times without the question mark, or with a letter dropped, doubled or swapped."""
    if chance.random() < _WITHOUT_QUESTION_MARK:
        question = question.rstrip("? ") or question
    if chance.random() < with_typo and (words := list(re.finditer("[A-Za-z]{5,}", question))):
        word = chance.choice(words)
        at = chance.randrange(word.start() + 1, word.end() - 1)
        first, second = question[at], question[at + 1]
        question = question[:at] + chance.choice([second, first + first + second, second + first]) + question[at + 2 :]
    return question


def retyped(questions: Iterable[Asked], chance: random.Random, with_typo: float = _WITH_TYPO) -> Iterator[Asked]:
    for asked in questions:
        yield asked._replace(record=asked.record | {"question": as_typed(asked.record["question"], chance, with_typo)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("squad_1", "squad_2", "natural", "folder"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    folder, chance = arguments.folder, random.Random(0)
    folder.mkdir(parents=True, exist_ok=True)

    squad_1, squad_2, natural = map(read, (arguments.squad_1, arguments.squad_2, arguments.natural))
    held_titles = {title for n, title in enumerate(dict.fromkeys(each.title for each in squad_1)) if is_held_out(n)}
    for name, questions in {"squad_1": squad_1, "squad_2": squad_2}.items():
        write(folder / f"held_out_{name}.json", (each for each in questions if each.title in held_titles))
    squad_1, squad_2 = ([each for each in all_ if each.title not in held_titles] for all_ in (squad_1, squad_2))
    passages = list(dict.fromkeys(each.passage for each in natural))
    held_passages = set(chance.sample(passages, round(_NATURAL_HELD_OUT * len(passages))))
    write(folder / "held_out_natural.json", (each for each in natural if each.passage in held_passages))

    natural = [each for each in natural if each.passage not in held_passages]
    squad_2 = [each for each in squad_2 if not each.record["answers"] or chance.random() < 0.5]
    parts = {
        "squad_1": squad_1,
        "squad_2": [*squad_2, *on_wrong_articles(squad_2, _ON_A_WRONG_ARTICLE, chance)],
        "natural": [
            *natural,
            *(each._replace(record=each.record | {"id": f"{each.record['id']}-2"}) for each in natural),
        ],
    }
    for name, questions in parts.items():
        write(folder / f"{name}.json", retyped(questions, chance))


if __name__ == "__main__":
    main()
