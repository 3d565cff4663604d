"""Fits the weights that turn a bundled reader's probabilities into the chance that its answer is right.

python -m recipes.calibrate accurate held_out_squad_1.json held_out_natural.json collections/sleep \\
  --unanswerable held_out_squad_2.json --shares 0.02 0.02 0.04

The data must be new to the model. A collection's questions are asked of the paragraph that holds their answer.
Some questions are also asked of a wrong passage, or with a name swapped, and then every answer is wrong.
Invented tables and forms are added.
Such data has one gold answer where a test set has several, so a partly matching answer counts as partly right.
"""

import argparse
import json
import random
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.collection import read_collection
from bidaf_plugin.answering.finding import from_whole
from bidaf_plugin.corpora.example import Example, Label
from bidaf_plugin.corpora.formats import read_examples
from bidaf_plugin.documents.collection import parse_document
from bidaf_plugin.documents.formats.plain_text import as_written
from bidaf_plugin.loading import load_reader
from bidaf_plugin.readers.bundled import NAMES, exported_path
from bidaf_plugin.readers.exported import write_export
from bidaf_plugin.readers.protocols import Reader
from bidaf_plugin.retrieval.passages import Location
from bidaf_plugin.retrieval.ranking import logistic
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.text.scoring import score_cmrc, span_scorer
from recipes.field_questions import CHINESE, ENGLISH, field_questions
from recipes.fitting import Case, Remembering, fit, remembered, rescaled, with_swapped_name

FEATURES: tuple[str, ...] = (
    "place",
    "place if answerable",
    "no answer",
    "nearby",
    "named field",
)
FEATURES += ("unknown nouns", "unknown codes", "replaced names")
# The weight of the invented tables and forms, for each answerable question.
_FIELDS = 0.15
_RUNNER_UP_WEIGHT = 0.2
_FEWEST = 20
_SHOWN_THRESHOLDS = (0.25, 0.4, 0.5, 0.55, 0.6, 0.65, 0.7)


def examples_of(path: Path) -> Iterator[Example]:
    if not path.is_dir():
        yield from read_examples(str(path))
        return
    for asked in read_collection(path):
        paragraphs = (path / "documents" / asked.files[0]).read_text(encoding="utf-8").split("\n\n")
        if passage := next((each for each in paragraphs if asked.answers[0] in each), None):
            labels = tuple(Label(each, None) for each in asked.answers)
            yield Example(asked.id, asked.question, passage, labels, span_scorer(passage, False), asked.id)


def cases_of(reader: Reader, example: Example, weight: float) -> list[Case]:
    """For the best answer and the runner-up."""
    is_markdown, cases = example.id == "field", []
    document = parse_document("a.md", example.passage.encode(), print) if is_markdown else as_written(example.passage)
    found = from_whole(reader, Question(example.question, ()), [Location.of_whole(document, 0)])
    for number, answer in enumerate(islice(found.answers, 2)):
        exact, f1 = example.score(answer.place.text) if example.labels else (0.0, 0.0)
        # Two Chinese answers share characters far more easily than two English ones share words.
        label = (exact + f1) / 2 if example.scorer is score_cmrc else f1
        if "place" in answer.features:
            cases.append(Case(answer.features, label, weight * (_RUNNER_UP_WEIGHT if number else 1)))
    return cases


