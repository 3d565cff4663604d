"""From a multilingual cross-encoder to a Chinese reader, and a reranker that is stored as its difference from it."""

import shutil
import string

import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from bidaf_plugin import Answerer, InputError
from bidaf_plugin.components.archives.archives import write_in_bytes
from bidaf_plugin.readers.bundled import archive_path
from bidaf_plugin.readers.hugging_face.cross_encoder import CrossEncoder
from recipes.chinese_base import TEXT_TOKENIZER, write_base
from recipes.export_reranker import QUESTION, TEXTS, export
from tests.helpers import DEV, ROOT, assert_export_agrees, config, train

CHINESE = str(ROOT / "fixtures/chinese/dev.json")
PIECES = ["<s>", "<pad>", "</s>", "<unk>", "▁", "▁мир", "▁Haus", "▁mill", "鐘", *"钟楼由谁陈国华。", "設計", "北京"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("multilingual")
    tokenizer = Tokenizer(models.Unigram([(piece, -5.0) for piece in (*PIECES, *string.ascii_letters)], 3))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    marks = [("<s>", 0), ("</s>", 2)]
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", "<s> $A </s> </s> $B </s>", marks)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    sizes = {"hidden_size": 48, "num_attention_heads": 4, "intermediate_size": 192, "num_hidden_layers": 5}
    sizes |= {"vocab_size": tokenizer.get_vocab_size(), "max_position_embeddings": 514, "type_vocab_size": 1}
    torch.manual_seed(0)
    settings = transformers.XLMRobertaConfig(num_labels=1, initializer_range=0.1, **sizes)
    transformers.XLMRobertaForSequenceClassification(settings).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def base(original, tmp_path_factory):
    write_base(original, ["the mill"], folder := tmp_path_factory.mktemp("base"))
    return folder


@pytest.fixture(scope="module")
def archive(base, tmp_path_factory):
    """A third of its questions are English."""
    parts = config("chinese_joint")["train_data_path"]
    overrides = {
        "model.body.pretrained_file": str(base),
        "train_data_path": {name: DEV if name in ("squad_1", "natural") else CHINESE for name in parts},
        **{f"dataset_reader.readers.{name}.max_instances": 4 for name in parts},
        "validation_data_path": None,
        "data_loader.batches_per_epoch": 6,
        "data_loader.batch_sampler.batch_size": 4,
        "trainer.num_epochs": 1,
        "trainer.optimizer.parameter_groups": None,
    }
    trained = train("chinese_joint", tmp_path_factory.mktemp("run"), overrides)
    write_in_bytes(trained, rounded := tmp_path_factory.mktemp("bundled") / "reader.tar.gz")
    return rounded


@torch.no_grad()
def test_the_base_gives_the_originals_logit_with_fewer_pieces_in_one_script(original, base):
    def logit(folder, tokenizer, *pair):
        ids = Tokenizer.from_file(str(folder / tokenizer)).encode(*pair).ids
        model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
        return model(torch.tensor([ids])).logits.item()

    expected = logit(original, "tokenizer.json", "钟楼由谁設計", "the mill 北京")
    assert logit(base, TEXT_TOKENIZER, "钟楼由谁设计", "the mill 北京") == pytest.approx(expected, abs=1e-3)
    assert logit(base, TEXT_TOKENIZER, "钟楼由谁设计", "the 北京") != pytest.approx(expected, abs=1e-3)
    words = Tokenizer.from_file(str(base / "tokenizer.json"))
    assert set(PIECES) - set(words.get_vocab()) == {"▁мир", "▁Haus", "鐘", "設計"}
    assert [words.encode(each, add_special_tokens=False).tokens for each in ("北京", "mill")] == [["北京"], ["▁mill"]]


def test_the_reader_is_for_chinese_in_either_script_and_exports(archive, tmp_path, capsys):
    reader = Answerer.load(archive)
    passages = "钟楼由陈国华设计。", "鐘樓由陳國華設計。", "北京由陈国华设计。"
    plain, traditional, other = (reader.answer("钟楼由谁设计", each)["score"] for each in passages)
    assert reader.script == "Chinese" and plain == traditional != other
    assert_export_agrees(archive, tmp_path, capsys, CHINESE)


def test_a_reranker_is_stored_as_its_difference_from_the_reader_and_needs_that_very_archive(base, archive, tmp_path):
    tokenizer, beside = (base / TEXT_TOKENIZER).read_text(), archive.with_name("reranker.zip")
    expected = export(str(base), archive, beside, tokenizer)
    assert CrossEncoder(beside).score(QUESTION, TEXTS) == pytest.approx(expected, abs=0.1)
    shutil.copy(archive_path("bidaf"), unrelated := tmp_path / archive.name)
    export(str(base), unrelated, whole := tmp_path / "whole.zip", tokenizer)
    assert CrossEncoder(whole).score(QUESTION, TEXTS) == CrossEncoder(beside).score(QUESTION, TEXTS)
    assert beside.stat().st_size < 0.6 * whole.stat().st_size

    with pytest.raises(InputError, match=r"reranker\.zip: "):
        CrossEncoder(shutil.copy(beside, tmp_path))
    unrelated.unlink()
    with pytest.raises(InputError, match=r"reader\.tar\.gz is missing"):
        CrossEncoder(tmp_path / beside.name)
