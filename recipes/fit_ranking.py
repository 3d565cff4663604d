"""Fits the weights that rank a search's passages and score their answers, and writes them into the package.

python -m recipes.fit_ranking collections/tv collections/technotes collections/sleep collections/news-zh

It first judges the fit on each collection with weights from the others alone. Calibrate the readers before.
Each collection is also asked some questions of the others, and some of its own with a name swapped.
"""

import argparse
import json
import random
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from benchmarks.collection import Asked, evenly, read_collection, share_held
from bidaf_plugin import Index, Passage
from bidaf_plugin.answering.combining import Scored, from_ranked_passages
from bidaf_plugin.answering.finding import to_read
from bidaf_plugin.answering.pipeline import Pipeline
from bidaf_plugin.answering.routing import ByLanguage
from bidaf_plugin.loading import load_reader
from bidaf_plugin.readers.hugging_face.cross_encoder import BundledReranker
from bidaf_plugin.readers.protocols import Reranker
from bidaf_plugin.retrieval import ranking
from bidaf_plugin.retrieval.index import IndexSource
from bidaf_plugin.tasks.answers import Reading
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.text.languages import CHINESE, language_of
from recipes.fitting import Case, Remembering, fit, fit_order, fit_ranked, remembered, with_swapped_name

# Those that order a question's candidates, and those that only tell one question from another.
_LEXICAL = ("search score", "rank", "coverage", "names elsewhere")
_DOUBTS = ("best confidence", "long", "unknown nouns", "unknown codes")
FEATURES = {
    "passage, reranked": (("logit", *_LEXICAL), ("order", "lead", "reranker's doubt", "long")),
    "passage, not reranked": (_LEXICAL, ("order", "lead", "unknown words", "long")),
    "answer, reranked": (("relevance", "probability"), (*_DOUBTS, "replaced names")),
    "answer, not reranked": (("relevance", "confidence", "no answer", "agreement"), _DOUBTS),
}
_CANDIDATES = 10
_WITHOUT_RERANKER = 300
_FOREIGN, _SWAPPED = 0.2, 0.1
# A passage of the right file that lacks the answer is still worth more than another file's.
_RIGHT_FILE = 0.3


class Searched(NamedTuple):
    """A question of that `kind`, and the passages that were found. Only an "own" one has an answer."""

    asked: Asked
    kind: str
    found: Sequence[Passage]

    def search(self, question: str, k: int) -> Sequence[Passage]:
        return self.found

    def relevance(self, number: int) -> float:
        location = self.found[number].location(number)
        if self.kind != "own" or not self.asked.is_right_file(location.document.name):
            return 0.0
        is_part = any(share_held(location.text, each) >= 0.5 for each in self.asked.answers)
        return 1.0 if is_part or self.asked.is_held_by(location.text) else _RIGHT_FILE

    def rightness(self, answer: str, file: str) -> float:
        """A short answer is right if it lies in a long gold answer of the right file."""
        if self.kind != "own":
            return 0.0
        is_part = self.asked.is_right_file(file) and any(share_held(answer, each) == 1 for each in self.asked.answers)
        return max(self.asked.f1(answer), float(is_part))


def searches(folders: Sequence[Path], count: int) -> dict[str, list[Searched]]:
    chance, questions, result = random.Random(0), {each: read_collection(each) for each in folders}, {}
    for folder, all_own in questions.items():
        (index := Index()).update(folder / "documents")
        own, is_chinese = evenly(all_own, count), language_of(*(each.question for each in all_own[:9])) == CHINESE
        others = [each for other in folders if other != folder for each in questions[other]]
        others = [each for each in others if (language_of(each.question) == CHINESE) == is_chinese]
        swapped = [
            each._replace(question=new)
            for each in all_own
            if (
                new := with_swapped_name(
                    each.question, (folder / "documents" / each.files[0]).read_text("utf-8"), chance
                )
            )
        ]
        kinds = {
            "own": own,
            "foreign": evenly(others, int(_FOREIGN * count)),
            "swapped": evenly(swapped, int(_SWAPPED * count)),
        }
        search = IndexSource(index).search
        result[folder.name] = [
            Searched(each, kind, search(each.question, ranking.SEARCHED)) for kind in kinds for each in kinds[kind]
        ]
    return result


