"""Whatever a model's format, the checks need from it points that can be followed over time."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ....base.issues import Issue, Place
from ...frames.frame import Frame
from ...model.geometry import Floats, apply
from ..bounds.transforms import TransformChain
from .contract import Parameters, Spot


class Unmeasured(Exception):
    """A check has no evidence. `reason` is the stable code for why."""

    def __init__(self, reason: str, message: str, time_s: float | None = None) -> None:
        super().__init__(message)
        self.reason, self.message, self.time_s = reason, message, time_s


@dataclass(frozen=True, eq=False)
class Anchor:
    """An anchor is a point of an open document."""

    leaf: int | None  # None where it never moves
    point_mm: Floats  # in the world, as written

    def at(self, frame: Frame) -> Floats:
        return self.point_mm if self.leaf is None else apply(frame.delta[self.leaf], self.point_mm)


@dataclass(frozen=True, eq=False)
class TrackedPoint:
    """A tracked point rides on a moving part."""

    name: str
    at: Callable[[Floats], Floats]  # (n,) seconds to (n, 3) mm in the world; it may raise `Unmeasured`
    chain: Callable[[], TransformChain]  # how it is carried there; it may raise `Unprovable`
    keys_s: Floats = field(default_factory=lambda: np.zeros(0))
    parts: tuple[str, ...] = ()  # occurrence ids
    anchor: Anchor | None = None


@dataclass(frozen=True, slots=True)
class Timing:
    duration_s: float
    time_codes_per_second: float | None = None
    stop: tuple[float, str] | None = None  # when and why a sweep ended early


class TrackedMotion(Protocol):
    """A tracked motion is one clip, sweep or timeline. Its methods may raise `Unmeasured`."""

    @property
    def clip(self) -> str | None: ...

    def timing(self) -> Timing: ...

    def unit_mm(self) -> float: ...

    def track(self, spot: Spot, place: Place) -> TrackedPoint: ...


class TrackSource(Protocol):
    """A source is a model with everything that it refers to."""

    @property
    def digests(self) -> dict[str, str]: ...

    @property
    def missing_files(self) -> list[str]: ...

    @property
    def warnings(self) -> list[Issue]: ...

    def motion(self, parameters: Parameters, place: Place) -> TrackedMotion:
        """Return what the parameters set moving, or raise `UserError` if the model has no such thing."""
        ...
