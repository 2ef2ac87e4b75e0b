"""An .xbf's timed sequences of joint values, as clips."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from ....base.issues import UserError
from ....base.wording import quote
from ...clips.protocol import Sample
from ...model.geometry import Floats
from .pairs import BUILD_AGAIN, INVALID

_BLENDS = {
    "linear_interpolation_type": lambda fraction: fraction,
    "synchronous_interpolation_type": lambda fraction: fraction**2 * (3 - 2 * fraction),
    "discontinuous_interpolation_type": lambda _: 0.0,
}


class Key(NamedTuple):
    time_s: float
    interpolation: str  # towards the next key
    values: Mapping[str, float]


@dataclass(frozen=True, eq=False)
class SequenceClip:
    """It sets the DOFs that any of its keys names. The others stay with their sliders."""

    id: str
    times: Sequence[float]
    interpolations: Sequence[str]
    names: Sequence[str]
    values: Floats  # (keys, names)
    loop: bool = True
    includes_end: bool = True

    @classmethod
    def of(cls, name: str, keys: Sequence[Key], built: Mapping[str, float]) -> Self:
        times = [key.time_s for key in keys]
        if not (times and times[0] >= 0 and times[-1] > 0 and all(a < b for a, b in pairwise(times))):
            raise UserError(INVALID, "Its keys do not run forward in time.", BUILD_AGAIN)
        if unknown := [key.interpolation for key in keys if key.interpolation not in _BLENDS]:
            raise UserError(INVALID, f"Its interpolation {quote(unknown[0])} is unknown.", BUILD_AGAIN)
        names = list(dict.fromkeys(dof for key in keys for dof in key.values))
        values = np.array([[key.values.get(dof, built.get(dof, 0.0)) for dof in names] for key in keys])
        return cls(name, times, [key.interpolation for key in keys], names, values)

    @property
    def label(self) -> str:
        return self.id

    @property
    def duration(self) -> float:
        return self.times[-1]

    def sample(self, time_s: float) -> Sample:
        index = max(0, bisect_right(self.times, time_s) - 1)
        values = self.values[index]
        if self.times[index] < time_s < self.duration:
            fraction = (time_s - self.times[index]) / (self.times[index + 1] - self.times[index])
            values = values + _BLENDS[self.interpolations[index]](fraction) * (self.values[index + 1] - values)
        return Sample(values=dict(zip(self.names, values.tolist(), strict=True)))
