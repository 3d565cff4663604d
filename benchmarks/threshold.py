"""Chooses a model's abstention threshold on held-out training questions.

python -m benchmarks.threshold accurate held_out_squad_1.json held_out_squad_2.json --output runs/accuracy

It takes the answerable questions of the first file and the unanswerable ones of the second. The two classes count
equally, as in SQuAD 2.0's dev set.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.accuracy import scored_answers
from bidaf_plugin.corpora.formats import read_examples

_THRESHOLDS = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("model", "answerable", "unanswerable"):
        parser.add_argument(name)
    parser.add_argument("--output", type=Path, required=True, help="answers already in this folder are reused")
    arguments = parser.parse_args()

    def scored(file: str, answerable: bool) -> np.ndarray:
        examples = [each for each in read_examples(file) if bool(each.labels) == answerable]
        name = f"{Path(file).stem}-{'answerable' if answerable else 'unanswerable'}"
        return scored_answers(arguments.model, examples, arguments.output, name)

    score, _, f1 = scored(arguments.answerable, True).T
    wrong_score = scored(arguments.unanswerable, False)[:, 0]
    rows = [(each, 100 * (f1 * (score >= each)).mean(), 100 * (wrong_score < each).mean()) for each in _THRESHOLDS]
    print(f"| Threshold | F1 on {len(score):,} answerable | Abstains on {len(wrong_score):,} unanswerable, % | Mean |")
    for threshold, answered, abstained in rows:
        print(f"| {threshold} | {answered:.1f} | {abstained:.1f} | {(answered + abstained) / 2:.1f} |")
    print("best:", max(rows, key=lambda row: row[1] + row[2])[0])


if __name__ == "__main__":
    main()
