"""A joint's row has a lock, and each named point has a row."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from ...core.session import Session
from ..widgets.basics import ElidedLabel, icon_button, plain_label, plain_tip
from ..widgets.icons import icon
from ..widgets.number_field import length_field

_UNLOCKED = "#909AA7"  # quiet in both themes


def lock_button(session: Session, dof: str) -> QToolButton:
    tip = f"Lock {dof}, so that it keeps still when a part is dragged or a point is typed"
    button = icon_button("lock-open-variant-outline", tip, lambda: session.aids.lock(dof, button.isChecked()), 14)
    button.setCheckable(True)
    button.setIcon(unlocked := icon("lock-open-variant-outline", _UNLOCKED))
    button.toggled.connect(lambda is_locked: button.setIcon(icon("lock") if is_locked else unlocked))
    button.setChecked(dof in session.aids.locked)
    return button


class PointRow(QWidget):
    """The row shows where a point is. Typing a coordinate sends the point there, and keeps the other two."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self._session, self._name = session, name
        self.fields = [length_field(session, 2, 1.0, suffix="") for _ in "xyz"]
        self.notice = plain_label(role="warning", wrap=True)
        self.notice.hide()
        self.setToolTip(
            plain_tip(f"Where {name} is, in {session.length_unit.name}. Type a coordinate to send it there.")
        )
        line = QHBoxLayout()
        line.setSpacing(3)
        line.addWidget(ElidedLabel(name, "name"), 1)
        for axis, field in enumerate(self.fields):
            field.setAccessibleName(f"{name} {'xyz'[axis]}")
            field.entered.connect(partial(self._send, axis))
            line.addWidget(plain_label("xyz"[axis], "muted"))
            line.addWidget(field)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 3, 6, 3)
        column.setSpacing(2)
        column.addLayout(line)
        column.addWidget(self.notice)

    def show_place(self, place_mm: list[float]) -> None:
        if place_mm != [field.value for field in self.fields]:
            self.notice.hide()
            for field, coordinate in zip(self.fields, place_mm, strict=True):
                field.show_value(coordinate)

    def _send(self, axis: int, coordinate_mm: float) -> None:
        target_mm = np.array([field.value for field in self.fields])
        target_mm[axis] = coordinate_mm
        self.notice.setText(self._session.length_unit.say(self._session.aids.send(self._name, target_mm)))
        self.notice.setVisible(bool(self.notice.text()))


class PointList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        assert session.document
        self._session = session
        self.rows = {name: PointRow(session, name) for name in session.document.graph.points}
        heading = plain_label("POINTS", "heading")
        heading.setContentsMargins(10, 8, 0, 2)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for widget in (heading, *self.rows.values()) if self.rows else ():
            column.addWidget(widget)
        self.refresh()

    def refresh(self) -> None:
        for name, place_mm in self._session.aids.points().items() if self.rows else ():
            self.rows[name].show_place(place_mm.tolist())
