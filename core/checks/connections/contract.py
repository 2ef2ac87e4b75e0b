"""These types say what a contract asks for. The published JSON Schema is made from them, docstrings included."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from ....base.issues import NOWHERE, Place
from ....base.typed_json import Finite, NonNegative, Positive, Vec3

INVALID = "contract.invalid"

Text = Annotated[str, Meta(min_length=1)]
Interval = tuple[NonNegative, NonNegative]
Schedule = Literal["uniform", "keys-and-midpoints", "explicit"]


class ContractEntry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    # Keys that stand in for each other. Exactly one of a `needs` pair is given, and at most one of a `may` pair.
    needs: ClassVar[tuple[tuple[str, str], ...]] = ()
    may: ClassVar[tuple[tuple[str, str], ...]] = ()


class Spot(ContractEntry, frozen=True, kw_only=True):
    """A point on a part: `local_point` in the part's own frame or, on STEP, `point` in the world as written."""

    needs = (("local_point", "point"),)
    path: Text
    local_point: Vec3 | None = None
    point: Vec3 | str | None = None  # not `Text`: msgspec 0.23 crashes on a tuple beside a constrained string


class AngleAxis(ContractEntry, frozen=True, kw_only=True):
    """Fixed in the world, in the model's units. Angles are right-handed about `dir`, from the direction `zero`."""

    origin: Vec3
    dir: Vec3
    zero: Vec3


class Parameters(ContractEntry, frozen=True, kw_only=True):
    """Every check may say what moves."""

    may = (("clip", "animation"),)
    clip: Text | None = None
    animation: Text | Annotated[int, Meta(ge=0)] | None = None
    kinematics: Text | dict[str, Finite] | None = None
    drive: Annotated[dict[str, tuple[Finite, Finite]], Meta(min_length=1)] | None = None
    duration_s: Positive | None = None

    @property
    def clip_name(self) -> str | int | None:
        return self.animation if self.clip is None else self.clip

    @property
    def moves_joints(self) -> bool:
        return self.drive is not None or self.kinematics is not None

    @property
    def spots(self) -> tuple[Spot, ...]:
        return ()

    def mm(self, quantity: str) -> float | None:
        """Return a length that may be given in either unit."""
        metres = getattr(self, f"{quantity}_m")
        return getattr(self, f"{quantity}_mm") if metres is None else _metres_as_mm(metres)


class Scheduled(Parameters, frozen=True, kw_only=True):
    interval_s: Interval
    schedule: Schedule = "keys-and-midpoints"
    segments: Annotated[int, Meta(ge=1)] = 64
    times_s: Annotated[tuple[NonNegative, ...], Meta(min_length=1)] | None = None


class Distance(Scheduled, frozen=True, kw_only=True):
    """Two points stay together, or stay a given length apart."""

    needs = (("max_gap_m", "max_gap_mm"),)
    may = (*Parameters.may, ("length_m", "length_mm"), ("numeric_margin_m", "numeric_margin_mm"))
    a: Spot
    b: Spot
    max_gap_m: NonNegative | None = None
    max_gap_mm: NonNegative | None = None
    length_m: NonNegative | None = None
    length_mm: NonNegative | None = None
    claim: Literal["samples", "continuous"] = "samples"
    prove: bool = True
    numeric_margin_m: NonNegative | None = None
    numeric_margin_mm: NonNegative | None = None

    @property
    def spots(self) -> tuple[Spot, ...]:
        return self.a, self.b


class Position(ContractEntry, frozen=True, kw_only=True):
    """Where an origin should be at one time."""

    needs = (("world_origin_m", "world_origin_mm"),)
    elapsed_s: NonNegative
    world_origin_m: Vec3 | None = None
    world_origin_mm: Vec3 | None = None

    @property
    def mm(self) -> Vec3 | list[float]:
        return self.world_origin_mm or [_metres_as_mm(metres) for metres in self.world_origin_m or ()]


class Positions(Parameters, frozen=True, kw_only=True):
    """A part's origin is where it is said to be. This is blind to rotation."""

    needs = (("tolerance_m", "tolerance_mm"),)
    path: Text
    samples: Annotated[tuple[Position, ...], Meta(min_length=1)]
    tolerance_m: NonNegative | None = None
    tolerance_mm: NonNegative | None = None

    @property
    def spots(self) -> tuple[Spot, ...]:
        return (Spot(path=self.path, local_point=(0, 0, 0)),)


class Clock(Parameters, frozen=True, kw_only=True):
    """The motion lasts as long as it should."""

    duration_s: Positive  # pyright: ignore[reportGeneralTypeIssues, reportIncompatibleVariableOverride]
    tolerance_s: NonNegative
    time_codes_per_second: Positive | None = None


class Phase(Parameters, frozen=True, kw_only=True):
    """A point stands at an angle about an axis at one time."""

    point: Spot
    axis: AngleAxis
    time_s: NonNegative
    degrees: Finite
    tolerance_deg: NonNegative

    @property
    def spots(self) -> tuple[Spot, ...]:
        return (self.point,)


class Turning(Scheduled, frozen=True, kw_only=True):
    point: Spot
    axis: AngleAxis
    turns: Finite

    @property
    def spots(self) -> tuple[Spot, ...]:
        return (self.point,)


class Direction(Turning, frozen=True, kw_only=True):
    """A point makes so many turns about an axis, and never goes back."""

    tolerance_deg: NonNegative


class UniformSpeed(Turning, frozen=True, kw_only=True):
    """A point goes round an axis at a constant rate."""

    needs = Distance.needs
    max_gap_m: NonNegative | None = None
    max_gap_mm: NonNegative | None = None


class LoopClosure(Parameters, frozen=True, kw_only=True):
    """Each point ends where it began."""

    needs = Distance.needs
    points: Annotated[tuple[Spot, ...], Meta(min_length=1)]
    interval_s: Interval
    max_gap_m: NonNegative | None = None
    max_gap_mm: NonNegative | None = None

    @property
    def spots(self) -> tuple[Spot, ...]:
        return self.points


KINDS: dict[str, type[Parameters]] = {
    "distance": Distance,
    "positions": Positions,
    "clock": Clock,
    "phase": Phase,
    "direction": Direction,
    "loop_closure": LoopClosure,
    "uniform_speed": UniformSpeed,
}


@dataclass(frozen=True, slots=True)
class RequestedCheck:
    id: str
    kind: str
    required: bool
    parameters: Parameters | None  # None for a check of another tool's that we do not have
    place: Place = NOWHERE  # of its parameters


def _metres_as_mm(metres: float) -> float:
    return float(f"{metres * 1000:.15g}")  # so that 0.0007 m is exactly what 0.7 mm is
