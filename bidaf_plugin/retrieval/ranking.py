"""Finds an index's chunks for a question: BM25 chooses candidates, and the reranker orders them."""

import math
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from bidaf_plugin.retrieval.entries import ROWS_PER_FILE
from bidaf_plugin.retrieval.reranker import RERANKER_SCRIPT, bundled_reranker
from bidaf_plugin.retrieval.terms import query, readable
from bidaf_plugin.text.languages import CHINESE, language_of
from bidaf_plugin.text.scripts import main_script

RERANKED = 20
# The reranker sees the innermost headings, up to this many characters.
_HEADING_CHARACTERS = 150


class Candidate(NamedTuple):
    """`text` is `start` to `end` of the document with the id `file`.

    `logit` is the log-odds that it is relevant, by BM25 or by the reranker.
    """

    file: int
    start: int
    end: int
    headings: str
    text: str
    logit: float


def candidates(connection: sqlite3.Connection, question: str, count: int) -> list[Candidate]:
    """The best chunks by BM25. If too few share a word with the question, the first chunks fill up the list."""
    scores = {}
    if terms := query(question):
        best = "SELECT rowid, -bm25(chunks) AS score FROM chunks(?) ORDER BY score DESC, rowid LIMIT ?"
        scores = dict(connection.execute(best, (terms, count)))
    for (row,) in connection.execute("SELECT rowid FROM chunks ORDER BY rowid LIMIT ?", (count,)).fetchall():
        if len(scores) < count:
            scores.setdefault(row, 0.0)
    found = []
    for row, score in scores.items():
        stored = connection.execute("SELECT start, stop, headings, body FROM chunks WHERE rowid = ?", (row,))
        start, end, headings, body = stored.fetchone()
        texts = readable(headings), readable(body)
        found.append(Candidate(row // ROWS_PER_FILE, int(start), int(end), *texts, float(score)))
    return found


def can_rerank(question: str) -> bool:
    """Whether the question is in the script that the reranker was trained on."""
    return main_script(question) in (RERANKER_SCRIPT, None) and language_of(question) != CHINESE


def ranked(question: str, found: Sequence[Candidate], threads: int) -> list[Candidate]:
    """Best first. Without the reranker they keep BM25's order."""
    if can_rerank(question):
        texts = [with_headings(each.headings, each.text) for each in found]
        logits = bundled_reranker().logits(question, texts, threads)
    else:
        logits = [each.logit / 3 for each in found]  # A Chinese character counts alone, and in two pairs.
    rescored = (each._replace(logit=logit) for each, logit in zip(found, logits, strict=True))
    return sorted(rescored, key=lambda each: -each.logit)


def with_headings(headings: str, text: str) -> str:
    """A text as the reranker reads it. `headings` has one on each line, outermost first."""
    outer = [each for each in dict.fromkeys(headings.split("\n")) if not text.startswith(each)]
    return f"{' > '.join(outer)[-_HEADING_CHARACTERS:]}: {text}" if outer else text


def probability(logit: float) -> float:
    """The logistic function."""
    return 1 / (1 + math.exp(-logit))
