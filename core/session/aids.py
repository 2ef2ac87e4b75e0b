"""To aid posing by hand, joints can be locked, and named points can be sent to a typed place."""

from functools import partial

import numpy as np

from ...base.lengths import phrase
from ..frames.frame import make_frame
from ..model.geometry import Floats
from ..motion.readings import points_in
from ..solver.linkage import Move
from .checking import Checks
from .reaching import THERE_MM, Reach
from .state import ModelState


class PosingAids:
    def __init__(self, state: ModelState, checks: Checks) -> None:
        self._state, self._checks = state, checks
        self.locked: frozenset[str] = frozenset()  # these keep still when a part is pulled or a point is sent
        state.document_changed.connect(self._follow_document)

    def lock(self, dof: str, is_locked: bool) -> None:
        self.locked = self.locked | {dof} if is_locked else self.locked - {dof}

    def reach(self, leaf: int, point_mm: Floats) -> Reach:
        state = self._state
        assert state.document
        locked = filter(state.has_slider, self.locked)
        return Reach(state.document, state.controls, state.shown_pose, leaf, point_mm, list(locked))

    def points(self) -> dict[str, Floats]:
        """Return where the sliders have the named points, without what a script adds."""
        state, document = self._state, self._state.document
        assert document
        is_pose_alone = state.playback.sample is None or state.playback.sample.motion is None
        return points_in(
            document.graph, state.frame if is_pose_alone else make_frame(document.kinematics, state.shown_pose)
        )

    def send(self, point: str, target_mm: Floats) -> str:
        """Move the sliders until a named point is at a place, or as near as it gets. Return why it is not there."""
        state = self._state
        assert state.document
        graph, start = state.document.graph, state.shown_pose
        part, written_mm = graph.points[point]
        reach = self.reach(next(iter(graph.own_leaves(part)), part.leaf_range.start), written_mm)
        if not reach.names:
            return why_still(reach, point)
        end = reach.onto(start, target_mm)
        if state.playback.sets(*reach.names):
            state.keep_clip_values()
        move = self._checks.live.halted(Move(end), reach.names[0], partial(reach.between, start, end))
        state.take(Move(move.pose), None)
        if move.stop:
            return move.stop.message
        if (miss_mm := float(np.linalg.norm(reach.position(end) - target_mm))) < THERE_MM:
            return ""
        remedy = " Unlock a joint to give it more room." * reach.is_locked
        return phrase(
            lambda unit: f"It stops {unit.text(round(miss_mm, 2))} short, as near as it gets from here.{remedy}"
        )

    def _follow_document(self, reloaded: bool) -> None:
        assert self._state.document
        self.locked = self.locked.intersection(self._state.document.dofs if reloaded else ())


def why_still(reach: Reach, name: str) -> str:
    return f"Every joint that moves {name} is locked." if reach.is_locked else f"No slider moves {name}."
