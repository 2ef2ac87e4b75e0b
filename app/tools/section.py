"""Inspect > Section: a plane across an axis or on a face, moved by its arrow or by a slider."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QButtonGroup, QToolButton

from ...core.geometry import Floats, corners
from ...core.session import Session
from ...panels.widgets.basics import icon_button
from ...panels.widgets.number_field import NumberField
from ...panels.widgets.value_slider import ValueSlider
from ...viewer.camera import Camera
from ...viewer.qt import inking
from ..stage import Stage
from .strip import StripTool

_ARROW_PX = 56
_MARGIN = 1.08  # of the plane's outline around the model


class SectionTool(StripTool):
    """The plane is where `normal` · p = `offset_mm`. Unless flipped, the side that `normal` points to is cut away."""

    title = "Section"

    def __init__(self, session: Session, stage: Stage) -> None:
        super().__init__(session, stage)
        self.normal, self.offset_mm, self.is_flipped = np.eye(3)[1], 0.0, False
        self._corners = np.zeros((8, 3))
        self._is_picking = self._is_hot = False
        self._grabbed_mm = 0.0
        self.buttons = {name: QToolButton() for name in ("X", "Y", "Z", "Face")}
        group = QButtonGroup(self.strip)
        for index, (name, button) in enumerate(self.buttons.items()):
            button.setText(name)
            button.setCheckable(True)
            button.setMinimumWidth(26)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.setToolTip("Click a face to cut along it" if name == "Face" else f"Cut across {name}")
            button.clicked.connect(partial(self._choose, index))
            group.addButton(button)
        self.slider, self.field = ValueSlider(0, 1, 1), NumberField(" mm", 2, 1)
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
        self.stage.set_group("clip", None)

    def paint(self, painter: QPainter) -> None:
        if self._is_picking:
            return
        axes, centre = Camera(direction=self.normal).axes[:2], self._centre
        half = _MARGIN * np.ptp(self._corners @ axes.T, axis=0) / 2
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
        middle = self._corners.mean(axis=0)
        return middle + (self.offset_mm - middle @ self.normal) * self.normal

    @property
    def _arrow(self) -> tuple[QPointF, QPointF]:
        centre = self._centre
        reach = (-_ARROW_PX if self.is_flipped else _ARROW_PX) * self.view.pixel_mm(centre) * self.normal
        return self.view.position_of(centre), self.view.position_of(centre + reach)

    def _is_on_arrow(self, position: QPointF) -> bool:
        return not self._is_picking and inking.distance_px(position, *self._arrow) < inking.REACH_PX

    def _along_normal(self, position: QPointF) -> float:
        """The offset at which the arrow's line passes nearest to the cursor. Seen end on, up the screen is out."""
        origin, direction = self.view.ray_at(position)
        across = self.normal - (self.normal @ direction) * direction
        if across @ across < 0.02:
            return -position.y() * self.view.pixel_mm(self._centre)
        return self.offset_mm + float((origin - self._centre) @ across / (across @ across))

    def _choose(self, index: int) -> None:
        if index < 3:
            self._aim(np.eye(3)[index])
        else:
            self._is_picking = True
            self.stage.set_group("clip", None)

    def _aim(self, normal: Floats, offset_mm: float | None = None) -> None:
        self.normal, self._is_picking = normal, False
        self.is_flipped = bool(normal @ self.view.scene.camera.axes[2] < 0)  # so that the cut faces the viewer
        self._corners = corners(self.view.scene.exact_box)
        heights = self._corners @ normal
        self.slider.low, self.slider.high = heights.min() - 1e-6, heights.max() + 1e-6
        self._move(float(heights.mean()) if offset_mm is None else offset_mm)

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
        self.stage.set_group("clip", {"normal": normal, "point": point, "invert": self.is_flipped})
