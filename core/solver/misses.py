"""A loop with equations to spare moves only if its sizes agree. This finds by how much they do not, and what helps."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...base.lengths import joined, phrase
from ...base.wording import listing, quote
from ..kinematics.joints import axes_across
from ..kinematics.rotations import cross
from ..model.geometry import Floats
from .continuation import Continuation
from .equations import Equations
from .system import DrivenSystem
from .tolerances import AXIS_DEG, EXACT, PIVOT_MM

_GROSS = 0.05  # of a loop's size: with such a miss, it was never meant to move
_STRETCHES = 16
_MOST_STEPS = 200  # in a stretch; the best fit of a loop that is firmly locked can only crawl
_MEANT_PARALLEL_DEG = 5.0
_LEFT_OVER = 0.1  # of a miss, by a hinge that frees the loop
_WEAK = 0.05  # a freedom that takes up less of a miss than this share of its own motion is no help


class _Relief(NamedTuple):
    """This is a way to loosen a hinge. Its freedoms are among three turns and three shifts, the axial ones first."""

    freedoms: list[int]
    advice: str


_RELIEFS = (
    _Relief([3], "The hinge {} would free it if it could slide along its axis, as a cylindrical mate does."),
    _Relief([4, 5], "The hinge {} would free it if it could slide across its axis, as a pin in a slot does."),
    _Relief(
        [1, 2], "No hinge would free it by sliding alone, but {} would if it could tilt, as a spherical mate does."
    ),
    _Relief([3, 4, 5], "The hinge {} would free it if it could slide both along and across its axis."),
)


@dataclass(frozen=True, slots=True)
class Miss:
    joints: tuple[str, ...]
    cause: str
    remedy: str
    is_tolerated: bool
    is_gross: bool


def find_miss(system: DrivenSystem, bounds: Floats, names: Sequence[str]) -> Miss | None:
    """Return the worst miss along the system's line, both ways. `names` are the joints of its columns."""
    equations, found = system.equations, []
    tolerances = [one.tolerance.closure for one in equations.conditions]
    for x in _best_fits(replace(system, closure="any"), bounds):
        if (misses := equations.misses(equations.evaluate(x)[0])).max() > EXACT:
            found.append((float((misses / tolerances).max()), x, misses))
        if misses.max() > _GROSS:
            break
    if not found:
        return None
    largest, worst, misses = max(found, key=lambda one: one[0])
    index = int((misses / tolerances).argmax())
    condition, is_loop = equations.conditions[index], equations.loops and index < len(equations.loops.ends)
    joints = tuple(dict.fromkeys(filter(None, (names[column] for column in sorted(condition.columns)))))
    subject = f"The loop of {listing(joints)}" if is_loop else condition.subject[0].upper() + condition.subject[1:]
    extent = "more than" if misses.max() > _GROSS else "up to"
    miss_mm, skew = misses[index] * condition.length_mm, ""
    if is_loop and (tilt := _worst_tilt(equations, system.start, index)):
        skew = f", and the axis of {quote(names[tilt[0]])} is {_rough(tilt[1])}° from parallel to the others"
    miss = phrase(lambda unit: f"{_rough(miss_mm / unit.size_mm)} {unit.name}")
    cause = joined([f"{subject} misses by {extent}", miss, f"as it moves{skew}."])
    if largest <= 1 and system.closure != "exact":
        return Miss(joints, cause, "That is taken for rounding, so it moves as the exact one would.", True, False)
    advice = "Correct"
    wide = [x for share, x, _ in found if share > largest / 3]
    if is_loop and (relief := _relief(system, [wide[0], worst, wide[len(wide) // 2], wide[-1]], index)):
        advice = f"{relief[1].format(quote(names[relief[0]]))} Or correct"
    remedy = phrase(lambda unit: f"{advice} the axes to within {unit.text(PIVOT_MM)} and {AXIS_DEG:g}°.")
    return Miss(joints, cause, remedy, False, bool(misses.max() > _GROSS))


def _best_fits(system: DrivenSystem, bounds: Floats) -> Iterator[Floats]:
    """Yield the poses of least squares along the line, as far as the limits allow. If it ends early, go back too."""
    for velocity in (system.velocity, -system.velocity):
        path, seen = Continuation(replace(system, velocity=velocity), bounds), 0
        moving = np.flatnonzero(velocity)
        reach = min(1.0, ((bounds[:, moving] - system.start[moving]) / velocity[moving]).max(axis=0).min())
        for stretch in range(1, _STRETCHES + 1):
            is_quick = path.approach(reach * stretch / _STRETCHES, _MOST_STEPS)
            yield from (x for _, x in path.history[seen:])
            seen = len(path.history)
            if not is_quick:
                break
        if path.t == 1:
            return


def _places(equations: Equations, loop: int) -> range:
    """Return the loop's columns of the chain."""
    first = sum(len(one.columns) for one in equations.conditions[:loop])
    return range(first, first + len(equations.conditions[loop].columns))


def _is_hinge(equations: Equations, place: int) -> bool:
    return bool(equations.chain.is_angle[place]) and place not in equations.chain.ball_columns


def _worst_tilt(equations: Equations, x: Floats, loop: int) -> tuple[int, float] | None:
    """Return the column of the hinge that is furthest from those that it is nearly parallel to, and the degrees."""
    chain, places = equations.chain, [place for place in _places(equations, loop) if _is_hinge(equations, place)]
    directions = chain.axes(x[chain.values], chain.motions(x[chain.values]))[places, :3, 0]
    angles = np.degrees(np.arcsin(np.linalg.norm(cross(directions[:, None], directions), axis=2).clip(max=1)))
    others = (np.delete(row, own) for own, row in enumerate(angles))
    tilts = [float(np.median(near)) if len(near := row[row < _MEANT_PARALLEL_DEG]) else 0.0 for row in others]
    if max(tilts, default=0) < math.degrees(EXACT):
        return None
    return int(chain.values[places[int(np.argmax(tilts))]]), max(tilts)


def _relief(system: DrivenSystem, poses: Sequence[Floats], loop: int) -> tuple[int, str] | None:
    """Return the column of a hinge that would take up the miss at all these poses if it were looser, and the advice."""
    equations = system.equations
    hinges = [int(equations.chain.values[place]) for place in _places(equations, loop) if _is_hinge(equations, place)]
    left_over = np.max([_left_over(system, x, hinges) for x in poses], axis=0).round(2)
    for relief, shares in zip(_RELIEFS, left_over, strict=True):
        share, column = min(zip(shares, hinges, strict=True), key=lambda one: (one[0], -one[1]), default=(1, 0))
        if share <= _LEFT_OVER:
            return column, relief.advice
    return None


def _left_over(system: DrivenSystem, x: Floats, hinges: Sequence[int]) -> Floats:
    """Return (reliefs, hinges): the share of the miss r that a hinge's further freedoms C do not take up.

    The followers move too, so what counts is the part of C that they cannot cancel: (I − F F⁺) C.
    """
    equations, solver, shares = system.equations, system.solver, np.empty((len(_RELIEFS), len(hinges)))
    residuals, jacobian = equations.evaluate(x)
    factors = solver.factor(jacobian)
    for place, column in enumerate(hinges):
        added = _freedoms_of(equations, x, column, len(residuals))
        added += [equations.times(jacobian, solver.correction(factors, one)) for one in added]
        for number, relief in enumerate(_RELIEFS):
            left, sizes, _ = np.linalg.svd(added[relief.freedoms].T, full_matrices=False)
            helping = left[:, sizes > _WEAK]
            shares[number, place] = np.linalg.norm(residuals - helping @ (helping.T @ residuals))
    return shares / np.linalg.norm(residuals)


def _freedoms_of(equations: Equations, x: Floats, column: int, row_count: int) -> Floats:
    """Return (6, rows): what turns about a hinge's three axes, and shifts along them, do to the loops that it is in."""
    assert equations.loops
    chain, added = equations.chain, np.zeros((6, row_count))
    motions, length_mm = chain.motions(x[chain.values]), 0.0
    for loop, condition in enumerate(equations.conditions[: len(equations.loops.ends)]):
        if column in condition.columns:
            place = _places(equations, loop)[condition.columns.index(column)]
            element, sign, length_mm = chain.element_of[place], chain.signs[place], length_mm or condition.length_mm
            motion = motions[element if sign > 0 else chain.carriers[element]]  # of the hinge's child
            axes = sign * np.array([axis := chain.directions[element], *axes_across(axis)]) @ motion[:3, :3].T
            rows = added[:, 6 * loop : 6 * loop + 6]
            rows[:3, :3], rows[3:, 3:] = axes, axes * length_mm / condition.length_mm
            rows[:3, 3:] = cross(motion[:3, :3] @ chain.origins[element] + motion[:3, 3], axes)
    return added


def _rough(amount: float) -> str:
    return np.format_float_positional(amount, precision=2, fractional=False, trim="-")
