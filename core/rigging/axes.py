"""A face or an edge stands for an axis, and suggests a kind of joint."""

from typing import NamedTuple

import numpy as np

from ...sidecar.mech.fields import Line, Vector
from ...sidecar.mech.kinds import KindName
from ..measuring.figures import Figure
from ..model.geometry import Floats

_FEWEST_ON_A_RIM = 12


class Suggestion(NamedTuple):
    axis: Line
    kind: KindName


def suggest_joint(figure: Figure) -> Suggestion | None:
    """Return the joint that a face or an edge suggests, or None if it is free-form.

    Parallel axes all come out pointing one way, as couplings expect.
    """
    feature = figure.feature
    if feature.kind == "sphere":
        return Suggestion(Line(plain(feature.origin)), "spherical")
    if not feature.direction.any():
        return None
    direction = upward(feature.direction)
    if figure.is_round:  # a cylinder's own origin may be far from its face
        origin = feature.origin + ((feature.centroid - feature.origin) @ direction) * direction
    else:
        origin = feature.centroid
    turns = figure.is_round or (feature.kind == "plane" and _is_disc(figure))
    return Suggestion(Line(plain(origin), plain(direction, 11)), "revolute" if turns else "slider")


def upward(direction: Floats) -> Floats:
    """Return the direction or its opposite, whichever has its largest coordinate positive."""
    return direction * np.sign(direction[np.abs(direction).round(6).argmax()])


def flipped(axis: Line) -> Line:
    return Line(axis.origin, plain(np.negative(axis.dir), 15)) if axis.dir else axis


def plain(vector: Floats, decimals: int = 9) -> Vector:
    """Round off the kernel's noise, so that a file says 15 and not 14.999999999999998."""
    x, y, z = (round(float(number), decimals) + 0.0 for number in vector)
    return x, y, z


def _is_disc(figure: Figure) -> bool:
    radii = np.linalg.norm(figure.points - figure.feature.centroid, axis=1)
    return int((radii > 0.9999 * radii.max()).sum()) >= _FEWEST_ON_A_RIM
