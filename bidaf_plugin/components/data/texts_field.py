"""The field that holds a question, or a question's passages."""

import weakref
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from allennlp.data import Field, Vocabulary

from bidaf_plugin.components.data.vocabulary_notes import PIECE_TOKENIZER, read_note
from bidaf_plugin.nn.embedding.texts import Texts
from bidaf_plugin.tasks.task import PreparedQuestion
from bidaf_plugin.text.lexicon import PIECE_NAMESPACE, WORD_NAMESPACE, Lexicon, vocabulary_entry
from bidaf_plugin.text.tokens import Tokens

_lexicons: dict[tuple[int, ...], Lexicon] = {}


class TextsField(Field[Any]):
    """One or more texts, which become one row each of a `Texts` batch.

    A TextField keeps Python objects for every token and character of every instance. This keeps only offsets,
    shared by the questions of a paragraph, and looks each distinct word of a batch up once.
    """

    __slots__ = ["_vocab", "texts"]

    def __init__(self, texts: Sequence[Tokens]) -> None:
        self.texts = texts
        self._vocab: Vocabulary | None = None

    def __len__(self) -> int:
        return max(map(len, self.texts))

    def __str__(self) -> str:
        return f"TextsField of {self.human_readable_repr()}"

    def human_readable_repr(self) -> list[list[str]]:
        return [tokens.words() for tokens in self.texts]

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        counts = counter[WORD_NAMESPACE]
        for tokens in self.texts:
            for entry, count in _entry_counts(tokens).items():
                counts[entry] += count

    def index(self, vocab: Vocabulary) -> None:
        self._vocab = vocab

    def duplicate(self) -> "TextsField":
        copy = TextsField(self.texts)
        copy._vocab = self._vocab
        return copy

    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> Sequence[Tokens]:
        return self.texts

    def batch_tensors(self, tensor_list: list[Sequence[Tokens]]) -> Texts:
        assert self._vocab is not None, "index the instances before batching them"
        return batch_texts([tokens for texts in tensor_list for tokens in texts], self._vocab)


def batch_texts(texts: Sequence[Tokens], vocab: Vocabulary) -> Texts:
    """One row for each text, with the vocabulary's ids."""
    return Texts(*map(torch.from_numpy, _lexicon(vocab).arrays(texts)))


def batch_questions(batch: Sequence[PreparedQuestion], vocab: Vocabulary) -> dict[str, Texts]:
    """The network's input: the `question`, `passage` and any `options` rows of the whole batch."""
    rows = [prepared.texts() for prepared in batch]
    return {name: batch_texts([text for each in rows for text in each[name]], vocab) for name in rows[0]}


def _lexicon(vocab: Vocabulary) -> Lexicon:
    words, pieces = (
        vocab.get_token_to_index_vocabulary(namespace) if namespace in vocab.get_namespaces() else {}
        for namespace in (WORD_NAMESPACE, PIECE_NAMESPACE)
    )
    # A vocabulary cannot be hashed, and it may still grow.
    tokenizer = read_note(vocab, PIECE_TOKENIZER)
    key = id(vocab), len(words), len(pieces), id(tokenizer)
    if key not in _lexicons:
        _lexicons[key] = Lexicon(words, pieces, tokenizer)
        weakref.finalize(vocab, _lexicons.pop, key, None)
    return _lexicons[key]


@lru_cache(maxsize=8)  # A paragraph is counted again for each of its questions.
def _entry_counts(tokens: Tokens) -> Counter[str]:
    return Counter(map(vocabulary_entry, tokens.words()))
