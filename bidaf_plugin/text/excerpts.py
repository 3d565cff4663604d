"""A passage cut down to the sentences that matter to a question, which is cheaper to train on."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin.text.tokens import Tokens
from bidaf_plugin.text.windows import SENTENCE_ENDS, Window

# A sentence scores 1 for each question word that only it contains. Noise of this size varies the choice by epoch.
_NOISE = 1.0


@dataclass(frozen=True, eq=False, slots=True)
class Excerpt(Window):
    """A window from which some sentences are left out."""

    @property
    def key(self) -> tuple[Any, ...]:
        return self.text, self.starts.tobytes()


def excerpt(
    window: Window, question: Tokens, first: int, last: int, tokens: int, chance: random.Random
) -> tuple[Window, int]:
    """The sentences of the answer, tokens `first` to `last`, and others until there are about `tokens` tokens.

    Sentences that share the most words with the question come first: they hold the likeliest wrong answers, and
    whatever the answer's sentence refers to. Returns the excerpt, in the passage's order, and the answer's start in it.
    For a question without an answer, `first` and `last` are -1.
    """
    if len(window) <= tokens:
        return window, first
    sentences, stems = _sentences(window)
    asked = {stem for stem in question.stems() if stem[:1].isalnum()}
    scores = [_NOISE * chance.random() for _ in sentences]
    for word in sorted(asked):
        holders = [number for number, words in enumerate(stems) if word in words]
        for number in holders:
            scores[number] += 1 / len(holders)

    kept = np.zeros(len(window), bool)
    for sentence in sentences:
        kept[sentence] = sentence.start <= last and first < sentence.stop
    for _, sentence in sorted(zip(scores, sentences, strict=True), key=lambda pair: -pair[0]):
        if not kept.any() or np.count_nonzero(kept) + (sentence.stop - sentence.start) / 2 <= tokens:
            kept[sentence] = True
    return _only(window, kept), int(kept[:first].sum())


def without_answer(window: Window, answers: Sequence[str]) -> Window | None:
    """Without each sentence that has a part of one of those texts. None if that is all of them, or none."""
    kept, sentences = np.ones(len(window), bool), _sentences(window)[0]
    for answer in answers:
        for found in re.compile(re.escape(answer), re.IGNORECASE).finditer(
            window.text, window.starts[0], window.ends[-1]
        ):
            touched = (window.starts < found.end()) & (found.start() < window.ends)
            for sentence in sentences:
                kept[sentence] &= not touched[sentence].any()
    return _only(window, kept) if kept.any() and not kept.all() else None


def _only(window: Window, kept: NDArray) -> Excerpt:
    starts, ends = window.starts[kept], window.ends[kept]
    place = window.passage_index, window.first_token, range(len(starts))
    return Excerpt(window.text, starts, ends, *place, stem_letters=window.stem_letters)


@lru_cache(maxsize=4)  # Questions on one passage mostly follow each other.
def _sentences(window: Window) -> tuple[list[slice], list[set[str]]]:
    words, stems = window.words(), window.stems()
    edges = [0, *(number for number, word in enumerate(words[:-1], 1) if word in SENTENCE_ENDS), len(words)]
    sentences = [slice(*pair) for pair in pairwise(edges)]
    return sentences, [set(stems[sentence]) for sentence in sentences]
