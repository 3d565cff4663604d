"""An extractive model, with the windows and the decoding of transformers' question-answering pipeline."""

import heapq
import math
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin.errors import InputError
from bidaf_plugin.readers.hugging_face.transformer import Transformer, encodable
from bidaf_plugin.readers.protocols import Read, Traits
from bidaf_plugin.tasks.answers import Answer, Reading
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.tasks.ranked_spans import ranked_spans
from bidaf_plugin.tasks.task import log_sum_exp
from bidaf_plugin.text.folding import HAN_CHARACTER
from bidaf_plugin.text.tokens import Tokens, tokenize

# The pipeline's defaults.
_WINDOW_PIECES, _STRIDE, _ANSWER_PIECES = 384, 128, 15
_MAX_CANDIDATES = 20_000


class PieceWindow(NamedTuple):
    """`log_p` (2, T) is log p1 and log p2 of the passage's pieces. `spans` (T, 2) are their words' characters."""

    log_p: NDArray
    spans: NDArray
    no_answer: float


class SpanReader:
    """Each window has its own softmax, over the passage's pieces and [CLS], which stands for no answer."""

    answers_with_spans = True
    traits = Traits()

    def __init__(self, transformer: Transformer, name: str) -> None:
        self.name, self._transformer = name, transformer
        self._side = int(transformer.settings.question_first)
        stride, strategy = min(_STRIDE, transformer.settings.positions // 2), ("only_first", "only_second")[self._side]
        self._plain = transformer.tokenizer()
        self._windowing = transformer.tokenizer(_WINDOW_PIECES, stride=stride, strategy=strategy)

    def read(self, questions: Sequence[Question]) -> list[Read]:
        return [Read(self._reading(each), _no_attention) for each in questions]

    def tokenize(self, text: str) -> Tokens:
        return tokenize(text, "simple")

    def windows(self, question: str, passage: str) -> Iterator[PieceWindow]:
        pair = self._transformer.shortened(question, self._plain), encodable(passage)
        encoded = self._windowing.encode(*(pair if self._side else reversed(pair)))
        for encoding in (encoded, *encoded.overflowing):
            if own := [n for n, side in enumerate(encoding.sequence_ids) if side == self._side]:
                # Models that read the passage first have [CLS] last.
                logits = self._transformer.run(encoding)[:, [*own, 0 if self._side else -1]].astype(np.float64)
                log_p = logits - [[log_sum_exp(each)] for each in logits]
                yield PieceWindow(log_p[:, :-1], _word_spans(encoding, own, passage), math.exp(log_p[:, -1].sum()))

    def _reading(self, question: Question) -> Reading:
        if question.options:
            raise InputError('"options" needs a multiple-choice model, and this is not one; use models/choice.tar.gz')
        windows = [(n, each) for n, text in enumerate(question.passages) for each in self.windows(question.text, text)]
        if not windows:
            raise InputError("the model's tokenizer finds no text in the passage")

        def answers(number: int, window: PieceWindow) -> Iterator[Answer]:
            text = question.passages[number]
            for span in ranked_spans(window.log_p[0], window.log_p[1], question.max_answer_tokens or _ANSWER_PIECES):
                start, end = int(window.spans[span.first, 0]), int(window.spans[span.last, 1])
                if stripped := text[start:end].strip():  # SentencePiece counts the space before a word as part of it.
                    start = text.index(stripped, start)
                    yield Answer(stripped, math.exp(span.log_probability), number, (start, start + len(stripped)))

        ranked = heapq.merge(*(answers(*each) for each in windows), key=lambda answer: -answer.score)
        return Reading(islice(ranked, _MAX_CANDIDATES), min(window.no_answer for _, window in windows))


def _word_spans(encoding: Any, pieces: Sequence[int], passage: str) -> NDArray:
    """An answer is whole words. Where a tokenizer takes a run of Chinese for one, it is whole pieces."""
    offsets, word_ids = encoding.offsets, encoding.word_ids
    spans: list[tuple[int, int]] = []
    for _, word in groupby(pieces, word_ids.__getitem__):
        own = [offsets[n] for n in word]
        whole = own[0][0], own[-1][1]
        spans += own if HAN_CHARACTER.search(passage, *whole) else [whole] * len(own)
    return np.array(spans)


def _no_attention(_: Answer) -> NoReturn:
    raise InputError("a Hugging Face model shows no attention here; use --model bidaf, or one of this plugin's models")
