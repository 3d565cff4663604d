"""AllenNLP Interpret on this plugin's models. test_converting.py holds it against stock allennlp-models."""

import math

import allennlp_models.rc  # noqa: F401  It registers "reading_comprehension".
import numpy as np
import pytest
import torch
from allennlp.common import Params
from allennlp.data import DatasetReader, Vocabulary
from allennlp.interpret.attackers import Hotflip, InputReduction
from allennlp.interpret.saliency_interpreters import IntegratedGradient, SimpleGradient, SmoothGradient
from allennlp.models import Model, load_archive
from allennlp.predictors import Predictor

from bidaf_plugin import InputError
from bidaf_plugin.components.archives.archives import write_ensemble
from bidaf_plugin.corpora.questions import read_questions
from bidaf_plugin.readers.bundled import archive_path
from tests.helpers import config, tiny_bert

ASKED = {"question": "Who built the old mill?", "passage": "It rains. Ida Marsh built the mill in 1902, the year."}
INTERPRETERS = [SimpleGradient, IntegratedGradient, SmoothGradient]
STEP = 1e-5


@pytest.fixture(scope="module")
def bundled():
    """In double precision, for finite differences."""
    archive = load_archive(archive_path("balanced"))
    archive.model.double()
    return archive, Predictor.from_archive(archive)


def untrained(experiment, override="{model+: {pretrained_file: null}}"):
    """A model with random weights, its predictor, and the first question of its data."""
    torch.manual_seed(0)
    settings = config(experiment, override)
    reader = DatasetReader.from_params(Params(settings["dataset_reader"] | {"max_instances": 10}))
    vocab = Vocabulary.from_instances(reader.read(settings["train_data_path"]))
    model = Model.from_params(Params(settings["model"]), vocab=vocab).double()
    _, asked = next(read_questions(settings["train_data_path"]))
    return model, Predictor.by_name("bidaf-plugin")(model, reader), asked


def gradients(predictor, asked):
    found, outputs = predictor.get_gradients(predictor.json_to_labeled_instances(asked))
    return {"passage": found["grad_input_1"][0], "question": found["grad_input_2"][0]}, float(outputs["loss"])


def slope(loss_at):
    return (loss_at(STEP) - loss_at(-STEP)) / (2 * STEP)


@pytest.mark.parametrize("side", ["question", "passage"])
def test_the_bundled_models_gradients_are_the_slopes_of_its_ordinary_score(bundled, side):
    archive, predictor = bundled
    found, loss = gradients(predictor, ASKED)
    assert loss == pytest.approx(-math.log(predictor.predict_json(ASKED)["score"]))
    direction = np.random.default_rng(0).normal(size=found[side].shape)

    def loss_at(step):
        def shift(_, inputs):
            return inputs[0] + step * torch.tensor(direction) if inputs[0].shape[1:] == direction.shape else None

        with archive.model.body.embedder.highway.register_forward_pre_hook(shift):
            return -math.log(predictor.predict_json(ASKED)["score"])

    assert (found[side] * direction).sum() == pytest.approx(slope(loss_at), rel=1e-4)


@pytest.mark.parametrize("interpreter", INTERPRETERS)
def test_each_interpreter_scores_every_token_and_leaves_the_model_alone(bundled, interpreter):
    archive, predictor = bundled
    before = predictor.predict(**ASKED, attention=True)
    torch.manual_seed(0)
    scores = interpreter(predictor).saliency_interpret_from_json(ASKED)["instance_1"]
    for key, words in (("grad_input_1", "passage_words"), ("grad_input_2", "question_words")):
        assert len(scores[key]) == len(before["attention"][words]) and sum(scores[key]) == pytest.approx(1)
    assert predictor.predict(**ASKED, attention=True) == before
    assert all(weight.grad is None for weight in archive.model.parameters())


def test_a_long_passage_is_explained_in_the_window_with_the_answer(bundled):
    _, predictor = bundled
    asked = ASKED | {"passage": "It rains often. " * 110 + ASKED["passage"]}
    words = predictor.predict(**asked, attention=True)["attention"]["passage_words"]
    found, _ = gradients(predictor, asked)
    assert len(found["passage"]) == len(words) < 440
    assert np.linalg.norm(found["passage"], axis=1).argmax() >= words.index("Ida") - 3


def test_a_prediction_or_any_span_can_be_the_label(bundled):
    _, predictor = bundled
    best, second = predictor.predict(**ASKED, top_k=2)["answers"]
    (instance,) = predictor.json_to_labeled_instances(ASKED)
    assert best["answer"] == predictor.predict_instance(instance)["answer"] == "Ida Marsh"
    for outputs, score in [({"best_span": [3, 4]}, best["score"]), (second, second["score"])]:
        _, found = predictor.get_gradients(predictor.predictions_to_labeled_instances(instance, outputs))
        assert float(found["loss"]) == pytest.approx(-math.log(score))
    with pytest.raises(InputError, match="best_span"):
        predictor.predictions_to_labeled_instances(instance, {"best_span": [3, 400]})


