"""A sidecar declares these, in millimetres and degrees, in the world coordinates of the STEP as written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ..base.issues import NOWHERE, Issue, Place
from ..base.typed_json import Fraction, Vec3

MateKind = Literal["revolute", "slider", "cylindrical", "fastened"]
Limits = tuple[float, float]

# What a fault took away, so that a request for it can be refused with the real cause. An empty name means all.
Lost = tuple[Literal["dof", "pose", "clip"], str]


class Axis(Struct, frozen=True):
    origin: Vec3
    dir: Vec3  # any length but zero


@dataclass(frozen=True, slots=True)
class Mate:
    """A mate joins two occurrences. With all its values at zero, they are placed as written in the STEP."""

    name: str
    kind: MateKind
    parent: str  # the reference as the author typed it
    child: str
    parent_id: str | None
    child_id: str | None
    axis: Axis | None  # None on a fastened mate
    limits: Mapping[str, Limits]  # by DOF name, turn before travel
    place: Place = NOWHERE


@dataclass(frozen=True, slots=True)
class Coupling:
    """A coupling is a unitless DOF that adds `ratio × its value` to each DOF that it gears."""

    name: str
    gears: Mapping[str, float]
    limits: Limits
    place: Place = NOWHERE


class Material(Struct, frozen=True, rename="camel"):
    name: str
    base_color: Annotated[str, Meta(pattern=r"^#[0-9A-Fa-f]{6}\Z")] | None = None  # sRGB; None keeps the STEP's
    roughness: Fraction = 0.42
    metalness: Fraction = 0.03
    clearcoat: Fraction = 0.0
    clearcoat_roughness: Fraction = 0.26
    opacity: Fraction = 1.0


@dataclass(frozen=True, slots=True)
class Animation:
    source: str  # one ES module
    place: Place = NOWHERE


@dataclass(frozen=True, slots=True)
class Sidecar:
    """A sidecar holds its file's sound entries, and an issue for each of the others."""

    file_name: str = ""
    mates: tuple[Mate, ...] = ()
    couplings: tuple[Coupling, ...] = ()
    poses: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    materials: Mapping[str, Material] = field(default_factory=dict)
    assignments: Mapping[str, str] = field(default_factory=dict)  # leaf id to material id
    animation: Animation | None = None
    issues: tuple[Issue, ...] = ()
    lost: Mapping[Lost, Issue] = field(default_factory=dict)
