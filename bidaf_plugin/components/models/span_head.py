"""The head that answers with a start and an end."""

from collections.abc import Callable, Sequence

import torch
from allennlp.common import Lazy
from torch import Tensor

from bidaf_plugin.components.dataset_readers.query import Query
from bidaf_plugin.components.models.head import Head, Outputs, by_query, total
from bidaf_plugin.decoding.answers import SpanDecoder
from bidaf_plugin.nn.interaction import PassageStates
from bidaf_plugin.nn.sequences import without_padding
from bidaf_plugin.nn.span_output import SpanOutput
from bidaf_plugin.text.errors import InputError

# For each query, the weights (K, T) with which its starts and its ends should be chosen.
Teacher = Callable[[Sequence[Query]], list[tuple[Tensor, Tensor]]]
_TEACHER_SHARE = 0.7


@Head.register("span")
class SpanHead(Head):
    """loss = sum of -(log p1[start] + log p2[end]);  answer = argmax of p1[start] * p2[end] over start <= end.

    With logits s and e that is p(i, j) = exp(s_i + e_j) / Z. Z sums over all K windows of a question (shared
    normalisation) and, with `no_answer`, over one more outcome exp(z). The model abstains above `abstain_above`.
    """

    answers_with_spans = True

    def __init__(
        self,
        feature_dim: int,
        state_dim: int,
        output: Lazy[SpanOutput],
        max_answer_tokens: int | None = None,
        no_answer: bool = False,
        abstain_above: float = 0.5,
    ) -> None:
        super().__init__()
        if max_answer_tokens is not None and max_answer_tokens < 1:
            raise InputError("max_answer_tokens must be positive, or null for no limit")
        self.output = output.construct(feature_dim=feature_dim, state_dim=state_dim)
        # An untrained window of a hundred tokens has log Z = 9 or so.
        self.z = torch.nn.Parameter(torch.tensor([7.0])) if no_answer else None
        self.teacher: Teacher | None = None
        self._max_answer_tokens = max_answer_tokens
        self._abstain_above = abstain_above

    def decoder(self) -> SpanDecoder:
        return SpanDecoder(self._max_answer_tokens, None if self.z is None else self.z.item(), self._abstain_above)

    def forward(self, states: PassageStates, queries: Sequence[Query]) -> Outputs:
        all_starts, ends = self.output(states)
        starts = without_padding(all_starts, _own_starts(queries, all_starts))
        start_sums, end_sums = starts.logsumexp(dim=1, keepdim=True), ends.logsumexp(dim=1, keepdim=True)
        taught = self.teacher(queries) if self.teacher and self.training else [None] * len(queries)
        decode = self.decoder()

        outputs: Outputs = {"log_p1": [], "log_p2": [], "answers": []}
        outputs["start_logits"], outputs["end_logits"] = (
            by_query(each.detach(), queries) for each in (all_starts, ends)
        )
        losses = []
        parts = (by_query(each, queries) for each in (starts, ends, start_sums, end_sums))
        for query, lesson, s, e, s_sum, e_sum in zip(queries, taught, *parts, strict=True):
            windows = (s_sum + e_sum)[:, 0]
            log_Z = (windows if self.z is None else torch.cat([windows, self.z])).logsumexp(dim=0)
            if (right := self._right_logit(query, s, e)) is not None:
                if lesson is not None:
                    right = torch.lerp(right, self._taught_logit(lesson[0], lesson[1], s, e), _TEACHER_SHARE)
                losses.append(log_Z - right)
            with torch.no_grad():
                outputs["log_p1"].append((s + e_sum - log_Z).cpu())
                outputs["log_p2"].append((e + s_sum - log_Z).cpu())
            logits = [list(each.detach().cpu().numpy()) for each in (s, e)]
            top_k, longest = query.question.top_k, query.question.max_answer_tokens
            outputs["answers"].append(decode(query.windows, logits[0], logits[1], top_k, longest))
        return {**outputs, "loss": total(losses, starts)}

    def _right_logit(self, query: Query, s: Tensor, e: Tensor) -> Tensor | None:
        if query.targets:
            windows, firsts, lasts = map(list, zip(*query.targets, strict=True))
            return (s[windows, firsts] + e[windows, lasts]).logsumexp(dim=0)
        if query.learnable and self.z is None and self.training:
            raise InputError("the reader gives questions without an answer, so the model's head needs no_answer: true")
        return self.z[0] if query.learnable and self.z is not None else None

    def _taught_logit(self, p1: Tensor, p2: Tensor, s: Tensor, e: Tensor) -> Tensor:
        """The mean of s_i + e_j, or of z, under the teacher's distribution: log Z less this is the cross-entropy."""
        length = p1.shape[1]
        spans = (p1.to(s) * s[:, :length].nan_to_num(neginf=0) + p2.to(e) * e[:, :length].nan_to_num(neginf=0)).sum()
        answerable = float(p1.sum())
        return spans / max(answerable, 1e-9) if self.z is None else spans + (1 - answerable) * self.z[0]


def _own_starts(queries: Sequence[Query], like: Tensor) -> Tensor:
    owned = [window.own_starts for query in queries for window in query.windows]
    bounds = torch.tensor([(each.start, each.stop) for each in owned], device=like.device)
    positions = torch.arange(like.shape[1], device=like.device)
    return (bounds[:, :1] <= positions) & (positions < bounds[:, 1:])
