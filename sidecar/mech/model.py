"""A mechanism file declares these, in millimetres and degrees, in the world coordinates of the model as written."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, field
from msgspec.structs import replace

from ...base.typed_json import Finite
from .fields import MOST_POINTS, Axis, Edge, Entry, Number, Pair, Point, Positive, UpAxis, Vector
from .kinds import KindName
from .laws import Follower, Law
from .loads import LoadEntry, MassEntry
from .looks import LookEntry
from .timelines import TimelineEntry

WORLD = "world"
GEARING_TAG = "gearing"  # only in memory: in a file, such a coupling has no kind

ConstraintKind = Literal["coincident", "concentric", "planar", "distance", "parallel", "perpendicular", "angle"]


class MateEntry(Entry, frozen=True):
    """A joint. A part that is the child of several closes a loop."""

    name: str
    kind: KindName
    parent: str
    child: str
    axis: Axis | None = None
    child_axis: Axis | None = None
    curve: Annotated[tuple[Edge, ...], Meta(min_length=1, max_length=MOST_POINTS)] | str | None = None
    curve_on: Literal["parent", "child"] | None = None
    reversed: bool | None = None
    limits: Pair | dict[str, Pair] | None = None
    pitch: Number | None = None
    gap: Number | None = None

    @property
    def edges(self) -> tuple[Edge, ...]:
        return (self.curve,) if isinstance(self.curve, str) else self.curve or ()


class ConstraintEntry(Entry, frozen=True):
    """A relation between two parts that adds equations and no DOF."""

    name: str
    kind: ConstraintKind
    parent: str
    child: str
    axis: Axis
    child_axis: Axis | None = None
    value: Number | None = None


class RelationEntry(Entry, frozen=True, tag_field="kind"):
    """One equation between two DOFs."""

    name: str
    source: str = field(name="from")
    target: str = field(name="to")


class Gear(RelationEntry, frozen=True, tag="gear"):
    """Two gears that are hinged on one part, with the teeth of `from` first."""

    teeth: tuple[Positive, Positive]
    internal: bool | None = None


class Belt(RelationEntry, frozen=True, tag="belt"):
    """Two pulleys, with the radius of `from` first."""

    radii: tuple[Positive, Positive]
    crossed: bool | None = None


class Ratio(RelationEntry, frozen=True, tag="ratio"):
    """`to` is `ratio` times `from`, whatever their units."""

    ratio: Number


class Screw(RelationEntry, frozen=True, tag="screw"):
    """`to` travels by `pitch` for each turn of `from`."""

    pitch: Number


class Rack(RelationEntry, frozen=True, tag="rack"):
    """`to` travels with the pitch circle of `from`."""

    radius: Number


class Cam(RelationEntry, frozen=True, tag="cam", kw_only=True):
    """`to` is lifted by a law of the angle `from`."""

    follower: Follower | None = None
    law: Law


class MeshEntry(Entry, frozen=True, tag_field="kind", tag="mesh"):
    """Two parts in mesh, with the teeth of `a` first. The ratio holds in the body that carries both their axes."""

    name: str
    a: str
    b: str
    teeth: tuple[Positive, Positive]
    internal: bool | None = None


class Gearing(Entry, frozen=True, tag_field="kind", tag=GEARING_TAG):
    """A coupling as a sidecar has them: a slider of its own, which adds `ratio × its value` to each DOF."""

    name: str
    gears: Annotated[dict[str, Number], Meta(min_length=1)]
    limits: Pair | None = None


CouplingEntry = Gear | Belt | Ratio | Screw | Rack | Cam | MeshEntry | Gearing


class PointEntry(Entry, frozen=True):
    """A point that rides on a part."""

    part: str
    point: Point


class AcceptedEntry(Entry, frozen=True):
    """An overlap that is meant, between any part of `a` and any part of `b`."""

    a: str
    b: str
    why: str = ""


class State(Entry, frozen=True):
    """Where the mechanism was left. `free` has a shift and a rotation vector for each body that nothing grounds."""

    values: dict[str, Finite] = field(default_factory=dict)
    free: dict[str, tuple[Number, Number, Number, Number, Number, Number]] = field(default_factory=dict)


class MechFile(Entry, frozen=True, kw_only=True):
    """Closed loops, gears and cams for the model that this file lies beside."""

    schema: str | None = field(default=None, name="$schema")  # for editors; it is kept and never read
    version: Literal[1]
    document_hash: str | None = None
    up: UpAxis | None = None
    suppress: tuple[str, ...] = ()
    ground: tuple[str, ...] | None = None
    mates: tuple[MateEntry, ...] = ()
    constraints: tuple[ConstraintEntry, ...] = ()
    couplings: tuple[CouplingEntry, ...] = ()
    limits: dict[str, Pair | None] = field(default_factory=dict)
    drivers: tuple[str, ...] = ()
    change_points: Literal["stop", "straight"] | None = None
    dof: Annotated[int, Meta(ge=0)] | None = None
    gravity: Vector | None = None
    density: Number | None = None
    masses: tuple[MassEntry, ...] = ()
    loads: tuple[LoadEntry, ...] = ()
    looks: tuple[LookEntry, ...] = ()
    accepted: tuple[AcceptedEntry, ...] = ()
    points: dict[str, PointEntry] = field(default_factory=dict)
    poses: dict[str, dict[str, Number]] = field(default_factory=dict)
    clips: tuple[TimelineEntry, ...] = ()
    state: State | None = None

    def named_entries(self) -> Iterator[tuple[str, MateEntry | ConstraintEntry | CouplingEntry]]:
        """Yield the mates, constraints and couplings, each after its JSON path."""
        for key in ("mates", "constraints", "couplings"):
            for index, entry in enumerate(getattr(self, key)):
                yield f"{key}[{index}]", entry


EMPTY = MechFile(version=1)


def unbound(mech: MechFile | None) -> MechFile:
    """Return the file without its model's hash. Saving renews that, which is no edit."""
    return replace(mech or EMPTY, document_hash=None)
