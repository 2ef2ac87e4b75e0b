"""A result is made of these small facts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from .placing import Pair

Grade = Literal["exact", "mesh"]
Reason = Literal["deformed", "hidden", "hidden_in_file", "no_faces"]
Span = tuple[float, float]  # in the time of the motion that was played


@dataclass(frozen=True, slots=True)
class FrameRange:
    """A pair clashes in each of these consecutive frames."""

    first: int
    last: int
    volume_mm3: float | None = None  # at the middle frame
    grade: Grade | None = None

    @property
    def middle(self) -> int:
        return (self.first + self.last) // 2


@dataclass(frozen=True, slots=True)
class PairGap:
    """A pair's gap is the closest that its two parts come."""

    distance_mm: float
    frame: int
    grade: Grade


@dataclass(frozen=True, slots=True)
class Witness:
    """A witness is an instant at which a plain check finds this pair at fault."""

    time_s: float
    pair: Pair
    is_overlap: bool  # or else it is within the clearance
    is_in_a_frame: bool = False


@dataclass(frozen=True, eq=False)
class Continuous:
    """This says what is known of every instant, about the pairs that move against each other."""

    witness: Witness | None = None
    open_s: tuple[Span, ...] = ()
    reason: Literal["unsupported", "closed_loop", "margin", "budget"] | None = None
    why: str = ""  # the reason, as a sentence
    open_pairs: tuple[Pair, ...] = ()  # if the doubt is about some pairs only
    sampled_only: Mapping[Pair, float] = field(default_factory=dict)  # each with its step in mm, or 0 if it needed none
