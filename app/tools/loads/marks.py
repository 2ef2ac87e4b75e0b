"""The payloads, the forces and the centre of gravity are drawn where they are in the frame on screen."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ....base.wording import mass
from ....core.dynamics.wording import size_of
from ....core.mass.weighing import gravity_of
from ....core.model.geometry import Floats, unit
from ....core.motion.readings import riding_point
from ....core.session import Session
from ....sidecar.mech.loads import Force, Payload
from ....viewer.qt import inking
from ....viewer.qt.tool import Tool
from ...layout.view_pane import ViewPane

_PAYLOAD, _FORCE, _CENTRE = "#7A4FD6", "#C2255C", "#2B323B"
_ARROW_PX, _CENTRE_PX = 54, 8
_MOST_NAMED = 6


class LoadMarks(Tool):
    is_in_snapshots = True

    def __init__(self, session: Session, pane: ViewPane) -> None:
        self._session, self._pane, self._mass_state = session, pane, session.weighing.mass_state
        self.shows_center, self.shows_loads = False, True
        self._is_ready = False
        pane.model_shown.connect(self._follow_model)
        self._mass_state.changed.connect(self._refresh)

    def toggle_center(self) -> None:
        self.shows_center = not self.shows_center
        self._refresh()

    def toggle_loads(self) -> None:
        self.shows_loads = not self.shows_loads
        self._refresh()

    def center(self) -> tuple[float, Floats] | None:
        """Return the mass of the model with its payloads, and where its centre is."""
        masses = self._mass_state.masses
        return masses.balance_point(self._session.frame) if masses and self.shows_center else None

    def paint(self, painter: QPainter) -> None:
        document, view = self._session.document, self._pane.view
        if not document or view.scene.display.exploded.enabled:
            return
        loads = document.graph.load_case.at_points if self.shows_loads else ()
        for entry, part, point_mm in loads:
            point_mm = riding_point(document.graph, self._session.frame, part, point_mm)
            paint_load(painter, self._session, self._pane, entry, point_mm, is_named=len(loads) <= _MOST_NAMED)
        if found := self.center():
            has_payloads = any(isinstance(load.entry, Payload) for load in document.graph.load_case.at_points)
            _paint_center(painter, at := view.position_of(found[1]))
            inking.tag(painter, at - QPointF(0, 4), mass(found[0]) + " with payload" * has_payloads, _CENTRE)

    def _follow_model(self) -> None:
        self._is_ready = True
        self._refresh()

    def _refresh(self) -> None:
        if self._is_ready and (document := self._session.document):
            if self.shows_center:
                self._mass_state.ask()
            has_loads = self.shows_loads and bool(document.graph.load_case.at_points)
            self._pane.view.show_tool(self, self.shows_center or has_loads)


def paint_load(
    painter: QPainter, session: Session, pane: ViewPane, load: Payload | Force, point_mm: Floats, is_named: bool = True
) -> None:
    """The arrow starts at the point, and is shorter the more it points at the camera."""
    view, is_payload = pane.view, isinstance(load, Payload)
    way = gravity_of(session.weighing.mass_state.document) if isinstance(load, Payload) else np.array(load.force)
    start, end = (view.position_of(point_mm + unit(way) * view.pixel_mm(point_mm) * px) for px in (0, _ARROW_PX))
    color = _PAYLOAD if is_payload else _FORCE
    inking.arrow(painter, start, end, color)
    inking.dot(painter, start, color, 7 if is_payload else 4.5)
    if is_named:
        below = QPointF(0, painter.fontMetrics().height() + 28) * (end.y() >= start.y())
        inking.tag(painter, end + below - QPointF(0, 2), f"{load.name}  {size_of(load)}", color)


def _paint_center(painter: QPainter, at: QPointF) -> None:
    """Draw the quartered disc that drawings mark it with."""
    disc = QRectF(at.x() - _CENTRE_PX, at.y() - _CENTRE_PX, 2 * _CENTRE_PX, 2 * _CENTRE_PX)
    painter.setPen(QPen(QColor("white"), 4))
    painter.setBrush(QColor("white"))
    painter.drawEllipse(disc)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(_CENTRE))
    for start_deg in (0, 180):
        painter.drawPie(disc, 16 * start_deg, 16 * 90)
    painter.setPen(QPen(QColor(_CENTRE), 1.5))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(disc)
