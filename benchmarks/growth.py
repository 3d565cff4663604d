"""Time and memory of whole commands at a usual size, and at ten times that.

python -m benchmarks.growth train-v1.1.json
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import count, islice
from pathlib import Path
from typing import Any

from benchmarks.process import ALLENNLP, BIDAF, run
from bidaf_plugin.corpora.formats import read_examples


def write_questions(squad: str, size: int, path: Path) -> None:
    """The file's questions, over again if need be. Each turn's passages end differently, so that no cache helps."""
    examples = list(read_examples(squad))
    records = (
        {"question": each.question, "context": f"{each.passage} {turn}", "answer": text, "answer_start": offset}
        for turn in count()
        for each in examples
        for text, offset in each.labels[:1]
    )
    with path.open("w") as file:
        file.writelines(f"{json.dumps(record)}\n" for record in islice(records, size))


def write_words(squad: str, size: int, path: Path) -> None:
    passages = dict.fromkeys(example.passage for example in read_examples(squad))
    words = (word for _ in count() for passage in passages for word in passage.split())
    path.write_text(" ".join(islice(words, size)), encoding="utf-8")


def train(path: Path) -> list[Any]:
    overrides = json.dumps({"train_data_path": str(path), "validation_data_path": None, "trainer.num_epochs": 1})
    return [ALLENNLP, "train", "experiments/bidaf.jsonnet", "-s", path.with_name("run"), "--force", "-o", overrides]


# What writes the input, its usual size, and the command.
JOBS: dict[str, tuple[Callable[[str, int, Path], None], int, Callable[[Path], list[Any]]]] = {
    "check": (write_questions, 87_599, lambda path: [BIDAF, "check", path]),
    "train": (write_questions, 1_000, train),
    "predict": (write_questions, 10_000, lambda path: [BIDAF, "predict", path, "--model", "fast"]),
    "ask": (write_words, 100_000, lambda path: [BIDAF, "ask", "Who founded the university?", path]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("squad")
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS))
    arguments = parser.parse_args()
    for name in arguments.only:
        write, usual, command = JOBS[name]
        for size in (usual, 10 * usual):
            # Another process writes, so that its memory does not count towards the command's.
            with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as writer:
                path = Path(scratch, "input.txt")
                writer.submit(write, arguments.squad, size, path).result()
                *_, seconds, megabytes = run(*command(path))
            print(f"{name:8} {size:9,} {seconds:7.1f} s {megabytes:6.0f} MB", flush=True)


if __name__ == "__main__":
    main()
