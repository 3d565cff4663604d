"""How much a mean score depends on the sample of questions (Efron 1979)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_RESAMPLES = 2_000


def interval(values: ArrayLike) -> tuple[float, float]:
    """The 95% percentile interval of the mean. For a paired interval, give `paired_differences`."""
    values, chance = np.asarray(values, float), np.random.default_rng(0)
    means = [chance.choice(values, len(values)).mean() for _ in range(_RESAMPLES)]
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)


def paired_differences(runs: ArrayLike, others: ArrayLike) -> NDArray[np.float64]:
    """For each question, the mean score of `runs` less that of `others`. Both are (runs, questions).

    The interval of these is for these very runs. It does not cover the spread between seeds.
    """
    return np.asarray(runs, float).mean(axis=0) - np.asarray(others, float).mean(axis=0)
