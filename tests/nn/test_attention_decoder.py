"""The decoder that writes its answer, against its equations as plain loops."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model

from bidaf_plugin.corpora.example import Label
from tests.equations import attention_decoder, attention_flow, contextual, softmax, weighted
from tests.helpers import QUERIES, batch, config
from tests.nn.test_equations import gradients

ANSWERS = ["milk,apple", "n", "n,w,milk", "unseen"]
# The end is 0, and the tokens follow in alphabetical order.
IDS = [[2, 1, 0], [3, 0], [3, 4, 2, 0], None]
LABELLED = [
    replace(each, example=replace(each.example, labels=(Label(answer, None),)))
    for each, answer in zip(QUERIES, ANSWERS, strict=True)
]


@pytest.fixture
def model():
    torch.manual_seed(3)
    vocab = Vocabulary.from_instances([each.as_instance() for each in QUERIES])
    vocab.add_tokens_to_namespace(ANSWERS[:3], "labels")
    settings = config("bidaf", "{d:: 4, dropout:: 0, model+: {head: {type: 'attention_decoder', hidden_size: 6}}}")
    model = Model.from_params(Params(settings["model"]), vocab=vocab).double()
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    return model


def plain_steps(model, query, ys):
    H, U = contextual(model, query.windows[0]), contextual(model, query.question_rows[0])
    attended = weighted(softmax([model.head.question_pooling.w.weight[0] @ u for u in U]), U)
    q = torch.cat([attended, torch.stack(U).max(dim=0).values])
    return attention_decoder(model.head, attention_flow(model.body.interaction, H, U)[1], q, [0, *ys])


def test_the_loss_and_its_gradients(model):
    steps = (
        zip(plain_steps(model, query, ids[:-1]), ids, strict=True)
        for query, ids in zip(LABELLED, IDS[:3], strict=False)
    )
    expected = -sum(p[y].log() for each in steps for (p, _), y in each) / len(LABELLED)
    expected_gradients = gradients(model, expected)
    loss = model(**batch(LABELLED, model.vocab))["loss"]
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(gradients(model, loss), expected_gradients)


def test_it_writes_the_likeliest_token_at_each_step_whatever_the_gold_answer_is(model):
    outputs = model.eval()(**batch(LABELLED, model.vocab))
    for query, (answer,), alignment in zip(LABELLED, outputs["answers"], outputs["token_probabilities"], strict=True):
        ys, score = [], 1.0
        while len(ys) < 5 and 0 not in ys:
            p, alpha = (torch.stack(each).detach() for each in plain_steps(model, query, ys)[-1])
            np.testing.assert_allclose(list(alignment.values())[len(ys)][0][: len(alpha)], alpha)
            ys, score = [*ys, int(p.argmax())], score * float(p.max())
        assert answer.text == ",".join(["", "apple", "milk", "n", "w"][y] for y in ys if y)
        assert answer.score == pytest.approx(score) and len(alignment) == len(ys)
    assert any("," in answers[0].text for answers in outputs["answers"])
