"""The losses of questions that are answered by a start and an end. They take a whole batch, which a GPU needs.

A batch has R rows, one for each window of each question, and T positions.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor

from bidaf_plugin.components.data.query import Query

_TEACHER_WEIGHT = 0.7
_SELECTION_WEIGHT = 0.3
_NEVER = float("-inf")


def span_loss(task: Any, queries: Sequence[Query], logits: Mapping[str, Tensor]) -> Tensor:
    """-(log p1[start] + log p2[end]) = log Z - (s_start + e_end), with Z as in `SpanTask`.

    Z sums over all of a question's windows (shared normalisation). A question without an answer has the loss
    log Z - z. For one that is `known_answerable`, z is left out of Z.
    """
    s, e, z = logits["start_logits"], logits["end_logits"], logits.get("no_answer_logits")
    may_abstain = [z is not None and not query.known_answerable for query in queries]
    usable = [n for n, query in enumerate(queries) if query.targets or (query.learnable and may_abstain[n])]
    if not usable:
        return s.flatten()[:0]

    def tensor(values: Any) -> Tensor:
        return torch.as_tensor(np.array(values), device=s.device)

    def of_usable(owners: Sequence[int]) -> Tensor:
        return tensor(np.array(usable)[:, None] == np.array(owners, int))

    owns = of_usable([n for n, query in enumerate(queries) for _ in query.windows])
    z = s.new_zeros(len(usable)) if z is None else _where(owns, -z).amax(dim=1).neg()
    may_abstain, is_answerable = tensor([(may_abstain[n], bool(queries[n].targets)) for n in usable]).T
    bounds = tensor([(each.own_starts.start, each.own_starts.stop) for query in queries for each in query.windows])
    positions = torch.arange(s.shape[1], device=s.device)
    s = _where((bounds[:, :1] <= positions) & (positions < bounds[:, 1:]), s)
    by_window = _where(owns, s.logsumexp(dim=1) + e.logsumexp(dim=1))
    log_Z = torch.cat([by_window, _where(may_abstain, z)[:, None]], dim=1).logsumexp(dim=1)

    firsts = _first_rows(queries)
    places = [(n, firsts[n] + window, first, last) for n in usable for window, first, last in queries[n].targets]
    rows, starts, ends = tensor(np.array(places, int).reshape(-1, 4)[:, 1:]).T
    by_place = _where(of_usable([place[0] for place in places]), s[rows, starts] + e[rows, ends])
    gold = torch.cat([by_place, _where(~is_answerable, z)[:, None]], dim=1).logsumexp(dim=1)

    if queries[0].teacher_targets is not None:
        # The mean of s_i + e_j, or of z, under the teacher's distribution. log Z less this is the cross-entropy.
        p1, p2 = tensor(_teacher_probabilities(queries, s.shape)).to(s.dtype)
        spans = (owns * (p1 * s.nan_to_num(neginf=0) + p2 * e.nan_to_num(neginf=0)).sum(dim=1)).sum(dim=1)
        answerable = (owns * p1.sum(dim=1)).sum(dim=1)
        expected = torch.where(may_abstain, spans + (1 - answerable) * z, spans / answerable.clamp(min=1e-30))
        gold = torch.lerp(gold, expected, _TEACHER_WEIGHT)
    return log_Z - gold


def selection_loss(queries: Sequence[Query], r: Tensor) -> Tensor:
    """For a body that drops tokens: the mean of -log softmax(r) over each answer's tokens, summed. r (R, T)."""
    on_answer, is_real = np.zeros(r.shape), np.zeros(r.shape, bool)
    for query, first_row in zip(queries, _first_rows(queries), strict=True):
        for row, length in enumerate(map(len, query.windows), first_row):
            is_real[row, :length] = True
        for window, first, last in query.targets[:1]:
            on_answer[first_row + window, first : last + 1] = 1 / (last + 1 - first)
    log_p = _where(torch.as_tensor(is_real, device=r.device), r).log_softmax(dim=1)
    return -_SELECTION_WEIGHT * (r.new_tensor(on_answer) * log_p.nan_to_num(neginf=0)).sum()


def _where(condition: Tensor, logits: Tensor) -> Tensor:
    return logits.expand(condition.shape).masked_fill(~condition, _NEVER)


def _first_rows(queries: Sequence[Query]) -> list[int]:
    return list(accumulate((len(query.windows) for query in queries[:-1]), initial=0))


def _teacher_probabilities(queries: Sequence[Any], shape: Sequence[int]) -> np.ndarray:
    """p1 and p2, (2, R, T)."""
    padded = np.zeros((2, *shape))
    for side in (0, 1):
        for row, p in enumerate(p for query in queries for p in query.teacher_targets[side]):
            padded[side, row, : len(p)] = p
    return padded
