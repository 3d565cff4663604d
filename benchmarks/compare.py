"""Gives a recorded run's F1 against the mean of others', with a paired bootstrap interval over the questions.

python -m benchmarks.compare dev-v1.1.json bidaf_no_query_to_context bidaf_bundled bidaf_seed_2

The interval is for these very runs: it does not cover the spread between seeds.
"""

import argparse

from benchmarks.records import PREDICTIONS, RESULTS
from bidaf_plugin.app.study.bootstrap import interval, paired_differences
from bidaf_plugin.app.study.runs import f1_by_question
from bidaf_plugin.corpora.formats import read_examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dev")
    parser.add_argument("run", help="the name of a record from benchmarks.reproduce")
    parser.add_argument("others", nargs="+")
    arguments = parser.parse_args()
    examples = list(read_examples(arguments.dev))
    own, *others = (
        f1_by_question(RESULTS / each / PREDICTIONS, examples) for each in (arguments.run, *arguments.others)
    )
    differences = paired_differences([own], others)
    low, high = interval(differences)
    print(f"{differences.mean():+.2f} F1, with a 95% interval of {low:+.2f} to {high:+.2f}")


if __name__ == "__main__":
    main()
