"""The joint body on our own BERT, against transformers' and against plain statements of its shortcuts."""

import json
import math
from dataclasses import replace

import pytest
import torch
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import load_archive
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel, AutoTokenizer

from bidaf_plugin import Answerer, InputError
from bidaf_plugin.components import Body
from bidaf_plugin.components.archives.archives import write_in_bytes
from bidaf_plugin.components.models.span_loss import span_loss
from bidaf_plugin.components.storage.byte_weights import restore_floats, to_bytes
from bidaf_plugin.nn.bodies.token_dropping import TokenDropping
from bidaf_plugin.nn.kernels.packing import Packing
from tests.checkpoints import tiny_checkpoint
from tests.helpers import DEV, assert_export_agrees, batch, bidaf, config, query, tiny_bert, train

PAIRS = [("the mill", "the mill of the town , a b"), ("of a town , b", "mill")]


def body_and_inputs(folder, **settings):
    vocab = Vocabulary()
    body = Body.from_params(Params({"type": "joint_bert", "pretrained_file": str(folder), **settings}), vocab=vocab)
    inputs = batch([query(*pair) for pair in PAIRS], vocab)
    return body, inputs["question"], inputs["passage"]


@pytest.mark.parametrize("training", [False, True])
def test_it_equals_transformers_less_the_state_of_cls(tmp_path, training):
    body, question, passage = body_and_inputs(tiny_bert(tmp_path))
    reference, tokenizer = AutoModel.from_pretrained(tmp_path).eval(), AutoTokenizer.from_pretrained(tmp_path)
    for name, ours in {"word": body.table, "position": body.positions, "token_type": body.types}.items():
        theirs, rounded = getattr(reference.embeddings, f"{name}_embeddings").weight.data, ours.levels * ours.steps
        assert (rounded - theirs).abs().max() <= 0.151 * theirs.std(dim=1).max()
        theirs.copy_(rounded)
    for pair, H in zip(PAIRS, body.train(training)(question, passage).M, strict=True):
        encoded = tokenizer(*pair, return_tensors="pt")
        states = reference(**encoded)[0][0]
        expected = states[[side == 1 for side in encoded.sequence_ids()]] - states[0]
        torch.testing.assert_close(H[: len(expected)], expected, atol=1e-4, rtol=0)


def test_dropping_nothing_changes_nothing(tmp_path):
    whole, question, passage = body_and_inputs(tiny_bert(tmp_path))
    dropping, *_ = body_and_inputs(tmp_path, token_dropping={"after_layer": 1, "share": 1, "least": 1})
    one, other = (each.eval()(question, passage) for each in (whole, dropping))
    torch.testing.assert_close(one.M[one.mask], other.M[other.mask], atol=1e-4, rtol=0)


def test_the_upper_layers_get_the_question_and_the_pieces_near_the_likeliest_one():
    dropping, x = TokenDropping(1, after_layer=1, share=0.25, least=3), torch.zeros(2, 24, 1)
    torch.nn.init.ones_(dropping.w.weight)
    x[0, 15], x[1, 7] = 50, 50
    positions = torch.arange(24)
    mask = positions < torch.tensor([[24], [12]])
    read, selection = dropping(x, mask, mask & (positions >= 4), lambda states, _: states + 1)
    kept = [[0, 1, 2, 3, 13, 14, 15, 16, 17], [0, 1, 2, 3, 6, 7, 8]]
    assert [row.nonzero()[:, 0].tolist() for row in selection.kept] == kept
    torch.testing.assert_close(read, x + selection.kept[:, :, None])


@given(st.lists(st.integers(1, 6), min_size=1, max_size=5))
def test_packing_changes_neither_values_nor_gradients(lengths):
    mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    x, packing = torch.randn(*mask.shape, 3, requires_grad=True), Packing(mask)
    packed, plain = (each[mask] for each in (packing.unpack(packing.pack(x).sin()), x.sin()))
    torch.testing.assert_close(packed, plain)
    torch.testing.assert_close(*(torch.autograd.grad(each.square().sum(), x) for each in (packed, plain)))


def test_a_known_answerable_question_says_nothing_about_having_an_answer():
    asked = query("Who?", "Ida ran", target=(0, 0, 0))
    logits = {"start_logits": torch.zeros(1, 2), "end_logits": torch.zeros(1, 2), "no_answer_logits": torch.zeros(1)}
    assert span_loss(None, [asked], logits).item() == pytest.approx(math.log(4 + 1))
    assert span_loss(None, [replace(asked, known_answerable=True)], logits).item() == pytest.approx(math.log(4))


def test_matrices_stored_as_bytes_come_back_within_half_a_step():
    weights = {"matrix": torch.randn(5, 7), "zeros": torch.zeros(2, 2), "bias": torch.randn(5)}
    stored = to_bytes(weights, lambda _: True)
    assert stored["matrix:levels"].dtype == torch.int8
    restore_floats(stored)
    torch.testing.assert_close(stored, weights, atol=float(weights["matrix"].abs().max()) / 127, rtol=0)


def test_another_architecture_is_refused(tmp_path):
    with pytest.raises(InputError, match="hidden_act is gelu, not relu; use the joint body"):
        body_and_inputs(tiny_bert(tmp_path, hidden_act="relu"))


@pytest.mark.parametrize("is_teacher_exported", [False, True])
def test_the_accurate_recipe_trains_exports_and_survives_rounding(is_teacher_exported, tmp_path, capsys):
    parts = ("squad_1", "squad_2", "natural")
    overrides = {
        "model.body.pretrained_file": str(tiny_bert(tmp_path / "bert", num_hidden_layers=12)),
        "train_data_path": dict.fromkeys(parts, DEV),
        "validation_data_path": DEV,
        "validation_dataset_reader.max_instances": 4,
        "data_loader.batches_per_epoch": 2,
        "data_loader.batch_sampler.batch_size": 4,
        "data_loader.tokens": [10],
        "trainer.num_epochs": 2,
    }
    teacher = tiny_checkpoint(tmp_path / "teacher", "WordPiece")
    if is_teacher_exported:
        checkpoint, teacher = teacher, tmp_path / "teacher.model"
        assert bidaf(capsys, "export", checkpoint, "--output", teacher)[0] == 0
    overrides["trainer.callbacks"] = config("accurate", json.dumps({"teacher": str(teacher)}))["trainer"]["callbacks"]
    assert overrides["trainer.callbacks"][-1]["archive"] == str(teacher)
    archive = train("accurate", tmp_path / "run", overrides)
    layers, published = load_archive(archive).model.body.layers, AutoModel.from_pretrained(tmp_path / "bert").encoder
    is_as_published = [torch.equal(layers[n].narrow.weight, published.layer[n].output.dense.weight) for n in range(12)]
    assert is_as_published == [True] * 3 + [False] * 9
    assert_export_agrees(archive, tmp_path, capsys)
    write_in_bytes(archive, rounded := tmp_path / "bytes.tar.gz")
    scores = [Answerer.load(each).answer(*PAIRS[0])["score"] for each in (archive, rounded)]
    assert rounded.stat().st_size < archive.stat().st_size / 2 and scores[0] == pytest.approx(scores[1], rel=0.2)
