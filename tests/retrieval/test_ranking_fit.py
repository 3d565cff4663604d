"""The small networks that give a passage its relevance and an answer its score."""

import random

import pytest

from bidaf_plugin.retrieval.ranking import chance, stored_weights
from recipes.fitting import Case
from recipes.monotone import EITHER, RISING, fit_network


def test_a_network_is_a_logistic_regression_with_hidden_units_added():
    network = [{"bias": -1.0, "a": 0.5}, {"bias": 2.0, "b": -1.0, "output": 3.0}]
    # The unit is at sigmoid(0), so the sum is -1 + 0.5 + 3 / 2 = 1.
    assert chance(network, {"a": 1, "b": 2}) == pytest.approx(0.7310586)


def test_the_fit_learns_that_either_sign_is_enough_which_no_sum_can_say():
    draw = random.Random(0)
    points = [{"a": draw.uniform(-3, 3), "b": draw.uniform(-3, 3)} for _ in range(400)]
    network = fit_network([[Case(each, max(each.values()) > 1)] for each in points], {"a": RISING, "b": RISING})
    one, other, neither = (chance(network, {"a": a, "b": b}) for a, b in ((2, -3), (-3, 2), (0, 0)))
    assert min(one, other) > 0.8 and neither < 0.2


@pytest.mark.parametrize(("direction", "falls"), [(EITHER, True), (RISING, False)])
def test_the_fit_keeps_to_a_direction_against_the_data(direction, falls):
    network = fit_network([[Case({"a": a}, a < 10)] for a in range(20)], {"a": direction})
    assert (chance(network, {"a": 19}) < chance(network, {"a": 0})) == falls


@pytest.mark.parametrize("stage", [each for each in stored_weights() if not each.startswith("order")])
def test_a_better_sign_never_lowers_a_bundled_chance(stage):
    draw, network = random.Random(0), stored_weights()[stage]
    for _ in range(100):
        features = {name: draw.uniform(-2, 2) for name in network[0] if name != "bias"}
        for name, step in (("order", 1), ("lead", 1), ("relevance", 1), ("confidence", 1), ("unknown codes", -1)):
            assert chance(network, features | {name: features.get(name, 0) + step}) >= chance(network, features)
