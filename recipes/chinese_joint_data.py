"""Writes the training files of the joint Chinese reader, and held-out files for choosing its recipe.

python -m recipes.chinese_joint_data cmrc2018-train.json cmrc2018-trial.json runs/accurate-data runs/chinese-joint-data

CMRC's answers are mostly clauses. Short answers come from the model-labelled questions of `recipes/written/`, and from
the English files of `recipes.accurate_data` and `recipes.everyday_data`. A run is one pass, so the files set the mix.
"""

import argparse
import random
from pathlib import Path

from recipes.everyday_data import is_held_out
from recipes.minimal_pairs import without_the_sentence
from recipes.squad_files import Asked, on_wrong_articles, read, repeated, unanswerable, write
from recipes.written_questions import FOLDER, in_both_forms, on_passages, read_written

# Shares of CMRC's questions that get an unanswerable twin.
_WITHOUT_THE_SENTENCE, _ON_A_WRONG_ARTICLE = 0.08, 0.04
_COPIES = {"cmrc": 4, "short": 4, "everyday": 2}
_ENGLISH = {"squad_1": 30_000, "natural": 3_000, "written": 7_000}
_HELD_OUT_EVERY = 20


def with_twins(questions: list[Asked], chance: random.Random) -> list[Asked]:
    sample = chance.sample(questions, round(_WITHOUT_THE_SENTENCE * len(questions)))
    # As an article of their own, so that no passage becomes a negative window for its twin.
    twins = (each._replace(title=f"{each.title}*") for each in map(without_the_sentence, sample) if each)
    return [*questions, *(unanswerable(each, "twin") for each in twins)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("train", "trial", "english", "folder"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    folder, chance = arguments.folder, random.Random(0)
    folder.mkdir(parents=True, exist_ok=True)

    cmrc = read(arguments.train)
    short = [asked for each in sorted(FOLDER.glob("on_cmrc/*.txt")) for asked in on_passages(each, cmrc)]
    held_titles = set(sorted({each.title for each in short})[::_HELD_OUT_EVERY])
    files = sorted(FOLDER.glob("chinese*.txt"))
    write(folder / "held_out.json", read(arguments.trial))
    write(folder / "held_out_short.json", (each for each in short if each.title in held_titles))
    write(folder / "held_out_everyday.json", (x for each in files for x in read_written(each, True) if is_held_out(x)))

    cmrc, short = ([each for each in part if each.title not in held_titles] for part in (cmrc, short))
    everyday = [asked for each in files for asked in in_both_forms(each) if not is_held_out(asked)]
    for name, questions in {"cmrc": cmrc, "short": short, "everyday": everyday}.items():
        copies = list(repeated(questions, _COPIES[name]))
        wrong = on_wrong_articles(copies, _ON_A_WRONG_ARTICLE, chance)
        write(folder / f"{name}.json", [*(with_twins(copies, chance) if name == "cmrc" else copies), *wrong])
    for name, count in _ENGLISH.items():
        write(folder / f"{name}.json", chance.sample(read(arguments.english / f"{name}.json"), count))


if __name__ == "__main__":
    main()
