"""How often a question's form is told rightly.

python -m benchmarks.yes_no boolq-dev.jsonl dev-v1.1.json nq-gold.json
"""

import argparse
import json
from pathlib import Path
from statistics import mean

from bidaf_plugin.corpora.formats import read_examples
from bidaf_plugin.text.yes_no import is_yes_no


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("yes_no", type=Path, help="JSON Lines of yes/no questions")
    parser.add_argument("spans", nargs="+", help="files of questions that want a span")
    arguments = parser.parse_args()
    asked = [json.loads(line)["question"] for line in arguments.yes_no.read_bytes().splitlines()]
    for name, questions in (("as they are", asked), ("as typed", [f"{each.capitalize()}?" for each in asked])):
        print(f"{arguments.yes_no.name}, {name}: {mean(map(is_yes_no, questions)):.1%} taken for yes/no questions")
    for name in arguments.spans:
        print(f"{Path(name).name}: {mean(not is_yes_no(each.question) for each in read_examples(name)):.1%} for others")


if __name__ == "__main__":
    main()
