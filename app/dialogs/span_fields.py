"""These rows choose a clip and a span of it."""

from typing import Any

from PySide6.QtWidgets import QFormLayout

from ...core.clips.protocol import Clip
from ...core.session import Session
from ...export.span import DEFAULT_FPS
from ...panels.widgets.fields import choice, named, number, side_by_side, whole_number

_LONGEST_S = 7200


class SpanFields:
    def __init__(self, form: QFormLayout, session: Session, may_be_static: bool = False) -> None:
        self._form, self._clips = form, session.clips
        options: list[tuple[str, object]] = [
            (session.length_unit.say(clip.label), clip.id) for clip in self._clips.values()
        ]
        options += [("None (static)", None)] * may_be_static
        playing = session.playback.clip
        self.clips = choice(options, playing and playing.id)
        self.start = number(0, 0, _LONGEST_S, " s")
        self.seconds = number(1, 0.001, _LONGEST_S, " s")
        self.fps = whole_number(DEFAULT_FPS, 1, 120, " a second")
        self._span_row = side_by_side(named(self.start, "Start"), "for", named(self.seconds, "Length"))
        form.addRow("Clip", self.clips)
        form.addRow("From", self._span_row)
        form.addRow("Frames", self.fps)
        self.clips.currentIndexChanged.connect(self._follow_clip)
        self._follow_clip()

    @property
    def clip(self) -> Clip | None:
        return self._clips.get(self.clips.currentData())

    def keys(self) -> dict[str, Any]:
        """Return the span's keys that differ from the defaults."""
        assert self.clip
        is_whole = self.start.value() == 0 and self.seconds.value() == round(self.clip.duration, 3)
        span = {} if is_whole else {"start": self.start.value(), "seconds": self.seconds.value()}
        return {"fps": self.fps.value()} | span

    def _follow_clip(self) -> None:
        for row in (self._span_row, self.fps):
            self._form.setRowVisible(row, self.clip is not None)
        self.start.setValue(0)
        self.seconds.setValue(self.clip.duration if self.clip else 1)
