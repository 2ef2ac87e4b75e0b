"""This tool picks the two points of a connection. The Checks dock makes a contract of them."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from ...core.frames.frame import as_written
from ...core.measuring.picks import Pick
from ...core.model.geometry import Floats
from ...core.session import Session
from ...panels.widgets.basics import plain_label
from ...viewer.qt import inking
from ..layout.view_pane import ViewPane
from .check_overlay import draw_ends, gap_text
from .picker import Picker
from .strip import StripTool

_HINTS = (
    "Click the first point. A round edge or face gives its centre",
    "Click the second point, on another part",
    "Check or save it in the Checks panel, or pick again",
)


class ConnectionTool(StripTool):
    title = "Connection"
    takes_clicks = True

    def __init__(self, session: Session, pane: ViewPane) -> None:
        super().__init__(session, pane)
        self._picks, self._picker = session.checks.picks, Picker(session, pane)
        self._picked: list[Pick] = []
        self.hint = plain_label(role="muted")
        self.lay_out(self.hint)
        self._picker.tables.arrived.connect(self._publish)
        pane.model_shown.connect(lambda _: self.is_open and self.end())

    def begin(self) -> None:
        self._publish()

    def end(self) -> None:
        self._picked = []
        self._picker.light(())
        self._publish()

    def hover(self, position: QPointF | None) -> Qt.CursorShape | None:
        pick = None if position is None else self._picker.at(position)
        self._picker.light([(pick, inking.WARM)] if pick else ())
        return Qt.CursorShape.CrossCursor if pick else None

    def click(self, position: QPointF) -> bool:
        if pick := self._picker.at(position):
            is_second = len(self._picked) == 1 and self._picked[0].leaf != pick.leaf
            self._picked = [*self._picked, pick] if is_second else [pick]
            self._publish()
        return True

    def paint(self, painter: QPainter) -> None:
        self._picker.paint(painter)
        if self.session.checks.drawn is None or not self._picks.are_complete:
            points = self._picks.points_in(self.view.scene.drawn_frame)
            unit = self.session.length_unit
            text = f"{gap_text(self._picks.apart_mm(), unit)} apart" if self._picks.are_complete else ""
            draw_ends(painter, self.view, points, text, inking.ACCENT)

    def _publish(self) -> None:
        self.hint.setText(_HINTS[len(self._picked)])
        self._picks.replace((pick.leaf, self._point_of(pick)) for pick in self._picked)
        self.view.show_tool(self, self.is_open)

    def _point_of(self, pick: Pick) -> Floats:
        """Return the point as written. A round face gives a point on its axis, even if it is half of a bore."""
        figure = self._picker.tables.figure(pick, as_written(len(self.view.scene.assembly.leaves)))
        if not figure.is_round:
            return figure.spot
        feature = figure.feature
        return feature.origin + feature.direction * np.dot(feature.centroid - feature.origin, feature.direction)
