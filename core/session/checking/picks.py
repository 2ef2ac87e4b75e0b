"""A contract is made from two points that are picked on the model."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from psygnal import Signal

from ...frames.frame import Frame
from ...model.geometry import Floats, apply
from ..state import ModelState

Spot = tuple[int, Floats]  # a leaf, and a world point of it as written


class Picks:
    changed = Signal()

    def __init__(self, state: ModelState) -> None:
        self._state = state
        self.spots: tuple[Spot, ...] = ()

    @property
    def are_complete(self) -> bool:
        return len(self.spots) == 2

    def replace(self, spots: Iterable[Spot]) -> None:
        self.spots = tuple(spots)
        self.changed.emit()

    def points_in(self, frame: Frame) -> list[Floats]:
        return [apply(frame.delta[leaf], point_mm) for leaf, point_mm in self.spots]

    def apart_mm(self) -> float:
        one, other = self.points_in(self._state.frame)
        return float(np.linalg.norm(one - other))

    def contract(self, tolerance_mm: float, *, keep_distance: bool, continuous: bool) -> dict[str, Any]:
        """Return a contract for the whole of the clip on the playbar, played as the window plays it."""
        from ...checks.connections import make_contract

        state = self._state
        document, clip = state.document, state.playback.clip
        assert document
        assert clip
        a, b = ((document.leaves[leaf], point_mm) for leaf, point_mm in self.spots)
        options = {"keep_distance": keep_distance, "continuous": continuous}
        return make_contract(document, a, b, clip, tolerance_mm, pose=state.pose_under(clip), **options)
