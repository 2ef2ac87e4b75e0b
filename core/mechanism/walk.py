"""Follows one group along a straight line of its drivers, in steps small enough that it cannot change branch."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ...base import limits
from ...base.issues import UserError
from ...base.progress import Progress
from ..geometry import Floats, Ints
from . import rotations
from .equations import CLOSED, Equations, rank_of

ON_LIMIT = 1e-8  # degrees or mm

# Steps and corrections are in scaled units.
LONGEST_STEP = 0.25
_LONGEST_CAM_STEP = 0.05  # so that a narrow lobe is not stepped over
_SHORTEST_STEP = 1e-7
_SHORTEST_ESCAPE = 1e-10  # the first steps away from a dead centre are shorter than the last ones towards it
_SHORTEST_CUT = 1e-15
_NEWTON_ROUNDS = 8
_LARGEST_CHANGE = 0.7  # of the followers' Jacobian over a step, relative to itself
_SINGULAR = 1e-5
_NEARLY_SINGULAR = 3e-3  # used only to name a stop
_NOTICEABLE = 0.05  # of the largest share in a freed motion


class Halt(NamedTuple):
    status: Literal["limit", "dead_centre", "unreachable"]
    values: list[int]  # the one on its limit, or those that could move with the drivers still


class _Factors(NamedTuple):
    jacobian: Floats
    followers: Floats  # their columns of it
    inverse: Floats
    margin: float  # the smallest singular value that must not vanish, as a share of the largest


class _Station(NamedTuple):
    t: float
    x: Floats
    tangent: Floats  # dx/dt
    factors: _Factors


@dataclass(frozen=True, eq=False)
class Course:
    """Unknowns that do not follow are at `start + t × velocity`."""

    equations: Equations
    start: Floats
    velocity: Floats
    followers: Ints  # columns
    rank: int  # what the followers' columns have everywhere but at a dead centre

    @cached_property
    def following(self) -> Ints:
        """The followers' indices among the model's values."""
        return self.equations.values[self.followers]

    @cached_property
    def is_moving(self) -> bool:
        return bool(self.velocity.any())

    def rates(self, x: Floats, speed: float, acceleration: float) -> tuple[Floats, Floats]:
        """Return the first and second derivatives of `x`, given those of t."""
        factors = self.factor(self.equations.evaluate(x)[1])
        tangent = self.tangent(factors)
        accelerations = tangent * acceleration
        accelerations[self.followers] -= factors.inverse @ self.equations.drift(x, tangent * speed)
        return tangent * speed, accelerations

    def tangent(self, factors: _Factors) -> Floats:
        tangent = self.velocity.copy()
        tangent[self.followers] = -factors.inverse @ (factors.jacobian @ self.velocity)
        return tangent

    def factor(self, jacobian: Floats) -> _Factors:
        followers = jacobian.take(self.followers, axis=1)
        if not self.rank:
            return _Factors(jacobian, followers, np.zeros(followers.T.shape), 1.0)
        left, values, right = np.linalg.svd(followers, full_matrices=False)
        rank = min(self.rank, len(values))
        margin = float(values[rank - 1]) / max(float(values[0]), 1.0)
        if margin < _SINGULAR:
            rank = min(rank, rank_of(values))
        return _Factors(jacobian, followers, (right[:rank].T / values[:rank]) @ left[:, :rank].T, margin)


class Walk:
    def __init__(self, course: Course, bounds: Floats | None = None, start: tuple[float, Floats] | None = None) -> None:
        """`bounds` is (2, columns), scaled; only the followers' are looked at."""
        self.course, self.halt = course, None
        equations = course.equations
        self._pace = float(np.abs(course.velocity).max())
        self._curved = np.flatnonzero(equations.is_curved)
        self._longest = _LONGEST_CAM_STEP if equations.cams else LONGEST_STEP
        self._balls = equations.chain.ball_columns
        if len(self._balls):
            self._balls = self._balls[np.isin(self._balls, course.followers).all(axis=1)]
        self._stops = _Stops.among(course, bounds)
        self._here = self._station(*(start or (0.0, course.start)))
        self._passed = [(self._here.t, self._here.x)]
        self._stride = self._cut = np.inf  # the longest step of t that the equations allow, and that the limits do

    @property
    def t(self) -> float:
        return self._here.t

    def advance(self, goal: float, progress: Progress | None = None) -> bool:
        """Go on to `goal`. If that fails, stay at the last good pose and set `halt`."""
        if not self.course.is_moving:
            return True
        for _ in range(limits.SOLVER_STEPS):
            if self.t >= goal or self.halt:
                return self.halt is None
            if progress:
                progress.raise_if_cancelled()
            self._step(goal)
        raise too_far(limits.SOLVER_STEPS)

    def at(self, t: float) -> Floats:
        """Return the unknowns at any t that has been passed. It changes nothing, so any thread may ask."""
        before, x = self._passed[max(bisect_right(self._passed, t, key=lambda passed: passed[0]) - 1, 0)]
        if before >= t:
            return x
        detour = Walk(self.course, start=(before, x))
        detour.advance(t)
        return detour._here.x

    def _step(self, goal: float) -> None:
        here, stops = self._here, self._stops
        if here.factors.margin < _SINGULAR:
            self.halt = self._diagnose()
            return
        speed = max(map(abs, here.tangent[self._curved].tolist()), default=0.0)
        stride = min(self._stride, self._longest / speed if speed else np.inf)
        t = min(goal, here.t + min(stride, self._cut, stops.room(here) if stops else np.inf))
        if t <= here.t:  # t has run out of digits
            self.halt = self._diagnose()
            return
        there, taken = self._solve(t), t - here.t
        if there is None:
            self._stride = taken / 2
            if self._stride * self._pace < _SHORTEST_ESCAPE:
                self.halt = self._diagnose()
        elif stops and (share := stops.allowed_share(here, there)) < 1:
            self._cut = taken * share
            if here.t + self._cut / 16 <= here.t or self._cut * self._pace < _SHORTEST_CUT:
                self.halt = Halt("limit", [int(self.course.equations.values[stops.blocking])])
        elif (
            t < goal
            and self._stride * self._pace < _SHORTEST_STEP
            and there.factors.margin < here.factors.margin * 1.01
        ):
            self.halt = self._diagnose()  # so tiny a step is worth taking only away from a dead centre
        else:
            self._arrive(there)
            self._stride, self._cut = max(stride, 2 * taken), 2 * self._cut

    def _arrive(self, station: _Station) -> None:
        if len(self._balls) and (np.linalg.norm(station.x[self._balls], axis=1) > np.pi).any():
            station.x[self._balls] = rotations.rewrapped(station.x[self._balls])
            station = self._station(station.t, station.x)
        self._here = station
        self._passed.append((station.t, station.x))

    def _station(self, t: float, x: Floats) -> _Station:
        factors = self.course.factor(self.course.equations.evaluate(x)[1])
        return _Station(t, x, self.course.tangent(factors), factors)

    def _solve(self, t: float) -> _Station | None:
        """Predict along the tangent, and correct by Newton's method. Refuse whatever might be another branch."""
        course, here = self.course, self._here
        x = course.start + t * course.velocity
        x[course.followers] = (here.x + (t - here.t) * here.tangent)[course.followers]
        last = np.inf
        for _ in range(_NEWTON_ROUNDS):
            residuals, jacobian = course.equations.evaluate(x)
            factors = course.factor(jacobian)
            correction = factors.inverse @ residuals
            size = max(map(abs, correction.tolist()), default=0.0)
            if factors.margin < _SINGULAR or not size < last:
                return None
            x[course.followers] -= correction
            if size < max(1e-6 * factors.margin, 1e-9, 1e-14 * t * self._pace):  # what is left is near its square
                break
            last = size
        else:
            return None
        if np.abs(residuals - factors.followers @ correction).max() > CLOSED:
            return None
        change = here.factors.inverse @ (factors.followers - here.factors.followers)
        # The first norm is quick, and never below the second.
        if np.linalg.norm(change) >= _LARGEST_CHANGE and np.linalg.norm(change, 2) >= _LARGEST_CHANGE:
            return None
        return _Station(t, x, course.tangent(factors), factors)

    def _diagnose(self) -> Halt:
        course = self.course
        if course.rank:
            _, values, directions = np.linalg.svd(self._here.factors.followers)
            freed = directions[rank_of(values, _NEARLY_SINGULAR) : course.rank]
            if len(freed):
                shares = np.linalg.norm(freed, axis=0)
                moving = course.followers[shares > _NOTICEABLE * shares.max()]
                return Halt("dead_centre", sorted(course.equations.values[moving].tolist()))
        return Halt("unreachable", [])


