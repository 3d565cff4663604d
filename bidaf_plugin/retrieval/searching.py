"""A search's own result: the best passages, cited."""

from typing import Any

from bidaf_plugin.documents.citation import place
from bidaf_plugin.errors import InputError
from bidaf_plugin.limits import MAX_TOP_K, check_size
from bidaf_plugin.readers.protocols import Reranker
from bidaf_plugin.retrieval.passages import Source
from bidaf_plugin.retrieval.ranking import SEARCHED, ranked
from bidaf_plugin.text.tokens import is_blank


def best_passages(
    question: str, source: Source, top_k: int, reranker: Reranker | None, threads: int = 1
) -> list[dict[str, Any]]:
    """Each has its `text`, its place, and as its `score` the chance that it holds the answer."""
    if not isinstance(question, str) or is_blank(question):
        raise InputError('"question" must be text that is not blank')
    if not 1 <= top_k <= MAX_TOP_K:
        raise InputError(f'"top_k" must be a whole number from 1 to {MAX_TOP_K}')
    check_size(question, ())
    found, results = source.search(question, max(int(top_k), SEARCHED)), []
    for each in ranked(question, found, reranker, threads, int(top_k))[: int(top_k)] if found else ():
        location = each.passage.location(each.number)
        cited = place(location.document, location.start, location.end)
        stale = {"stale": location.stale} if location.stale else {}
        results.append({"text": location.text, "score": each.relevance, **cited, **stale})
    return results
