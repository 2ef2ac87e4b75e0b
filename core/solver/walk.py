"""Follows one group along a straight line of its drivers, in steps small enough that it cannot change branch."""

from bisect import bisect_right
from typing import Literal, NamedTuple

import numpy as np

from ...base import limits
from ...base.issues import UserError
from ...base.progress import Progress
from ..kinematics import rotations
from ..model.geometry import Floats
from .bounds import Bounds, Station
from .course import SINGULAR, Course, Factors
from .equations import CLOSED, rank_of

# Steps and corrections are in scaled units.
LONGEST_STEP = 0.25
_LONGEST_CAM_STEP = 0.05  # so that a narrow lobe is not stepped over
_SHORTEST_STEP = 1e-7
_SHORTEST_ESCAPE = 1e-10  # the first steps away from a dead centre are shorter than the last ones towards it
_SHORTEST_CUT = 1e-15
_NEWTON_ROUNDS = 8
_LARGEST_CHANGE = 0.7  # of the followers' Jacobian over a step, relative to itself
_USUAL_CHANGE = 0.55
_NEARLY_SINGULAR = 3e-3  # used only to name a stop
_NOTICEABLE = 0.05  # of the largest share in a freed motion


class Halt(NamedTuple):
    status: Literal["limit", "dead_centre", "unreachable"]
    values: list[int]  # the one on its limit, or those that could move with the drivers still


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
        self._stops = Bounds.among(course, bounds)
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
        if here.factors.margin < SINGULAR:
            self.halt = self._diagnose()
            return
        speed = max(map(abs, here.tangent[self._curved].tolist()), default=0.0)
        stride = min(self._stride, self._longest / speed if speed else np.inf)
        t = min(goal, here.t + min(stride, self._cut, stops.room(here) if stops else np.inf))
        if t <= here.t:  # t has run out of digits
            self.halt = self._diagnose()
            return
        there, taken = self._solve(t), t - here.t
        change = _change(here.factors, there.factors) if there else np.inf
        if there is None or change >= _LARGEST_CHANGE:  # it may be on another branch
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
            self._stride = taken * _USUAL_CHANGE / change if change > _USUAL_CHANGE / 2 else max(stride, 2 * taken)
            self._cut *= 2

    def _arrive(self, station: Station) -> None:
        if len(self._balls) and (np.linalg.norm(station.x[self._balls], axis=1) > np.pi).any():
            station.x[self._balls] = rotations.rewrapped(station.x[self._balls])
            station = self._station(station.t, station.x)
        self._here = station
        self._passed.append((station.t, station.x))

    def _station(self, t: float, x: Floats) -> Station:
        factors = self.course.factor(self.course.equations.evaluate(x)[1])
        return Station(t, x, self.course.tangent(factors), factors)

    def _solve(self, t: float) -> Station | None:
        """Predict along the tangent, and correct by Newton's method."""
        course, here = self.course, self._here
        x = course.start + t * course.velocity
        x[course.followers] = (here.x + (t - here.t) * here.tangent)[course.followers]
        last = np.inf
        for _ in range(_NEWTON_ROUNDS):
            residuals, jacobian = course.equations.evaluate(x)
            factors = course.factor(jacobian)
            correction = course.cancelling(factors, residuals)
            size = max(map(abs, correction.tolist()))
            if factors.margin < SINGULAR or not size < last:
                return None
            x += correction
            if size < max(1e-6 * factors.margin, 1e-9, 1e-14 * t * self._pace):  # what is left is near its square
                is_closed = np.abs(residuals + jacobian @ correction).max() <= CLOSED
                return Station(t, x, course.tangent(factors), factors) if is_closed else None
            last = size
        return None

    def _diagnose(self) -> Halt:
        course = self.course
        if course.rank:
            _, values, directions = np.linalg.svd(self._here.factors.jacobian[:, course.followers])
            freed = directions[rank_of(values, _NEARLY_SINGULAR) : course.rank]
            if len(freed):
                shares = np.linalg.norm(freed, axis=0)
                moving = course.followers[shares > _NOTICEABLE * shares.max()]
                return Halt("dead_centre", sorted(course.equations.values[moving].tolist()))
        return Halt("unreachable", [])


def _change(before: Factors, after: Factors) -> float:
    """Return how much the followers' Jacobian has changed, relative to itself; if that is little, an upper bound."""
    change = before.inverses @ (after.blocks - before.blocks)
    bound = float(np.linalg.norm(change))
    return bound if bound < _USUAL_CHANGE / 2 else float(np.linalg.svd(change, compute_uv=False).max())


def too_far(most_steps: int) -> UserError:
    message = f"The move would take more than the limit of {most_steps:,} solver steps."
    return UserError("bad_argument", message, "Ask for fewer turns.")
