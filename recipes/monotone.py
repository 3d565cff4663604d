"""Fits the small network of `retrieval.ranking.chance`, so that a better sign never gives a lower chance."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize
from torch.nn.functional import binary_cross_entropy_with_logits

from bidaf_plugin.retrieval.ranking import Network
from recipes.fitting import Case

RISING, FALLING, EITHER = (0, None), (None, 0), (None, None)
Direction = tuple[int | None, int | None]
_UNITS = 6
_DECAY = 6e-5
_STEPS = 600
# The decay leaves a unit that is not needed with less output than this.
_UNUSED = 0.02


def fit_network(groups: Sequence[Sequence[Case]], directions: Mapping[str, Direction]) -> Network:
    """Each group is one question's candidates. The chance moves with each feature only in its direction.

    The loss is the labels' cross-entropy, plus that of choosing among a group's candidates if they have a `preference`.
    """
    names, cases = list(directions), [case for group in groups for case in group]
    raw = np.array([[case.features.get(name, 0.0) for name in names] for case in cases])
    centre, spread = raw.mean(axis=0), np.where(raw.std(axis=0) > 0, raw.std(axis=0), 1)
    x = torch.tensor((raw - centre) / spread)
    labels, preferences = torch.tensor([(case.label, case.preference) for case in cases], dtype=x.dtype).T
    group_of = torch.tensor([number for number, group in enumerate(groups) for _ in group])

    def by_group(values: torch.Tensor) -> torch.Tensor:
        return values.new_zeros(len(groups)).index_add(0, group_of, values)

    contested = by_group(preferences) > 0

    def loss(flat: NDArray) -> tuple[float, NDArray]:
        # A row has a unit's output weight, its bias and its weights. The first row is the linear part.
        rows = torch.tensor(flat.reshape(1 + _UNITS, -1), requires_grad=True)
        sums = x @ rows[:, 2:].T + rows[:, 1]
        z = sums[:, 0] + sums[:, 1:].sigmoid() @ rows[1:, 0]
        chosen = by_group(z.exp() * preferences)[contested] / by_group(z.exp())[contested]
        value = binary_cross_entropy_with_logits(z, labels) - chosen.log().sum() / max(1, len(chosen))
        value = value + _DECAY * (rows[:, 2:].square().sum() + rows[:, 0].square().sum() / 4)
        value.backward()
        assert rows.grad is not None
        return value.item(), rows.grad.numpy().ravel()

    start = np.random.default_rng(0).normal(0, 0.5, (1 + _UNITS, 2 + len(names)))
    start[0], start[1:, 0] = 0, 1
    bounds = [RISING, EITHER, *directions.values()] * (1 + _UNITS)
    found = minimize(loss, start.ravel(), jac=True, bounds=bounds, options={"maxiter": _STEPS}).x.reshape(start.shape)
    weights = found[:, 2:] / spread
    rows = np.column_stack([found[:, 1] - weights @ centre, weights, found[:, 0]]).round(3).tolist()
    linear, *units = (dict(zip(("bias", *names, "output"), row, strict=True)) for row in rows)
    del linear["output"]
    return [linear, *(unit for unit in units if unit["output"] > _UNUSED)]
