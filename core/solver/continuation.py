"""Predictor-corrector continuation follows one group along a line of its drivers, and never changes branch.

Each step predicts along the tangent, and corrects by Newton's method. It is kept only if ‖F⁺ (F′ − F)‖ < 1, for then
no matrix between F and F′ is singular, and branches part only where one is.
"""

from bisect import bisect_right
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from ...base import limits
from ...base.issues import UserError
from ...base.progress import Progress
from ..kinematics import rotations
from ..model.geometry import Floats
from . import change_points
from .bounds import FollowerLimits
from .change_points import Bridge
from .factoring import relative_change
from .system import SINGULAR, DrivenSystem, Estimate, Point, Solution

# Steps and corrections are in scaled units.
LONGEST_STEP = 0.25
_LONGEST_CAM_STEP = 0.05
_SHORTEST_STEP = 1e-7
_SHORTEST_ESCAPE = 1e-10  # the first steps away from a dead centre are shorter than the last ones towards it
_SHORTEST_CUT = 1e-15
_STEPS_ON_A_BRIDGE = 4
_LARGEST_CHANGE = 0.7  # of F over a step, relative to itself
_USUAL_CHANGE = 0.55
_NEARLY_SINGULAR = 3e-3  # a stop with a smaller margin is a dead centre
_NOTICEABLE = 0.05  # of the largest share in a freed motion
_SAME_POSE_RAD = 0.1


class Termination(NamedTuple):
    status: Literal["limit", "dead_centre", "unreachable"]
    values: list[int]  # the one on its limit, or those that could move with the drivers still
    is_change_point: bool = False


