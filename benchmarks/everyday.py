"""Everyday questions on mail, notices, FAQs, manuals and tables: right answers, and refusals where there is none.

python -m benchmarks.everyday accurate roberta --record

The texts of `everyday_questions.jsonl` are invented, and its questions are model-labelled. They are for reporting:
neither train nor choose on them. Our models read each text as a Markdown file, with default settings. RoBERTa reads it
through transformers' pipeline, and abstains by its own rule.

The texts of `recipes/written/` were written apart from these, but by the same kind of model. Their topics and wordings
are alike, so this check flatters a reader that was trained on them.
"""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import peers
from benchmarks.process import ROOT
from benchmarks.records import RESULTS, add_figures
from bidaf_plugin import Answerer

QUESTIONS = ROOT / "benchmarks/everyday_questions.jsonl"
RECORD = RESULTS / "everyday.json"
# A longer answer leaves the finding to the user.
_MOST_WORDS = 25
_PEER_ANSWER_PIECES = 30


def read_texts() -> list[dict[str, Any]]:
    return list(map(json.loads, QUESTIONS.read_text(encoding="utf-8").splitlines()))


def is_right(answer: str, expected: Sequence[str]) -> bool:
    """Whether it holds one of the expected texts, and not as a part of another word or number."""
    holds = any(re.search(rf"(?<![^\W_]){re.escape(each)}(?!\d)", answer) for each in expected)
    return holds and len(answer.split()) <= _MOST_WORDS


def answers(model: str, texts: Sequence[dict[str, Any]], files: int = 1) -> Iterator[str]:
    """For each question in order. An abstention is empty. Our models are asked of a folder with that many `files`."""
    if model in peers.NAMES:
        reader = peers.load(model, max_answer_len=_PEER_ANSWER_PIECES, handle_impossible_answer=True)
        for text in texts:
            yield from reader([{"question": each["question"], "passage": text["text"]} for each in text["questions"]])
        return
    answerer = Answerer.load(model)
    for first in range(0, len(texts), files):
        with tempfile.TemporaryDirectory() as folder:
            for number, text in enumerate(together := texts[first : first + files]):
                Path(folder, f"text{number or ''}.md").write_text(text["text"], encoding="utf-8")
            yield from (answerer.ask(each["question"], folder)["answer"] for x in together for each in x["questions"])


def figures(given: Sequence[str], expected: Sequence[Sequence[str]]) -> dict[str, float]:
    """In percent: the first two of the questions with an answer, and the last of those without."""
    answerable = [(answer, gold) for answer, gold in zip(given, expected, strict=True) if gold]
    shares = {
        "right": mean(is_right(*each) for each in answerable),
        "wrongly_refused": mean(not answer for answer, _ in answerable),
        "rightly_refused": mean(not answer for answer, gold in zip(given, expected, strict=True) if not gold),
    }
    return {name: round(100 * share, 1) for name, share in shares.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="+", help=f"as for --model, or one of {', '.join(peers.NAMES)}")
    parser.add_argument("--files", type=int, default=1, help="ask our models of folders with this many texts")
    parser.add_argument("--record", action="store_true", help=f"write the figures into {RECORD.name}")
    arguments = parser.parse_args()
    texts = read_texts()
    expected = [each["expected"] for text in texts for each in text["questions"]]
    if arguments.files > 1 and set(arguments.models) & set(peers.NAMES):
        parser.error("a peer reads one text, so --files is for our models alone")
    suffix = f", {arguments.files} files" if arguments.files > 1 else ""
    found = {each + suffix: figures(list(answers(each, texts, arguments.files)), expected) for each in arguments.models}
    print(json.dumps(found, indent=1))
    if arguments.record:
        add_figures(RECORD, found)


if __name__ == "__main__":
    main()
