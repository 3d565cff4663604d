"""Fits the weights that rank a search's passages and score their answers, and writes them into the package.

python -m recipes.fit_ranking collections/tv collections/technotes held_out_written.json held_out_short.json

It first judges the fit on each collection with weights from the others alone. Calibrate the readers before.
"""

import argparse
import json
import tempfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.collection import evenly
from bidaf_plugin.answering.combining import Scored, from_ranked_passages
from bidaf_plugin.answering.finding import to_read
from bidaf_plugin.answering.pipeline import Pipeline
from bidaf_plugin.answering.routing import ByLanguage
from bidaf_plugin.loading import load_reader
from bidaf_plugin.readers.hugging_face.cross_encoder import BundledReranker
from bidaf_plugin.readers.protocols import Reranker
from bidaf_plugin.retrieval import ranking
from bidaf_plugin.tasks.answers import Reading
from bidaf_plugin.tasks.question import Question
from recipes.fitting import Case, Remembering, fit_order, remembered
from recipes.monotone import EITHER, FALLING, RISING, Direction, fit_network
from recipes.searches import Searched, searches

_LEXICAL = ("search score", "rank", "coverage", "names elsewhere")
_ORDER = {"reranked": ("logit", *_LEXICAL), "not reranked": _LEXICAL}
_COMMON: dict[str, Direction] = {
    "lead": RISING,
    "unknown nouns": FALLING,
    "unknown codes": FALLING,
    "few": EITHER,
    "long": EITHER,
}
_PASSAGE = _COMMON | {"order": RISING, "reranker's doubt": RISING, "unknown words": FALLING, "chinese": EITHER}
_ANSWER = _COMMON | dict.fromkeys(("relevance", "probability", "confidence"), RISING) | {"replaced names": FALLING}
_CANDIDATES = 10
_WITHOUT_RERANKER = 2_000


def fit_passages(searched: Sequence[Searched], pipeline: Pipeline) -> None:
    groups: dict[str, list[list[Case]]] = {stage: [] for stage in _ORDER}
    for each in searched:
        question, reranker = each.asked.question, pipeline.reranker
        features = ranking.lexical_features(question, each.found)[:_CANDIDATES]
        labels = list(map(each.relevance, range(len(features))))
        groups["not reranked"].append(list(map(Case, features, labels)))
        if reranker and reranker.reads(question):
            logits = reranker.score(question, ranking.reranker_texts(each.found)[:_CANDIDATES])
            with_logits = (own | {"logit": logit} for own, logit in zip(features, logits, strict=True))
            groups["reranked"].append(list(map(Case, with_logits, labels)))

    def with_order(group: Sequence[Case]) -> list[Case]:
        features = ranking.with_order([dict(case.features) for case in group])
        return [case._replace(features=own) for case, own in zip(group, features, strict=True)]

    for stage, own in groups.items():
        ranking.stored_weights()[f"order, {stage}"] = [fit_order(own, _ORDER[stage])]
        ranking.stored_weights()[f"passage, {stage}"] = fit_network(list(map(with_order, own)), _PASSAGE)


def fit_answers(searched: Sequence[Searched], part: Sequence[Searched], pipeline: Pipeline) -> None:
    """Without a reranker twice as many passages are read, so that stage gets only a `part` of the questions."""
    reranked = [each for each in searched if pipeline.reranker and pipeline.reranker.reads(each.asked.question)]
    for stage, own, reranker, directions in (
        ("reranked", reranked, pipeline.reranker, _ANSWER | {"logit": RISING}),
        ("not reranked", part, None, _ANSWER | {"agreement": RISING}),
    ):
        groups = [best_answers(each, pipeline, reranker) for each in own]
        ranking.stored_weights()[f"answer, {stage}"] = fit_network(groups, directions)


def best_answers(searched: Searched, pipeline: Pipeline, reranker: Reranker | None) -> list[Case]:
    """One of each passage that may be read."""
    question = searched.asked.question
    reader, read = pipeline.reader_for(question, ""), []
    for one in to_read(ranking.ranked(question, searched.found, reranker)):
        location = one.passage.location(one.number)
        answers, no_answer = reader.read([Question(question, (location.text,))])[0].reading
        read.append((one, location, Reading(islice(answers, 20), no_answer)))
    best: dict[int, Scored] = {}
    for answer in from_ranked_passages(question, read, reader.traits.calibration):
        best.setdefault(answer.passage, answer)
    cases = []
    for number, answer in best.items():
        right = searched.rightness(answer.place.text, answer.place.location.document.name)
        relevance = searched.relevance(read[number][0].number) if searched.kind == "own" else 0.0
        cases.append(Case(answer.features, right, preference=(right + 2 * relevance) / 3))
    return cases


def judge(searched: Sequence[Searched], pipeline: Pipeline) -> str:
    """With today's weights."""
    own, shares = [], {}
    for kind in dict.fromkeys(each.kind for each in searched):
        results = [
            (each, pipeline.answer(Question(each.asked.question, (), top_k=2), each))
            for each in searched
            if each.kind == kind
        ]
        shown = [(bool(result["answer"]), bool(result["context"])) for _, result in results]
        shares[kind] = (
            f"{mean(each[0] for each in shown):.0%} answered, {mean(not each[1] for each in shown):.0%} nothing"
        )
        own += results if kind == "own" else []
    guesses = [(each, next((a for a in result["answers"] if a["answer"]), result)) for each, result in own]
    figures = {
        "right file": mean(each.asked.is_right_file(guess.get("file")) for each, guess in guesses),
        "context holds half": mean(each.asked.is_held_by(result["context"] or "") for each, result in own),
        "F1": mean(each.asked.f1(guess["answer"]) for each, guess in guesses),
        "mean score": mean(guess["score"] for _, guess in guesses),
        "right and given": mean(bool(x["answer"]) and each.rightness(x["answer"], x["file"]) for each, x in own),
        "right": mean(each.rightness(guess["answer"], guess.get("file", "")) for each, guess in guesses),
    }
    return "; ".join(
        [*(f"{name} {100 * value:.1f}" for name, value in figures.items()), *map(": ".join, shares.items())]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collections", type=Path, nargs="+", help="folders, or held-out files in SQuAD's layout")
    parser.add_argument("--questions", type=int, default=400, help="from each collection")
    parser.add_argument("--cache", type=Path, default=Path("runs/ranking.pickle"), help="keeps the networks' outputs")
    parser.add_argument("--skip-judging", action="store_true", help="only fit on all of them")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, remembered(arguments.cache) as memory:
        found = searches(arguments.collections, arguments.questions, Path(scratch))
        named = [(name, each) for (name, _), own in found.items() for each in own]
        load: Any = lambda name: Remembering(load_reader(name), memory)  # noqa: E731
        pipeline = Pipeline(ByLanguage(load), Remembering(BundledReranker(), memory))
        for left_out in [None] if arguments.skip_judging else [*dict(named), None]:
            searched = [each for name, each in named if name != left_out]
            part = [each for name, each in evenly(named, _WITHOUT_RERANKER) if name != left_out]
            fit_passages(searched, pipeline)
            fit_answers(searched, part, pipeline)
            for (name, form), own in found.items():
                if left_out in (name, None):
                    print(f"{name}, {form}, {'left out' if left_out else 'fitted'}: {judge(own, pipeline)}", flush=True)
    ranking.WEIGHTS_PATH.write_text(json.dumps(ranking.stored_weights(), indent=2) + "\n", encoding="ascii")


if __name__ == "__main__":
    main()