class Continuation:
    def __init__(self, system: DrivenSystem, bounds: Floats | None = None) -> None:
        """`bounds` is (2, columns), scaled; only the followers' are looked at."""
        self.system = system
        self.termination: Termination | None = None
        self.history: list[tuple[float, Floats]] = [(0.0, system.start)]
        self._limits = FollowerLimits.among(system, bounds)
        self._longest = _LONGEST_CAM_STEP if system.equations.cams else LONGEST_STEP
        # A lobe can be skipped only if nothing hangs on it: no limit, and nothing else that is not linear.
        is_lone_cam = len(system.equations.cams) == 1 and not (self._limits or len(system.equations.chain.values))
        self._cams = () if is_lone_cam else system.equations.cams
        self._balls = system.equations.ball_columns
        if len(self._balls):
            self._balls = self._balls[np.isin(self._balls, system.followers).all(axis=1)]
        self._here: Point = Estimate(0.0, system.start, system.velocity)
        self._step_t = self._cut = np.inf  # the longest step of t that the equations allow, and that the limits do
        self._near_margin = change_points.near_margin(system)
        self._bridges: list[Bridge] = []  # those that it has set foot on
        self._ahead: Bridge | None = None  # the one that it is on, or about to reach
        self._last_safe = np.inf  # where it stops on that
        self._searched = (np.inf, -np.inf)  # no bridge is looked for above this margin, until past this t
        self._has_started = False

    @property
    def t(self) -> float:
        return self._here.t

    def advance(self, goal: float, progress: Progress | None = None) -> bool:
        """Go on to `goal`. If that fails, stay at the last good pose and set `termination`."""
        if not self.approach(goal, limits.SOLVER_STEPS, progress):
            raise too_far(limits.SOLVER_STEPS)
        return self.termination is None

    def approach(self, goal: float, most_steps: int, progress: Progress | None = None) -> bool:
        """Go towards `goal`, and say whether it was reached, or a stop was, within so many steps."""
        if not self.system.driver_speed:
            return True
        if goal > 0 and not self._has_started:
            self._start()
        for _ in range(most_steps):
            if self.t >= goal or self.termination:
                return True
            if progress:
                progress.raise_if_cancelled()
            self._step(goal)
        return False

    def at(self, t: float) -> Floats:
        """Return the unknowns at any t that has been passed. It changes nothing, so any thread may ask."""
        before, x = self.history[max(bisect_right(self.history, t, key=lambda passed: passed[0]) - 1, 0)]
        if before >= t:
            return x
        if bridge := self._bridge_at(t):
            return bridge.at(t).x
        rest = Continuation(self.system)
        rest._here, rest._has_started, rest._near_margin = self.system.solution(before, x), True, 0.0
        rest.advance(t)
        return rest._here.x

    def derivatives(self, t: float) -> tuple[Floats, Floats]:
        """Return dx/dt and d²x/dt² at any t that has been passed."""
        if bridge := self._bridge_at(t):
            return bridge.at(t).tangent, bridge.acceleration(t)
        return self.system.derivatives(self.at(t))

    def _bridge_at(self, t: float) -> Bridge | None:
        return next((bridge for bridge in reversed(self._bridges) if bridge.start.t <= t < bridge.end.t), None)

    def _start(self) -> None:
        system, self._has_started = self.system, True
        self._here = here = system.solution(0.0, system.start)
        if not change_points.is_ambiguous(system, here):
            return
        heading = self._heading_from_home() if system.passes_change_points else None
        heading = change_points.straightest_heading(system, here) if heading is None else heading
        bridge = None if heading is None else change_points.find_bridge(system, Estimate(0.0, here.x, heading), 0.0)
        if bridge and system.passes_change_points:
            self._ahead = bridge
        else:
            self.termination = self._diagnose(here.x, bridge is not None)

    def _heading_from_home(self) -> Floats | None:
        """A pose on a change point is on both branches. Return the tangent of the one that leads there from home."""
        system = self.system
        velocity = system.start - system.home
        velocity[system.followers] = 0
        if np.abs(velocity).max() < SINGULAR:
            return None
        lead_in = Continuation(replace(system, start=system.home, velocity=velocity))
        bridge = lead_in._bridge_at(1.0) if lead_in.advance(1.0) else None
        if bridge is None or np.abs(np.sin((lead_in.at(1.0) - system.start) / 2)).max() > _SAME_POSE_RAD:
            return None
        return (system.tangent(bridge.start.factors) + system.tangent(bridge.end.factors)) / 2

    def _finds_bridge(self, here: Solution, there: Solution | None) -> bool:
        """Look for one if F is nearly singular. A move may start past the middle of one."""
        system, margin = self.system, here.factors.margin
        if self._ahead or margin >= self._near_margin or (margin > self._searched[0] and here.t <= self._searched[1]):
            return False
        if (crossing := change_points.singular_at(system, here, there, may_be_behind=not here.t)) is None:
            return False
        self._searched = (margin / 2, crossing)
        bridge = change_points.find_bridge(system, here, crossing)
        if bridge and bridge.end.t > here.t:
            self._ahead, self._last_safe = bridge, np.inf if system.passes_change_points else bridge.last_safe(here)
        return self._ahead is not None

    def _step(self, goal: float) -> None:
        here = self._here
        if self._ahead and here.t >= self._ahead.start.t:
            self._step_on(self._ahead, goal)
        else:
            assert isinstance(here, Solution)
            self._step_from(here, min(goal, self._ahead.start.t) if self._ahead else goal)

    def _step_from(self, here: Solution, goal: float) -> None:
        system = self.system
        speed = system.speed_of(here.tangent)
        step_t = min(self._step_t, self._longest / speed if speed else np.inf)
        t = min(goal, here.t + min(step_t, self._room()))
        if t <= here.t or here.factors.margin < SINGULAR:  # the first, if t has run out of digits
            self.termination = self._diagnose(here.x)
            return
        taken = t - here.t
        there = system.corrected(t, here.x + taken * here.tangent)
        change = relative_change(here.factors, there.factors, _USUAL_CHANGE / 2) if there else np.inf
        if self._finds_bridge(here, there):
            return
        is_tiny = t < goal and self._step_t * system.driver_speed < _SHORTEST_STEP
        if there is None or change >= _LARGEST_CHANGE:  # it may be on another branch
            self._step_t = taken / 2
            if self._step_t * system.driver_speed < _SHORTEST_ESCAPE:
                self.termination = self._diagnose(here.x)
        elif self._is_within_limits(there):
            if is_tiny and there.factors.margin < 1.01 * here.factors.margin < _NEARLY_SINGULAR:
                self.termination = self._diagnose(here.x)  # such a step is worth taking only away from a dead centre
                return
            self._accept(there)
            self._step_t = taken * _USUAL_CHANGE / change if change > _USUAL_CHANGE / 2 else max(step_t, 2 * taken)

    def _step_on(self, bridge: Bridge, goal: float) -> None:
        if bridge not in self._bridges[-1:]:
            self._bridges.append(bridge)
            self._here = bridge.at(self.t)
        if self.t >= self._last_safe:
            self.termination = self._diagnose(bridge.at(bridge.crossing or self.t).x, is_change_point=True)
            return
        step_t = min((bridge.end.t - bridge.start.t) / _STEPS_ON_A_BRIDGE, self._room())
        t = min(goal, bridge.end.t, self._last_safe, max(self.t + step_t, np.nextafter(self.t, np.inf)))
        there = bridge.end if t == bridge.end.t else bridge.at(t)
        if self._is_within_limits(there):
            self._accept(there)
            if there is bridge.end:
                self._ahead, self._step_t, self._searched = None, np.inf, (np.inf, -np.inf)

    def _room(self) -> float:
        """Return how far t can go before a follower meets a limit, a cam's lift turns back, or a path bends."""
        room = min(self._cut, self._limits.room(self._here)) if self._limits else np.inf
        units, (_, x, tangent, *_) = self.system.equations.units, self._here
        for cam, source, _ in self._cams:
            if rate := tangent[source] * units[source]:
                room = min(room, cam.turning_points.distance_deg(x[source] * units[source], rate > 0) / abs(rate))
        chain = self.system.equations.chain
        for guide, _, column, *_ in chain.guided:
            if rate := float(tangent[value := int(chain.values[column])]) * guide.pace:
                room = min(room, guide.path.clear_run(guide.distance(x[value]), rate > 0, LONGEST_STEP) / abs(rate))
        return float(room)

    def _is_within_limits(self, there: Point) -> bool:
        """If the step is not, the next one is cut short, or the motion ends on the limit."""
        if self._limits is None or (share := self._limits.allowed_share(self._here, there)) == 1:
            return True
        self._cut = (there.t - self.t) * share
        if self.t + self._cut / 16 <= self.t or self._cut * self.system.driver_speed < _SHORTEST_CUT:
            self.termination = Termination("limit", [int(self.system.equations.values[self._limits.blocking])])
        return False

    def _accept(self, point: Point) -> None:
        if len(self._balls) and (np.linalg.norm(point.x[self._balls], axis=1) > np.pi).any() and not self._ahead:
            point.x[self._balls] = rotations.rewrapped(point.x[self._balls])
            point = self.system.solution(point.t, point.x)
        self._here, self._cut = point, 2 * self._cut
        self.history.append((point.t, point.x))

    def _diagnose(self, x: Floats, is_change_point: bool = False) -> Termination:
        solver, factors = self.system.solver, self.system.solution(self.t, x).factors
        margin = max(_NEARLY_SINGULAR, 2 * factors.margin if is_change_point or not self.t else 0)
        moving = set()
        for direction in solver.weak_directions(factors, min(margin, max(self._near_margin, _NEARLY_SINGULAR))):
            for motion in (direction, solver.substituted(factors, direction)):
                moving.update(
                    self.system.equations.values[np.abs(motion) > _NOTICEABLE * np.abs(motion).max()].tolist()
                )
        return Termination("dead_centre" if moving else "unreachable", sorted(moving), is_change_point)


def too_far(most_steps: int) -> UserError:
    message = f"The move would take more than the limit of {most_steps:,} solver steps."
    return UserError("bad_argument", message, "Ask for fewer turns.")
