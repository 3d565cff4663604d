"""Each model, batched and on its fast paths, against its equations as plain loops."""

from dataclasses import replace
from functools import partial

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from bidaf_plugin.components.models.losses import by_question
from bidaf_plugin.components.models.span_loss import span_loss
from bidaf_plugin.components.training.parallel_step import parallel_step
from bidaf_plugin.nn.embedding.character_cnn import CharacterCnn
from tests.equations import bidaf_loss, match_lstm_loss, r_net_loss
from tests.helpers import EXPERIMENTS, QUERIES, batch, query, small_model

WIDE = "{model+: {head+: {output+: {type: 'bidaf_wide'}}}}"
CASES = {
    "bidaf": bidaf_loss,
    "bidaf wide": partial(bidaf_loss, wide=True),
    "ablations/no_characters": bidaf_loss,
    "ablations/no_words": bidaf_loss,
    "ablations/no_context_to_query": partial(bidaf_loss, c2q=False),
    "ablations/no_query_to_context": partial(bidaf_loss, q2c=False),
    "ablations/dynamic_attention": partial(bidaf_loss, dynamic=True),
    "ablations/similarity_dot": partial(bidaf_loss, similarity="dot"),
    "ablations/similarity_linear": partial(bidaf_loss, similarity="linear"),
    "ablations/similarity_bilinear": partial(bidaf_loss, similarity="bilinear"),
    "ablations/similarity_mlp": partial(bidaf_loss, similarity="mlp"),
    "ablations/fusion_mlp": partial(bidaf_loss, mlp=True),
    "match_lstm": match_lstm_loss,
    "match_lstm_sequence": partial(match_lstm_loss, sequence=True),
    "r_net": r_net_loss,
}


def gradients(model, loss):
    model.zero_grad()
    loss.backward()
    return {name: torch.zeros_like(p) if p.grad is None else p.grad.clone() for name, p in model.named_parameters()}


@pytest.mark.parametrize("case", CASES)
def test_loss_and_gradients_equal_the_plain_equations(case):
    model = small_model(case.split()[0], WIDE if "wide" in case else "{}")
    expected = sum(CASES[case](model, each) for each in QUERIES) / len(QUERIES)
    expected_gradients = gradients(model, expected)
    for step in (lambda model, inputs: model(**inputs), parallel_step):
        loss = step(model.train(), batch(QUERIES, model.vocab))["loss"]
        torch.testing.assert_close(loss, expected)
        torch.testing.assert_close(gradients(model, loss), expected_gradients)


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_padding_and_neighbours_change_no_answer(experiment):
    model = small_model(experiment)
    queries = [*QUERIES, query("Who? " * 9, "A long passage. " * 12, "Short.", "", top_k=4)]
    together = model(**batch(queries, model.vocab))["answers"]
    for each, answers in zip(queries, together, strict=True):
        (alone,) = model(**batch([each], model.vocab))["answers"]
        assert [answer._replace(score=pytest.approx(answer.score)) for answer in alone] == answers


def test_one_softmax_runs_over_all_of_a_questions_passages():
    model = small_model("bidaf")
    single = query("Who?", "Ida built it.", target=(0, 0, 0))
    doubled = query("Who?", "Ida built it.", "Ida built it.", target=(1, 0, 0))
    one, two = (model(**batch([each], model.vocab)) for each in (single, doubled))
    assert two["answers"][0][0].score == pytest.approx(one["answers"][0][0].score)  # Two halves, pooled.
    assert two["loss"].exp().item() == pytest.approx(2 * one["loss"].exp().item())


@given(st.lists(st.integers(0, 4), min_size=1, max_size=6))
def test_a_batchs_span_losses_are_those_of_its_questions_alone(kinds):
    asked = query("Who?", "Ida met Ida.", "Tom left.", target=(1, 0, 1))
    forms = [
        asked,
        replace(asked, known_answerable=True),
        replace(asked, targets=()),
        replace(asked, targets=(), learnable=False),
        replace(query("Who?", "Ida met Ida.", target=(0, 0, 0)), targets=((0, 0, 0), (0, 2, 2))),
    ]
    queries, chance = [forms[kind] for kind in kinds], torch.Generator().manual_seed(0)
    s, e = torch.randn(2, sum(len(each.windows) for each in queries), 4, generator=chance)
    logits = {"start_logits": s, "end_logits": e, "no_answer_logits": s[:, 0] + 1}
    alone = [span_loss(None, [each], own) for each, own in zip(queries, by_question(logits, queries), strict=True)]
    assert [len(each) for each in alone] == [kind != 3 for kind in kinds]
    torch.testing.assert_close(span_loss(None, queries, logits), torch.cat(alone))


def test_the_loss_with_no_answer_several_places_and_a_teacher_equals_plain_sums():
    model = small_model("bidaf", "{model+: {head+: {no_answer: true}}}").train()
    asked = query("Who?", "Ida met Ida.", "Tom left.", target=(0, 0, 0))
    inputs = batch([asked], model.vocab)
    s, e = model.head.output(model.body(inputs["question"], inputs["passage"]))
    pairs = {(k, i, j): (s[k, i] + e[k, j]).exp() for k, n in enumerate((4, 3)) for i in range(n) for j in range(n)}
    z = model.head.z[0].exp()
    Z = sum(pairs.values()) + z

    def loss(*targets, teacher=None):
        return model(**batch([replace(asked, targets=targets, teacher_targets=teacher)], model.vocab))["loss"]

    torch.testing.assert_close(loss(), -(z / Z).log())
    torch.testing.assert_close(loss((0, 0, 0), (0, 2, 2)), -((pairs[0, 0, 0] + pairs[0, 2, 2]) / Z).log())
    p1, p2 = torch.zeros(2, 2, 4)
    p1[1, 0] = p2[1, 1] = 0.75  # The teacher leaves a quarter to no answer.
    taught = -0.75 * (pairs[1, 0, 1] / Z).log() - 0.25 * (z / Z).log()
    torch.testing.assert_close(
        loss((0, 0, 0), teacher=(p1.numpy(), p2.numpy())), 0.7 * taught - 0.3 * (pairs[0, 0, 0] / Z).log()
    )


@pytest.mark.parametrize("override, millions", [("{}", 1.62), (WIDE, 2.58)])
def test_parameter_count_outside_the_embedding_tables(override, millions):
    model = small_model("bidaf", "{d:: 100} + " + override)
    tables = ("words.weight", "embedding.weight")
    count = sum(p.numel() for name, p in model.named_parameters() if not name.endswith(tables))
    assert round(count / 1e6, 2) == millions


def test_the_guides_worked_character_cnn():
    cnn = CharacterCnn(num_filters=2, filter_width=3, embedding_dim=2)
    filters = torch.tensor([[[0.0, 1], [1, 1], [1, 1]], [[0, 0], [0, -1], [0, 0]]])
    cnn.load_state_dict(
        {
            "embedding.weight": torch.tensor([[0.0, 0], [1, 0], [0, 1], [1, 1], [0, -1], *[[0, 0]] * 252]),
            "filters.weight": filters.transpose(1, 2).flatten(1),
            "filters.bias": torch.tensor([-4.0, 0]),
        }
    )
    words = torch.tensor([[" mils".index(letter) for letter in word.ljust(16)] for word in ("mills", "mill")])
    assert cnn(words).tolist() == [[1, 1], [1, 0]]
