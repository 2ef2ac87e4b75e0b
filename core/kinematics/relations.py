"""A relation is one equation among DOFs, in degrees and mm."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from .laws import LiftCurve
from .turning_points import TurningPoints


@dataclass(frozen=True, slots=True)
class FixedRatio:
    """In a gear pair, a belt, a rack or a thread, the target's value is `ratio × source`."""

    name: str
    source: str
    target: str
    ratio: float

    @property
    def weights(self) -> Mapping[str, float]:
        return {self.source: -self.ratio, self.target: 1.0}


@dataclass(frozen=True, slots=True)
class GearMesh:
    """The sum of weight × value is zero, over the joints between two wheels in mesh and their carrier."""

    name: str
    weights: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class CamRelation:
    """A cam drives its follower, so that the target's value is `curve(source) − datum`."""

    name: str
    source: str
    target: str
    curve: LiftCurve
    turning_points: TurningPoints
    datum: float
    reach: float | None = None  # from the pivot to the follower's point as written, along its travel
    offset: float = 0.0  # of the line of travel from the pivot
    height: float = 0.0  # of that line, along the cam's axis

    def pressure_angle(self, angle_deg: float, lift_mm: float) -> float:
        assert self.reach is not None
        slope_per_rad = math.degrees(self.curve(angle_deg).slope)
        return math.degrees(math.atan2(slope_per_rad - self.offset, self.reach + lift_mm))


Linear = FixedRatio | GearMesh
Relation = Linear | CamRelation
