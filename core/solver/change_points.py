"""A change point is where two branches cross, as when a parallelogram goes flat. A bridge leads straight over one.

Rounding turns the crossing into a hyperbola. Either its two arms part before they meet, and the linkage jams, or they
bend into each other, and it would come out on the other branch unannounced. So the solver does not follow the
equations there. It joins a pose on each side by a cubic, and takes the crossing for real if F changes its orientation
on the way, and the cubic misses by no more than rounding explains.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..model.geometry import Floats
from .assembling import least_squares
from .factoring import spectral_bound
from .system import SINGULAR, DrivenSystem, Estimate, Point, Solution

# Near a crossing the residual is quadratic, so a miss of δ is felt as far away as √δ. These are multiples of that.
_NEAR_MARGIN = 2.5
_LONGEST_HALF_SPAN = 15
_HALF_SPAN_RANGE = (0.05, 1.0)  # scaled, of the first span that is tried
_REACH = (0.6, 1.5)  # in half spans, for short and long steps: a crossing further off is left for a later one
_HALVINGS, _FAILURES = 7, 3
_NEGLIGIBLE_MISS = 1e-9
_DIFFERENCE = 1e-7
_SECANT_ROUNDS = 12
_VANISHED = 0.1
_BLUR = 3  # a pose that misses by δ may be on either branch if its margin is below so many δ
_LARGEST_DRAWN_MARGIN = 0.01
_MOST_FORKS = 16


@dataclass(frozen=True, eq=False)
class Bridge:
    """This is the Hermite cubic between two solutions."""

    system: DrivenSystem
    start: Solution
    end: Solution

    def at(self, t: float) -> Estimate:
        a, b, c, d = self._coefficients
        s = t - self.start.t
        return Estimate(t, self.system.placed(t, a + s * (b + s * (c + s * d))), b + s * (2 * c + 3 * s * d))

    def acceleration(self, t: float) -> Floats:
        return 2 * self._coefficients[2] + 6 * (t - self.start.t) * self._coefficients[3]

    @cached_property
    def crossing(self) -> float | None:
        return self.crossing_after(self.start)

    @cached_property
    def residuals(self) -> Floats:
        """These are the ones at the crossing."""
        return self._residuals(self.start.t if self.crossing is None else self.crossing)

    @cached_property
    def barrier(self) -> Floats:
        """These are the largest residuals on the way, less the part that no branch is free of."""
        system, factors, span = self.system, self.start.factors, self.end.t - self.start.t
        samples = (self.residuals, *(self._residuals(self.start.t + share * span) for share in (0.25, 0.75)))
        in_range = (system.equations.times(factors.jacobian, system.solver.correction(factors, r)) for r in samples)
        return -max(in_range, key=lambda residuals: residuals @ residuals)

    def crossing_after(self, first: Solution) -> float | None:
        """Return the first t at which F has turned singular, which is where an eigenvalue of F_first⁺ F is zero."""

        def least_eigenvalue(jacobian: Floats) -> float:
            return 1 + float(self.system.solver.eigenvalues(first.factors, jacobian).min())

        low, high = first.t, self.end.t
        before, last = (low, 1.0), (high, least_eigenvalue(self.end.factors.jacobian))
        if last[1] >= 0:
            return None
        for _ in range(_SECANT_ROUNDS):
            t = last[0] - last[1] * (last[0] - before[0]) / (last[1] - before[1] or np.inf)
            if abs(t - last[0]) < 1e-8 * (self.end.t - self.start.t):
                break
            t = t if low <= t <= high else (low + high) / 2
            before, last = last, (t, least_eigenvalue(self.system.equations.evaluate(self.at(t).x)[1]))
            low, high = (t, high) if last[1] > 0 else (low, t)
        # With rows to spare, F can swing right round without losing its rank.
        margin = self.system.solution(last[0], self.at(last[0]).x).factors.margin
        return last[0] if margin < _VANISHED * self.end.factors.margin else None

    def last_safe(self, here: Solution) -> float:
        """Return how far it can go short of a crossing, and still show which branch it is on. Past all, infinity."""
        assert self.crossing is not None
        crossing = self.crossing if self.crossing > here.t else self.crossing_after(here)
        if crossing is None:
            return np.inf
        share = min(2 * _blurred_margin(self.residuals) / self.start.factors.margin, 0.5)
        return crossing - share * (self.crossing - self.start.t)

    @cached_property
    def _coefficients(self) -> tuple[Floats, Floats, Floats, Floats]:
        start, end, span = self.start, self.end, self.end.t - self.start.t
        slope = (end.x - start.x) / span
        bends = (
            (3 * slope - 2 * start.tangent - end.tangent) / span,
            (start.tangent + end.tangent - 2 * slope) / span**2,
        )
        return start.x, start.tangent, *bends

    def _residuals(self, t: float) -> Floats:
        return self.system.equations.evaluate(self.at(t).x)[0]


def near_margin(system: DrivenSystem) -> float:
    """Return the margin below which a change point may be near."""
    return _NEAR_MARGIN * system.equations.tolerance.crossing**0.5


def half_span(system: DrivenSystem, tangent: Floats) -> float:
    """Return how far a bridge reaches at most, in t, to each side of its crossing."""
    low, high = _HALF_SPAN_RANGE
    scaled = min(max(_LONGEST_HALF_SPAN * system.equations.tolerance.crossing**0.5, low), high)
    return scaled / (system.speed_of(tangent) or system.driver_speed)


def is_ambiguous(system: DrivenSystem, here: Solution) -> bool:
    """Return whether a pose is too near a singular one to be on any one branch. So is one that was drawn on it."""
    if here.factors.margin >= _BLUR * system.equations.tolerance.closure:
        return False
    margin = _blurred_margin(system.equations.evaluate(here.x)[0])
    if np.abs(here.x - system.home).max() < SINGULAR:
        margin = max(margin, min(system.equations.tolerance.crossing / 2, _LARGEST_DRAWN_MARGIN))
    return here.factors.margin < margin


def singular_at(system: DrivenSystem, here: Solution, there: Solution | None, may_be_behind: bool) -> float | None:
    """Predict where F turns singular, if that is near: at −1/λ from here, for the largest eigenvalue λ of F⁺ dF/dt.

    The step to `there`, if it could be made, bounds λ and rules most poses out at little cost.
    """
    half = half_span(system, here.tangent)
    least_rate = 1 / min(_REACH[1] * half, _REACH[0] * half + 2 * (there.t - here.t) if there else np.inf)
    if there and spectral_bound(here.factors, there.factors) < least_rate * (there.t - here.t):
        return None
    step = _DIFFERENCE / (system.speed_of(here.tangent) or system.driver_speed)
    rates = system.solver.eigenvalues(here.factors, system.equations.evaluate(here.x + step * here.tangent)[1]) / step
    rate = float(rates[np.abs(rates).argmax()] if may_be_behind else rates.min())
    return here.t - 1 / rate if abs(rate) > least_rate else None


def find_bridge(system: DrivenSystem, near: Point, crossing: float) -> Bridge | None:
    """Return the bridge over a change point at about `crossing`, if there is one.

    The span is halved for as long as that lessens the miss. What is then left is the linkage's own, not the cubic's.
    """
    half, failures = half_span(system, near.tangent), 0
    best: Bridge | None = None
    for _ in range(_HALVINGS):
        bridge = _span(system, best or near, crossing, half)
        half /= 2
        if bridge is None or bridge.crossing is None:
            if best or (failures := failures + 1) == _FAILURES:
                break
        elif best and np.linalg.norm(bridge.barrier) > 0.7 * np.linalg.norm(best.barrier):
            break
        else:
            best, crossing = bridge, bridge.crossing
            if np.abs(best.barrier).max() < _NEGLIGIBLE_MISS:
                break
    if best and system.equations.is_crossing(best.barrier):
        return best if system.closure == "any" or system.equations.closes(best.residuals - best.barrier) else None
    return None


def straightest_heading(system: DrivenSystem, here: Solution) -> Floats | None:
    """Return the tangent of the branch that bends least, of those that leave a singular pose.

    That is the one on which a parallelogram stays one. Each block that is singular is tried both ways.
    """
    equations, step = system.equations, half_span(system, system.velocity)
    forks = list(system.solver.weak_directions(here.factors, max(10 * here.factors.margin, near_margin(system) / 10)))
    follows = np.isin(np.arange(len(here.x)), system.followers)
    best, least = system.placed(here.t + step, here.x), np.inf

    def guesses() -> Iterator[Floats]:
        for fork in (*forks, *forks[1:]):  # a block's choice can be spoilt by that of one before it
            yield from (best + way * 3 * step * system.driver_speed * fork for way in (1, -1))

    for guess in guesses() if len(forks) <= _MOST_FORKS else ():
        if equations.is_closed(x := least_squares(equations, guess, follows)):
            # By logarithms, one loop that runs straight counts for more than any bend of the others.
            bend = float(np.log(equations.misses(equations.evaluate(2 * x - here.x)[0]) + SINGULAR).sum())
            best, least = (x, bend) if bend < least else (best, least)
    return (best - here.x) / step if least < np.inf else None


def _span(system: DrivenSystem, guide: Bridge | Point, crossing: float, half: float) -> Bridge | None:
    ends = []
    for t in (crossing + half, crossing - half):
        guess = guide.at(t).x if isinstance(guide, Bridge) else guide.x + (t - guide.t) * guide.tangent
        if (end := system.corrected(t, guess)) is None:
            return None
        ends.append(system.solution(t, end.x))
    return Bridge(system, ends[1], ends[0])


def _blurred_margin(residuals: Floats) -> float:
    return max(SINGULAR, _BLUR * float(np.abs(residuals).max()))
