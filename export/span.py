"""A span is the stretch of a clip that a video or an animated GLB samples."""

import math
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from ..base import limits
from ..base.issues import UserError
from ..base.wording import quote
from ..core.clips.protocol import Clip

Fps = Annotated[int, Meta(ge=1, le=120)]
DEFAULT_FPS = 30


@dataclass(frozen=True, slots=True)
class ClipSpan:
    """Frame i shows `start_s + i / fps`, so the end instant itself is not among the frames."""

    start_s: float
    seconds: float
    fps: int
    frame_count: int
    warnings: tuple[str, ...] = ()

    @property
    def times_s(self) -> list[float]:
        """These times are not yet wrapped into a looping clip."""
        return [self.start_s + index / self.fps for index in range(self.frame_count)]


def plan_span(clip: Clip, fps: int = DEFAULT_FPS, start_s: float = 0.0, seconds: float | None = None) -> ClipSpan:
    if start_s >= clip.duration:
        message = f"The start, {start_s:g} s, is not inside the clip {quote(clip.id)}, which lasts {clip.duration:g} s."
        raise UserError("span.start", message, "Start earlier.")
    if seconds is None:
        seconds = clip.duration if clip.loop else clip.duration - start_s
    if seconds * fps + 0.5 >= limits.SPAN_FRAMES + 1:
        message = f"{seconds:g} s at {fps} fps is {seconds * fps:,.0f} frames; the limit is {limits.SPAN_FRAMES:,}."
        raise UserError("limit.frames", message, "Ask for fewer seconds, or a lower fps.")
    frame_count = max(1, math.floor(seconds * fps + 0.5))  # halves round up, as in cadgen
    warnings = ()
    if not clip.loop and start_s + seconds > clip.duration + 1e-9:
        warnings = (
            f"The clip {quote(clip.id)} ends at {clip.duration:g} s and does not loop, so its last pose is held.",
        )
    return ClipSpan(start_s, seconds, fps, frame_count, warnings)
