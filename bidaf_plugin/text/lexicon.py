"""Tokens -> the arrays that a network reads. Training and both back ends share this."""

import struct
import zlib
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import chain, count, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from bidaf_plugin.text.folding import fold
from bidaf_plugin.text.tokens import RULE, STEM_LETTERS, Tokens

WORD_NAMESPACE = "tokens"
PIECE_NAMESPACE = "pieces"
# A vocabulary that holds one of these was made by allennlp-models. It keeps typeset apostrophes, and perhaps capitals.
PLAIN_LOWER_CASE, PLAIN_AS_WRITTEN = "@@words in lower case@@", "@@words as written@@"
# A model with this among its pieces reads every word folded.
FOLDED = "@@folded@@"
# bert-base-chinese has pieces for corner brackets, but none for the quotation marks of simplified Chinese.
_AS_CORNER_BRACKETS = str.maketrans("“”‘’—…", "「」『』-⋯")
_UNKNOWN_WORD = 1
_UNKNOWN_PIECE = "[UNK]"
_ANY_SYMBOL = "\N{WRENCH}"
_LEAST_WORD_BYTES = 16
_MOST_WORD_BYTES = 256
_WORD_PIECES = 8
_RULE_MARKS = 2
_TOKENIZER_WORD_PIECES = 32


class TextArrays(NamedTuple):
    """The fields of `nn.embedding.texts.Texts`, which describes them."""

    word_ids: NDArray
    characters: NDArray
    pieces: NDArray
    shapes: NDArray
    match_keys: NDArray
    tokens: NDArray
    mask: NDArray
    rows: NDArray


