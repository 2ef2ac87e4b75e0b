"""The panel has the presets, and the list of rows."""

import json
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QPaintEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ...core.kinematics.dofs import Dof
from ...core.session import Session
from ...viewer.qt.guarding import guarded
from ..widgets.basics import filter_field, icon_button, plain_label, pop_up_menu, scroll_area
from ..widgets.holding_label import HoldingLabel, HoldingNote
from .aids import PointList
from .invitation import Invitation
from .rows import DRIVE_INSTEAD, DofRow, FollowerRow, SliderRow

_HEADINGS = ("COUPLINGS", "JOINTS", "FOLLOWERS")
_MOST_WITHOUT_FILTER = 10
_ROWS_AT_ONCE = 6  # more are made as they are needed, so hundreds of DOFs open and drag as quickly as ten


@guarded
class PosePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows: dict[str, DofRow] = {}
        self.row_actions: list[tuple[str, Callable[[str], object]]] = []  # more entries for a row's menu
        self._waiting: list[Dof] = []
        self._linkage: object = None
        self._presets: dict[str, dict[str, float]] = {}
        self.presets = QComboBox(placeholderText="Custom pose")
        self.presets.setAccessibleName("Preset")
        self.presets.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.presets.activated.connect(self._apply_preset)
        self.copy = icon_button("content-copy", "Copy the pose as JSON, for --kinematics", self._copy, 16)
        self.reset = icon_button("restore", "Reset the pose (R)", session.reset_pose)
        self.holding = icon_button("weight", "Show each joint's holding torque", session.weighing.holding.toggle, 16)
        self.holding.setCheckable(True)
        self.filter = filter_field("Filter joints")
        self.filter.textChanged.connect(self._rebuild_rows)
        self.keep_drivers = QPushButton("Keep These Sliders in the Rig")
        self.keep_drivers.setProperty("role", "link")
        self.keep_drivers.setToolTip("Save and the exports will then drive these joints too.")
        self.keep_drivers.clicked.connect(session.keep_drivers)
        self.list = scroll_area()
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._more = QTimer(self, singleShot=True, interval=0)
        self._more.timeout.connect(self._fill)
        self.list.verticalScrollBar().valueChanged.connect(lambda _: self._more.start())

        bar = QHBoxLayout()
        bar.setSpacing(2)
        for widget in (self.presets, self.holding, self.copy, self.reset):
            bar.addWidget(widget, int(widget is self.presets))
        self._head = QWidget()
        head = QVBoxLayout(self._head)
        head.setContentsMargins(10, 8, 6, 0)
        head.addLayout(bar)
        head.addWidget(self.filter)
        head.addWidget(self.keep_drivers, 0, Qt.AlignmentFlag.AlignLeft)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        self.invitation = Invitation()
        for widget in (self.invitation, self._head, self.list, HoldingNote(session)):
            layout.addWidget(widget)
        self.setMinimumWidth(280)
        session.document_changed.connect(self._rebuild)
        session.drivers_changed.connect(self._rebuild_rows)
        session.length_unit_changed.connect(lambda: session.document and self._rebuild_rows())
        session.pose_changed.connect(self._refresh)
        session.checks.limits.changed.connect(self._refresh)
        for signal in (session.weighing.holding.changed, session.weighing.units_changed):
            signal.connect(self._show_holding)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._waiting:
            self._more.start()

    def _rebuild(self, reloaded: bool) -> None:
        document = self._session.document
        assert document
        if document.linkage is self._linkage:  # only a timeline has changed
            return
        self._linkage = document.linkage
        self._presets = {
            name: {
                dof: clamped for dof, value in values.items() if value and (clamped := document.dofs[dof].clamp(value))
            }
            for name, values in document.poses.items()
        }
        self.invitation.setVisible(not document.dofs)
        self._head.setVisible(bool(document.dofs))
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
        self._waiting = sorted(dofs, key=self._group_of)
        self.keep_drivers.setVisible(self._session.has_other_drivers)
        self.rows = {}
        content = QWidget()
        self._column = QVBoxLayout(content)
        self._column.setContentsMargins(0, 0, 0, 6)
        self._column.setSpacing(0)
        self.points = PointList(self._session)
        self._column.addWidget(self.points)
        self._column.addStretch()
        if self.isVisible():  # or else after it is first painted, since opening a model is work enough for one turn
            self._add_rows()
        if old := self.list.takeWidget():
            old.deleteLater()
        self.list.setWidget(content)

    def _add_rows(self) -> None:
        count = _ROWS_AT_ONCE * (5 if self.list.verticalScrollBar().value() else 1)  # fewer while a model opens
        batch, self._waiting = self._waiting[:count], self._waiting[count:]
        for dof in batch:
            last = next(reversed(self.rows.values()), None)
            if last is None or self._group_of(last.dof) != self._group_of(dof):
                heading = plain_label(_HEADINGS[self._group_of(dof)], "heading")
                heading.setContentsMargins(10, 8, 0, 2)
                self._column.insertWidget(self._place_for(dof), heading)
            kind = SliderRow if self._session.has_slider(dof.name) else FollowerRow
            row = self.rows[dof.name] = kind(self._session, dof)
            row.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            row.customContextMenuRequested.connect(partial(self._offer_menu, dof.name))
            self._column.insertWidget(self._place_for(dof), row)
        self.update()

    def _place_for(self, dof: Dof) -> int:
        """The points stand between the sliders and the followers."""
        return self._column.indexOf(self.points) if self._session.has_slider(dof.name) else self._column.count() - 1

    def _group_of(self, dof: Dof) -> int:
        return 0 if dof.is_coupling else 1 if self._session.has_slider(dof.name) else 2

    def _offer_menu(self, dof: str, at: QPoint) -> None:
        session = self._session
        own = [] if session.has_slider(dof) else [(DRIVE_INSTEAD, session.drive_instead)]
        actions = (*own, ("Animate", session.sweeping.animate), *self.row_actions)
        pop_up_menu(self, self.rows[dof].mapToGlobal(at), actions, dof)

    def _fill(self) -> None:
        """Keep a page of rows below those in view."""
        wanted_px = self.list.verticalScrollBar().value() + 2 * self.list.height()
        if self._waiting and sum(row.sizeHint().height() for row in self.rows.values()) < wanted_px:
            self._add_rows()

    def _refresh(self) -> None:
        for row in self.rows.values():
            row.refresh()
        self.points.refresh()
        own, rest = self._session.own_values, self._session.rest_values
        poses = [rest, *(rest | preset for preset in self._presets.values())]
        if not (0 <= self.presets.currentIndex() < len(poses) and poses[self.presets.currentIndex()] == own):
            self.presets.setCurrentIndex(poses.index(own) if own in poses else -1)
        self.reset.setEnabled(own != rest)

    def _show_holding(self) -> None:
        self.holding.setChecked(self._session.weighing.holding.is_on)
        for label in self.list.findChildren(HoldingLabel):
            label.refresh()

    def _apply_preset(self, index: int) -> None:
        self._session.set_pose([{}, *self._presets.values()][index])

    def _copy(self) -> None:
        values = self._session.pose_options().get("kinematics", {})
        QGuiApplication.clipboard().setText(json.dumps(dict(values), ensure_ascii=False))
