"""The parts that the papers lack, each against an independent statement of it."""

import pytest
import torch
from allennlp.data import Vocabulary
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file
from transformers import BertModel, BertTokenizerFast

from bidaf_plugin.components.data.texts_field import batch_texts
from bidaf_plugin.components.models.pretrained_bert import PretrainedEmbedder
from bidaf_plugin.components.training.muon import orthogonalised
from bidaf_plugin.components.training.vector_cache import VectorCache
from bidaf_plugin.nn.encoders.self_attention import SelfAttention
from bidaf_plugin.nn.interaction.word_matches import WordMatches
from bidaf_plugin.nn.outputs.mention_hops import group_sums, neighbouring_mentions, sentence_numbers, word_numbers
from bidaf_plugin.text.lexicon import match_key
from bidaf_plugin.text.tokens import tokenize
from tests.helpers import tiny_bert

TEXTS = [tokenize(text, "simple") for text in ("The Mills of Zoë's town, 北", "mill")]


@pytest.fixture
def published(tmp_path):
    return tiny_bert(tmp_path)


def frozen(folder):
    vocab = Vocabulary()
    bert = PretrainedEmbedder(vocab, 8, str(folder), layers=2, width=48, heads=4).bert
    texts = batch_texts(TEXTS, vocab)
    return bert, texts.pieces[texts.tokens] * texts.mask[:, :, None]


def test_the_frozen_layers_equal_transformers_bert_but_for_rounding(published):
    bert, pieces = frozen(published)
    reference, splitter = BertModel.from_pretrained(published).eval(), BertTokenizerFast(published / "vocab.txt")
    for text, vectors in zip(TEXTS, bert(pieces), strict=True):
        encoded = splitter(text.words(), is_split_into_words=True, return_tensors="pt")
        states = reference(**encoded, output_hidden_states=True).hidden_states[2][0]
        for word in range(len(text)):
            expected = states[[owner == word for owner in encoded.word_ids()]].sum(dim=0)
            assert torch.cosine_similarity(vectors[word], expected, dim=0) > 0.99


def test_the_cache_gives_the_same_vectors_and_computes_each_text_once(published):
    bert, pieces = frozen(published)
    expected, rows = bert(pieces) * (pieces[:, :, :1] > 0), []
    bert.register_forward_hook(lambda _, __, vectors: rows.append(len(vectors)))
    cached = VectorCache(bert, published / "cache").vectors
    cached(pieces[1:, :1, :1])
    for _ in range(2):
        torch.testing.assert_close(cached(pieces), expected, atol=3e-3, rtol=0)
    assert rows == [1, 1]
    bert.norm.bias += 1
    VectorCache(bert, published / "cache").vectors(pieces)
    assert rows == [1, 1, 2]


def test_another_size_of_bert_is_refused(published):
    with pytest.raises(ValueError, match="not a BERT of width 384"):
        PretrainedEmbedder(Vocabulary(), 8, str(published))


def test_self_attention_equals_torchs():
    ours, theirs = SelfAttention(6, heads=2), torch.nn.MultiheadAttention(6, 2, batch_first=True)
    theirs.in_proj_weight, theirs.in_proj_bias = ours.query_key_value.weight, ours.query_key_value.bias
    theirs.out_proj.weight = ours.W.weight
    x, mask = torch.randn(2, 4, 6), torch.tensor([[True] * 4, [True, True, False, False]])
    torch.testing.assert_close(ours(x, mask), ours.norm(x + theirs(x, x, x, key_padding_mask=~mask)[0]))


def test_match_flags():
    texts = batch_texts([tokenize("Mill mill builders town"), tokenize("mill building")], Vocabulary())
    keys, matches = texts.match_keys[texts.tokens], WordMatches(4)
    torch.nn.init.eye_(matches.W.weight)
    flags = matches(keys[:1], texts.mask[:1], keys[1:], texts.mask[1:])[0]
    assert flags.tolist() == [[0, 1, 1, 0.5], [1, 1, 1, 0.5], [0, 0, 1, 1], [0, 0, 0, 1]]


