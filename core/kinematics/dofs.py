"""A pose gives a value to each degree of freedom (DOF)."""

import math
from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ...base.lengths import LengthUnit
from ...base.wording import figure
from ..model.assembly import Occurrence

Unit = Literal["deg", "mm", ""]
UNIT_SUFFIXES = {"deg": "°", "mm": " mm", "": ""}
UNLIMITED = (-math.inf, math.inf)


@dataclass(frozen=True, slots=True)
class Dof:
    name: str
    unit: Unit  # blank on a coupling
    limits: tuple[float, float]  # infinite where a mechanism file gives none
    gears: Mapping[str, float]  # the couplings that gear it, with their ratios
    moves: Occurrence | None = None

    @property
    def is_coupling(self) -> bool:
        return self.moves is None

    @property
    def is_limited(self) -> bool:
        return self.limits != UNLIMITED

    @property
    def driven_by(self) -> str | None:
        """A move of this DOF turns this coupling. With two couplings, neither has the better claim."""
        return next(iter(self.gears)) if len(self.gears) == 1 else None

    def size_in(self, lengths: LengthUnit) -> float:
        """Return how many of its own unit make one of the unit that it is shown in."""
        return lengths.size_mm if self.unit == "mm" else 1.0

    def suffix_in(self, lengths: LengthUnit) -> str:
        return f" {lengths.name}" if self.unit == "mm" else UNIT_SUFFIXES[self.unit]

    def figure(self, value: float, lengths: LengthUnit) -> str:
        return figure(value / self.size_in(lengths))

    def text(self, value: float, lengths: LengthUnit) -> str:
        return self.figure(value, lengths) + self.suffix_in(lengths)

    def clamp(self, value: float) -> float:
        return min(max(value, self.limits[0]), self.limits[1])


class Pose(Mapping[str, float]):
    """A pose has own values by name, and never changes. Any value that is missing is zero.

    The pose of a mechanism has its followers' values too, so it holds the branch and is drawn without solving.
    """

    __slots__ = ("_values",)

    def __init__(self, values: Mapping[str, float] | None = None) -> None:
        self._values = dict(values or {})

    def __getitem__(self, name: str) -> float:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    # The dict's own views are several times quicker than those that `Mapping` would make.
    def keys(self) -> KeysView[str]:
        return self._values.keys()

    def values(self) -> ValuesView[float]:
        return self._values.values()

    def items(self) -> ItemsView[str, float]:
        return self._values.items()

    def __repr__(self) -> str:
        return f"Pose({self._values!r})"


def range_within(geared: Iterable[tuple[ArrayLike, float]]) -> tuple[float, float]:
    """Return the widest range of a value that, times each ratio, stays within the limits given with that ratio."""
    low, high = UNLIMITED
    for limits, ratio in geared:
        if ratio:
            start, end = sorted((np.asarray(limits) / ratio).tolist())
            low, high = max(low, start), min(high, end)
    return low, high