class _Stops:
    """The limits of the followers. One that starts outside its limits may move only towards them."""

    def __init__(self, columns: Ints, bounds: Floats, slack: Floats) -> None:
        self._columns, self._bounds, self._slack = columns, bounds, slack
        self.blocking = -1  # the column that last cut a step short

    @classmethod
    def among(cls, course: Course, bounds: Floats | None) -> "_Stops | None":
        if bounds is None:
            return None
        columns = course.followers[np.isfinite(bounds[0, course.followers])]
        return cls(columns, bounds[:, columns], ON_LIMIT / course.equations.units[columns]) if len(columns) else None

    def room(self, here: _Station) -> float:
        """Return how far t can go before the tangent meets a limit that is not yet reached."""
        gaps, speeds = self._gaps(here), self._outward(here)
        nearing = (gaps > self._slack) & (speeds > 0)
        return float((gaps[nearing] / speeds[nearing]).min(initial=np.inf))

    def allowed_share(self, here: _Station, there: _Station) -> float:
        """Return 1 if the step keeps within the limits; else how much of it to try next, which is 0 on a stop."""
        gaps, before, after = self._gaps(here), self._outward(here), self._outward(there)
        moved, taken = _SIDES * (there.x - here.x)[self._columns], there.t - here.t
        # A value that turns back within the step goes no further than where its two tangents meet.
        turns = (before > 0) & (after < 0)
        peaks = before * (moved - after * taken) / np.where(turns, before - after, 1)
        furthest = np.where(turns, np.maximum(peaks, moved), moved)
        over = furthest > gaps + self._slack
        if not over.any():
            return 1.0
        is_stopped = (gaps <= self._slack) & (before > 0) & ~turns
        by_secant = np.where(turns | (gaps <= self._slack), 0.5, gaps / np.where(over, furthest, 1))
        shares = np.where(over, np.where(is_stopped, 0, np.minimum(by_secant, 0.999)), 1)
        self.blocking = int(self._columns[shares.min(axis=0).argmin()])
        return float(shares.min())

    def _gaps(self, station: _Station) -> Floats:
        """(2, n): the room to the lower and to the upper limit."""
        return np.maximum(_SIDES * (self._bounds - station.x[self._columns]), 0)

    def _outward(self, station: _Station) -> Floats:
        return _SIDES * station.tangent[self._columns]


_SIDES = np.array([[-1.0], [1.0]])


def too_far(most_steps: int) -> UserError:
    message = f"The move would take more than the limit of {most_steps:,} solver steps."
    return UserError("bad_argument", message, "Ask for fewer turns.")