def fit_passages(searched: Sequence[Searched], pipeline: Pipeline) -> None:
    groups: dict[str, list[list[Case]]] = {"passage, reranked": [], "passage, not reranked": []}
    for each in searched:
        question, reranker = each.asked.question, pipeline.reranker
        features = ranking.lexical_features(question, each.found)[:_CANDIDATES]
        labels = list(map(each.relevance, range(len(features))))
        groups["passage, not reranked"].append(list(map(Case, features, labels)))
        if reranker and reranker.reads(question):
            logits = reranker.score(question, ranking.reranker_texts(each.found)[:_CANDIDATES])
            with_logits = (own | {"logit": logit} for own, logit in zip(features, logits, strict=True))
            groups["passage, reranked"].append(list(map(Case, with_logits, labels)))
    for stage, own in groups.items():
        ranking.stored_weights()[stage.replace("passage", "order")] = fit_order(own, FEATURES[stage][0])
        ordered = (
            zip(ranking.with_order([dict(case.features) for case in group]), group, strict=True) for group in own
        )
        cases = [case._replace(features=features) for group in ordered for features, case in group]
        ranking.stored_weights()[stage] = fit(cases, FEATURES[stage][1])


def fit_answers(searched: Sequence[Searched], pipeline: Pipeline) -> None:
    """Without a reranker twice as many passages are read, so that stage gets only a part of the questions."""
    swapped = [each for each in searched if each.kind == "swapped"]
    part = [*evenly([each for each in searched if each.kind != "swapped"], _WITHOUT_RERANKER), *swapped]
    reranked = [each for each in searched if pipeline.reranker and pipeline.reranker.reads(each.asked.question)]
    for stage, own, reranker in (
        ("answer, reranked", reranked, pipeline.reranker),
        ("answer, not reranked", part, None),
    ):
        groups = [best_answers(each, pipeline, reranker) for each in own]
        ranking.stored_weights()[stage] = fit_ranked(groups, *FEATURES[stage])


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
        cases.append(Case(answer.features, right, 1, (right + 2 * searched.relevance(read[number][0].number)) / 3))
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
        "right": mean(each.rightness(guess["answer"], guess.get("file", "")) for each, guess in guesses),
    }
    return "; ".join(
        [*(f"{name} {100 * value:.1f}" for name, value in figures.items()), *map(": ".join, shares.items())]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collections", type=Path, nargs="+")
    parser.add_argument("--questions", type=int, default=250, help="from each collection")
    parser.add_argument("--cache", type=Path, default=Path("runs/ranking.pickle"), help="keeps the networks' outputs")
    parser.add_argument("--skip-judging", action="store_true", help="only fit on all of them")
    arguments = parser.parse_args()
    by_name = searches(arguments.collections, arguments.questions)
    with remembered(arguments.cache) as memory:
        load: Any = lambda name: Remembering(load_reader(name), memory)  # noqa: E731
        pipeline = Pipeline(ByLanguage(load), Remembering(BundledReranker(), memory))
        for left_out in [None] if arguments.skip_judging else [*by_name, None]:
            fitted_on = [each for name, own in by_name.items() if name != left_out for each in own]
            fit_passages(fitted_on, pipeline)
            fit_answers(fitted_on, pipeline)
            if left_out:
                print(f"{left_out}, left out: {judge(by_name[left_out], pipeline)}", flush=True)
    ranking.WEIGHTS_PATH.write_text(json.dumps(ranking.stored_weights(), indent=2) + "\n", encoding="ascii")


if __name__ == "__main__":
    main()