class Lexicon:
    """A model's words and, if it has any, its word pieces, each with its id.

    The pieces are those of an uncased BERT, or else come from `piece_tokenizer`, the JSON of any Hugging Face
    tokenizer. Its ids are raised by one, since 0 is padding here.
    """

    def __init__(self, words: Mapping[str, int], pieces: Mapping[str, int], piece_tokenizer: str | None = None) -> None:
        self._words, self._piece_ids = words, pieces
        self._unknown_piece = pieces.get(_UNKNOWN_PIECE, 0)
        self._splitter: Any = None
        if piece_tokenizer is not None:
            self._splitter = Tokenizer.from_str(piece_tokenizer)
        elif self._unknown_piece:
            self._splitter = Tokenizer(models.WordPiece(dict(pieces), unk_token=_UNKNOWN_PIECE))
            self._splitter.normalizer = normalizers.BertNormalizer()
            self._splitter.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        self._folds = self._splitter is not None and self._splitter.token_to_id(FOLDED) is not None
        if self._folds:  # Fine-tuning adds words as its data writes them.
            self._words = {fold(word): number for word, number in words.items()} | dict(words)
        self._entry: Callable[[str], str] = vocabulary_entry
        if PLAIN_LOWER_CASE in words or PLAIN_AS_WRITTEN in words:
            self._entry = str.lower if PLAIN_LOWER_CASE in words else str
        self._pieces = self._bert_pieces if piece_tokenizer is None else self._own_pieces
        self._records = cache(lambda letters: lru_cache(maxsize=1 << 17)(partial(self._record, letters)))

    def arrays(self, texts: Sequence[Tokens]) -> TextArrays:
        distinct = {tokens.key: tokens for tokens in texts}
        row_of = {key: row for row, key in enumerate(distinct)}
        words, rows = [each.words() for each in distinct.values()], [row_of[each.key] for each in texts]
        return self.arrays_of_words(words, rows, texts[0].stem_letters)

    def arrays_of_words(
        self,
        texts: Sequence[Sequence[str]],
        rows: Sequence[int],
        stem_letters: int = STEM_LETTERS,
        whole_words: bool = True,
    ) -> TextArrays:
        """Without `whole_words`, for a network that reads only pieces, `word_ids` and `characters` are empty."""
        lengths = np.array(list(map(len, texts)))
        texts = [list(map(_folded, text)) for text in texts] if self._folds else texts
        words = dict(zip(dict.fromkeys(chain.from_iterable(texts)), count()))
        positions = np.zeros((len(texts), lengths.max()), np.int64)
        for row, text in enumerate(texts):
            positions[row, : len(text)] = list(map(words.__getitem__, text))

        records = _table(list(map(self._records(stem_letters), words)), np.uint32)
        shapes, keys, pieces = records[:, :4], records[:, 4:7], records[:, 7:]
        entries = map(self._entry, words if whole_words else ())
        return TextArrays(
            word_ids=np.fromiter(map(self._words.get, entries, repeat(_UNKNOWN_WORD)), np.int64),
            characters=_characters(words) if whole_words else np.zeros(0, np.int64),
            pieces=pieces[:, : max(1, np.count_nonzero(pieces.max(axis=0)))].astype(np.int64),
            shapes=shapes.astype(np.int64),
            match_keys=keys.astype(np.int64),
            tokens=positions,
            mask=np.arange(lengths.max()) < lengths[:, None],
            rows=np.array(rows, np.int64),
        )

    def _record(self, stem_letters: int, word: str) -> bytes:
        """The word's shape, match keys and pieces. Together they take one look-up in a cache."""
        is_year = len(word) == 4 and word.isdigit()
        shape = word[:1].isupper(), len(word) > 1 and word.isupper(), word[:1].isdigit(), is_year
        keys = map(match_key, (word, word.lower(), word[:stem_letters].lower()))
        return struct.pack("7I", *shape, *keys) + self._pieces(word[:_RULE_MARKS] if RULE.fullmatch(word) else word)

    def _bert_pieces(self, word: str) -> bytes:
        # Most words are one piece, and looking that up is several times as fast as splitting.
        if word.isascii() and word.isalnum() and (whole := self._piece_ids.get(word.lower())):
            ids = [whole]
        else:
            ids = self._splitter.encode(_encodable(word)).ids[:_WORD_PIECES] if self._splitter else []
        return array("i", ids or [self._unknown_piece]).tobytes().ljust(4 * _WORD_PIECES, b"\0")

    def _own_pieces(self, word: str) -> bytes:
        """A tokenizer may drop a whole word, such as a joiner or an accent. Without a piece it would have no state."""
        texts = word.encode("utf-8", "replace").decode(), _ANY_SYMBOL
        splits = (self._splitter.encode(each, add_special_tokens=False).ids for each in texts)
        ids: list[int] = next(filter(None, splits), [])[:_TOKENIZER_WORD_PIECES]
        return array("i", [each + 1 for each in ids]).tobytes().ljust(4 * _TOKENIZER_WORD_PIECES, b"\0")


@lru_cache(maxsize=1 << 17)
def vocabulary_entry(word: str) -> str:
    """GloVe 6B is lower-cased and has typed apostrophes."""
    return _encodable(word).lower()


@lru_cache(maxsize=1 << 17)
def _folded(word: str) -> str:
    return fold(word).translate(_AS_CORNER_BRACKETS) if len(word) == 1 else fold(word)


def _encodable(word: str) -> str:
    """A lone surrogate can be neither saved with a vocabulary nor split into pieces."""
    return word if word.isascii() else word.replace("’", "'").encode("utf-8", "replace").decode()


def match_key(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "replace"))


def _characters(words: Iterable[str]) -> NDArray:
    spellings = [word.encode("utf-8", "replace")[:_MOST_WORD_BYTES] for word in words]
    width = max(_LEAST_WORD_BYTES, *map(len, spellings))
    # UTF-8 never uses the byte 255, which the + 1 wraps round to the padding id.
    return (_table([each.ljust(width, b"\xff") for each in spellings], np.uint8) + 1).astype(np.int64)


def _table(rows: Sequence[bytes], dtype: type) -> NDArray:
    return np.frombuffer(b"".join(rows), dtype).reshape(len(rows), -1)
