"""The Pose dock: a slider for each DOF. Gearing and limits are decided by the model."""

import json
import math

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QEnterEvent, QGuiApplication
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from ..base.wording import listing
from ..core.kinematics.tree import Dof
from ..core.session import Session
from .widgets.basics import ElidedLabel, filter_field, icon_button, plain_label, plain_tip, scroll_area
from .widgets.number_field import NumberField
from .widgets.value_slider import ValueSlider

_SUFFIXES = {"deg": "°", "mm": " mm", "": ""}
_MOST_WITHOUT_FILTER = 10
_ROWS_AT_ONCE = 40  # more are made as the list is scrolled, so hundreds of DOFs open and drag as quickly as ten


class DofRow(QWidget):
    def __init__(self, session: Session, dof: Dof) -> None:
        super().__init__()
        self._session, self.dof = session, dof
        low, high = dof.limits
        size = math.floor(math.log10(high / 2 - low / 2) + math.log10(2) + 1e-9)  # 0 for a range of 1 to 10
        step = 10.0 ** min(0, size - 1 - (size < 1))
        self.slider = ValueSlider(low, high, step)
        self.field = NumberField(_SUFFIXES[dof.unit], min(6, max(1, 3 - size)), step)
        self.reset = icon_button("restore", f"Reset {dof.name}", self._reset, 15)
        self.gearing = ElidedLabel(_gearing_text(dof), "muted")
        self.setToolTip(plain_tip(_explanation(dof)))
        self.slider.setAccessibleName(dof.name)
        self.field.setAccessibleName(f"{dof.name} value")
        self.slider.moved.connect(self._drive)
        self.field.entered.connect(self._drive)

        top, bottom = QHBoxLayout(), QHBoxLayout()
        top.setSpacing(6)
        top.addWidget(ElidedLabel(dof.name, "name"))
        top.addWidget(self.gearing, 1)
        top.addWidget(self.field)
        top.addWidget(self.reset)
        for widget in (_limit_label(low, Qt.AlignmentFlag.AlignRight), self.slider, _limit_label(high)):
            bottom.addWidget(widget, int(widget is self.slider))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 3, 6, 4)
        layout.setSpacing(0)
        layout.addLayout(top)
        layout.addLayout(bottom)
        self._show(session.value_of(dof.name))

    def refresh(self) -> None:
        if (value := self._session.value_of(self.dof.name)) != self.field.value:
            self._show(value)

    def enterEvent(self, event: QEnterEvent) -> None:
        assert self._session.document
        self._session.marking.light(self._session.document.kinematics.leaves_of(self.dof.name))

    def leaveEvent(self, event: QEvent) -> None:
        self._session.marking.light(None)

    def _show(self, value: float) -> None:
        self.slider.show_value(value)
        self.field.show_value(value)
        self.reset.setEnabled(value != 0)

    def _drive(self, value: float) -> None:
        self._session.marking.light(None)  # the motion itself now shows what moves
        self._session.drive(self.dof.name, value)

    def _reset(self) -> None:
        cleared = (self.dof.name, self.dof.driven_by)
        self._session.set_pose({name: v for name, v in self._session.own_values.items() if name not in cleared})


class PosePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows: dict[str, DofRow] = {}
        self._waiting: list[Dof] = []
        self._presets: dict[str, dict[str, float]] = {}
        self.presets = QComboBox(placeholderText="Custom pose")
        self.presets.setAccessibleName("Preset")
        self.presets.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.presets.activated.connect(self._apply_preset)
        self.copy = icon_button("content-copy", "Copy the pose as JSON, for --kinematics", self._copy, 16)
        self.reset = icon_button("restore", "Reset the pose (R)", session.reset_pose)
        self.filter = filter_field("Filter joints")
        self.filter.textChanged.connect(self._rebuild_rows)
        self.list = scroll_area()
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.verticalScrollBar().valueChanged.connect(self._scrolled)
        self.list.verticalScrollBar().rangeChanged.connect(self._scrolled)

        bar = QHBoxLayout()
        bar.setSpacing(2)
        for widget in (self.presets, self.copy, self.reset):
            bar.addWidget(widget, int(widget is self.presets))
        head = QVBoxLayout()
        head.setContentsMargins(10, 4, 6, 0)
        head.addLayout(bar)
        head.addWidget(self.filter)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(head)
        layout.addWidget(self.list)
        self.setMinimumWidth(280)
        session.document_changed.connect(self._rebuild)
        session.pose_changed.connect(self._refresh)

    def _rebuild(self, reloaded: bool) -> None:
        document = self._session.document
        assert document
        self._presets = {
            name: {
                dof: clamped for dof, value in values.items() if value and (clamped := document.dofs[dof].clamp(value))
            }
            for name, values in document.poses.items()
        }
        self.presets.clear()
        self.presets.addItems(["As written", *self._presets])
        self.filter.setVisible(len(document.dofs) > _MOST_WITHOUT_FILTER)
        if not reloaded or self.filter.isHidden():
            self.filter.clear()
        self._rebuild_rows()
        self._refresh()

    def _rebuild_rows(self) -> None:
        assert self._session.document
        wanted = self.filter.text().strip().casefold()
        dofs = [dof for dof in self._session.document.dofs.values() if wanted in dof.name.casefold()]
        self._waiting = sorted(dofs, key=lambda dof: not dof.is_coupling)
        self.rows = {}
        content = QWidget()
        self._column = QVBoxLayout(content)
        self._column.setContentsMargins(0, 0, 0, 6)
        self._column.setSpacing(0)
        self._column.addStretch()
        self._add_rows()
        if old := self.list.takeWidget():
            old.deleteLater()
        self.list.setWidget(content)

    def _add_rows(self) -> None:
        batch, self._waiting = self._waiting[:_ROWS_AT_ONCE], self._waiting[_ROWS_AT_ONCE:]
        for dof in batch:
            last = next(reversed(self.rows.values()), None)
            if last is None or last.dof.is_coupling != dof.is_coupling:
                heading = plain_label("COUPLINGS" if dof.is_coupling else "JOINTS", "heading")
                heading.setContentsMargins(10, 8, 0, 2)
                self._column.insertWidget(self._column.count() - 1, heading)
            self.rows[dof.name] = DofRow(self._session, dof)
            self._column.insertWidget(self._column.count() - 1, self.rows[dof.name])

    def _scrolled(self) -> None:
        bar = self.list.verticalScrollBar()
        if self._waiting and bar.maximum() and bar.maximum() - bar.value() < bar.pageStep():
            self._add_rows()

    def _refresh(self) -> None:
        for row in self.rows.values():
            row.refresh()
        own, poses = self._session.own_values, [{}, *self._presets.values()]
        if not (0 <= self.presets.currentIndex() < len(poses) and poses[self.presets.currentIndex()] == own):
            self.presets.setCurrentIndex(poses.index(own) if own in poses else -1)
        self.reset.setEnabled(bool(own))

    def _apply_preset(self, index: int) -> None:
        self._session.set_pose([{}, *self._presets.values()][index])

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(json.dumps(self._session.own_values, ensure_ascii=False))


def _limit_label(value: float, alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> QWidget:
    label = plain_label(f"{value:.5g}", "limit")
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
