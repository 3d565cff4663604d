"""Real questions on real collections, with default settings: the right file, what is shown, abstention and CPU time.

python -m benchmarks.real_questions collections/tv collections/technotes collections/sleep collections/news-zh

Each English collection is also asked questions of the others. It uses the public interface alone, so with PYTHONPATH it
measures another release. `--peer` measures BM25, the reranker and RoBERTa instead.
"""

import argparse
import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.collection import Asked, evenly, read_collection
from bidaf_plugin import Answerer, Index

System = Callable[..., dict[str, Any]]
_PEER_RERANKED, _PEER_READ = 20, 3


def peer() -> System:
    """The usual pipeline: it reads the reranker's best three, and shows the chunk of its best span."""
    from transformers import pipeline

    from bidaf_plugin.readers.hugging_face.cross_encoder import BundledReranker
    from bidaf_plugin.retrieval.index import IndexSource
    from bidaf_plugin.retrieval.ranking import reranker_texts

    reader = pipeline("question-answering", model="deepset/roberta-base-squad2")

    def ask(question: str, index: Index) -> dict[str, Any]:
        found = IndexSource(index).search(question, _PEER_RERANKED)
        logits = BundledReranker().score(question, reranker_texts(found))
        best = [found[n].location(n) for n in sorted(range(len(found)), key=lambda n: -logits[n])[:_PEER_READ]]
        answers = [
            reader(question=question[:300], context=each.text, max_answer_len=75)
            | {"file": each.document.name, "context": each.text}
            for each in best
        ]
        return max(answers, key=lambda each: each["score"])

    return ask


def shown(result: dict[str, Any]) -> str:
    return result.get("context") or result.get("sentence") or ""


def measure(ask: System, index: Index, own: Sequence[Asked], foreign: Sequence[Asked]) -> dict[str, float]:
    """Shares are in percent. An abstention scores no F1, and has a file only if it shows a passage."""
    ask(own[0].question, index)
    started = time.process_time()
    results = [(each, ask(each.question, index)) for each in own]
    seconds = (time.process_time() - started) / len(own)
    shares = {
        "right_file": mean(each.is_right_file(result.get("file")) for each, result in results),
        "shown_holds_half": mean(each.is_held_by(shown(result)) for each, result in results),
        "f1": mean(each.f1(result["answer"]) for each, result in results),
        "answered": mean(bool(result["answer"]) for _, result in results),
        "nothing_shown": mean(not shown(result) for _, result in results),
    }
    if foreign:
        shares["nothing_shown_to_foreign"] = mean(not shown(ask(each.question, index)) for each in foreign)
    figures = {name: round(100 * value, 1) for name, value in shares.items()}
    return {"questions": len(own), "foreign_questions": len(foreign), **figures, "cpu_seconds": round(seconds, 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collections", type=Path, nargs="+")
    parser.add_argument("--questions", type=int, help="evenly spaced ones of each collection (default: all)")
    parser.add_argument("--foreign", type=int, default=100, help="questions of the other collections")
    parser.add_argument("--peer", action="store_true")
    parser.add_argument("--output", type=Path, help="a JSON file for the figures")
    arguments = parser.parse_args()
    ask = peer() if arguments.peer else Answerer.load(threads=1).ask
    questions, figures = {folder: read_collection(folder) for folder in arguments.collections}, {}
    english = {folder: own for folder, own in questions.items() if own[0].question.isascii()}
    for folder, own in questions.items():
        (index := Index()).update(folder / "documents")
        others = [each for other in english if other != folder and folder in english for each in english[other]]
        foreign = evenly(others, arguments.foreign) if arguments.foreign else []
        figures[folder.name] = measure(ask, index, evenly(own, arguments.questions), foreign)
        print(folder.name, figures[folder.name], flush=True)
    if arguments.output:
        arguments.output.parent.mkdir(parents=True, exist_ok=True)
        arguments.output.write_text(json.dumps(figures, indent=1) + "\n", encoding="ascii")


if __name__ == "__main__":
    main()
