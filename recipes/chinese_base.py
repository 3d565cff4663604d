"""Writes the transformer that the Chinese reader and reranker start from, as a BERT with a tenth of its vocabulary.

python -m recipes.chinese_base cmrc2018-train.json train-v1.1.json runs/chinese-base

It is cross-encoder/mmarco-mMiniLMv2-L12-H384-v1. The pieces that stay are the Chinese ones, folded to simplified
characters, and those that are most frequent in the two files and in `recipes/written/`, which keeps English and code.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jieba
from transformers import AutoModelForSequenceClassification, BertConfig, BertForSequenceClassification

from bidaf_plugin.readers.hugging_face.pretrained import load_tokenizer
from bidaf_plugin.text.chinese_words import WORDS_PATH
from bidaf_plugin.text.folding import HAN_CHARACTER, fold
from bidaf_plugin.text.lexicon import FOLDED
from recipes.squad_files import read
from recipes.written_questions import FOLDER

NAME = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
# For the reranker, which is given whole texts. The reader's `tokenizer.json` is given one word at a time.
TEXT_TOKENIZER = "text_tokenizer.json"
_FREQUENT_PIECES = 9_000
_CHINESE = re.compile(f"▁?{HAN_CHARACTER.pattern}+")
# Latin, Greek, Cyrillic, punctuation, symbols and kana.
_ALWAYS_KEPT = re.compile(r"▁?[!-~]|[\u00a1-\u017f\u0391-\u045f\u2010-\u26ff\u3001-\u30ff]|<\S+>")
_RENAMED = {
    "roberta.": "bert.",
    "classifier.dense": "bert.pooler.dense",
    "classifier.out_proj": "classifier",
}
# XLM-R counts its positions from here.
_FIRST_POSITION = 2


def kept_rows(tokenizer: Any, texts: Iterable[str]) -> dict[str, int]:
    """Each piece that stays, and its row in the original's table. A folded piece takes a simplified one's row."""
    rows = dict(sorted(tokenizer.get_vocab().items(), key=lambda entry: entry[1]))
    counts = Counter(piece for each in tokenizer.encode_batch(list(texts)) for piece in each.tokens)
    others = [piece for piece, _ in counts.most_common() if piece in rows and not _CHINESE.match(piece)]
    frequent = set(others[:_FREQUENT_PIECES])
    kept: dict[str, int] = {}
    for piece, row in rows.items():
        if piece in frequent or _CHINESE.fullmatch(piece) or _ALWAYS_KEPT.fullmatch(piece):
            kept.setdefault(fold(piece), rows.get(fold(piece), row))
    return kept | {FOLDED: rows["<unk>"]}


def write_tokenizers(original: dict[str, Any], rows: dict[str, int], folder: Path) -> None:
    vocabulary = [(piece, original["model"]["vocab"][row][1]) for piece, row in rows.items()]
    text: dict[str, Any] = original | {
        "added_tokens": [],  # They are among the pieces, under other ids.
        "normalizer": {"type": "NFKC"},
        "model": original["model"] | {"vocab": vocabulary},
    }
    (folder / TEXT_TOKENIZER).write_text(json.dumps(text), encoding="ascii")
    # A word alone gets the mark of a space before it only if it would mostly have one in a text.
    unspaced = {"type": "Split", "pattern": {"Regex": "▁(?![A-Za-z0-9])"}, "behavior": "Removed", "invert": False}
    steps = {"type": "Sequence", "pretokenizers": [*text["pre_tokenizer"]["pretokenizers"], unspaced]}
    (folder / "tokenizer.json").write_text(json.dumps(text | {"pre_tokenizer": steps}), encoding="ascii")
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "PreTrainedTokenizerFast"}', encoding="ascii")
    if not WORDS_PATH.exists():
        WORDS_PATH.write_text("".join(f"{w} {p:.2f}\n" for w, p in vocabulary if _is_word(w)), encoding="utf-8")


def _is_word(piece: str) -> bool:
    """An answer could not start or end inside a piece such as 年的, which joins two words."""
    return bool(HAN_CHARACTER.match(piece)) and jieba.lcut(piece, HMM=False) == [piece]


def as_bert(original: Any, rows: list[int]) -> Any:
    """XLM-R's layers and its classifier are BERT's under other names."""
    weights = {}
    for name, weight in original.state_dict().items():
        for old, new in _RENAMED.items():
            name = name.replace(old, new)
        weights[name] = weight
    table, positions = (f"bert.embeddings.{kind}_embeddings.weight" for kind in ("word", "position"))
    weights |= {table: weights[table][rows], positions: weights[positions][_FIRST_POSITION:]}
    shared = "hidden_size", "intermediate_size", "num_attention_heads", "num_hidden_layers", "type_vocab_size"
    sizes = {key: getattr(original.config, key) for key in shared}
    bert = BertForSequenceClassification(BertConfig(len(rows), num_labels=1, pad_token_id=1, **sizes))
    bert.load_state_dict(weights)
    return bert


def write_base(name: str | Path, texts: Iterable[str], folder: Path) -> int:
    """Returns the number of pieces."""
    tokenizer = load_tokenizer(name).backend_tokenizer
    rows = kept_rows(tokenizer, texts)
    as_bert(AutoModelForSequenceClassification.from_pretrained(name), [*rows.values()]).save_pretrained(folder)
    write_tokenizers(json.loads(tokenizer.to_str()), rows, folder)
    return len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("chinese", "english", "folder"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    asked = [*read(arguments.chinese), *read(arguments.english)[::10]]
    texts = list(dict.fromkeys(text for each in asked for text in (each.passage, each.record["question"])))
    texts += [each.read_text(encoding="utf-8") for each in sorted(FOLDER.glob("*.txt"))]
    print(f"{arguments.folder}: {write_base(NAME, texts, arguments.folder):,} pieces")


if __name__ == "__main__":
    main()
