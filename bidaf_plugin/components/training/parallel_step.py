"""Runs the parts of a training batch in parallel on a CPU.

An LSTM step is too small to share well among threads. Threads that each take a part of the batch through the
forward and the backward pass never wait for each other, and hold only that part's activations.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import accumulate, chain
from typing import Any

import torch
from torch import Tensor

from bidaf_plugin.components.models.single_model import SingleModel, count_learnable, outside_parts
from bidaf_plugin.nn.dropout import dropout_seed
from bidaf_plugin.nn.kernels.products import bfloat16_products, in_bfloat16

_WORKERS = 2


def split_evenly(count: int, tokens: int, part_tokens: int) -> list[range]:
    """`count` questions with `tokens` in all, as a number of parts that keeps every worker busy."""
    workers = min(_WORKERS, torch.get_num_threads())
    parts = min(count, workers * -(-tokens // (workers * part_tokens)))
    return [range(count * part // parts, count * (part + 1) // parts) for part in range(parts)]


def can_run_in_parallel(model: Any) -> bool:
    """Whether the model is on a CPU, and known to give the same result on any thread."""
    if type(model).forward is not SingleModel.forward or next(model.parameters()).device.type != "cpu":
        return False
    # A hook, such as AllenNLP's check of the first batch, would see two threads' calls mixed up.
    # An outside part may keep state, or draw its dropout from a generator that the threads share.
    return not model.body._forward_hooks and next(outside_parts(model), None) is None


def parallel_step(model: Any, batch: dict[str, Any]) -> dict[str, Any]:
    """What the trainer gets from `model(**batch)`, with the parts of the batch run on threads of their own.

    The gradients are taken at once, and `backward()` on the returned loss hands them to the parameters.
    """
    queries, passage = batch["queries"], batch["passage"]
    parameters = [each for each in model.parameters() if each.requires_grad]
    counts = [{name: len(rows) for name, rows in query.texts().items()} for query in queries]
    first_rows = {name: [0, *accumulate(count[name] for count in counts)] for name in counts[0]}
    batch_size, bfloat16 = count_learnable(queries), in_bfloat16()  # The workers do not inherit this thread's context.

    def run(part: range, seed: int) -> tuple[dict[str, Any], Sequence[Tensor | None]]:
        own = {name: batch[name].select(first[part.start], first[part.stop]) for name, first in first_rows.items()}
        own["queries"] = queries[part.start : part.stop]
        with dropout_seed(seed), bfloat16_products(bfloat16):
            outputs = model.loss_and_answers(batch_size=batch_size, **(batch if len(parts) == 1 else batch | own))
        return outputs, torch.autograd.grad(outputs["loss"], parameters, allow_unused=True)

    parts = split_evenly(len(queries), len(passage.rows) * passage.tokens.shape[1], model.body.part_tokens)
    seeds = torch.randint(2**31, (len(parts),)).tolist()
    outputs: list[dict[str, Any]] = []
    gradients: list[Tensor | None] = [None] * len(parameters)
    # Added up as they come, since each part's gradients are as large as the model.
    for of_part, part_gradients in _pool(torch.get_num_threads()).map(run, parts, seeds):
        outputs.append(of_part)
        gradients = list(map(_sum, gradients, part_gradients))
    loss = _KnownGradients.apply(sum(each.pop("loss").detach() for each in outputs), gradients, *parameters)
    joined: dict[str, Any] = {key: list(chain.from_iterable(each[key] for each in outputs)) for key in outputs[0]}
    model.metrics.add(queries, joined)
    if (penalty := model.get_regularization_penalty()) is not None:
        return joined | {"loss": loss + penalty, "reg_loss": penalty}
    return joined | {"loss": loss}


def _sum(total: Tensor | None, gradient: Tensor | None) -> Tensor | None:
    """A part has no gradient for a weight that it did not use."""
    if total is None or gradient is None:
        return gradient if total is None else total
    return total + gradient


class _KnownGradients(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, loss: Tensor, gradients: Sequence[Tensor | None], *parameters: Tensor) -> Tensor:
        ctx.gradients = gradients
        return loss.clone()

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *(None if gradient is None else gradient * d_loss for gradient in ctx.gradients)


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    workers = min(_WORKERS, threads)

    def set_worker_threads() -> None:
        torch.get_num_threads()  # torch sets a thread up at its first call, which would undo the next line.
        torch.set_num_threads(threads // workers)

    return ThreadPoolExecutor(workers, "bidaf-part", set_worker_threads)
