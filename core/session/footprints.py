"""A clip's footprint is the leaves that it moves, and its other effects. Only a script's samples can tell it."""

from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np
from psygnal import Signal

from ...base.background import Background, Post
from ...base.issues import UserError
from ..clips.protocol import Clip, Sample
from ..model.geometry import Bools, Floats

_SURVEY_SHARES = (np.arange(16) + 0.382) / 16  # of a clip's length, off the round times at which motions rest
_STILL = 1e-9

Effect = Literal["opacity", "visible", "deform"]
_Seen = tuple[str, Bools | None, set[Effect]]  # in one sample of a clip: the leaves that it moves, and its effects


class Footprints:
    """A clip's footprint grows with every sample that is noted, so a move that the survey missed still counts."""

    surveyed = Signal()

    def __init__(self, post: Post) -> None:
        self._surveyor = Background(post)
        self._clips: Mapping[str, Clip] = {}
        self._leaves: dict[str, Bools] = {}
        self._effects: dict[str, set[Effect]] = {}
        self._is_asked = False

    def of(self, clip: Clip) -> Bools | None:
        """Return None while the clip is not known to move anything."""
        self._ask()
        return self._leaves.get(clip.id)

    def effects_of(self, clip: Clip) -> set[Effect]:
        """Return what the clip is so far known to do besides moving parts."""
        self._ask()
        return self._effects.get(clip.id, set())

    def adopt(self, clips: Mapping[str, Clip]) -> None:
        if clips is not self._clips:  # an edit to the joints keeps the same ones
            self._surveyor.forget()
            self._clips, self._leaves, self._effects, self._is_asked = clips, {}, {}, False

    def note(self, clip: Clip, sample: Sample) -> None:
        if sample.motion is not None:
            self._add(clip.id, differing(sample.motion, np.eye(4)))

    def _ask(self) -> None:
        """The first question starts a survey of all clips."""
        if not self._is_asked:
            self._is_asked, clips = True, self._clips
            self._surveyor.run(lambda: list(self._survey(clips)), self._take, lambda _: None)

    def _survey(self, clips: Mapping[str, Clip]) -> Iterable[_Seen]:
        for clip in clips.values():
            for share in _SURVEY_SHARES:
                if clips is not self._clips:
                    return
                try:
                    sample = clip.sample(float(share * clip.duration))
                except UserError:  # playing it will report that
                    break
                moved = None if sample.motion is None else differing(sample.motion, np.eye(4))
                yield clip.id, moved, _effects_in(sample)

    def _take(self, found: list[_Seen]) -> None:
        for clip_id, leaves, effects in found:
            self._effects.setdefault(clip_id, set()).update(effects)
            if leaves is not None:
                self._add(clip_id, leaves)
        self.surveyed.emit()

    def _add(self, clip_id: str, leaves: Bools) -> None:
        self._leaves[clip_id] = leaves | self._leaves.get(clip_id, leaves)


def _effects_in(sample: Sample) -> set[Effect]:
    uses: dict[Effect, object] = {
        "opacity": sample.opacity is not None and (sample.opacity < 1).any(),
        "visible": sample.visible is not None and not sample.visible.all(),
        "deform": sample.shapes,
    }
    return {effect for effect, is_used in uses.items() if is_used}


def differing(matrices: Floats, others: Floats) -> Bools:
    return np.abs(matrices - others).max(axis=(1, 2)) > _STILL
