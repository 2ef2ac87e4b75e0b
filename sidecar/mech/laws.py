"""A file declares a cam law as the follower's lift in mm against the cam's angle in degrees."""

from typing import Annotated

from msgspec import Meta

from .fields import Entry, NonNegative, Number, Point, Positive

_MOST_SAMPLES = 100_000


class _Law(Entry, frozen=True, tag_field="kind"):
    pass


class Dwell(_Law, frozen=True, tag="dwell"):
    """A constant lift."""

    lift: Number = 0.0
    span: Positive | None = None


class Linear(_Law, frozen=True, tag="linear"):
    """`rate` mm for each degree."""

    rate: Number
    span: Positive | None = None


class Harmonic(_Law, frozen=True, tag="harmonic"):
    """Up to `amplitude` and back along a cosine, `lobes` times a turn."""

    amplitude: Number
    lobes: Positive = 1.0
    span: Positive | None = None


class Rise(_Law, frozen=True):
    rise: Number
    span: Positive | None = None  # a whole turn if left out


class HarmonicRise(Rise, frozen=True, tag="harmonicRise"):
    """Half a cosine: the lowest peak speed, but the acceleration jumps at both ends."""


class Cycloidal(Rise, frozen=True, tag="cycloidal"):
    """A rise whose acceleration is one sine wave."""


class ModifiedTrapezoid(Rise, frozen=True, tag="modifiedTrapezoid"):
    """A rise with a low peak acceleration that never jumps."""


class Segments(_Law, frozen=True, tag="segments"):
    """Laws laid end to end, with their spans scaled to fill a turn."""

    segments: "Annotated[tuple[Law, ...], Meta(min_length=1)]"
    span: Positive | None = None


class Table(_Law, frozen=True, tag="table"):
    """A smooth, periodic curve through lifts that are spread evenly over a turn."""

    lifts: Annotated[tuple[Number, ...], Meta(min_length=8, max_length=_MOST_SAMPLES)]
    span: Positive | None = None


class Circle(Entry, frozen=True):
    center: Point
    radius: Positive


class Profile(_Law, frozen=True, tag="profile"):
    """The lift that the cam's outline gives. The outline is one of `circle`, `points` and `face`."""

    circle: Circle | None = None
    points: Annotated[tuple[Point, ...], Meta(min_length=3, max_length=_MOST_SAMPLES)] | None = None
    face: str | None = None
    samples: Annotated[int, Meta(ge=8, le=_MOST_SAMPLES)] = 720


class Opaque(_Law, frozen=True, tag="opaque"):
    """A Python function, which the program that opens the model supplies under this id."""

    id: str
    span: Positive | None = None


Law = Dwell | Linear | Harmonic | HarmonicRise | Cycloidal | ModifiedTrapezoid | Segments | Table | Profile | Opaque


class Follower(Entry, frozen=True):
    """The knife's tip or the roller's centre, as written."""

    point: Point
    radius: NonNegative = 0.0
