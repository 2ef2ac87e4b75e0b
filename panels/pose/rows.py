"""Each degree of freedom has a row. Gearing, limits and loops are decided by the model."""

import math

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QEnterEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QVBoxLayout, QWidget

from ...base.wording import listing
from ...core.kinematics.dofs import UNIT_SUFFIXES, Dof
from ...core.session import Session
from ...viewer.qt.guarding import guarded
from ..widgets.basics import ElidedLabel, icon_button, plain_label, plain_tip
from ..widgets.holding_label import HoldingLabel
from ..widgets.number_field import NumberField
from ..widgets.stop_notice import StopNotice
from ..widgets.value_slider import ValueSlider
from .aids import lock_button

DRIVE_INSTEAD = "Drive this joint instead"


@guarded
class DofRow(QWidget):
    """A row has a name, a note and the value. Pointing at it lights the parts that it moves."""

    def __init__(self, session: Session, dof: Dof, note: str) -> None:
        super().__init__()
        self._session, self.dof = session, dof
        low, high = session.range_of(dof.name)
        size = math.floor(math.log10(high / 2 - low / 2) + math.log10(2) + 1e-9)  # 0 for a range of 1 to 10
        self._step = 10.0 ** min(0, size - 1 - (size < 1))
        self.field = NumberField(UNIT_SUFFIXES[dof.unit], min(6, max(1, 3 - size)), self._step)
        self._size = dof.size_in(session.length_unit)
        if dof.unit == "mm":
            self.field.show_length_in(session.length_unit)
        self.field.setAccessibleName(f"{dof.name} value")
        self.gearing = ElidedLabel(note, "muted")
        self._top, self._column = QHBoxLayout(), QVBoxLayout(self)
        self._top.setSpacing(6)
        self._top.addWidget(ElidedLabel(dof.name, "name"))
        self._top.addWidget(self.gearing, 1)
        self._top.addWidget(self.field)
        self._column.setContentsMargins(10, 3, 6, 3)
        self._column.setSpacing(0)
        self._column.addLayout(self._top)

    def refresh(self) -> None:
        if (value := self._session.value_of(self.dof.name)) != self.field.value:
            self.field.show_value(value)

    def enterEvent(self, event: QEnterEvent) -> None:
        assert self._session.document
        self._session.marking.light(self._session.document.kinematics.leaves_of(self.dof.name))
        self._session.marking.point_at(self.dof.name)

    def leaveEvent(self, event: QEvent) -> None:
        self._session.marking.light(None)
        self._session.marking.point_at(None)


class FollowerRow(DofRow):
    def __init__(self, session: Session, dof: Dof) -> None:
        super().__init__(session, dof, "")
        self.field.setReadOnly(True)
        self.drive_button = icon_button("hand-back-right-outline", DRIVE_INSTEAD, self._take_over, 15)
        self._top.addWidget(self.drive_button)
        self.setToolTip(plain_tip(f"{dof.name} follows the drivers, through a loop or a coupling."))
        self.refresh()

    def _take_over(self) -> None:
        self._session.drive_instead(self.dof.name)


class SliderRow(DofRow):
    def __init__(self, session: Session, dof: Dof) -> None:
        super().__init__(session, dof, _gearing_text(dof))
        self._rest = session.rest_values.get(dof.name, 0.0)
        self.slider = ValueSlider(0, 1, self._step)
        self.slider.setAccessibleName(dof.name)
        self.reset = icon_button("restore", f"Reset {dof.name}", self._reset, 15)
        self.animate = icon_button("play-outline", f"Animate {dof.name}", self._animate, 15)
        self.blocked, self.holding = StopNotice(session), HoldingLabel(session, dof.name)
        self._wanted: float | None = None  # where the last move here was meant to go
        self.setToolTip(plain_tip(_explanation(dof)))
        self._ends = _limit_label(Qt.AlignmentFlag.AlignRight), _limit_label(Qt.AlignmentFlag.AlignLeft)
        self.slider.moved.connect(self._drive)
        self.slider.sliderPressed.connect(session.history.begin)
        self.slider.sliderReleased.connect(self._release)
        self.field.entered.connect(self._drive)
        self.blocked.carried_on.connect(self._drive_on)

        bottom = QHBoxLayout()
        for widget in (self._ends[0], self.slider, self._ends[1], self.animate):
            bottom.addWidget(widget, int(widget is self.slider))
        self.lock = lock_button(session, dof.name)
        self._top.insertWidget(2, self.lock)
        self._top.insertWidget(self._top.indexOf(self.lock), self.holding)
        self._top.addWidget(self.reset)
        self._column.addLayout(bottom)
        self._column.addWidget(self.blocked)
        self._show(session.value_of(dof.name))
        self.holding.refresh()
        self.refresh()

    def refresh(self) -> None:
        session = self._session
        if (value := session.value_of(self.dof.name)) != self.field.value:
            self._show(value)
        self.slider.show_free(session.checks.limits.free_travel(self.dof.name))
        self.blocked.show_stop(session.stop if session.stopped == self.dof.name else None)

    def _show(self, value: float) -> None:
        if not self.slider.isSliderDown():  # a range without limits grows, but not under the hand
            self.slider.low, self.slider.high = ends = self._session.range_of(self.dof.name)
            for label, end in zip(self._ends, ends, strict=True):
                label.setText(f"{end / self._size:.5g}")
        self.slider.show_value(value)
        self.field.show_value(value)
        self.reset.setEnabled(value != self._rest)

    def _drive(self, value: float) -> None:
        self._session.marking.light(None)  # the motion itself now shows what moves
        self._session.drive(self.dof.name, value)
        self._wanted = value if self._session.stop else None

    def _drive_on(self) -> None:
        if self._wanted is not None:
            self._session.drive(self.dof.name, self._wanted)

    def _release(self) -> None:
        self._session.history.end()
        self._show(self.field.value)

    def _animate(self) -> None:
        self._session.marking.light(None)
        self._session.sweeping.animate(self.dof.name)

    def _reset(self) -> None:
        cleared = (self.dof.name, self.dof.driven_by)
        self._session.set_pose({name: v for name, v in self._session.own_values.items() if name not in cleared})


def _limit_label(alignment: Qt.AlignmentFlag) -> QLabel:
    label = plain_label(role="limit")
    label.setAlignment(alignment | Qt.AlignmentFlag.AlignVCenter)
    label.setMinimumWidth(34)
    return label


def _gearing_text(dof: Dof) -> str:
    if dof.driven_by:
        return f"driven by {dof.driven_by} ×{dof.gears[dof.driven_by]:.3g}".replace("×-", "×−")
    return f"plus {listing(dof.gears, 3)}" if dof.gears else ""


def _explanation(dof: Dof) -> str:
    if dof.driven_by:
        return f"{dof.name} is {_gearing_text(dof)}. Moving it turns that coupling, and everything geared to it."
    if dof.gears:
        return f"{dof.name} is geared by {listing(dof.gears)}, so this sets only its own value. They add to it."
    return (
        f"{dof.name} moves {dof.moves.name}." if dof.moves else f"The coupling {dof.name} moves several joints at once."
    )
