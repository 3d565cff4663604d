"""How much a mean score depends on the sample of questions (Efron 1979)."""

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLES = 2_000


def interval(values: ArrayLike) -> tuple[float, float]:
    """The 95% percentile interval of the mean. For a paired interval, give each question's difference."""
    values, chance = np.asarray(values, float), np.random.default_rng(0)
    means = [chance.choice(values, len(values)).mean() for _ in range(_RESAMPLES)]
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)
