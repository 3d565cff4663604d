"""EM and F1 on the answer's text, and allennlp-models' accuracies on its position."""

from collections.abc import Sequence

import numpy as np
import torch
from allennlp.common.util import is_distributed
from allennlp.nn.util import dist_reduce_sum
from torch import Tensor

from bidaf_plugin.components.dataset_readers.spans import Query
from bidaf_plugin.components.models.head import Outputs

_NAMES = ("start_acc", "end_acc", "span_acc", "em", "f1")


class SpanMetrics:
    """Means over every labelled question. A question with no usable span counts as wrong in the accuracies."""

    def __init__(self) -> None:
        self._sums = np.zeros(len(_NAMES) + 1)

    def add(self, queries: Sequence[Query], outputs: Outputs) -> None:
        for index, query in enumerate(queries):
            if query.example is None:
                continue
            best = outputs["answers"][index][0]
            start_right = end_right = span_right = False
            if query.target is not None:
                passage, first, last = query.target
                predicted = best.tokens if best.tokens and best.passage_index == passage else (None, None)
                span_right = predicted == (first, last)
                start_right, end_right = predicted[0] == first, predicted[1] == last
                if "log_p1" in outputs:  # allennlp-models judges p1 and p2 each on its own.
                    start_right = _peak(outputs["log_p1"][index]) == (passage, first)
                    end_right = _peak(outputs["log_p2"][index]) == (passage, last)
            self._sums += (start_right, end_right, span_right, *query.example.score(best.text), 1)

    def get(self, reset: bool) -> dict[str, float]:
        sums = self._sums
        if reset:
            self._sums = np.zeros_like(sums)
            # Once an epoch, because processes with uneven batches would wait for each other for ever.
            if is_distributed():
                sums = np.array([dist_reduce_sum(value) for value in sums.tolist()])
        return dict(zip(_NAMES, (sums[:-1] / max(sums[-1], 1)).tolist(), strict=True))


def _peak(log_p: Tensor) -> tuple[int, int]:
    return divmod(int(torch.argmax(log_p)), log_p.shape[1])
