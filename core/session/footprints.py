"""Which leaves each clip moves. A script says so only by running, so this is gathered from its samples."""

from collections.abc import Iterable, Mapping

import numpy as np
from psygnal import Signal

from ...base.background import Background, Post
from ...base.issues import UserError
from ..clips.protocol import Clip, Sample
from ..model.geometry import Bools, Floats

_SURVEY_SHARES = (np.arange(16) + 0.382) / 16  # of a clip's length, off the round times at which motions rest
_STILL = 1e-9


class Footprints:
    """A clip's footprint grows with every sample that is noted, so a move that the survey missed still counts."""

    surveyed = Signal()

    def __init__(self, post: Post) -> None:
        self._surveyor = Background(post)
        self._clips: Mapping[str, Clip] = {}
        self._leaves: dict[str, Bools] = {}
        self._is_asked = False

    def of(self, clip: Clip) -> Bools | None:
        """Return None while the clip is not known to move anything. The first call starts a survey of all clips."""
        if not self._is_asked:
            self._is_asked, clips = True, self._clips
            self._surveyor.run(lambda: list(self._survey(clips)), self._take, lambda _: None)
        return self._leaves.get(clip.id)

    def adopt(self, clips: Mapping[str, Clip]) -> None:
        if clips is not self._clips:  # an edit to the joints keeps the same ones
            self._surveyor.forget()
            self._clips, self._leaves, self._is_asked = clips, {}, False

    def note(self, clip: Clip, sample: Sample) -> None:
        if sample.motion is not None:
            self._add(clip.id, differing(sample.motion, np.eye(4)))

    def _survey(self, clips: Mapping[str, Clip]) -> Iterable[tuple[str, Bools]]:
        for clip in clips.values():
            for share in _SURVEY_SHARES:
                if clips is not self._clips:
                    return
                try:
                    motion = clip.sample(float(share * clip.duration)).motion
                except UserError:  # playing it will report that
                    break
                if motion is not None:
                    yield clip.id, differing(motion, np.eye(4))

    def _take(self, found: list[tuple[str, Bools]]) -> None:
        for clip_id, leaves in found:
            self._add(clip_id, leaves)
        self.surveyed.emit()

    def _add(self, clip_id: str, leaves: Bools) -> None:
        self._leaves[clip_id] = leaves | self._leaves.get(clip_id, leaves)


def differing(matrices: Floats, others: Floats) -> Bools:
    return np.abs(matrices - others).max(axis=(1, 2)) > _STILL
