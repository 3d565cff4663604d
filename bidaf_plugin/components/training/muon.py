"""Muon (Jordan et al. 2024): momentum with orthogonalised updates, which are equally large in every direction."""

import re
from collections import defaultdict
from typing import Any

import torch
from allennlp.training.optimizers import Optimizer
from torch import Tensor

_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
_STEPS = 5
# A matrix narrower than this gains nothing from being orthogonal.
_LEAST_WIDTH = 16
_NEGLIGIBLE = 1e-8
_LSTM_WEIGHT = re.compile(r"\.weight_(ih|hh)")


@Optimizer.register("bidaf-plugin-muon")
class Muon(Optimizer, torch.optim.AdamW):
    """Muon for matrices, scaled to the size of Adam's steps, and AdamW for the rest.

    `split_gates` treats an LSTM's weights as four matrices, one a gate, which takes a quarter of the arithmetic.
    torch's own Muon computes in bfloat16, which most CPUs emulate sixty times slower.
    """

    def __init__(
        self,
        model_parameters: list[tuple[str, Any]],
        lr: float,
        momentum: float = 0.95,
        weight_decay: float = 0.01,
        split_gates: bool = False,
    ) -> None:
        def is_matrix(name: str, weight: Tensor) -> bool:
            return weight.dim() == 2 and min(weight.shape) >= _LEAST_WIDTH and not name.endswith("words.weight")

        groups = [
            {"params": [weight for name, weight in model_parameters if is_matrix(name, weight) == kind], "muon": kind}
            for kind in (False, True)
        ]
        torch.optim.AdamW.__init__(self, groups, lr, (0.9, 0.98), weight_decay=weight_decay, foreach=True)
        self._momentum = momentum
        self._gated = {weight for name, weight in model_parameters if split_gates and _LSTM_WEIGHT.search(name)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for weight_state in state["state"].values():  # On loading, AdamW expects every weight to have a step count.
            weight_state.setdefault("step", torch.tensor(0.0))
        super().__setstate__(state)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        group = self.param_groups[1]
        by_shape = defaultdict(list)
        for weight in (weight for weight in group["params"] if weight.grad is not None):
            mean = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            mean.lerp_(weight.grad, 1 - self._momentum)
            matrices = 4 if weight in self._gated else 1
            direction = weight.grad.lerp(mean, self._momentum)
            for pair in zip(weight.chunk(matrices), direction.chunk(matrices), strict=True):
                by_shape[pair[0].shape].append(pair)
            weight.grad = None  # AdamW skips it.
        for shape, pairs in by_shape.items():
            weights, directions = zip(*pairs, strict=True)
            for weight, direction in zip(weights, orthogonalised(torch.stack(directions)), strict=True):
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(direction, alpha=0.2 * max(shape) ** 0.5 * group["lr"])
        torch.optim.AdamW.step(self)


def orthogonalised(X: Tensor) -> Tensor:
    """X (N, rows, columns) with each singular value moved near 1, by Newton-Schulz iteration."""
    if X.shape[1] > X.shape[2]:
        return orthogonalised(X.mT).mT
    a, b, c = _NEWTON_SCHULZ
    # A dead unit's momentum decays towards zero. Its products would be denormal numbers, which are many times slower.
    X = torch.nn.functional.hardshrink(X / X.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12), _NEGLIGIBLE)
    for _ in range(_STEPS):
        gram = X @ X.mT
        X = torch.baddbmm(X, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), X, beta=a)
    return X
