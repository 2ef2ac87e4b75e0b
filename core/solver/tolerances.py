"""Tolerances say how far a drawn loop may be from the exact one that it stands for. The manual lists them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..kinematics.chain import Element
from ..model.geometry import Floats

PIVOT_MM = 0.01  # how far CAD files put a pivot from where it is meant to be
AXIS_DEG = 0.01  # and an axis
EXACT = 1e-6  # scaled: a smaller residual or singular value is no more than six typed decimals leave

# In a loop of a few millimetres, `PIVOT_MM` would be a real difference of length. There, a pivot is trusted to the
# first share of the loop's size, or to its last decimal if that is coarser, and always to the second share.
_SHARES_OF_A_SMALL_LOOP = (0.002, 0.03)
_LAST_DECIMALS = 2.5


class MissTolerance(NamedTuple):
    """Each tolerance bounds the norm of a condition's scaled residuals."""

    closure: float = EXACT  # a pose that misses by less is closed
    crossing: float = EXACT  # two branches with a smaller miss between them meet at a change point


def tolerance_of(origins_mm: Floats, length_mm: float, tilt_rad: float) -> MissTolerance:
    """Return the tolerance of a loop of this size, whose axes are so far from those of a planar one.

    A pivot that is off by e opens the loop by (R − I) e, which is up to 2 e. A tilted axis does the same to the
    loop's angles and, over the loop's size, to its lengths.
    """
    fine, coarse = _SHARES_OF_A_SMALL_LOOP
    typed = min(_LAST_DECIMALS * _last_decimal(origins_mm) / length_mm, coarse)
    pivot, axis = min(PIVOT_MM / length_mm, max(fine, typed)), min(math.radians(AXIS_DEG), 2 * tilt_rad)
    return MissTolerance(max(2.5 * pivot + 5 * axis, EXACT), max(1.9 * pivot + 2 * axis, EXACT))


def tilt_of(elements: Sequence[Element]) -> float:
    """Return the sine by which the hinges miss being parallel, and the slides being along or across them."""
    hinges = [element.direction for element in elements if element.kind == "turn"]
    normals = [element.guide.normal for element in elements if element.guide]  # a flat curve turns as a hinge does
    hinges += [normal for normal in normals if normal is not None]
    is_snapped = any(
        element.offset is not None and not np.allclose(element.offset[:3, :3], np.eye(3)) for element in elements
    )
    if (
        not hinges
        or is_snapped
        or any(one.kind == "ball" or (one.guide and one.guide.normal is None) for one in elements)
    ):
        return 1.0
    slides = np.reshape([element.direction for element in elements if element.kind == "shift"], (-1, 3))
    sines = np.linalg.norm(np.cross(np.vstack([hinges, slides]), hinges[0]), axis=1)
    sines[len(hinges) :] = np.minimum(sines[len(hinges) :], np.abs(slides @ hinges[0]))
    return float(sines.max())


def _last_decimal(numbers: Floats) -> float:
    """Return the step to which the numbers were rounded, or 0 if they were not."""
    return next((10.0**-places for places in (2, 3, 4) if np.allclose(numbers.round(places), numbers, 0, 1e-11)), 0.0)
