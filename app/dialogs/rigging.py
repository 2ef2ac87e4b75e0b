"""Rig > Edit or Delete lists the joints, fastenings, couplings, points and presets."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QHBoxLayout, QPushButton, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from ...core.rigging.listing import Item, items_of
from ...core.session import Session
from ...panels.widgets.basics import plain_label, plain_tip
from ...viewer.qt.guarding import guarded


@guarded
class RiggingList(QDialog):
    edit_requested = Signal(object)  # an item
    delete_requested = Signal(object)  # a list of them

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("Edit or Delete")
        self.resize(820, 400)
        self._session = session
        self.items: list[Item] = []
        self.table = QTreeWidget()
        self.table.setHeaderLabels(["Name", "Kind", "What it does", "From"])
        self.table.setRootIsDecorated(False)
        self.table.setAccessibleName("Joints, couplings, points and presets")
        self.table.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        for column, width in enumerate((190, 100, 410, 60)):
            self.table.setColumnWidth(column, width)
        self.notice = plain_label(role="muted", wrap=True)
        self.edit_button, self.delete_button, close = QPushButton("Edit…"), QPushButton("Delete"), QPushButton("Close")
        self.delete_button.setShortcut(QKeySequence.StandardKey.Delete)
        buttons, layout = QHBoxLayout(), QVBoxLayout(self)
        buttons.addWidget(self.notice, 1)
        for button in (self.edit_button, self.delete_button, close):
            button.setAutoDefault(False)
            buttons.addWidget(button)
        layout.addWidget(self.table)
        layout.addLayout(buttons)
        self.table.itemSelectionChanged.connect(self._follow_selection)
        self.table.itemActivated.connect(self._edit)
        self.edit_button.clicked.connect(self._edit)
        self.delete_button.clicked.connect(lambda: self.delete_requested.emit(self.chosen))
        close.clicked.connect(self.reject)
        session.document_changed.connect(self._list)
        self._list()

    @property
    def chosen(self) -> list[Item]:
        return [self.items[index.row()] for index in self.table.selectionModel().selectedRows()]

    def done(self, result: int, /) -> None:
        self._session.document_changed.disconnect(self._list)
        self._session.marking.light(None)
        super().done(result)

    def _list(self) -> None:
        assert self._session.document
        was = max(self.table.currentIndex().row(), 0)
        self.table.clear()
        self.items = list(items_of(self._session.document, self._session.length_unit))
        for item in self.items:
            texts = [item.name, item.kind, item.detail, "sidecar" if item.is_inherited else "mech file"]
            made = QTreeWidgetItem(self.table, texts)
            for column, text in enumerate(texts):
                made.setToolTip(column, plain_tip(text))
        self.table.setCurrentIndex(self.table.model().index(min(was, len(self.items) - 1), 0))
        self._follow_selection()

    def _follow_selection(self) -> None:
        assert self._session.document
        chosen = self.chosen
        self.edit_button.setEnabled(len(chosen) == 1 and chosen[0].section != "constraints")
        self.delete_button.setEnabled(bool(chosen))
        self._session.marking.light(self._session.document.assembly.mask(p for item in chosen for p in item.parts))

    def _edit(self) -> None:
        if self.edit_button.isEnabled():
            (item,) = self.chosen
            self.accept()
            self.edit_requested.emit(item)
