"""The generator of the Chinese model's extra training questions."""

import random

import pytest
import torch
from transformers import BertConfig, BertForMaskedLM

from benchmarks import question_generator
from benchmarks.chinese_generated import Pieces, excerpts, sentences
from benchmarks.squad_files import Asked

PASSAGE = "磨坊很老。磨坊是王芳建的。"


@pytest.fixture
def generator(tmp_path):
    torch.manual_seed(0)
    pieces = "[PAD] [unused1] [unused2] [unused3] [unused4] [UNK] [CLS] [SEP] [MASK]".split()
    pieces += dict.fromkeys(PASSAGE + "谁")
    (tmp_path / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    BertForMaskedLM(BertConfig(len(pieces), 32, 1, 2, 64, "gelu", 0, 0)).save_pretrained(tmp_path)
    return question_generator.Generator(str(tmp_path), "cpu")


def test_sampling_with_a_cache_writes_what_training_taught(generator, monkeypatch):
    monkeypatch.setattr(question_generator, "_LEARNING_RATE", 0.01)
    monkeypatch.setattr(question_generator, "_TOP_K", 1)
    monkeypatch.setattr(question_generator, "_BATCH", 2)
    stop = generator.tokenizer.sep_token_id
    pairs = [([6, 9, 10], [11, 12, 11, 13, stop]), ([6, 14], [12, 12, stop])]
    generator.train(pairs, 200, random.Random(0))
    assert generator.sample([source for source, _ in pairs]) == [target[:-1] for _, target in pairs]


def test_a_real_questions_target_decodes_to_that_question(generator):
    record = {"question": "磨坊是谁建的", "answers": [{"text": "王芳", "answer_start": 8}]}
    pieces = Pieces(generator.tokenizer)
    [(_, target)] = pieces.pairs(Asked("磨坊", PASSAGE, record))
    first, second = sentences("磨坊", PASSAGE)
    assert pieces.record(second, target[:-1]) == record and pieces.record(first, target[:-1]) is None


def test_excerpts_cover_the_passage_and_end_between_sentences():
    parts = list(excerpts("磨坊", PASSAGE * 50))
    assert "".join(parts) == PASSAGE * 50 and all(len(part) <= 240 and part.endswith("。") for part in parts)
