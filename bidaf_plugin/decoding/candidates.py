"""Ranked answers where the candidates are given: entities, labels or options."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin.decoding.answers import Answer, pooled, span_answer
from bidaf_plugin.text.windows import Window


def entity_answers(windows: Sequence[Window], p1: Sequence[float], names: Mapping[str, str]) -> list[Answer]:
    """Each window is one mention. An entity's score is the sum over its mentions, and its place is the likeliest's."""
    mentions = [
        span_answer(each, each.own_starts[0], each.own_starts[0], p) for each, p in zip(windows, p1, strict=True)
    ]
    return [answer._replace(details={"name": names.get(answer.text)}) for answer in pooled(mentions)]


def label_answers(labels: Sequence[str], p: NDArray, top_k: int) -> list[Answer]:
    return [Answer(labels[index], float(p[index])) for index in np.argsort(-p, kind="stable")[:top_k]]


def option_answers(options: Sequence[str], p: list[float], top_k: int) -> list[Answer]:
    """The best also carries every option's probability, in the order given."""
    answers = (Answer(option, p[index], details={"option_index": index}) for index, option in enumerate(options))
    best, *others = pooled(list(answers))[:top_k]
    return [best._replace(details={**best.details, "probabilities": p}), *others]