def store(name: str, **settings: object) -> None:
    """Into the bundled export's manifest."""
    with zipfile.ZipFile(exported_path(name)) as file:
        members: dict[str, str | bytes] = {each: file.read(each) for each in file.namelist()}
    manifest = {key: value for key, value in json.loads(members["model.json"]).items() if key != "no_answer_threshold"}
    write_export(exported_path(name), members | {"model.json": json.dumps(manifest | settings, indent=2)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", choices=NAMES)
    parser.add_argument("data", type=Path, nargs="+", help="files, or folders of collections")
    parser.add_argument("--unanswerable", type=Path, nargs="+", default=[], help="files with unanswerable questions")
    parser.add_argument("--sample", type=int, default=600, help="the most questions to take from each")
    parser.add_argument("--threshold", type=float, default=0.25, help="stored with the weights")
    parser.add_argument(
        "--shares",
        type=float,
        nargs=3,
        default=(0.06, 0.04, 0.08),
        help="the weights of unanswerable questions, wrong passages and swapped names, for each answerable question. "
        "With more, the scores are too low on a text that has its answers",
    )
    parser.add_argument(
        "--emphasis",
        type=float,
        default=1,
        help="questions without an answer weigh this many times more where the scores' order is fitted. "
        "A threshold then parts them better, and the scores' scale still follows --shares",
    )
    arguments = parser.parse_args()
    unanswerable_share, wrong_share, swapped_share = arguments.shares
    chance, reader = random.Random(0), load_reader(arguments.model)

    def sample(examples: list[Example], size: int = arguments.sample) -> list[Example]:
        return chance.sample(examples, min(size, len(examples)))

    by_file = {path.name: sample([each for each in examples_of(path) if each.labels]) for path in arguments.data}
    own = [each for examples in by_file.values() for each in examples]
    swapped = ((each, with_swapped_name(each.question, each.passage, chance)) for each in own)
    # A Chinese name has no capital to tell it by, so a name in Latin letters is put before the question.
    swapped = (
        (
            each,
            new or (None if each.question.isascii() else ("Kestrel ", "X-52")[len(each.question) % 2] + each.question),
        )
        for each, new in swapped
    )
    misplaced = ((each, chance.choice(own).passage) for each in own)
    kinds = {
        "a swapped name": (swapped_share, [replace(each, question=new, labels=()) for each, new in swapped if new]),
        "a wrong passage": (
            wrong_share,
            [replace(each, passage=other, labels=()) for each, other in misplaced if each.labels[0].text not in other],
        ),
    }
    for path in arguments.unanswerable:
        unanswerable = [each for each in examples_of(path) if not each.labels]
        kinds[f"no answer in {path.name}"] = unanswerable_share / len(arguments.unanswerable), unanswerable
    emphasis = dict.fromkeys(kinds, arguments.emphasis)
    fields = field_questions(CHINESE if reader.traits.script == "Chinese" else ENGLISH, random.Random(0))
    kinds["a table or a form"] = _FIELDS, list(islice(fields, arguments.sample // 3))
    with remembered(Path(f"runs/calibrate-{arguments.model}.pickle")) as memory:
        remembering: Any = Remembering(reader, memory)
        groups = {
            f"an answer in {name}": [cases_of(remembering, each, 1) for each in examples]
            for name, examples in by_file.items()
        }
        for kind, (share, examples) in kinds.items():
            size = arguments.sample if kind.startswith("no answer") else arguments.sample // 3
            if len(examples := sample(examples, size)) >= _FEWEST:
                groups[kind] = [cases_of(remembering, each, share * len(own) / len(examples)) for each in examples]

    cases = [(kind, case) for kind, group in groups.items() for each in group for case in each]
    emphasised = [case._replace(weight=case.weight * emphasis.get(kind, 1)) for kind, case in cases]
    order = {name: weight for name, weight in fit(emphasised, FEATURES).items() if name != "bias"}
    weights = rescaled(order, [case for _, case in cases])
    store(arguments.model, calibration=weights, threshold=arguments.threshold)
    print(weights)
    for kind, group in groups.items():
        score, label = np.array([(logistic(weights, each[0].features), each[0].label) for each in group if each]).T
        print(f"{len(score):,} with {kind}: mean score {score.mean():.2f}, right {label.mean():.2f}")
        given = {each: score >= each for each in _SHOWN_THRESHOLDS}
        print(*(f"  at {at}: answers {x.mean():.0%}, right {(x * label).mean():.2f}" for at, x in given.items()))


if __name__ == "__main__":
    main()
