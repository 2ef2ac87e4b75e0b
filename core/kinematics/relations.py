"""Relations, each of which is one equation between two DOFs, and the gear trains that they form. Degrees and mm."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .laws import Curve
from .turning_points import TurningPoints


@dataclass(frozen=True, slots=True)
class Ratio:
    """A gear pair, a belt, a rack or a thread: the target's value is `ratio × source`."""

    name: str
    source: str
    target: str
    ratio: float


@dataclass(frozen=True, slots=True)
class Cam:
    """A cam and its follower: the target's value is `curve(source) − datum`."""

    name: str
    source: str
    target: str
    curve: Curve
    turning_points: TurningPoints
    datum: float
    reach: float | None = None  # from the pivot to the follower's point as written, along its travel
    offset: float = 0.0  # of the line of travel from the pivot

    def pressure_angle(self, angle_deg: float, lift_mm: float) -> float:
        assert self.reach is not None
        slope_per_rad = math.degrees(self.curve(angle_deg).slope)
        return math.degrees(math.atan2(slope_per_rad - self.offset, self.reach + lift_mm))


Relation = Ratio | Cam


class GearTrain(NamedTuple):
    name: str  # that of its first ratio
    lead: str
    factors: dict[str, float]  # each DOF's value when the lead's is 1


class GearTrains:
    """The sets of DOFs that fixed ratios tie together. A ratio of zero ties nothing, since it has no inverse."""

    def __init__(self, ratios: Iterable[Ratio], drivers: Sequence[str]) -> None:
        self._ratios, self._drivers = [one for one in ratios if one.ratio], drivers
        self._neighbours: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for one in self._ratios:
            self._neighbours[one.source].append((one.target, one.ratio))
            self._neighbours[one.target].append((one.source, 1 / one.ratio))

    def __iter__(self) -> Iterator[GearTrain]:
        """Yield each train. Its lead is the first driver that is in it, or else the source of its first ratio."""
        taken: set[str] = set()
        for one in self._ratios:
            if one.source not in taken:
                members = self.spread({one.source: 1.0})
                taken |= members.keys()
                lead = next((dof for dof in self._drivers if dof in members), one.source)
                yield GearTrain(one.name, lead, {dof: factor / members[lead] for dof, factor in members.items()})

    def among(self, dofs: Collection[str]) -> "GearTrains":
        """Return the trains that are left if there are only these DOFs."""
        return GearTrains((one for one in self._ratios if one.source in dofs and one.target in dofs), self._drivers)

    def spread(self, known: Mapping[str, float]) -> dict[str, float]:
        """Return these values, and those that they give to every other DOF of their trains."""
        values, waiting = dict(known), list(reversed(list(known)))
        while waiting:
            for other, ratio in self._neighbours.get(dof := waiting.pop(), ()):
                if other not in values:
                    values[other] = values[dof] * ratio
                    waiting.append(other)
        return values
