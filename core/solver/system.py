"""With its drivers chosen, a group is the system r(x) = 0 in its followers. F is their part of the Jacobian J."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ..model.geometry import Floats, Ints
from .equations import Equations
from .factoring import BlockSolver, Factors

SINGULAR = 1e-6  # a smaller margin is a dead centre

_NEWTON_ROUNDS = 10


class Estimate(NamedTuple):
    """An estimate is a point of the path that the corrector has not seen, as on a bridge."""

    t: float
    x: Floats
    tangent: Floats  # dx/dt


class Solution(NamedTuple):
    t: float
    x: Floats
    tangent: Floats
    factors: Factors


Point = Estimate | Solution


@dataclass(frozen=True, eq=False)
class DrivenSystem:
    """Unknowns that do not follow are at `start + t × velocity`."""

    equations: Equations
    solver: BlockSolver
    followers: Ints  # columns
    start: Floats
    velocity: Floats
    home: Floats  # the pose as it was drawn
    closure: Literal["exact", "tolerant", "any"]  # how far its poses may be from closed
    passes_change_points: bool

    @cached_property
    def following(self) -> Ints:
        """These are the followers' indices among the model's values."""
        return self.equations.values[self.followers]

    @cached_property
    def driver_speed(self) -> float:
        return float(np.abs(self.velocity).max())

    def speed_of(self, tangent: Floats) -> float:
        """Return the largest rate of any unknown in which the equations are curved."""
        return max(map(abs, tangent.take(self.equations.curved).tolist()), default=0.0)

    def closes(self, residuals: Floats) -> bool:
        return self.closure == "any" or self.equations.closes(residuals, self.closure == "exact")

    def tangent(self, factors: Factors) -> Floats:
        """Solve J ẋ = 0 for the followers' rates."""
        return self.velocity + self.solver.correction(factors, self.equations.times(factors.jacobian, self.velocity))

    def solution(self, t: float, x: Floats) -> Solution:
        factors = self.solver.factor(self.equations.evaluate(x)[1])
        return Solution(t, x, self.tangent(factors), factors)

    def placed(self, t: float, guess: Floats) -> Floats:
        """Return the guess with its drivers exactly where they are at `t`."""
        x = self.start + t * self.velocity
        x[self.followers] = guess[self.followers]
        return x

    def corrected(self, t: float, guess: Floats) -> Solution | None:
        """Iterate x ← x − F⁺ r. That is Newton's method, or Gauss-Newton where rounding leaves no exact solution."""
        x, last = self.placed(t, guess), np.inf
        for _ in range(_NEWTON_ROUNDS):
            residuals, jacobian = self.equations.evaluate(x)
            factors = self.solver.factor(jacobian)
            correction = self.solver.correction(factors, residuals)
            size = max(map(abs, correction.tolist()))
            if factors.margin < SINGULAR or not size < last:
                return None
            x += correction
            if size < max(5e-6 * factors.margin, 1e-9, 1e-14 * abs(t) * self.driver_speed):  # its square is left
                is_closed = self.closes(residuals + self.equations.times(jacobian, correction))
                return Solution(t, x, self.tangent(factors), factors) if is_closed else None
            last = size
        return None

    def derivatives(self, x: Floats) -> tuple[Floats, Floats]:
        """Return dx/dt and d²x/dt², from J ẋ = 0 and J ẍ = −J̇ ẋ."""
        _, _, tangent, factors = self.solution(0.0, x)
        return tangent, self.solver.correction(factors, self.equations.bias_acceleration(x, tangent))
