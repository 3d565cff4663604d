import copy
import threading

import pytest
import torch
from allennlp.nn.util import move_to_device

from bidaf_plugin.components.training.moving_average import RecoverableMovingAverage
from bidaf_plugin.components.training.parallel_step import can_run_in_parallel, parallel_step, split_evenly
from tests.helpers import EXPERIMENTS, QUERIES, TINY, batch, query, small_model, train


def test_the_same_seed_gives_the_same_weights_despite_threads(tiny_archive, tmp_path):
    again = train("bidaf", tmp_path, TINY)
    first, second = (torch.load(path.with_name("best.th")) for path in (tiny_archive, again))
    torch.testing.assert_close(first, second, rtol=0, atol=0)


def test_the_archive_holds_the_moving_average(tiny_archive):
    folder = tiny_archive.parent
    shadows = torch.load(next(folder.glob("training_state_*.th")))["moving_average"]["shadows"]
    raw, archived = torch.load(next(folder.glob("model_state_*.th"))), torch.load(folder / "best.th")
    torch.testing.assert_close(archived, shadows, rtol=0, atol=0)
    assert not torch.equal(raw["head.output.w1.weight"], archived["head.output.w1.weight"])


def test_a_recovered_average_follows_the_live_weights():
    weight = torch.nn.Parameter(torch.tensor([0.0]))
    saved = copy.deepcopy(RecoverableMovingAverage([("w", torch.tensor([2.0]))]).state_dict())
    average = RecoverableMovingAverage([("w", weight)], decay=0.5)
    average.load_state_dict(saved)
    weight.data.fill_(10)
    average.apply()
    average.assign_average_value()
    assert weight.item() == 6


@pytest.mark.parametrize("loader", [{}, {"data_loader.max_instances_in_memory": 60}], ids=["in memory", "streamed"])
def test_training_with_loader_workers(tmp_path, loader):
    archive = train("bidaf", tmp_path, TINY | {"data_loader.num_workers": 2, **loader})
    optimizer = torch.load(next(archive.parent.glob("training_state_*.th")))["optimizer"]
    assert optimizer["state"][0]["step"] == 2


@pytest.mark.parametrize("count, tokens", [(1, 10), (1, 90_000), (60, 600), (60, 24_000), (7, 50_000)])
def test_parts_cover_the_batch_once(count, tokens):
    parts = split_evenly(count, tokens, 5_500)
    assert [index for part in parts for index in part] == list(range(count)) and all(parts)
    assert max(map(len, parts)) == 1 or max(map(len, parts)) * tokens / count < 7_500


def test_a_question_with_no_usable_span_adds_nothing_to_the_loss():
    model = small_model("bidaf").train()
    unplaced = [query("Who?", "Nobody knows.")] * 4
    with_it, without = (model(**batch(queries, model.vocab))["loss"] for queries in (QUERIES + unplaced, QUERIES))
    torch.testing.assert_close(with_it, without)


@pytest.mark.skipif(torch.__version__ < "2", reason="the meta device has too few operators")
@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_the_body_makes_no_tensor_on_another_device(experiment):
    """The meta device stands in for a GPU: it takes the same branches, and refuses to mix with CPU tensors."""
    model = small_model(experiment, "{dropout:: 0.2}").to("meta").train()
    inputs = move_to_device(batch(QUERIES, model.vocab), torch.device("meta"))
    states = model.body(inputs["question"], inputs["passage"])
    states.M.sum().backward()
    assert {parameter.grad.device.type for parameter in model.body.contextual.parameters()} == {"meta"}


def test_a_batch_stays_on_one_thread_while_hooks_or_outside_parts_could_tell():
    """AllenNLP checks the order of the first batch's calls, and two threads' calls mixed up can fail that check."""
    model = small_model("small")
    assert can_run_in_parallel(model)
    model.body.register_forward_hook(lambda *_: None)
    assert not can_run_in_parallel(model)
    assert not can_run_in_parallel(small_model("bidaf", "{contextual:: {type: 'gru', hidden_size: 4}}"))


def test_the_model_itself_starts_no_thread_and_runs_no_backward_pass():
    model, threads = small_model("small").train(), []
    model.head.register_forward_hook(lambda *_: threads.append(threading.current_thread()))
    model.head.output.w1.weight.register_hook(lambda _: threads.append("backward"))
    model(**batch(QUERIES, model.vocab))
    assert threads == [threading.current_thread()]


def test_a_parallel_step_adds_the_regulariser():
    model = small_model("bidaf", "{model+: {regularizer: {regexes: [['w1', {type: 'l2', alpha: 3}]]}}}")
    inputs = batch(QUERIES, model.vocab)
    expected = model(**inputs)["loss"] + 3 * model.head.output.w1.weight.square().sum()
    torch.testing.assert_close(parallel_step(model, inputs)["loss"], expected)


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_no_two_weights_share_a_gradients_memory(experiment):
    """Clipping and accumulating work in place, and would reach such a gradient twice."""
    model = small_model(experiment)
    model(**batch(QUERIES, model.vocab))["loss"].backward()
    addresses = [each.grad.data_ptr() for each in model.parameters() if each.grad is not None]
    assert len(set(addresses)) == len(addresses) > 10
