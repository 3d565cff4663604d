"""Scores the vote of several recorded runs, which is what `bidaf ensemble` of their archives answers.

python -m benchmarks.ensemble dev-v1.1.json bidaf_bundled bidaf_seed_2

A vote needs only each member's best answer and its probability. These are kept in the member's record, so that the
archives need not be. The result goes into benchmarks/results/ensemble/.
"""

import argparse
import json
from collections.abc import Sequence

from benchmarks.process import BIDAF, ROOT, run
from benchmarks.records import PREDICTIONS, PROBABILITIES, RESULTS, read_packed, read_record, write_packed
from benchmarks.reproduce import describe_file
from bidaf_plugin.tasks.answers import Answer
from bidaf_plugin.tasks.ensemble import vote


def keep_probabilities(name: str) -> None:
    """From the run's folder, in the order of the questions' ids."""
    with (ROOT / "runs" / name / "predictions.jsonl").open(encoding="utf-8") as lines:
        answers = sorted(map(json.loads, lines), key=lambda answer: answer["id"])
    write_packed(RESULTS / name / PROBABILITIES, [round(answer["score"], 6) for answer in answers])


def voted(members: Sequence[str]) -> dict[str, str]:
    """The ensemble's answer to each question, by its id."""
    ballots: dict[str, list[Answer]] = {}
    for name in members:
        answers, probabilities = (read_packed(RESULTS / name / each) for each in (PREDICTIONS, PROBABILITIES))
        for question, probability in zip(sorted(answers), probabilities, strict=True):
            ballots.setdefault(question, []).append(Answer(answers[question], probability))
    return {question: vote(each)[0].text for question, each in ballots.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dev")
    parser.add_argument("members", nargs="+", help="names of records from benchmarks.reproduce")
    arguments = parser.parse_args()
    for name in arguments.members:
        if not (RESULTS / name / PROBABILITIES).exists():
            keep_probabilities(name)
    (folder := RESULTS / "ensemble").mkdir(exist_ok=True)
    write_packed(folder / PREDICTIONS, voted(arguments.members))
    record = {
        "members": arguments.members,
        "data": {"dev": describe_file(arguments.dev)},
        "cpu_minutes": sum(read_record(name)["cpu_minutes"] for name in arguments.members),
        "scores": json.loads(run(BIDAF, "score", arguments.dev, folder / PREDICTIONS).output),
    }
    (folder / "run.json").write_text(json.dumps(record, indent=1) + "\n", encoding="ascii")
    print(json.dumps(record["scores"]))


if __name__ == "__main__":
    main()
