"""Predictor-corrector continuation follows one group along a line of its drivers, and never changes branch."""

from bisect import bisect_right
from typing import Literal, NamedTuple

import numpy as np

from ...base import limits
from ...base.issues import UserError
from ...base.progress import Progress
from ..kinematics import rotations
from ..model.geometry import Floats
from .bounds import FollowerLimits, Solution
from .equations import CLOSED, rank_of
from .system import SINGULAR, DrivenSystem, Factors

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


class Termination(NamedTuple):
    status: Literal["limit", "dead_centre", "unreachable"]
    values: list[int]  # the one on its limit, or those that could move with the drivers still


class Continuation:
    def __init__(
        self, system: DrivenSystem, bounds: Floats | None = None, start: tuple[float, Floats] | None = None
    ) -> None:
        """`bounds` is (2, columns), scaled; only the followers' are looked at."""
        self.system, self.termination = system, None
        equations = system.equations
        self._driver_speed = float(np.abs(system.velocity).max())
        self._curved = np.flatnonzero(equations.is_curved)
        self._longest = _LONGEST_CAM_STEP if equations.cams else LONGEST_STEP
        self._balls = equations.chain.ball_columns
        if len(self._balls):
            self._balls = self._balls[np.isin(self._balls, system.followers).all(axis=1)]
        self._bounds = FollowerLimits.among(system, bounds)
        self._here = self._solution(*(start or (0.0, system.start)))
        self._history = [(self._here.t, self._here.x)]
        self._step_t = self._cut = np.inf  # the longest step of t that the equations allow, and that the limits do

    @property
    def t(self) -> float:
        return self._here.t

    def advance(self, goal: float, progress: Progress | None = None) -> bool:
        """Go on to `goal`. If that fails, stay at the last good pose and set `termination`."""
        if not self.system.is_moving:
            return True
        for _ in range(limits.SOLVER_STEPS):
            if self.t >= goal or self.termination:
                return self.termination is None
            if progress:
                progress.raise_if_cancelled()
            self._step(goal)
        raise too_far(limits.SOLVER_STEPS)

    def at(self, t: float) -> Floats:
        """Return the unknowns at any t that has been passed. It changes nothing, so any thread may ask."""
        before, x = self._history[max(bisect_right(self._history, t, key=lambda passed: passed[0]) - 1, 0)]
        if before >= t:
            return x
        rest = Continuation(self.system, start=(before, x))
        rest.advance(t)
        return rest._here.x

    def _step(self, goal: float) -> None:
        here, bounds = self._here, self._bounds
        if here.factors.margin < SINGULAR:
            self.termination = self._diagnose()
            return
        speed = max(map(abs, here.tangent[self._curved].tolist()), default=0.0)
        step_t = min(self._step_t, self._longest / speed if speed else np.inf)
        t = min(goal, here.t + min(step_t, self._cut, bounds.room(here) if bounds else np.inf))
        if t <= here.t:  # t has run out of digits
            self.termination = self._diagnose()
            return
        there, taken = self._predict_and_correct(t), t - here.t
        change = _change(here.factors, there.factors) if there else np.inf
        if there is None or change >= _LARGEST_CHANGE:  # it may be on another branch
            self._step_t = taken / 2
            if self._step_t * self._driver_speed < _SHORTEST_ESCAPE:
                self.termination = self._diagnose()
        elif bounds and (share := bounds.allowed_share(here, there)) < 1:
            self._cut = taken * share
            if here.t + self._cut / 16 <= here.t or self._cut * self._driver_speed < _SHORTEST_CUT:
                self.termination = Termination("limit", [int(self.system.equations.values[bounds.blocking])])
        elif (
            t < goal
            and self._step_t * self._driver_speed < _SHORTEST_STEP
            and there.factors.margin < here.factors.margin * 1.01
        ):
            self.termination = self._diagnose()  # so tiny a step is worth taking only away from a dead centre
        else:
            self._accept(there)
            self._step_t = taken * _USUAL_CHANGE / change if change > _USUAL_CHANGE / 2 else max(step_t, 2 * taken)
            self._cut *= 2

    def _accept(self, solution: Solution) -> None:
        if len(self._balls) and (np.linalg.norm(solution.x[self._balls], axis=1) > np.pi).any():
            solution.x[self._balls] = rotations.rewrapped(solution.x[self._balls])
            solution = self._solution(solution.t, solution.x)
        self._here = solution
        self._history.append((solution.t, solution.x))

    def _solution(self, t: float, x: Floats) -> Solution:
        factors = self.system.factor(self.system.equations.evaluate(x)[1])
        return Solution(t, x, self.system.tangent(factors), factors)

    def _predict_and_correct(self, t: float) -> Solution | None:
        """Predict along the tangent, and correct by Newton's method."""
        system, here = self.system, self._here
        x = system.start + t * system.velocity
        x[system.followers] = (here.x + (t - here.t) * here.tangent)[system.followers]
        last = np.inf
        for _ in range(_NEWTON_ROUNDS):
            residuals, jacobian = system.equations.evaluate(x)
            factors = system.factor(jacobian)
            correction = system.correction(factors, residuals)
            size = max(map(abs, correction.tolist()))
            if factors.margin < SINGULAR or not size < last:
                return None
            x += correction
            if size < max(1e-6 * factors.margin, 1e-9, 1e-14 * t * self._driver_speed):  # its square is left
                is_closed = np.abs(residuals + jacobian @ correction).max() <= CLOSED
                return Solution(t, x, system.tangent(factors), factors) if is_closed else None
            last = size
        return None

    def _diagnose(self) -> Termination:
        system = self.system
        if system.rank:
            _, values, directions = np.linalg.svd(self._here.factors.jacobian[:, system.followers])
            freed = directions[rank_of(values, _NEARLY_SINGULAR) : system.rank]
            if len(freed):
                shares = np.linalg.norm(freed, axis=0)
                moving = system.followers[shares > _NOTICEABLE * shares.max()]
                return Termination("dead_centre", sorted(system.equations.values[moving].tolist()))
        return Termination("unreachable", [])


def _change(before: Factors, after: Factors) -> float:
    """Return how much the followers' Jacobian has changed, relative to itself; if that is little, an upper bound."""
    change = before.inverses @ (after.blocks - before.blocks)
    bound = float(np.linalg.norm(change))
    return bound if bound < _USUAL_CHANGE / 2 else float(np.linalg.svd(change, compute_uv=False).max())


def too_far(most_steps: int) -> UserError:
    message = f"The move would take more than the limit of {most_steps:,} solver steps."
    return UserError("bad_argument", message, "Ask for fewer turns.")
