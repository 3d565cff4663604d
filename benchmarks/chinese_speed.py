"""The Chinese model beside an English one, on passages and questions that are cut to the same number of tokens.

python -m benchmarks.chinese_speed cmrc2018-dev.json dev-v1.1.json accurate

Each question has a new passage. The models take turns, and the ratio is the median of each round's own.
"""

import argparse
import time
from statistics import median

from bidaf_plugin import Answerer
from bidaf_plugin.corpora.formats import read_examples
from bidaf_plugin.text.tokens import tokenize

_ROUNDS, _QUESTIONS, _QUESTION_TOKENS = 7, 30, 12


def cut_to_length(file: str, tokens: int) -> list[dict[str, str]]:
    records = {}
    for example in read_examples(file):
        question, passage = (tokenize(text, "simple") for text in (example.question, example.passage))
        if len(question) >= _QUESTION_TOKENS and len(passage) >= tokens:
            records[passage.text[: passage.ends[tokens - 1]]] = question.text[: question.ends[_QUESTION_TOKENS - 1]]
    return [{"question": question, "passage": passage} for passage, question in records.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("chinese_data", "english_data", "english_model"):
        parser.add_argument(name)
    parser.add_argument("--tokens", type=int, default=200, help="of each passage")
    arguments = parser.parse_args()
    files = {"chinese": arguments.chinese_data, arguments.english_model: arguments.english_data}
    contenders = {name: (Answerer.load(name), cut_to_length(file, arguments.tokens)) for name, file in files.items()}

    speeds: dict[str, list[float]] = {name: [] for name in contenders}
    for first in range(0, _ROUNDS * _QUESTIONS, _QUESTIONS):
        for name, (answerer, records) in contenders.items():
            started = time.perf_counter()
            answered = len(answerer.answer_batch(records[first : first + _QUESTIONS]))
            speeds[name].append(answered / (time.perf_counter() - started))
    for name, each in speeds.items():
        print(f"{name}: {median(each):.1f} questions/s")
    ratios = [ours / theirs for ours, theirs in zip(*speeds.values(), strict=True)]
    print(f"ratio {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})")


if __name__ == "__main__":
    main()
