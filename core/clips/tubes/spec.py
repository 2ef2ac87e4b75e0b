"""A spec says what one call of `deformTube` asks for, and a fault says why it is refused."""

from dataclasses import dataclass
from enum import IntEnum

from ...model.geometry import Floats

SEGMENT_NUMBERS = 13


class SegmentKind(IntEnum):
    """A segment's first number is its kind, which says what the others are. resources/js/tubes.js writes them."""

    LINE = 0  # start, end
    ARC = 1  # start, center, axis, sweep in degrees
    BEZIER = 2  # four points


@dataclass(frozen=True, eq=False, slots=True)
class PathSpec:
    normal: Floats  # (3,)
    segments: Floats  # (k, SEGMENT_NUMBERS)


@dataclass(frozen=True, eq=False, slots=True)
class TubeSpec:
    rest: PathSpec
    path: PathSpec
    twist_deg: float = 0.0
    max_segment_mm: float = 1.0
    braid: tuple[float, float, int] | None = None  # pitch and depth in mm, strands

    @property
    def rest_key(self) -> tuple[bytes, bytes, float]:
        """The key is equal for two specs that refine a mesh alike. Adding zero makes -0 the same as 0."""
        return (self.rest.normal + 0.0).tobytes(), (self.rest.segments + 0.0).tobytes(), self.max_segment_mm


class TubeFault(Exception):
    """A tube cannot be bent. `path` says which of several paths is at fault."""

    def __init__(self, cause: str, remedy: str, path: int = 0) -> None:
        super().__init__(cause, remedy, path)
        self.cause, self.remedy, self.path = cause, remedy, path
