"""With Motion > Move Parts or Ctrl + drag, the part under the cursor follows it as far as its joints allow."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QCheckBox

from ...core.model.geometry import Floats, apply, unit
from ...core.session import Session
from ...core.session.aids import why_still
from ...core.session.reaching import Reach
from ...core.solver.linkage import Move
from ...panels.widgets.basics import ElidedLabel
from ...viewer.qt import inking
from ...viewer.qt.tool import Tool
from ..layout.view_pane import ViewPane
from .handles import Handles
from .strip import StripTool


class MoveTool(StripTool):
    """While this tool is open, a plain drag does what Ctrl + drag always does."""

    title = "Move"

    def __init__(self, session: Session, pane: ViewPane) -> None:
        super().__init__(session, pane)
        self.pull, self.handles = Pull(session, pane, self), Handles(session, pane)
        self.all_joints = QCheckBox("All handles")
        self.all_joints.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.all_joints.toggled.connect(self.handles.show_all)
        self.lay_out(ElidedLabel("Drag a part or a handle.   ", "muted"), self.all_joints)


class Pull(Tool):
    def __init__(self, session: Session, pane: ViewPane, move_tool: StripTool) -> None:
        self._session, self._pane, self._move_tool = session, pane, move_tool
        self.is_drawn = False
        self._reach: Reach | None = None
        self._leaf, self._point, self._cursor = 0, np.zeros(3), QPointF()
        self._why_not = ""
        self._back: Floats = np.eye(4)  # undoes what a clip and exploding add to the pose
        pane.model_shown.connect(self._let_go)

    def grab(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> bool:
        session, view, document = self._session, self._pane.view, self._session.document
        is_plain = modifiers == Qt.KeyboardModifier.NoModifier and self._move_tool.is_open
        if not (document and document.dofs and (is_plain or modifiers == Qt.KeyboardModifier.ControlModifier)):
            return False
        if (hit := view.pick(position)) is None:
            return False
        drawn, kinematics = view.scene.drawn_frame.delta[hit.leaf], document.kinematics
        self._leaf, self._point, self._cursor = hit.leaf, apply(np.linalg.pinv(drawn), hit.point), position
        reach = session.aids.reach(hit.leaf, self._point)
        if is_plain and not (reach.names or reach.is_locked):
            return False  # so a drag on the frame still orbits
        self._why_not = "" if reach.names else why_still(reach, document.leaves[hit.leaf].part.name)
        session.history.begin()
        if reach.names:
            session.playback.pause()
            if (sample := session.playback.sample) and sample.values:  # the clip gives way, where it is
                session.keep_clip_values()
            session.take(Move(session.pose), None)  # a clip that plays apart from the pose is set aside
        posed = kinematics.deltas(kinematics.effective(session.shown_pose))[hit.leaf]
        self._back = posed @ np.linalg.pinv(view.scene.drawn_frame.delta[hit.leaf])
        self._show(reach)
        return True

    def drag(self, position: QPointF) -> None:
        self._cursor, (origin, direction) = position, self._pane.view.ray_at(position)
        if (reach := self._reach) and reach.names:
            start = self._session.pose
            end = reach.towards(start, apply(self._back, origin), unit(self._back[:3, :3] @ direction))
            move = self._session.checks.live.halted(Move(end), reach.names[0], partial(reach.between, start, end))
            self._why_not = self._session.length_unit.say(move.stop.message) if move.stop else ""
            self._session.go_to(move.pose)
            if stop := reach.change_point_at(move.pose):  # its slider's row then offers to carry on
                self._why_not = self._session.length_unit.say(stop.cause)
                self._session.take(Move(move.pose, stop), stop.dof)
        self._pane.view.show_tool(self)

    def drop(self) -> None:
        self._session.history.end()
        self._show(None)

    def paint(self, painter: QPainter) -> None:
        if self._reach:
            view = self._pane.view
            held = view.position_of(apply(view.scene.drawn_frame.delta[self._leaf], self._point))
            color = inking.ALARM if self._why_not else inking.ACCENT
            inking.line(painter, [held, self._cursor], color, 1.5, dashed=True)
            inking.dot(painter, held, color)
            if self._why_not:
                inking.tag(painter, held, self._why_not, color)

    def _let_go(self, _reloaded: bool) -> None:
        self._show(None)

    def _show(self, reach: Reach | None) -> None:
        self._reach, self.is_drawn = reach, reach is not None
        self._pane.view.show_tool(self)
