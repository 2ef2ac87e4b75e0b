"""The entries of a mechanism file are made of these small types."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from ...base.limits import COORDINATE_MM

SMALLEST = 1e-9  # of a number that is divided by
MOST_POINTS = 1000  # in one edge, and edges in one curve

Number = Annotated[float, Meta(ge=-COORDINATE_MM, le=COORDINATE_MM)]
Positive = Annotated[float, Meta(ge=SMALLEST, le=COORDINATE_MM)]
NonNegative = Annotated[float, Meta(ge=0, le=COORDINATE_MM)]
Vector = tuple[Number, Number, Number]
Pair = tuple[Number, Number]
Point = Vector | str  # numbers, or a selector's origin

UpAxis = Literal["x", "y", "z", "-x", "-y", "-z"]


class Entry(Struct, frozen=True, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    """Fields stand in the order in which they are saved."""


class Line(Entry, frozen=True):
    """An axis in numbers. `dir` has any length but zero, and may be left out where only the origin matters."""

    origin: Vector
    dir: Vector | None = None


Axis = Line | str  # or a selector, such as "#base.f7"


class DrawnEdge(Entry, frozen=True):
    """An edge in numbers: straight from point to point, an arc through three points, or a smooth curve through many."""

    line: Annotated[tuple[Vector, ...], Meta(min_length=2, max_length=MOST_POINTS)] | None = None
    arc: tuple[Vector, Vector, Vector] | None = None
    spline: Annotated[tuple[Vector, ...], Meta(min_length=3, max_length=MOST_POINTS)] | None = None


Edge = DrawnEdge | str  # or a selector, such as "#plate.e7"
