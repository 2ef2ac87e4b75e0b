"""How far a coupling can go."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike


def range_within(geared: Iterable[tuple[ArrayLike, float]]) -> tuple[float, float]:
    """Return the widest range of a value that, times each ratio, stays within the limits given with that ratio."""
    low, high = -math.inf, math.inf
    for limits, ratio in geared:
        if ratio:
            start, end = sorted((np.asarray(limits) / ratio).tolist())
            low, high = max(low, start), min(high, end)
    return low, high
