"""Answers model-labelled questions from three real manuals, beside BM25, the same reranker in fp32, and RoBERTa.

    apt-get download debian-reference-en docker-doc r-doc-pdf && for each in *.deb; do dpkg-deb -x $each unpacked; done
    python -m benchmarks.manuals unpacked

The peer downloads 600 MB. Use `--half tune` to choose settings; the other half is only for reporting.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.export_reranker import NAME as RERANKER
from bidaf_plugin import Answerer, Index
from bidaf_plugin.app.study.bootstrap import interval
from bidaf_plugin.retrieval.ranking import RERANKED, Candidate, candidates, with_headings
from bidaf_plugin.runtime.evidence import is_yes_no
from bidaf_plugin.text.scoring import span_scorer

QUESTIONS = Path(__file__).with_name("manual_questions.jsonl")
MANUALS = (
    "debian-reference/ch*.en.html",
    "debian-reference/apa.en.html",
    "debian-reference/pr01.en.html",
    "doc/docker-doc/reference",
    *(f"doc/r-doc-pdf/manual/R-{name}.pdf" for name in ("FAQ", "admin", "data", "intro")),
)
PEER_READER = "deepset/roberta-base-squad2"
PEER_CHUNKS = 3


class Reply(NamedTuple):
    """`guess` is the best answer, whether or not the system abstains. `chunk` is the text that it ranked first."""

    guess: str
    abstains: bool
    chunk: str
    seconds: float


def by_bm25(index: Index, question: str) -> list[Candidate]:
    with index._database.reading() as connection:
        return candidates(connection, question, RERANKED)


def ours(index: Index, model: str) -> Callable[[str], Reply]:
    answerer = Answerer.load(model, threads=1)

    def reply(question: str) -> Reply:
        started = time.process_time()
        result = answerer.ask(question, index, top_k=2)
        seconds = time.process_time() - started
        guess = next((each["answer"] for each in result["answers"] if each["answer"]), "")
        return Reply(guess, not result["answer"], index.search(question, 1)[0]["text"], seconds)

    return reply


def peer(index: Index) -> Callable[[str], Reply]:
    """It takes the reader's best span in the first chunks, and abstains if the reader does so in all of them."""
    import torch
    from transformers import pipeline

    torch.set_num_threads(1)
    reranker = pipeline("text-classification", RERANKER, function_to_apply="none", device=-1)
    reader = pipeline("question-answering", PEER_READER, device=-1)

    def reply(question: str) -> Reply:
        started, found = time.process_time(), by_bm25(index, question)
        pairs = [{"text": question, "text_pair": with_headings(each.headings, each.text)} for each in found]
        logits = [each["score"] for each in reranker(pairs, truncation=True, max_length=256)]
        texts = [found[each].text for each in np.argsort(logits)[::-1][:PEER_CHUNKS]]
        settings = {"top_k": 2, "handle_impossible_answer": True, "max_answer_len": 30}
        read = [reader(question=question, context=text, **settings) for text in texts]
        best = max((each for spans in read for each in spans if each["answer"]), key=lambda each: each["score"])
        abstains = not any(spans[0]["answer"] for spans in read)
        return Reply(best["answer"], abstains, texts[0], time.process_time() - started)

    return reply


def f1(guess: str, question: dict[str, Any]) -> float:
    return 100 * span_scorer("", False)(guess, question["answers"])[1]


def holds_answer(text: str, question: dict[str, Any]) -> bool:
    return any(answer in " ".join(text.split()) for answer in question["answers"])


def report(name: str, pairs: list[tuple[dict[str, Any], Reply]]) -> list[float]:
    """Prints the system's figures, and returns its F1 for each question that has a span for its answer."""
    answerable = [(question, reply) for question, reply in pairs if question["answers"]]
    spans = [f1(reply.guess, question) for question, reply in answerable if not is_yes_no(question["question"])]
    yes_no = [f1(reply.guess, question) for question, reply in answerable if is_yes_no(question["question"])]
    overall = [(0 if r.abstains else f1(r.guess, q)) if q["answers"] else 100 * r.abstains for q, r in pairs]
    print(f"{name}: the first chunk has the answer for {sum(holds_answer(r.chunk, q) for q, r in answerable)}")
    print(f"  F1 of the best guess: {statistics.mean(spans):.1f} on {len(spans)} span questions,", end=" ")
    print(f"{statistics.mean(yes_no):.1f} on {len(yes_no)} yes/no questions")
    print(f"  abstains on {sum(r.abstains for _, r in answerable)} of {len(answerable)} answerable questions,", end=" ")
    print(f"and {sum(r.abstains for q, r in pairs if not q['answers'])} of {len(pairs) - len(answerable)} others")
    print(f"  F1 on all, with abstention: {statistics.mean(overall):.1f}")
    print(f"  CPU seconds a question: {statistics.mean(reply.seconds for _, reply in pairs):.2f}")
    return spans


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("unpacked", type=Path, help="the folder with the three packages' files")
    parser.add_argument("--half", choices=("tune", "report"), default="report")
    parser.add_argument("--model", default="accurate")
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    records = map(json.loads, QUESTIONS.read_text(encoding="utf-8").splitlines())
    questions = [each for each in records if each["half"] == arguments.half]
    index = Index()
    print(index.update([arguments.unpacked / "usr/share" / each for each in MANUALS]))
    firsts = sum(holds_answer(by_bm25(index, each["question"])[0].text, each) for each in questions)
    print(f"BM25: the first chunk has the answer for {firsts}")

    systems = {"ours": ours(index, arguments.model)} | ({} if arguments.no_peer else {"peer": peer(index)})
    # They take turns, so that a change in the machine's speed affects both.
    replies = [[reply(each["question"]) for reply in systems.values()] for each in questions]
    columns = zip(systems, zip(*replies, strict=True), strict=True)
    scores = [report(name, list(zip(questions, column, strict=True))) for name, column in columns]
    if not arguments.no_peer:
        gaps = np.subtract(scores[0], scores[1])
        low, high = interval(gaps)
        print(f"ours minus the peer's on span questions: {gaps.mean():.1f} F1 (95% interval {low:.1f} to {high:.1f})")


if __name__ == "__main__":
    main()
