"""A group's followers stay within their limits, at the ends of each step and in between."""

from typing import Self

import numpy as np

from ..model.geometry import Floats, Ints
from .system import DrivenSystem, Point

ON_LIMIT = 1e-8  # degrees or mm

_SIDES = np.array([[-1.0], [1.0]])


class FollowerLimits:
    """A follower that starts outside its limits may move only towards them."""

    def __init__(self, columns: Ints, bounds: Floats, tolerance: Floats) -> None:
        self._columns, self._bounds, self._tolerance = columns, bounds, tolerance
        self.blocking = -1  # the column that last cut a step short

    @classmethod
    def among(cls, system: DrivenSystem, bounds: Floats | None) -> Self | None:
        if bounds is None:
            return None
        columns = system.followers[np.isfinite(bounds[0, system.followers])]
        return cls(columns, bounds[:, columns], ON_LIMIT / system.equations.units[columns]) if len(columns) else None

    def room(self, here: Point) -> float:
        """Return how far t can go before the tangent meets a limit that is not yet reached."""
        gaps, speeds = self._gaps(here), self._outward(here)
        nearing = (gaps > self._tolerance) & (speeds > 0)
        return float((gaps[nearing] / speeds[nearing]).min(initial=np.inf))

    def allowed_share(self, here: Point, there: Point) -> float:
        """Return 1 if the step keeps within the limits; else how much of it to try next, which is 0 on a stop."""
        gaps, before, after = self._gaps(here), self._outward(here), self._outward(there)
        moved, taken = _SIDES * (there.x - here.x)[self._columns], there.t - here.t
        # A value that turns back within the step goes no further than where its two tangents meet.
        turns = (before > 0) & (after < 0)
        peaks = before * (moved - after * taken) / np.where(turns, before - after, 1)
        furthest = np.where(turns, np.maximum(peaks, moved), moved)
        over = furthest > gaps + self._tolerance
        if not over.any():
            return 1.0
        is_stopped = (gaps <= self._tolerance) & (before > 0) & ~turns
        by_secant = np.where(turns | (gaps <= self._tolerance), 0.5, gaps / np.where(over, furthest, 1))
        shares = np.where(over, np.where(is_stopped, 0, np.minimum(by_secant, 0.999)), 1)
        self.blocking = int(self._columns[shares.min(axis=0).argmin()])
        return float(shares.min())

    def _gaps(self, point: Point) -> Floats:
        """Return (2, n): the room to the lower and to the upper limit."""
        return np.maximum(_SIDES * (self._bounds - point.x[self._columns]), 0)

    def _outward(self, point: Point) -> Floats:
        return _SIDES * point.tangent[self._columns]
