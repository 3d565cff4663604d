"""The one path of a question: search -> rank -> read -> combine -> calibrate -> abstain -> cite."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from bidaf_plugin.answering.answer_json import Warned, abstention_entry, answer_entry, result_json
from bidaf_plugin.answering.combining import Scored
from bidaf_plugin.answering.finding import (
    Found,
    as_decoded,
    from_faq,
    from_search,
    from_whole,
    given,
    is_short,
    read_together,
    whole_of_a_short_file,
)
from bidaf_plugin.answering.inspection import inspection_json
from bidaf_plugin.answering.language_check import LanguageCheck, typical_text
from bidaf_plugin.answering.places import Place
from bidaf_plugin.answering.typos import mended
from bidaf_plugin.documents.collection import NO_DOCUMENT
from bidaf_plugin.documents.document import Document
from bidaf_plugin.errors import InputError
from bidaf_plugin.readers.protocols import Read, Reader, Reranker
from bidaf_plugin.retrieval.passages import Location, Passage, Source, given_passages
from bidaf_plugin.retrieval.ranking import SEARCHED
from bidaf_plugin.tasks.answers import Answer
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.text.courtesy import without_courtesies
from bidaf_plugin.text.names import respelt
from bidaf_plugin.text.yes_no import is_yes_no

ReaderFor = Callable[[str, str], Reader]


class Pipeline:
    """Python, the commands and the server all call this. `reader_for` gives the reader for a question and a text."""

    def __init__(self, reader_for: ReaderFor, reranker: Reranker | None) -> None:
        self.reader_for, self.reranker = reader_for, reranker
        self._check_language = LanguageCheck()

    def answer(self, question: Question, source: Source | None = None, threads: int = 1) -> dict[str, Any]:
        """The answer's JSON. Without a `source`, the question's own passages are the source."""
        if source is not None and (question.attention or question.full_output or question.options):
            raise InputError('"attention", "full_output" and "options" need a "passage"')
        reader, text, found = self.find(question, source, threads)
        return self._result(question, reader, text, found, has_documents=source is not None)

    def answer_read(self, question: Question, reader: Reader, read: Read) -> dict[str, Any]:
        """For passages that the caller has had read: the model's own answers and probabilities."""
        found = as_decoded(question, read, given(question))
        return self._result(question, reader, typical_text(question.passages), found, has_documents=False)

    def answer_whole(self, question: Question, documents: Sequence[Document]) -> dict[str, Any]:
        """For a model that gives no spans, and so needs whole documents."""
        if not documents:
            raise InputError(NO_DOCUMENT)
        whole = [Location.of_whole(each, number) for number, each in enumerate(documents)]
        reader = self.reader_for(question.text, text := typical_text([each.text for each in documents]))
        found = as_decoded(question, read_together(reader, question, [whole])[0], whole)
        return self._result(question, reader, text, found, has_documents=True)

    def find(self, question: Question, source: Source | None, threads: int = 1) -> tuple[Reader, str, Found]:
        """The reader, a sample of the text, and the answers before any abstention."""
        passages: Sequence[Passage] = ()
        if source is None:
            text, whole = typical_text(question.passages), given(question)
            fits = is_short(question.passages)
        else:
            passages = source.search(question.text, SEARCHED)
            text, whole = typical_text([each.text for each in passages]), whole_of_a_short_file(passages)
            fits = bool(whole)
        reader = self.reader_for(question.text, text)
        if source is not None and not reader.answers_with_spans:
            raise InputError("this model does not extract spans, so it cannot answer from an index")

        is_one_paragraph = fits and all(len(each.document.blocks) < 2 for each in whole)
        # A paper's model or a Hugging Face one answers a paragraph just as its authors' code does.
        if (
            not reader.answers_with_spans
            or question.full_output
            or (is_one_paragraph and not reader.traits.calibration)
        ):
            return reader, text, as_decoded(question, read_together(reader, question, [whole])[0], whole)
        reads_whole = fits and not is_yes_no(question.text)
        if source is None and not reads_whole:
            source = given_passages(question.passages)
            passages = source.search(question.text, SEARCHED)
        texts = [each.text for each in passages or whole]
        meant = mended(without_courtesies(question.text), texts)
        if source is not None and not reads_whole and meant != question.text:
            passages = source.search(meant, SEARCHED)
        question = replace(question, text=respelt(meant, texts))
        if reads_whole:
            return reader, text, from_faq(reader, question, whole) or from_whole(reader, question, whole)
        return reader, text, from_search(reader, self.reranker, question, passages, threads) if passages else Found(())

    def _result(
        self, question: Question, reader: Reader, text: str, found: Found, has_documents: bool
    ) -> dict[str, Any]:
        answers, lists_passages = list(islice(found.answers, question.top_k)), question.from_list or has_documents
        entries = [answer_entry(_as_answer(each), each.place.location, lists_passages) for each in answers]
        threshold, best_span = question.threshold or 0.0, None
        if question.use_model_threshold or (has_documents and question.threshold is None):
            threshold = max(threshold, found.threshold or reader.traits.threshold)
        if not answers or answers[0].score < threshold:
            doubt = 1 - answers[0].score if answers else 1.0
            shown = found.relevant(answers[0] if answers else None)
            entries = [abstention_entry(doubt, shown, lists_passages), *entries][: question.top_k]
        else:
            best_span = _tokens(reader, answers[0].place)
        result = result_json(question, entries, best_span)
        if (question.attention or question.full_output) and answers:
            best = answers[0]  # After an abstention, the attention is that of the best guess.
            read = (
                found.reads[best.passage]
                if found.reads
                else read_together(reader, question, [[best.place.location]])[0]
            )
            explanation = read.explain(best.place.span)
            result |= inspection_json(question, explanation, reader.name, best.place.location.start, best_span)
        warning = self._check_language(reader.traits, question.text, text)
        return Warned(result, warning) if warning else result


def _as_answer(scored: Scored) -> Answer:
    place = scored.place
    if place.start == place.end:  # A label, an option, or tokens from several places.
        return place.span
    is_as_read = place.span.characters == (place.start - place.location.start, place.end - place.location.start)
    text = place.span.text if is_as_read else place.text
    return Answer(text, scored.score, characters=(place.start, place.end), details=place.span.details)


def _tokens(reader: Reader, place: Place) -> tuple[int, int] | None:
    """The indices of the answer's first and last token in its document."""
    if place.start == place.end or (place.span.tokens and place.span.characters == (place.start, place.end)):
        return place.span.tokens
    return reader.tokenize(place.location.document.text[: place.end]).covering(place.start, place.end)
