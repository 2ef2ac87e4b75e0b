"""The small facts that a result is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from .placing import Pair

Grade = Literal["exact", "mesh"]
Reason = Literal["deformed", "hidden", "hidden_in_file", "no_faces"]
Span = tuple[float, float]  # in the time of the motion that was played


@dataclass(frozen=True, slots=True)
class FrameRange:
    """Consecutive frames in which a pair clashes."""

    first: int
    last: int
    volume_mm3: float | None = None  # at the middle frame
    grade: Grade | None = None

    @property
    def middle(self) -> int:
        return (self.first + self.last) // 2


@dataclass(frozen=True, slots=True)
class PairGap:
    """The closest that a pair comes."""

    distance_mm: float
    frame: int
    grade: Grade


@dataclass(frozen=True, slots=True)
class Witness:
    """An instant at which a plain check finds this pair."""

    time_s: float
    pair: Pair
    is_overlap: bool  # or else it is within the clearance
    is_in_a_frame: bool = False


@dataclass(frozen=True, eq=False)
class Continuous:
    """What is known of every instant, about the pairs that move against each other."""

    witness: Witness | None = None
    open_s: tuple[Span, ...] = ()
    reason: Literal["unsupported", "closed_loop", "margin", "budget"] | None = None
    why: str = ""  # the reason, as a sentence
    open_pairs: tuple[Pair, ...] = ()  # if the doubt is about some pairs only
    sampled_only: Mapping[Pair, float] = field(default_factory=dict)  # each with its step in mm, or 0 if it needed none
