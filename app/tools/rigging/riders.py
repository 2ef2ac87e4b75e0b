"""The parts that ride on the moving one are listed, each with a tick that takes it off or puts it back."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from ....base.wording import CTRL, count
from ....core.model.assembly import Occurrence
from ....panels.widgets.basics import plain_label, plain_tip
from ....viewer.qt.guarding import guarded
from .card import row

_LEAST_ROWS_SEEN = 3
_OTHER_ROWS_PX = 545  # of the window's height, for its bars, the rest of the card and the top of the Pose dock
_TICKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


@guarded
class RiderList(QWidget):
    """A part that was taken off stays listed until another moving part is picked."""

    chosen = Signal(list)  # the parts that are to ride
    pointed_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._child: Occurrence | None = None
        self.parts: list[Occurrence] = []
        self.pointed: Occurrence | None = None  # the part whose row is under the mouse
        self.all = QCheckBox()
        self.all.setAccessibleName("Parts ride along")
        self.all.clicked.connect(lambda is_ticked: self.chosen.emit(self.parts if is_ticked else []))
        self.list = QListWidget()
        self.list.setUniformItemSizes(True)
        self.list.setMouseTracking(True)
        self.list.setAccessibleName("Parts that ride along")
        self.list.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemChanged.connect(self._follow_ticks)
        self.list.itemEntered.connect(lambda item: self._point_at(self.parts[self.list.row(item)]))
        self._none = plain_label("Nothing rides along.", "muted")
        hint = plain_label(f"{CTRL}+click adds a part", "muted")
        hint.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(row(self.all, self._none, hint, grows=hint))
        column.addWidget(self.list)

    def show_moving(self, moving: Sequence[Occurrence]) -> None:
        """The first is the joint's own child."""
        child, riders = moving[0] if moving else None, dict.fromkeys(moving[1:])
        parts = list(dict.fromkeys([*(self.parts if child is self._child else ()), *riders]))
        with QSignalBlocker(self.list):
            if parts != self.parts:
                self._list(parts)
            for index, part in enumerate(parts):
                self.list.item(index).setCheckState(_TICKS[part in riders])
        self._child = child
        self.all.setText(f"Carry {count(len(riders), 'part')} along" if riders else "Carry these along")
        self.all.setChecked(bool(riders))
        for widget in (self.all, self.list, self._none):
            widget.setVisible(bool(parts) != (widget is self._none))
        self.setVisible(child is not None)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def _point_at(self, part: Occurrence | None) -> None:
        if part is not self.pointed:
            self.pointed = part
            self.pointed_changed.emit()

    def _list(self, parts: list[Occurrence]) -> None:
        self.parts, self.pointed = parts, None
        self.list.clear()
        for part in parts:
            item = QListWidgetItem(part.name, self.list)
            item.setToolTip(plain_tip(f"{part.name}  #{part.id}"))
            item.setCheckState(Qt.CheckState.Checked)
        row_px = max(self.list.sizeHintForRow(0), 1)
        room = max((self.window().height() - _OTHER_ROWS_PX) // row_px, _LEAST_ROWS_SEEN)
        rows = min(len(parts), room + 0.5)  # half a row shows that there are more
        self.list.setFixedHeight(round(rows * row_px) + 2 * self.list.frameWidth())

    def _follow_ticks(self) -> None:
        ticks = (self.list.item(index).checkState() for index in range(len(self.parts)))
        self.chosen.emit([part for part, tick in zip(self.parts, ticks, strict=True) if tick == _TICKS[True]])
