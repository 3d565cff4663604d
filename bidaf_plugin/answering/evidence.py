"""A yes/no question has no span for its answer, so it gets the sentence that settles it."""

from collections.abc import Sequence

from bidaf_plugin.answering.combining import Scored
from bidaf_plugin.answering.places import Place
from bidaf_plugin.documents.citation import sentences
from bidaf_plugin.documents.context import MAX_CONTEXT
from bidaf_plugin.readers.protocols import Reranker
from bidaf_plugin.retrieval.passages import Location
from bidaf_plugin.retrieval.ranking import Ranked, relevances, reranker_texts
from bidaf_plugin.tasks.answers import Answer
from bidaf_plugin.text.terms import coverage

_MAX_SENTENCES = 24


def evidence(
    question: str, best: Sequence[tuple[Ranked, Location]], reranker: Reranker | None, threads: int
) -> list[Scored]:
    """The best passages' sentences, each scored as a passage of its own. An FAQ's questions settle nothing."""
    found = [
        (number, Place(location, *span, Answer("", 0.0, details={"evidence": True}), 0.0))
        for number, (_, location) in enumerate(best)
        for span in sentences(location.document, location.start, location.end)
        if span[1] - span[0] <= MAX_CONTEXT and not location.document.text[span[0] : span[1]].endswith(("?", "？"))
    ]
    # Reranking is the costly step, so it gets the sentences with most of the question's words, and the best passage's.
    found = sorted(found, key=lambda each: -coverage(question, each[1].text) - (each[0] == 0))[:_MAX_SENTENCES]
    features = [best[number][0].features for number, _ in found]
    if found and reranker and "logit" in features[0]:
        texts = reranker_texts([best[number][0].passage for number, _ in found], [place.text for _, place in found])
        logits = reranker.score(question, texts, threads)
        features = [own | {"logit": logit} for own, logit in zip(features, logits, strict=True)]
    else:
        shares = (coverage(question, place.text) for _, place in found)
        features = [
            own | {"coverage": min(own["coverage"], share)} for own, share in zip(features, shares, strict=True)
        ]
    # Neighbouring sentences of one passage support each other, so each is judged against the other passages alone.
    rivals = [ranked.features for ranked, _ in best]
    scored = (
        Scored(place, relevances([own, *rivals[:n], *rivals[n + 1 :]])[0], own, n)
        for (n, place), own in zip(found, features, strict=True)
    )
    return sorted(scored, key=lambda each: -each.score)
