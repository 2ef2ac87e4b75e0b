"""A joint's axis is picked from a face or an edge in the view."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from ....core.frames.frame import as_written
from ....core.measuring.picks import Pick
from ....core.model.assembly import Occurrence
from ....core.rigging.axes import Suggestion, flipped, suggest_joint
from ....core.session import Session
from ....sidecar.mech.fields import Line
from ....viewer.qt import inking
from ...layout.view_pane import ViewPane
from ..picker import Picker
from .preview import draw_axis

_AROUND_PX = ((2, 0), (-2, 0), (0, 2), (0, -2))


class AxisChoice:
    """The line is held as written, whatever pose it was picked in, and is drawn where its leaf has gone."""

    def __init__(self, session: Session, pane: ViewPane) -> None:
        self._pane = pane
        self.picker = Picker(session, pane)
        self.picker.tables.arrived.connect(self._make_exact)
        self.line: Line | None = None
        self.pick: Pick | None = None  # None for a line that was declared
        self.title = ""
        self._hovered: Pick | None = None
        self._is_flipped = False

    @property
    def is_rough(self) -> bool:
        """Tell whether the line is a fit to the mesh, and the exact one is on its way."""
        return bool(self.pick and self.picker.tables.is_waiting(self.pick))

    def declare(self, line: Line | None, title: str = "As declared") -> None:
        self.line, self.title = line, title if line else ""
        self.pick = self._hovered = None
        self._light()

    def at(self, position: QPointF) -> Pick | None:
        """A straight edge with a cylinder or a cone all around it is only a seam, so that face is meant."""
        picker = self.picker
        pick = picker.at(position, ("edge", "face"))
        if not (pick and pick.is_on_edge and (edge := picker.figure(pick)).feature.kind == "line"):
            return pick
        middle, face = self._pane.view.position_of(edge.spot + picker.drawn_shift(pick)), None
        for offset in _AROUND_PX:
            face = picker.at(middle + QPointF(*offset), ("face",))
            if not (face and face.leaf == pick.leaf and picker.figure(face).feature.kind in ("cylinder", "cone")):
                return pick
        return face

    def hover(self, position: QPointF | None) -> None:
        self._hovered = None if position is None else self.at(position)
        self._light()

    def take(self, pick: Pick) -> Suggestion | None:
        """A free-form shape is not taken."""
        if found := self._suggestion(pick):
            self.pick, self.line, self._is_flipped = pick, found.axis, False
            self.title = self.picker.figure(pick).title
            self._light()
        return found

    def flip(self) -> None:
        if self.line:
            self.line, self._is_flipped = flipped(self.line), not self._is_flipped

    def paint(
        self, painter: QPainter, kind: str, turn_deg: tuple[float, float] | None, fixed: Occurrence | None
    ) -> None:
        self.picker.paint(painter)
        view, hovered = self._pane.view, self._hovered
        deltas = view.scene.drawn_frame.delta
        if hovered and not (self.pick and hovered.key == self.pick.key) and (found := self._suggestion(hovered)):
            draw_axis(painter, view, found.axis, deltas[hovered.leaf], found.kind, inking.ACCENT)
        if self.line:
            leaf = self.pick.leaf if self.pick else fixed.leaf_range.start if fixed else None
            draw_axis(
                painter, view, self.line, np.eye(4) if leaf is None else deltas[leaf], kind, inking.WARM, turn_deg
            )

    def _suggestion(self, pick: Pick) -> Suggestion | None:
        return suggest_joint(self.picker.tables.figure(pick, as_written(len(self._pane.view.scene.assembly.leaves))))

    def _make_exact(self) -> None:
        if self.pick and not self.is_rough and (found := self._suggestion(self.pick)):
            self.line = flipped(found.axis) if self._is_flipped else found.axis

    def _light(self) -> None:
        light_picks(self.picker, self._hovered, self.pick)


def light_picks(picker: Picker, hovered: Pick | None, taken: Pick | None) -> None:
    picker.light([(pick, ink) for pick, ink in ((hovered, inking.ACCENT), (taken, inking.WARM)) if pick])
