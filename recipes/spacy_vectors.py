"""Writes a spaCy pipeline's word vectors as a text file in GloVe's format, in lower case.

python -m recipes.spacy_vectors en_core_web_lg en_core_web_lg.300d.txt
python -m recipes.spacy_vectors en_core_web_lg en_core_web_lg.100d.txt --small-for train-v1.1.json
"""

import argparse
from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from numpy.typing import NDArray

from bidaf_plugin.text.lexicon import vocabulary_entry
from recipes import squad_files

_WORDS, _WIDTH = 75_000, 100
# GloVe's standard deviation, for which the layers above are initialised.
_SCALE = 0.5
# A value is one of this many steps either side of zero. That adds 1% of noise, and compresses to half a byte.
_LEVELS = 8


def lower_case_rows(vocab: Any) -> dict[str, int]:
    """Each word's row in the table. spaCy lists its words by their frequency on the web."""
    entries = ((vocab.strings[key], row) for key, row in vocab.vectors.key2row.items())
    return {word: row for word, row in entries if word == vocabulary_entry(word) and word.split() == [word]}


def frequent_words(words: list[str], squad: Path, count: int) -> list[str]:
    """The words of several of the file's articles, then the others in their own order.

    The words of a single article get no preference, so that the model meets unknown words in training too.
    """
    tokenizer = spacy.blank("en").tokenizer
    by_article: dict[str, set[str]] = defaultdict(set)
    for title, passage in {asked[:2] for asked in squad_files.read(squad)}:
        by_article[title].update(vocabulary_entry(token.text) for token in tokenizer(passage))
    articles = Counter(chain.from_iterable(by_article.values()))
    return sorted(words, key=lambda word: articles[word] < 2)[:count]


def reduced(vectors: NDArray, width: int) -> NDArray:
    """The first principal components, half whitened so that a few directions do not decide every similarity."""
    centred = _unit(vectors) - _unit(vectors).mean(axis=0)
    _, spreads, directions = np.linalg.svd(centred, full_matrices=False)
    return _unit(centred @ directions[:width].T / np.sqrt(spreads[:width])) * _SCALE * np.sqrt(width)


def rounded(vectors: NDArray) -> NDArray:
    """Rounded before training, so that storing the table as bytes changes no value that the model has learnt from."""
    steps = np.ceil(np.abs(vectors).max(axis=1, keepdims=True) * 64 / _LEVELS) / 64
    levels = np.round(vectors / steps)
    rows, largest = np.arange(len(vectors)), np.abs(vectors).argmax(axis=1)
    levels[rows, largest] = _LEVELS * np.sign(vectors[rows, largest])  # An archive finds the step from this value.
    return levels * steps


def _unit(vectors: NDArray) -> NDArray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pipeline", help="an installed pipeline's name, or its folder")
    parser.add_argument("output", type=Path)
    parser.add_argument("--small-for", type=Path, metavar="SQUAD", help="cut the table down to bundle it with a model")
    arguments = parser.parse_args()
    vocab = spacy.load(arguments.pipeline, exclude=["tok2vec", "tagger", "parser", "senter", "ner"]).vocab
    rows = lower_case_rows(vocab)
    words = frequent_words(list(rows), arguments.small_for, _WORDS) if arguments.small_for else list(rows)
    vectors, digits = vocab.vectors.data[[rows[word] for word in words]], ".5g"
    if arguments.small_for:
        vectors, digits = rounded(reduced(vectors, _WIDTH)), ".7g"
    with arguments.output.open("w", encoding="utf-8") as file:
        for word, vector in zip(words, vectors, strict=True):
            print(word, *(format(value, digits) for value in vector.tolist()), file=file)


if __name__ == "__main__":
    main()
