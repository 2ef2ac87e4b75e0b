"""Readings are the numbers that one figure, or two, give without a search."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...base.lengths import unit_named
from ..model.geometry import Floats
from .figures import Figure

Quantity = Literal["length", "area", "volume", "angle"]

_POWERS = {"length": (1, ""), "area": (2, "²"), "volume": (3, "³")}
_PARALLEL = {True: 1e-7, False: 1e-4}  # the sine of the angle, for exact figures and for fitted ones
_BY_CENTRE = ("point", "circle", "ellipse", "sphere")
_BY_AXIS = ("line", "cylinder", "cone", "torus")


@dataclass(frozen=True, slots=True)
class Reading:
    name: str
    value: float | None  # in mm or degrees; None while it is being worked out, and NaN if that failed
    quantity: Quantity = "length"
    is_exact: bool = True

    def text(self, unit: str) -> str:
        if self.value is None or math.isnan(self.value):
            return "…" if self.value is None else "not found"
        number, suffix = number_text(self.value, self.quantity, unit)
        return f"{number}{suffix}{'' if self.is_exact else ' (mesh)'}"


@dataclass(frozen=True, eq=False)
class Dimension:
    """A dimension is the distance from a point on the first figure to a point on the second."""

    name: str
    ends: Floats  # (2, 3)
    is_exact: bool

    @property
    def length_mm(self) -> float:
        return math.dist(*self.ends)

    @property
    def readings(self) -> list[Reading]:
        way = self.ends[1] - self.ends[0]
        parts = [Reading(f"Δ{axis}", abs(part), "length", self.is_exact) for axis, part in zip("XYZ", way, strict=True)]
        return [Reading(self.name, self.length_mm, "length", self.is_exact), *parts]


def number_text(value: float, quantity: Quantity, unit: str) -> tuple[str, str]:
    """Return the digits and the unit that follows them."""
    if quantity == "angle":
        return f"{round(value, 2) + 0.0:.2f}", "°"
    power, sign = _POWERS[quantity]
    name, size_mm = unit_named(unit)
    decimals = 4 if name == "in" else 3 if power == 1 else 2
    value /= size_mm**power
    if power > 1 and 0 < value < 100 * 10**-decimals:  # a small part still gets three figures
        decimals = min(9, 2 - math.floor(math.log10(value)))
    return f"{round(value, decimals) + 0.0:.{decimals}f}".replace("-", "−"), f" {name}{sign}"


def readings_of(figure: Figure) -> list[Reading]:
    """The one that matters most comes first."""
    feature, is_exact, found = figure.feature, figure.is_exact, []
    if feature.radius is not None and feature.kind in ("circle", "cylinder", "sphere"):
        found = [Reading("Diameter", 2 * feature.radius, "length", is_exact)]
        found.insert(0 if figure.is_arc else 1, Reading("Radius", feature.radius, "length", is_exact))
    elif feature.kind in ("torus", "ellipse"):
        found = [Reading("Major radius", feature.radius, "length", is_exact)]
    if figure.pick.kind == "edge":
        found.append(Reading("Length", feature.size, "length", figure.has_exact_size))
    elif figure.pick.kind == "face":
        found.append(Reading("Area", feature.size, "area", figure.has_exact_size))
    if feature.kind in _BY_CENTRE:
        prefix = "" if feature.kind == "point" else "Centre "
        found += [
            Reading(prefix + axis, at, "length", is_exact) for axis, at in zip("XYZ", feature.origin, strict=True)
        ]
    return found


def angle_between(first: Figure, second: Figure) -> Reading | None:
    """Two planes or two lines give the angle of the corner that they make. An axis has no sense: 90° at most."""
    one, other = first.feature, second.feature
    if not (one.direction.any() and other.direction.any()):
        return None
    is_exact = first.is_exact and second.is_exact
    sine, cosine = (
        float(np.linalg.norm(np.cross(one.direction, other.direction))),
        float(one.direction @ other.direction),
    )
    flat = [feature.kind in ("plane", "circle", "ellipse") for feature in (one, other)]
    if flat[0] != flat[1]:
        sine, cosine = abs(cosine), sine
    elif sine > _PARALLEL[is_exact] and one.kind == other.kind == "plane":
        cosine = -cosine
    elif sine > _PARALLEL[is_exact] and one.kind == other.kind == "line":
        senses = np.diag(
            (np.array([one.centroid, other.centroid]) - _closest(first, second)) @ _directions(first, second)
        )
        cosine = cosine * np.sign(senses.prod()) if np.abs(senses).min() > 1e-6 else abs(cosine)
    else:
        cosine = abs(cosine)
    return Reading(
        "Angle", math.degrees(math.atan2(sine, cosine)) if sine > _PARALLEL[is_exact] else 0.0, "angle", is_exact
    )


def span_between(first: Figure, second: Figure) -> Dimension | None:
    """Return the distance between centres, axes and planes, taken as endless.

    There is none where those meet at an angle.
    """
    ranks = [rank for rank in (_rank(first), _rank(second)) if rank is not None]
    if len(ranks) < 2:
        return None
    if is_swapped := ranks[0] > ranks[1]:
        first, second, ranks = second, first, ranks[::-1]
    is_exact, angle = first.is_exact and second.is_exact, angle_between(first, second)
    if ranks[0] and angle and angle.value:
        if ranks != [1, 1] or first.feature.kind == second.feature.kind == "line":
            return None
        ends = _closest(first, second)
    else:
        start = _onto(first, first.spot)
        ends = np.array([start, _onto(second, start)])
    names = {
        "Centre" if rank == 0 else "Axis" for one, rank in zip((first, second), ranks, strict=True) if one.is_round
    }
    name = "Centre to axis" if len(names) == 2 else f"{names.pop()} distance" if names else "Distance"
    return Dimension(name, ends[::-1] if is_swapped else ends, is_exact)


def _rank(figure: Figure) -> int | None:
    """Return how many dimensions the figure has, as far as a distance goes."""
    kind = figure.feature.kind
    return 0 if kind in _BY_CENTRE else 1 if kind in _BY_AXIS else 2 if kind == "plane" else None


def _onto(figure: Figure, point: Floats) -> Floats:
    origin, direction = figure.feature.origin, figure.feature.direction
    along = ((point - origin) @ direction) * direction
    return (origin, origin + along, point - along)[_rank(figure) or 0]


def _directions(first: Figure, second: Figure) -> Floats:
    return np.column_stack([first.feature.direction, second.feature.direction])


def _closest(first: Figure, second: Figure) -> Floats:
    """Return (2, 3): where two axes that are not parallel come nearest."""
    origins, directions = np.array([first.feature.origin, second.feature.origin]), _directions(first, second)
    shares = np.linalg.lstsq(directions * (1, -1), origins[1] - origins[0])[0]
    return origins + shares[:, None] * directions.T
