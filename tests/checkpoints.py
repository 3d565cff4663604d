"""Tiny Hugging Face checkpoints with random weights, and tokenizers that are trained on the fixtures."""

import tokenizers
import torch
import transformers
from tokenizers import models, normalizers, pre_tokenizers, processors, trainers

from tests.helpers import ROOT

TEXT = (ROOT / "fixtures/notes.txt").read_text()
FAMILIES = {"WordPiece": "Bert", "BPE": "Roberta", "SentencePiece": "XLMRoberta"}


def _tokenizer(kind):
    special = ["[CLS]", "[PAD]", "[SEP]", "[UNK]"]
    settings = {"vocab_size": 300, "special_tokens": special, "show_progress": False}
    if kind == "WordPiece":
        tokenizer, trainer = tokenizers.Tokenizer(models.WordPiece()), trainers.WordPieceTrainer(**settings)
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    else:
        if kind == "BPE":
            trainer = trainers.BpeTrainer(**settings, initial_alphabet=pre_tokenizers.ByteLevel.alphabet())
            tokenizer, splitter = tokenizers.Tokenizer(models.BPE()), pre_tokenizers.ByteLevel(add_prefix_space=False)
        else:
            trainer = trainers.UnigramTrainer(**settings, unk_token="[UNK]")
            tokenizer, splitter = tokenizers.Tokenizer(models.Unigram()), pre_tokenizers.Metaspace()
        tokenizer.pre_tokenizer = splitter
        tokenizer.post_processor = processors.RobertaProcessing(("[SEP]", 2), ("[CLS]", 0), add_prefix_space=False)
    tokenizer.train_from_iterator([TEXT], trainer)
    names = ["input_ids", "attention_mask", *["token_type_ids"] * (kind == "WordPiece")]
    marks = dict(zip(("cls_token", "pad_token", "sep_token", "unk_token"), special, strict=True))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, model_input_names=names, model_max_length=512, **marks
    )


def tiny_checkpoint(folder, kind, head="ForQuestionAnswering", **settings):
    tokenizer, family = _tokenizer(kind), FAMILIES[kind]
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 32, "num_hidden_layers": 1}
    sizes |= {"vocab_size": len(tokenizer), "max_position_embeddings": 514, "initializer_range": 0.3, "pad_token_id": 1}
    torch.manual_seed(0)
    model = getattr(transformers, family + head)(getattr(transformers, f"{family}Config")(**sizes, **settings))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
