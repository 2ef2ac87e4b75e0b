"""The model's presets lie under the timeline. A click drops one in at the playhead, and a drag anywhere."""

from PySide6.QtCore import QMimeData, QPointF, QSize, Qt
from PySide6.QtGui import QDrag, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QPushButton, QWidget

from ...core.session import Session
from ...viewer.qt.guarding import guarded
from ..widgets.basics import plain_label, plain_tip

_MIME_TYPE = "application/x-stepmotion-preset"
_MOST_SHOWN = 12  # the Add menu has them all
_WIDEST_PX = 130


def preset_in(data: QMimeData) -> str | None:
    return bytes(data.data(_MIME_TYPE).data()).decode() if data.hasFormat(_MIME_TYPE) else None


@guarded
class PresetChip(QPushButton):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name, self._pressed_at = name, QPointF()
        self.setText(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _WIDEST_PX).replace("&", "&&"))
        self.setProperty("role", "chip")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip(plain_tip(f"Click to key {name} at the playhead, or drag it onto the timeline."))

    def mime_data(self) -> QMimeData:
        data = QMimeData()
        data.setData(_MIME_TYPE, self.name.encode())
        return data

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        self._pressed_at = event.position()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent, /) -> None:
        if self.isDown() and (event.position() - self._pressed_at).manhattanLength() > QApplication.startDragDistance():
            self.setDown(False)
            drag = QDrag(self)
            drag.setMimeData(self.mime_data())
            drag.setPixmap(self.grab())
            drag.exec(Qt.DropAction.CopyAction)


@guarded
class PresetShelf(QWidget):
    """The shelf shows as many presets as it has room for."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.chips: dict[str, PresetChip] = {}
        self._title = plain_label("Presets", "muted")
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(4)
        self._row.setAlignment(Qt.AlignmentFlag.AlignLeft)
        self._row.setSizeConstraint(QHBoxLayout.SizeConstraint.SetNoConstraint)
        self._row.addWidget(self._title)

    def refresh(self) -> None:
        assert self._session.document
        names = list(self._session.document.poses)[:_MOST_SHOWN]
        self.setVisible(bool(names))
        if names == list(self.chips):
            return
        for chip in self.chips.values():
            chip.hide()
            chip.deleteLater()
        self.chips = {name: PresetChip(name) for name in names}
        for name, chip in self.chips.items():
            chip.clicked.connect(lambda _=False, name=name: self._session.animating.recorder.record(name))
            self._row.addWidget(chip)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        sizes = [widget.sizeHint() for widget in (self._title, *self.chips.values())]
        return QSize(sum(size.width() + self._row.spacing() for size in sizes), max(size.height() for size in sizes))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        right = self._title.sizeHint().width()
        for chip in self.chips.values():
            right += self._row.spacing() + chip.sizeHint().width()
            chip.setVisible(right <= self.width())
