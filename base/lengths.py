"""The window shows lengths in a chosen unit. Every value, file and command is in millimetres whatever that is."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from .wording import figure


class LengthUnit(NamedTuple):
    name: str
    size_mm: float

    def figure(self, length_mm: float, unlike_mm: float | None = None) -> str:
        return figure(length_mm / self.size_mm, None if unlike_mm is None else unlike_mm / self.size_mm)

    def text(self, length_mm: float, spec: str = "") -> str:
        """Write a length with its unit, by a format such as "g", or else to four significant digits."""
        return f"{format(length_mm / self.size_mm, spec) if spec else self.figure(length_mm)} {self.name}"

    def area(self, area_mm2: float) -> str:
        return f"{figure(area_mm2 / self.size_mm**2)} {self.name}²"

    def volume(self, volume_mm3: float) -> str:
        return f"{figure(volume_mm3 / self.size_mm**3)} {self.name}³"

    def handy_mm(self, length_mm: float) -> float:
        """Return a length of about this size that is as round in this unit, for a step or a first value."""
        return length_mm if self == MM else length_mm * self.size_mm / 20

    def say(self, text: str) -> str:
        """Return a `phrase` with its lengths in this unit. Any other text stays as it is."""
        return text.by_unit[self.name] if isinstance(text, _Phrase) else text


MM, INCH = LengthUnit("mm", 1.0), LengthUnit("in", 25.4)
_UNITS = (MM, INCH)


class _Phrase(str):
    __slots__ = ("by_unit",)
    by_unit: dict[str, str]


def unit_named(name: str) -> LengthUnit:
    """Whatever else a settings file may hold means millimetres."""
    return next((unit for unit in _UNITS if unit.name == name), MM)


def phrase(words: Callable[[LengthUnit], str]) -> str:
    """Return text in millimetres that `LengthUnit.say` can give in any unit.

    So one result serves the window and a report, and a part that is named "Pin 8 mm" keeps its name.
    """
    by_unit = {unit.name: unit.say(words(unit)) for unit in _UNITS}
    if len(set(by_unit.values())) == 1:
        return by_unit[MM.name]
    made = _Phrase(by_unit[MM.name])
    made.by_unit = by_unit
    return made


def joined(texts: Iterable[str], between: str = " ") -> str:
    """Join texts, of which those that are phrases keep their lengths. Empty ones are left out."""
    texts = list(filter(None, texts))
    return phrase(lambda unit: between.join(map(unit.say, texts)))