@given(*[st.text("北京大", min_size=1, max_size=8)] * 2)
def test_phrase_matches_equal_a_plain_search(text, other):
    texts = batch_texts([tokenize(each, "simple") for each in (text, other + "。")], Vocabulary())
    keys, matches = texts.match_keys[texts.tokens], WordMatches(4, longest_phrase=3)
    torch.nn.init.zeros_(matches.W.weight)
    torch.nn.init.eye_(matches.V.weight)
    flags = matches(keys[:1], texts.mask[:1], keys[1:], texts.mask[1:])[0]
    for at in range(len(text)):
        runs = [(n, run) for n in (2, 3) for run in (text[at : at + n], text[: at + 1][-n:])]
        assert flags[at].tolist() == [len(run) == n and run in other for n, run in runs]


def test_a_folded_table_keeps_one_row_for_both_forms_and_old_weight_names_load(published):
    pieces = (published / "vocab.txt").read_text().replace("\ntown\na\nb\n", "\n橋\n桥\n##桥\n")
    (published / "vocab.txt").write_text(pieces, encoding="utf-8")
    weights = load_file(published / "model.safetensors")
    older = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): weights[name] for name in weights
    }
    save_file(older, published / "older", {"format": "pt"})
    (published / "older").replace(published / "model.safetensors")
    vocab = Vocabulary()
    bert = PretrainedEmbedder(vocab, 8, str(published), layers=1, width=48, heads=4, folded=True).bert
    assert not {"橋", "##桥"} & vocab.get_token_to_index_vocabulary("pieces").keys()
    texts = batch_texts([tokenize("橋桥", "simple")], vocab)
    simplified = weights["embeddings.word_embeddings.weight"][pieces.split().index("桥")]
    assert (torch.cosine_similarity(bert.table(texts.token_pieces()[0, :, 0]), simplified[None]) > 0.99).all()


@given(st.lists(st.integers(0, 3), min_size=1, max_size=12))
def test_neighbouring_mentions_equal_a_plain_search(words):
    none = len(words) + 2
    links = neighbouring_mentions(torch.tensor([[*words, 0, 0]]), torch.arange(none)[None] < len(words))[0].tolist()
    for at, word in enumerate(words):
        same = [other for other, each in enumerate(words) if each == word]
        before, after = [other for other in same if other < at], [other for other in same if other > at]
        assert links[at] == [at, max(before, default=none), min(after, default=none)]


@given(st.text("ab.?", min_size=1, max_size=12))
def test_sums_over_mentions_and_sentences_equal_plain_loops(text):
    words = torch.tensor([[match_key(each) for each in text + "a."]])
    mask, x = torch.arange(len(text) + 2)[None] < len(text), 2.0 ** torch.arange(len(text) + 2)[None, :, None]
    by_word, by_sentence = (
        group_sums(x, numbers(words, mask))[0, :, 0] for numbers in (word_numbers, sentence_numbers)
    )
    sentences = [sum(each in ".?" for each in text[:at]) for at in range(len(text))]
    for at in range(len(text)):
        assert by_word[at] == sum(2**other for other, each in enumerate(text) if each == text[at])
        assert by_sentence[at] == sum(2**other for other, each in enumerate(sentences) if each == sentences[at])


@pytest.mark.parametrize("shape", [(2, 8, 20), (2, 20, 8)])
def test_muons_step_is_near_the_polar_factor(shape):
    X = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    U, _, Vh = torch.linalg.svd(X, full_matrices=False)
    assert torch.linalg.matrix_norm(orthogonalised(X) - U @ Vh, 2).max() < 0.35


def test_muon_leaves_a_dead_units_row_at_exactly_zero():
    X = torch.randn((1, 8, 20), generator=torch.Generator().manual_seed(0))
    X[0, 3] *= 1e-20
    assert not orthogonalised(X)[0, 3].any()