@pytest.mark.parametrize("experiment", ["match_lstm", "cloze", "babi", "choice"])
def test_every_task_explains_the_score_of_its_answer(experiment):
    _, predictor, asked = untrained(experiment)
    found, loss = gradients(predictor, asked)
    assert loss == pytest.approx(-math.log(predictor.predict_json(asked)["score"]))
    direction = np.random.default_rng(0).normal(size=found["passage"].shape)
    instances = predictor.json_to_labeled_instances(asked)

    def loss_at(step):
        def shift(_, __, vectors):
            return vectors + step * torch.tensor(direction) if vectors.shape[2:] == direction.shape else None

        with predictor.get_interpretable_layer().register_forward_hook(shift):
            return float(predictor.get_gradients(instances)[1]["loss"])

    assert 0 != (found["passage"] * direction).sum() == pytest.approx(slope(loss_at), rel=1e-3)


def test_the_sequence_model_explains_its_first_token(tiny_sequence_model):
    predictor = Predictor.from_archive(load_archive(tiny_sequence_model))
    asked = ASKED | {"max_answer_tokens": 1}
    found, loss = gradients(predictor, asked)
    assert loss == pytest.approx(-math.log(predictor.predict_json(asked)["score"]), rel=1e-4) and found["passage"].any()


def test_the_joint_bodys_gradient_for_a_word_is_that_of_its_pieces(tmp_path):
    body = f"{{type: 'joint', pretrained_file: '{tiny_bert(tmp_path / 'bert', max_position_embeddings=24)}'}}"
    model, predictor, _ = untrained("bidaf", f"{{model+: {{body: {body}, head+: {{output: {{type: 'linear'}}}}}}}}")
    asked = {"question": "the town", "passage": "a b " * 12 + "zoe of a"}  # Two segments. "zoe" is "zo ##e".
    found, loss = gradients(predictor, asked)
    assert loss == pytest.approx(-math.log(predictor.predict_json(asked)["score"]))
    direction = np.random.default_rng(0).normal(size=48)
    for gradient, pieces in [(found["passage"][24], [8, 9]), (found["question"][1], [13])]:

        def loss_at(step, pieces=pieces):
            def shift(_, inputs, vectors):
                return vectors + torch.isin(inputs[0], torch.tensor(pieces))[..., None] * torch.tensor(step * direction)

            with model.body.transformer.get_input_embeddings().register_forward_hook(shift):
                return -math.log(predictor.predict_json(asked)["score"])

        assert gradient @ direction == pytest.approx(slope(loss_at), rel=1e-4)


def test_input_reduction_shortens_the_question_and_keeps_the_answer(bundled):
    _, predictor = bundled
    reduction = InputReduction(predictor, beam_size=1)
    reduced = reduction.attack_from_json(ASKED, "question", "grad_input_2")
    (final,) = reduced["final"]
    assert reduced["original"] == "Who built the old mill ?".split() and set(final) < set(reduced["original"])
    assert predictor.predict(" ".join(final), ASKED["passage"])["answer"] == "Ida Marsh"
    with pytest.raises(InputError, match="only the question's tokens"):
        reduction.attack_from_json(ASKED, "passage", "grad_input_1")


def test_what_is_not_supported_says_why(tiny_archive, tmp_path):
    predictor = Predictor.from_archive(load_archive(tiny_archive))
    with pytest.raises(InputError, match="Hotflip needs"):
        Hotflip(predictor).initialize()
    with pytest.raises(InputError, match="Hotflip needs"):
        Hotflip(predictor).attack_from_json(ASKED, "question", "grad_input_2")
    write_ensemble([tiny_archive] * 2, tmp_path / "both.tar.gz")
    ensemble = Predictor.from_archive(load_archive(tmp_path / "both.tar.gz"))
    with pytest.raises(InputError, match="an ensemble votes"):
        SimpleGradient(ensemble).saliency_interpret_from_json(ASKED)


def test_reading_comprehension_gives_the_keys_that_a_model_has(bundled, tiny_match_lstm):
    assert "span_start_probs" in Predictor.from_archive(bundled[0], "reading_comprehension").predict(**ASKED)
    answer = Predictor.from_archive(load_archive(tiny_match_lstm), "reading_comprehension").predict(**ASKED)
    assert answer["best_span_str"] in ASKED["passage"] and "span_start_probs" not in answer
