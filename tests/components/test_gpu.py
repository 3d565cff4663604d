"""Training and answering with CUDA. Without a GPU these are skipped."""

import json

import numpy as np
import pytest
import torch
from allennlp.predictors import Predictor

from tests.helpers import DEV, EXPERIMENTS, TINY, allennlp, config, tiny_bert, train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
ON_GPU = TINY | {"trainer.cuda_device": 0}


def assert_a_cpu_gives_the_same_loss(archive, data):
    allennlp("evaluate", archive, data, "--output-file", archive.with_name("cpu.json"))
    on_cpu, on_gpu = (json.loads(archive.with_name(name).read_text()) for name in ("cpu.json", "metrics.json"))
    assert on_cpu["loss"] == pytest.approx(on_gpu["validation_loss"], rel=1e-2)


@pytest.mark.parametrize("experiment", [*EXPERIMENTS, "babi", "chinese", "choice", "cloze"])
def test_a_model_trained_on_a_gpu_scores_the_same_on_a_cpu(experiment, tmp_path):
    archive = train(experiment, tmp_path / "run", ON_GPU)
    assert_a_cpu_gives_the_same_loss(archive, config(experiment)["validation_data_path"])


@pytest.mark.parametrize(
    "body", [{"type": "joint"}, {"type": "joint_bert", "token_dropping": {"after_layer": 1, "share": 0.5, "least": 9}}]
)
def test_a_joint_model_learns_from_a_teacher(body, tiny_archive, tmp_path):
    overrides = {
        "model.body": body | {"pretrained_file": str(tiny_bert(tmp_path / "bert"))},
        "model.head.output": {"type": "linear"},
        "trainer.run_confidence_checks": False,
        "trainer.callbacks": [{"type": "bidaf-plugin-teacher", "archive": str(tiny_archive)}],
    }
    assert_a_cpu_gives_the_same_loss(train("bidaf", tmp_path / "run", ON_GPU | overrides), DEV)


def test_a_predictor_gives_the_same_answer_and_gradients(tiny_archive):
    asked = {"question": "Who built the mill?", "passage": "Ida Marsh built the mill in 1902."}
    predictors = [Predictor.from_path(tiny_archive, cuda_device=device) for device in (-1, 0)]
    one, other = (each.predict_json(asked) for each in predictors)
    assert one["answer"] == other["answer"] and one["score"] == pytest.approx(other["score"], rel=1e-2)
    one, other = (each.get_gradients(each.json_to_labeled_instances(asked))[0] for each in predictors)
    for name, gradient in one.items():
        np.testing.assert_allclose(other[name], gradient, atol=0.02 * np.abs(gradient).max())
