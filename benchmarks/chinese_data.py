"""Writes the training file of the Chinese model, and a held-out file for choosing its recipe and threshold.

python -m benchmarks.chinese_data cmrc2018-train.json cmrc2018-trial.json candidates.json judged.jsonl runs/chinese-data

To CMRC's questions it adds those of `benchmarks.chinese_generated` to which `chinese_judge.jsonnet` gives about the
same answer (round-trip consistency, Alberti et al. 2019). Some questions are also asked of a wrong passage.
"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.squad_files import Asked, on_wrong_articles, read, write

_ON_A_WRONG_ARTICLE = 0.06
# The share of the two answers' characters that both must have.
_LEAST_OVERLAP = 0.5


def confirmed(candidates: list[Asked], judged: Path) -> Iterator[Asked]:
    """With the judge's answer, whose edges are the more reliable."""
    verdicts = {each["id"]: each for each in map(json.loads, judged.read_bytes().splitlines())}
    for asked in candidates:
        verdict, [answer] = verdicts[asked.record["id"]], asked.record["answers"]
        own = set(range(answer["answer_start"], answer["answer_start"] + len(answer["text"])))
        other = set(range(verdict["start"], verdict["end"]))
        if len(own & other) >= _LEAST_OVERLAP * len(own | other):
            answers = [{"text": verdict["answer"], "answer_start": verdict["start"]}]
            yield asked._replace(record=asked.record | {"answers": answers})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("train", "trial", "candidates", "judged", "folder"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    folder, chance = arguments.folder, random.Random(0)
    folder.mkdir(parents=True, exist_ok=True)

    write(folder / "held_out.json", read(arguments.trial))
    real, made = read(arguments.train), list(confirmed(read(arguments.candidates), arguments.judged))
    elsewhere = [each for part in (real, made) for each in on_wrong_articles(part, _ON_A_WRONG_ARTICLE, chance)]
    write(folder / "train.json", [*real, *made, *elsewhere])


if __name__ == "__main__":
    main()
