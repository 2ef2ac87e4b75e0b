"""Motors' data sheets use these units."""

import math
from typing import NamedTuple

from ...base.lengths import MM, LengthUnit
from ...base.wording import figures

# How many of each there are in 1 N m, and in 1°/s.
TORQUE_UNITS = {"N m": 1.0, "mN m": 1000.0, "kg cm": 100 / 9.80665, "oz in": 1 / (0.028349523125 * 9.80665 * 0.0254)}
SPEED_UNITS = {"°/s": 1.0, "rpm": 1 / 6, "rad/s": math.pi / 180}

_FINEST = 1e-3  # a figure is written no more finely than one of this size, so that noise reads as 0


class Unit(NamedTuple):
    symbol: str
    factor: float = 1.0

    @property
    def suffix(self) -> str:
        return self.symbol if self.symbol.startswith("°") or not self.symbol else f" {self.symbol}"

    def number(self, value: float) -> str:
        """Write a value that is in the unit of the results. What is undetermined is no number."""
        return "?" if math.isnan(value) else figures([value * self.factor], _FINEST)[0]

    def text(self, value: float) -> str:
        return "undetermined" if math.isnan(value) else self.number(value) + self.suffix


class SheetUnits(NamedTuple):
    """A linear motor is always in N."""

    torque: str = "N m"
    speed: str = "°/s"
    lengths: LengthUnit = MM

    def of_effort(self, is_rotary: bool) -> Unit:
        return Unit(self.torque, TORQUE_UNITS[self.torque]) if is_rotary else Unit("N")

    def of_rate(self, is_rotary: bool) -> Unit:
        return Unit(self.speed, SPEED_UNITS[self.speed]) if is_rotary else self.of_length("/s")

    def of_length(self, per: str = "") -> Unit:
        return Unit(self.lengths.name + per, 1 / self.lengths.size_mm)
