"""Tokens -> the arrays that a network reads. Training and both back ends share this."""

import struct
import sys
import zlib
from array import array
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from bidaf_plugin.text.tokens import Tokens

WORD_NAMESPACE = "tokens"
PIECE_NAMESPACE = "pieces"
# A vocabulary that holds one of these was made by allennlp-models. It keeps typeset apostrophes, and perhaps capitals.
PLAIN_LOWER_CASE, PLAIN_AS_WRITTEN = "@@words in lower case@@", "@@words as written@@"
_UNKNOWN_WORD = 1
_UNKNOWN_PIECE = "[UNK]"
_LEAST_WORD_BYTES = 16
_MOST_WORD_BYTES = 256
_WORD_PIECES = 8
_STEM_LETTERS = 5


class TextArrays(NamedTuple):
    """The fields of `nn.embedder.Texts`, which describes them."""

    word_ids: NDArray
    characters: NDArray
    pieces: NDArray
    shapes: NDArray
    match_keys: NDArray
    tokens: NDArray
    mask: NDArray
    rows: NDArray


class Lexicon:
    """A model's words and, if it has any, its BERT word pieces, each with its id."""

    def __init__(self, words: Mapping[str, int], pieces: Mapping[str, int]) -> None:
        self._words, self._piece_ids = words, pieces
        self._unknown_piece = pieces.get(_UNKNOWN_PIECE, 0)
        self._splitter = None
        if self._unknown_piece:
            self._splitter = Tokenizer(models.WordPiece(dict(pieces), unk_token=_UNKNOWN_PIECE))
            self._splitter.normalizer = normalizers.BertNormalizer()
            self._splitter.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        self._entry: Callable[[str], str] = vocabulary_entry
        if PLAIN_LOWER_CASE in words or PLAIN_AS_WRITTEN in words:
            self._entry = str.lower if PLAIN_LOWER_CASE in words else str
        self._pieces = lru_cache(maxsize=1 << 17)(self._split)

    def arrays(self, texts: Sequence[Tokens]) -> TextArrays:
        distinct = {tokens.key: tokens for tokens in texts}
        row_of = {key: row for row, key in enumerate(distinct)}
        return self.arrays_of_words([each.words() for each in distinct.values()], [row_of[each.key] for each in texts])

    def arrays_of_words(self, texts: Sequence[Sequence[str]], rows: Sequence[int]) -> TextArrays:
        lengths = np.array(list(map(len, texts)))
        words: dict[str, int] = {}
        positions = np.zeros((len(texts), lengths.max()), np.int64)
        for row, text in enumerate(texts):
            positions[row, : len(text)] = [words.setdefault(word, len(words)) for word in text]

        spellings, shapes, keys = zip(*map(_describe, words), strict=True)
        width = max(_LEAST_WORD_BYTES, *map(len, spellings))
        pieces = _table(list(map(self._pieces, words)), np.int32)
        return TextArrays(
            word_ids=np.array([self._words.get(entry, _UNKNOWN_WORD) for entry in map(self._entry, words)], np.int64),
            # UTF-8 never uses the byte 255, which the + 1 wraps round to the padding id.
            characters=(_table([each.ljust(width, b"\xff") for each in spellings], np.uint8) + 1).astype(np.int64),
            pieces=pieces[:, : max(1, pieces.any(axis=0).sum())].astype(np.int64),
            shapes=_table(shapes, np.uint8).astype(np.int64),
            match_keys=_table(keys, np.uint32).astype(np.int64),
            tokens=positions,
            mask=np.arange(lengths.max()) < lengths[:, None],
            rows=np.array(rows, np.int64),
        )

    def _split(self, word: str) -> bytes:
        # Most words are one piece, and looking that up is several times as fast as splitting.
        if word.isascii() and word.isalnum() and (whole := self._piece_ids.get(word.lower())):
            ids = [whole]
        else:
            ids = self._splitter.encode(_encodable(word)).ids[:_WORD_PIECES] if self._splitter else []
        return array("i", ids or [self._unknown_piece]).tobytes().ljust(4 * _WORD_PIECES, b"\0")


def vocabulary_entry(word: str) -> str:
    """GloVe 6B is lower-cased and has typed apostrophes."""
    return _encodable(word).lower()


def stem(word: str) -> str:
    return sys.intern(word[:_STEM_LETTERS].lower())


def _encodable(word: str) -> str:
    """A lone surrogate can be neither saved with a vocabulary nor split into pieces."""
    return word if word.isascii() else word.replace("’", "'").encode("utf-8", "replace").decode()


@lru_cache(maxsize=1 << 17)
def _describe(word: str) -> tuple[bytes, bytes, bytes]:
    exact, lower = word.encode("utf-8", "replace"), word.lower().encode("utf-8", "replace")
    start = lower[:_STEM_LETTERS] if word.isascii() else stem(word).encode("utf-8", "replace")
    shape = word[:1].isupper(), len(word) > 1 and word.isupper(), word[:1].isdigit(), len(word) == 4 and word.isdigit()
    keys = struct.pack("3I", zlib.crc32(exact), zlib.crc32(lower), zlib.crc32(start))
    return exact[:_MOST_WORD_BYTES], bytes(shape), keys


def _table(rows: Sequence[bytes], dtype: type) -> NDArray:
    return np.frombuffer(b"".join(rows), dtype).reshape(len(rows), -1)
