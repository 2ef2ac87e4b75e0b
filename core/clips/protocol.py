"""Everything that plays over time has this one interface."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol, Self

from ..model.geometry import Bools, Floats
from ..model.shape import Shape
from .curves import Curve


@dataclass(frozen=True, slots=True)
class Shot:
    """A shot is where a clip puts the camera. Angles go by the axis that is up. None leaves a field to the viewer."""

    azimuth_deg: float | None = None
    elevation_deg: float | None = None
    target: tuple[float, float, float] | None = None
    half_height_mm: float | None = None


@dataclass(frozen=True, eq=False)
class Sample:
    """A sample says what a clip does at one time. A field that is None leaves every leaf alone."""

    values: Mapping[str, float] = field(default_factory=dict)  # replace the sliders' values before kinematics
    motion: Floats | None = None  # (n, 4, 4) in the world, after kinematics
    opacity: Floats | None = None  # (n,)
    visible: Bools | None = None  # (n,)
    shapes: Mapping[int, Shape] = field(default_factory=dict)  # by leaf; they come before any motion
    explode: float | None = None  # from 0 to 1
    shot: Shot | None = None
    explode_depth: int | None = None  # how many levels of the tree come apart; None is all


class Clip(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def label(self) -> str: ...

    @property
    def duration(self) -> float:
        """The duration is in seconds, and above zero."""
        ...

    @property
    def loop(self) -> bool: ...

    def sample(self, time_s: float) -> Sample:
        """Return the clip's effects at a time from 0 to `duration`, or raise `UserError`. It may be slow."""
        ...


@dataclass(frozen=True, eq=False)
class KeyedClip:
    """A keyed clip gives some DOFs the values of a curve, so that its motion can be bounded and proved.

    The other DOFs stay with their sliders. It lasts until its last key, and shows that key before it starts again.
    """

    id: str
    label: str
    loop: bool
    dofs: tuple[str, ...]
    curve: Curve  # of own values, with a column for each of `dofs`

    @property
    def duration(self) -> float:
        return float(self.curve.keys_s[-1])

    def sample(self, time_s: float) -> Sample:
        return Sample(values=dict(zip(self.dofs, self.curve.at(time_s).tolist(), strict=True)))

    def on(self, pose: Mapping[str, float]) -> Self:
        """Return the clip as it plays on a pose. Only one that closes loops has to look at that."""
        return self


def played_on(clip: Clip, pose: Mapping[str, float]) -> Clip:
    """Return the clip whose samples go with this pose, or raise `UserError` if it cannot be played from there."""
    return clip.on(pose) if isinstance(clip, KeyedClip) else clip


def clip_time(clip: Clip, time_s: float) -> float:
    """Bring any time into the clip: a looping one wraps, any other holds its end."""
    if time_s == clip.duration and isinstance(clip, KeyedClip):
        return time_s
    time_s = max(0.0, time_s)
    return time_s % clip.duration if clip.loop else min(time_s, clip.duration)
