"""Inspect > Section cuts with a plane across an axis or on a face, which is moved by its arrow or by a slider."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from ...core.model.geometry import Floats, corners
from ...core.session import Session
from ...panels.widgets.basics import icon_button
from ...panels.widgets.number_field import length_field
from ...panels.widgets.value_slider import ValueSlider
from ...viewer.camera import Camera
from ...viewer.qt import inking
from ..layout.view_pane import ViewPane
from .sliding import distance_along
from .strip import StripTool

_ARROW_PX = 56
_MARGIN = 1.08  # of the plane's outline around the model
_WAYS = {axis: f"Cut across {axis}" for axis in "XYZ"} | {"Face": "Click a face to cut along it"}


class SectionTool(StripTool):
    """The plane is where `normal` · p = `offset_mm`. Unless flipped, the side that `normal` points to is cut away."""

    title = "Section"

    def __init__(self, session: Session, pane: ViewPane) -> None:
        super().__init__(session, pane)
        self.normal, self.offset_mm, self.is_flipped = np.eye(3)[1], 0.0, False
        self._box: Floats = np.zeros((2, 3))
        self._staged: Floats | None = None
        self._is_picking = self._is_hot = False
        self._grabbed_mm = 0.0
        self.buttons = self.one_of(_WAYS, self._choose)
        self.slider, self.field = ValueSlider(0, 1, 1), length_field(session, 2, 1)
        for control, name in ((self.slider, "Section"), (self.field, "Section position")):
            control.setAccessibleName(name)
        self.slider.moved.connect(self._move)
        self.field.entered.connect(self._move)
        self.flip = icon_button("flip-horizontal", "Keep the other side", self._flip)
        self.lay_out(*self.buttons.values(), self.slider, self.field, self.flip)

    def begin(self) -> None:
        facing = np.abs(self.view.scene.camera.axes[2]) + np.array([0, 1e-6, 0])
        self.buttons["XYZ"[facing.argmax()]].click()

    def end(self) -> None:
        self.pane.set_group("clip", None)

    def paint(self, painter: QPainter) -> None:
        if self._is_picking:
            return
        self._follow_scene()  # exploding sends no signal
        axes, centre = Camera(direction=self.normal).axes[:2], self._centre
        half = _MARGIN * np.ptp(corners(self._box) @ axes.T, axis=0) / 2
        outline = centre + (np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * half) @ axes
        inking.line(painter, [self.view.position_of(point) for point in outline], inking.ACCENT, 1, dashed=True)
        start, end = self._arrow
        color = inking.WARM if self._is_hot else inking.ACCENT
        inking.arrow(painter, start, end, color, 3)
        inking.dot(painter, start, color)

    def hover(self, position: QPointF | None) -> Qt.CursorShape | None:
        self._is_hot = position is not None and self._is_on_arrow(position)
        if self._is_picking and position is not None:
            return Qt.CursorShape.CrossCursor
        return Qt.CursorShape.SizeAllCursor if self._is_hot else None

    def click(self, position: QPointF) -> bool:
        if not self._is_picking:
            return self._is_on_arrow(position)
        if hit := self.view.pick(position):
            self._aim(hit.normal, float(hit.normal @ hit.point))
        return True

    def grab(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> bool:
        self._grabbed_mm = self._along_normal(position) - self.offset_mm
        return self._is_on_arrow(position)

    def drag(self, position: QPointF) -> None:
        self._move(min(max(self._along_normal(position) - self._grabbed_mm, self.slider.low), self.slider.high))

    @property
    def _centre(self) -> Floats:
        middle = self._box.mean(axis=0)
        return middle + (self.offset_mm - middle @ self.normal) * self.normal

    @property
    def _arrow(self) -> tuple[QPointF, QPointF]:
        centre = self._centre
        reach = (-_ARROW_PX if self.is_flipped else _ARROW_PX) * self.view.pixel_mm(centre) * self.normal
        return self.view.position_of(centre), self.view.position_of(centre + reach)

    def _is_on_arrow(self, position: QPointF) -> bool:
        return not self._is_picking and inking.distance_px(position, *self._arrow) < inking.REACH_PX

    def _along_normal(self, position: QPointF) -> float:
        """Return the offset that the cursor points at, from a start that stays put while the plane moves."""
        return distance_along(self.view, self._box.mean(axis=0), self.normal, position)

    def _choose(self, way: str) -> None:
        if way == "Face":
            self._await_face(True)
            self.pane.set_group("clip", None)
        else:
            self._aim(np.eye(3)["XYZ".index(way)])

    def _await_face(self, is_picking: bool) -> None:
        self._is_picking = is_picking
        for control in (self.slider, self.field, self.flip):  # there is no plane for them to move
            control.setEnabled(not is_picking)

    def _aim(self, normal: Floats, offset_mm: float | None = None) -> None:
        self.normal = normal
        self.is_flipped = bool(normal @ self.view.scene.camera.axes[2] < 0)  # so that the cut faces the viewer
        self._await_face(False)
        self._span(self.view.scene.exact_box)
        self._move(float(self._box.mean(axis=0) @ normal) if offset_mm is None else offset_mm)
        self._staged = self.view.scene.reference_box

    def _follow_scene(self) -> None:
        """A model that has been exploded or reloaded has another size, and the scene then another reference box."""
        if (staged := self.view.scene.reference_box) is not None and staged is not self._staged:
            self._staged = staged
            self._span(staged)
            self.slider.show_value(self.offset_mm)

    def _span(self, box: Floats) -> None:
        self._box, heights = box, corners(box) @ self.normal
        self.slider.low, self.slider.high = heights.min() - 1e-6, heights.max() + 1e-6

    def _flip(self) -> None:
        self.is_flipped = not self.is_flipped
        self._move(self.offset_mm)

    def _move(self, offset_mm: float) -> None:
        self.offset_mm = offset_mm
        self.slider.show_value(offset_mm)
        self.field.show_value(offset_mm)
        # A hair inside, so that a face in the plane gives way to its cap and does not flicker.
        sunk_mm = (1e-5 if self.is_flipped else -1e-5) * (self.slider.high - self.slider.low)
        normal, point = ((v.round(7) + 0.0).tolist() for v in (self.normal, self._centre + sunk_mm * self.normal))
        self.pane.set_group("clip", {"normal": normal, "point": point, "invert": self.is_flipped})
