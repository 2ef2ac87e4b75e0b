"""The checks draw in the view: an overlap, a swept volume, the ends of a connection, and the live checks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from ...base.lengths import LengthUnit
from ...core.measuring.readings import Reading
from ...core.model.geometry import Floats, corners
from ...core.session import Session
from ...viewer.backend import HelperMesh
from ...viewer.paint import OVERLAP_COLOR
from ...viewer.qt import inking
from ...viewer.qt.tool import Tool
from ..layout.view_pane import ViewPane

if TYPE_CHECKING:
    from ...viewer.qt.model_view import ModelView

_SWEPT, _SOUND, _QUIET = "#14B8A6", "#2B8A45", "#6B7684"
_SWEPT_OPACITY = 0.35


class CheckOverlay(Tool):
    is_in_snapshots = True

    def __init__(self, session: Session, pane: ViewPane) -> None:
        self._session, self._checks, self._pane = session, session.checks, pane
        self._has_view = False
        pane.model_shown.connect(self._adopt_view)
        for signal in (self._checks.changed, self._checks.live.changed, self._checks.overlap.changed):
            signal.connect(self._refresh)
        self._checks.swept.changed.connect(self._show_helpers)
        self._checks.overlap.changed.connect(self._show_overlap)

    def paint(self, painter: QPainter) -> None:
        view, live, unit = self._pane.view, self._checks.live, self._session.length_unit
        if live.lights or live.stops:
            color = inking.ALARM if live.pairs else _QUIET if live.pairs is None else _SOUND
            status = painter.fontMetrics().elidedText(live.status, Qt.TextElideMode.ElideRight, view.width() - 24)
            inking.tag(painter, QPointF(view.width() / 2, view.height()), status, color)
        if (overlap := self._checks.overlap.found) and not view.scene.display.exploded.enabled:
            points = [view.position_of(point) for point in corners(overlap.mesh.box)]
            top = QPointF(sum(point.x() for point in points) / len(points), min(point.y() for point in points))
            inking.tag(painter, top, f"Overlap: {unit.volume(overlap.volume_mm3)} (mesh)", inking.ALARM)
        if (drawn := self._checks.drawn) and (ends := drawn.check.points_in(view.scene.frame)) is not None:
            finding = drawn.check.finding
            length_mm = finding.samples.length_mm if finding.samples else 0.0
            gap_mm = abs(float(np.linalg.norm(ends[0] - ends[1])) - length_mm)
            text = gap_text(gap_mm, unit) + (f" off {gap_text(length_mm, unit)}" if length_mm else " apart")
            color = inking.ALARM if gap_mm > (finding.allowed_mm or 0.0) else _SOUND
            exploded = drawn.check.points_in(view.scene.drawn_frame)
            draw_ends(painter, view, list(ends if exploded is None else exploded), text, color)

    def _adopt_view(self, _reloaded: bool) -> None:
        self._has_view = True
        self._refresh()

    def _refresh(self) -> None:
        if self._has_view:
            live = self._checks.live
            is_needed = live.lights or live.stops or self._checks.drawn or self._checks.overlap.found
            self._pane.view.show_tool(self, bool(is_needed))

    def _show_overlap(self) -> None:
        if self._has_view:
            overlap = self._checks.overlap.found
            self._pane.view.show_helpers("overlap", [HelperMesh(overlap.mesh, OVERLAP_COLOR)] if overlap else [])

    def _show_helpers(self) -> None:
        if self._has_view:
            result, color = self._checks.swept.result, _QUIET if self._checks.swept.is_stale else _SWEPT
            helpers = [HelperMesh(result.found.mesh, color, _SWEPT_OPACITY)] if result else []
            self._pane.view.show_helpers("swept volume", helpers)


def gap_text(gap_mm: float, unit: LengthUnit) -> str:
    return Reading("Gap", gap_mm).text(unit.name)


def draw_ends(painter: QPainter, view: "ModelView", points: Sequence[Floats], text: str, color: str) -> None:
    """Draw the first end larger, so that both show where they coincide."""
    positions = [view.position_of(point) for point in points]
    inking.line(painter, positions, color)
    for position, ink, radius in zip(positions, (inking.ACCENT, inking.WARM), (7, 4.5), strict=False):
        inking.dot(painter, position, ink, radius)
    if text:
        inking.tag(painter, min(positions, key=QPointF.y) - QPointF(0, 4), text, color)
