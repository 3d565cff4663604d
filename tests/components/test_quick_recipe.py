"""The parts of `quick.libsonnet`, and bfloat16 products."""

import json
import random
from collections import Counter

import pytest
import torch
from allennlp.common import Params
from allennlp.data import DataLoader, DatasetReader, Vocabulary

from bidaf_plugin import InputError
from bidaf_plugin.components.training import trainer
from bidaf_plugin.components.training.cpu_time import CpuTime
from bidaf_plugin.components.training.muon import Muon
from bidaf_plugin.nn.kernels.products import bfloat16_products
from tests.helpers import QUERIES, batch, config, json_lines, quick_on_fixtures, small_model, train


def excerpt_loader(tokens, loader_settings=(), **reader_settings):
    settings = config("bidaf_quick_squad")
    reader = DatasetReader.from_params(Params(settings["dataset_reader"] | {"max_instances": 50} | reader_settings))
    params = Params(settings["data_loader"] | {"tokens": tokens} | dict(loader_settings))
    loader = DataLoader.from_params(params, reader=reader, data_path="fixtures/squad/train.json")
    loader.index_with(Vocabulary())
    return loader


def test_each_epoch_has_every_question_with_its_answer_and_the_last_has_whole_passages():
    loader = excerpt_loader([5, 20])
    epochs = [[query for each in loader for query in each["queries"]] for _ in range(3)]
    for queries in epochs:
        assert Counter(query.question.id for query in queries) == Counter(query.question.id for query in epochs[2])
        for query in queries:
            (window,), ((_, first, last),) = query.windows, query.targets
            assert window.text[window.starts[first] : window.ends[last]] == query.example.labels[0].text
    short, longer, whole = (sum(len(query.windows[0]) for query in queries) for queries in epochs)
    assert short < longer < whole
    assert all(query.windows[0].visible_text() == query.example.passage.strip() for query in epochs[2])


def test_every_window_of_a_question_is_cut():
    loader = excerpt_loader([5], distractors={"beside": 1})
    short, whole = ({query.question.id: query for each in loader for query in each["queries"]} for _ in range(2))
    for row in (0, 1):
        lengths = (sum(len(query.windows[row]) for query in each.values()) for each in (short, whole))
        assert next(lengths) < 0.7 * next(lengths)
    for query in short.values():
        ((row, first, last),) = query.targets
        window = query.windows[row]
        assert window.text[window.starts[first] : window.ends[last]] == query.example.labels[0].text


def test_short_epochs_take_turns_through_the_whole_data():
    sampler = {"type": "bucket", "batch_size": 5, "sorting_keys": ["passage"]}
    loader = excerpt_loader([5], {"batches_per_epoch": 5, "batch_sampler": sampler})
    first, second, third = ({query.question.id for each in loader for query in each["queries"]} for _ in range(3))
    assert len(first) == len(second) == len(third) == 25 and len(first | second) == 50 and third != first


def test_workers_give_the_same_batches():
    def first_epoch(workers):
        random.seed(0)
        sampler = {"type": "bucket", "batch_size": 16, "sorting_keys": ["passage"]}
        return list(excerpt_loader([20], {"workers": workers, "batch_sampler": sampler}))

    for one, other in zip(first_epoch(0), first_epoch(2), strict=True):
        assert one.keys() == other.keys()
        assert [query.question for query in one["queries"]] == [query.question for query in other["queries"]]
        torch.testing.assert_close(*((*each["question"], *each["passage"]) for each in (one, other)))


def test_a_second_run_in_one_process_counts_only_its_own_minutes(monkeypatch):
    monkeypatch.setattr(CpuTime, "_previous_run_ended", 0.0)
    monkeypatch.setattr("time.process_time", iter([600, 780]).__next__)
    CpuTime("first").on_end(None)
    assert CpuTime("second").state_dict() == {"cpu_minutes": 3}


def test_excerpts_are_refused_for_scoring_since_they_give_the_answer_away():
    with pytest.raises(InputError, match="for training only"):
        excerpt_loader([5], for_training=False)


def test_split_gates_are_four_matrices_to_muon():
    torch.manual_seed(0)
    whole, gradient = torch.nn.Parameter(torch.randn(64, 20)), torch.randn(64, 20)
    gates = [torch.nn.Parameter(each.detach().clone()) for each in whole.chunk(4)]
    for weight, its_gradient in zip([whole, *gates], [gradient, *gradient.chunk(4)], strict=True):
        weight.grad = its_gradient.clone()
    Muon([("lstm.weight_ih_l0", whole)], lr=0.1, split_gates=True).step()
    Muon([("linear.weight", gate) for gate in gates], lr=0.1).step()
    torch.testing.assert_close(whole, torch.cat(gates))


@pytest.mark.parametrize("name", ["match_lstm_squad", "match_lstm_sequence_squad"])
def test_the_quick_recipe_trains_and_keeps_the_last_epoch_though_another_scores_better(name, tmp_path):
    # The loss falls, so by "+loss" the first epoch is the best.
    train(name, tmp_path, quick_on_fixtures(**{"trainer.validation_metric": "+loss"}))
    first, *_, last = json_lines(tmp_path / "cpu_time.jsonl")
    assert last["validation_loss"] < first["validation_loss"] and last["cpu_minutes"] > first["cpu_minutes"]
    assert json.loads((tmp_path / "metrics.json").read_text())["best_validation_loss"] == last["validation_loss"]


@pytest.mark.parametrize("experiment", ["bidaf", "match_lstm", "small"])
def test_bfloat16_gradients_are_fp32_and_near_the_exact_ones(experiment):
    model, gradients = small_model(experiment).float().train(), []
    for enabled in (False, True):
        with bfloat16_products(enabled):
            loss = model(**batch(QUERIES, model.vocab))["loss"]
        gradients.append(torch.cat([each.flatten() for each in torch.autograd.grad(loss, list(model.parameters()))]))
    exact, rounded = gradients
    assert rounded.dtype == torch.float32
    assert 1e-5 < (rounded - exact).norm() / exact.norm() < 0.02


def test_bfloat16_is_used_only_if_native_and_wanted(tmp_path, monkeypatch):
    def weights(native, **settings):
        monkeypatch.setattr(trainer, "has_native_bfloat16", lambda _: native)
        overrides = {"dataset_reader.max_instances": 2, "validation_data_path": None, "trainer.num_epochs": 1}
        train("small", tmp_path, overrides | {f"trainer.{key}": value for key, value in settings.items()}, "--force")
        state = torch.load(next(tmp_path.glob("training_state_*.th")))["optimizer"]["state"]
        return torch.cat([each["exp_avg"].flatten() for each in state.values()])

    in_fp32 = weights(native=False)
    assert torch.equal(weights(native=True, bfloat16=False), in_fp32)
    assert not torch.equal(weights(native=True), in_fp32)
    with pytest.raises(InputError, match="must be true or false"):
        weights(native=True, bfloat16="off")
