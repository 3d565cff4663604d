"""Adds the files of the accurate model's later stages to the folder that `recipes.accurate_data` wrote.

python -m recipes.everyday_data runs/accurate-data

`pairs.json` has SQuAD's questions beside their unanswerable twins. `written.json` has the English questions of
`recipes/written/`, on each text both as typed and as a document's reader gives it. Some texts are held out.
`typed.json` has them once more, some misspelt, and `misspelt.json` has a typo in each question.
"""

import argparse
import random
from itertools import chain
from pathlib import Path

from recipes.accurate_data import retyped
from recipes.minimal_pairs import minimal_pairs
from recipes.squad_files import Asked, read, repeated, write
from recipes.written_questions import FOLDER, in_both_forms, read_written

_PAIRS = 20_000
_HELD_OUT_EVERY = 16
# In each form. They are few beside SQuAD's, and the only ones of their kind.
_COPIES = 2
_TYPED_WITH_TYPO, _MISSPELT = 0.2, 12_000


def is_held_out(asked: Asked) -> bool:
    return int(asked.title.rpartition("-")[2]) % _HELD_OUT_EVERY == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder, chance = parser.parse_args().folder, random.Random(0)
    squad = read(folder / "squad_1.json")
    pairs = list(minimal_pairs(squad, chance))
    write(folder / "pairs.json", chain.from_iterable(chance.sample(pairs, min(_PAIRS, len(pairs)))))

    files = [each for each in sorted(FOLDER.glob("*.txt")) if not each.name.startswith("chinese")]
    write(folder / "held_out_written.json", (x for each in files for x in read_written(each, True) if is_held_out(x)))
    trained = [asked for each in files for asked in in_both_forms(each) if not is_held_out(asked)]
    write(folder / "written.json", repeated(trained, _COPIES))

    write(folder / "typed.json", retyped(repeated(trained, 1), chance, _TYPED_WITH_TYPO))
    write(folder / "misspelt.json", retyped(chance.sample(squad, min(_MISSPELT, len(squad))), chance, with_typo=1))


if __name__ == "__main__":
    main()
