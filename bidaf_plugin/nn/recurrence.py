"""The LSTM recurrence on inputs that are already projected, with its backward pass written out.

torch.nn.LSTM multiplies its input by the weights itself, so it cannot use a cheaper way to that product. Autograd
through a Python loop could, but is several times slower than this. The tests hold it against torch.nn.LSTM.
"""

from typing import Any

import torch
from torch import Tensor


def lstm_recurrence(projected: Tensor, recurrent_weight: Tensor, positions: Tensor) -> Tensor:
    """Runs R LSTMs side by side, each over the positions in an order of its own.

    projected (B, T, R, 4d): W x_t + b for the gates i, f, g, o; recurrent_weight (R, 4d, d);
    positions (T, R, B): the position read at each step. Returns the states h_t, (B, T, R, d).
    """
    batch, length, directions, _ = projected.shape
    sequence = torch.arange(batch, device=projected.device)
    direction = torch.arange(directions, device=projected.device)[:, None]
    order = ((sequence * length + positions) * directions + direction).flatten()
    return _Recurrence.apply(projected, recurrent_weight, order)


def _take(x: Tensor, order: Tensor, *shape: int) -> Tensor:
    return x.reshape(-1, x.shape[-1]).index_select(0, order).view(*shape, -1)


class _Recurrence(torch.autograd.Function):
    """i, f, g, o = sigma, sigma, tanh, sigma of (x_t + W h_(t-1));  c_t = f c_(t-1) + i g;  h_t = o tanh(c_t)."""

    @staticmethod
    def forward(ctx: Any, projected: Tensor, weight: Tensor, order: Tensor) -> Tensor:
        B, T, R, _ = projected.shape
        gates = _take(projected, order, T, R, B)
        states, cells, squashed = (gates.new_empty(T + 1, R, B, weight.shape[2]) for _ in range(3))
        states[0] = cells[0] = 0
        weight_t = weight.transpose(1, 2).contiguous()
        minus_one = gates.new_tensor(-1)

        # tanh(x) = 2 sigma(2x) - 1, since torch's sigmoid is up to four times as fast as its tanh.
        h, c = states.unbind(), cells.unbind()
        for t, (z, i, f, g, o, tanh_c) in enumerate(zip(gates, *gates.chunk(4, dim=3), squashed[1:], strict=True)):
            z.baddbmm_(h[t], weight_t)
            g.add_(g)
            z.sigmoid_()
            torch.add(minus_one, g, alpha=2, out=g)
            torch.mul(f, c[t], out=c[t + 1]).addcmul_(i, g)
            torch.add(c[t + 1], c[t + 1], out=tanh_c).sigmoid_()
            torch.add(minus_one, tanh_c, alpha=2, out=tanh_c)
            torch.mul(o, tanh_c, out=h[t + 1])

        back = order.argsort()
        ctx.save_for_backward(gates, states, cells, squashed, weight, order, back)
        return _take(states[1:], back, B, T, R)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_output: Tensor) -> tuple[Tensor, Tensor, None]:
        gates, states, cells, squashed, weight, order, back = ctx.saved_tensors
        T, R, B, _ = gates.shape
        i, f, g, o = gates.chunk(4, dim=3)

        # What does not depend on later steps is done for all steps at once: dc/dz for i, f, g; dh/dz for o; dh/dc.
        d_gates = torch.empty_like(gates)
        d_i, d_f, d_g, d_o = d_gates.chunk(4, dim=3)
        torch.ops.aten.sigmoid_backward.grad_input(g, i, grad_input=d_i)
        torch.ops.aten.sigmoid_backward.grad_input(cells[:-1], f, grad_input=d_f)
        torch.ops.aten.tanh_backward.grad_input(i, g, grad_input=d_g)
        torch.ops.aten.sigmoid_backward.grad_input(squashed[1:], o, grad_input=d_o)
        dh_dc = torch.ops.aten.tanh_backward(o, squashed[1:])

        d_h = _take(d_output, order, T, R, B).unbind()
        d_c = torch.zeros_like(cells[0])
        d_ifg = d_gates.view(T, R, B, 4, -1)[:, :, :, :3]
        d_c_for_ifg = d_c[:, :, None]
        steps = list(enumerate(zip(d_gates, d_ifg, d_o, dh_dc, f, strict=True)))
        for t, (d_z_t, d_ifg_t, d_o_t, dh_dc_t, f_t) in reversed(steps):
            d_c.addcmul_(d_h[t], dh_dc_t)
            d_ifg_t.mul_(d_c_for_ifg)
            d_o_t.mul_(d_h[t])
            d_c.mul_(f_t)
            if t > 0:
                d_h[t - 1].baddbmm_(d_z_t, weight)

        d_projected = _take(d_gates, back, B, T, R)
        previous_states = _take(states[:-1], back, B * T, R)
        d_weight = d_projected.flatten(0, 1).permute(1, 2, 0) @ previous_states.transpose(0, 1)
        return d_projected, d_weight, None
