"""A dock above the sliders shows the open rigging tool's card."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDockWidget, QMainWindow, QVBoxLayout, QWidget

from ....panels.widgets.basics import scroll_area
from ....viewer.qt.guarding import guarded
from ...layout.sizing import resize_docks
from .card import CardTool

_WIDTH_PX = 340


@guarded
class CardHolder(QObject):
    """The dock is as tall as the card. If there is no room for that it scrolls, and does not push the window taller."""

    def __init__(self, window: QMainWindow, dock: QDockWidget, tools: Sequence[CardTool]) -> None:
        super().__init__(window)
        self._window, self._dock, self._tools = window, dock, tools
        self._cards = QWidget()
        column = QVBoxLayout(self._cards)
        column.setContentsMargins(0, 0, 0, 0)
        for tool in tools:
            column.addWidget(tool.card)
            tool.card.hide()
            tool.card.windowTitleChanged.connect(dock.setWindowTitle)
        column.addStretch()
        self._area = scroll_area(self._cards)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        dock.setWidget(self._area)
        dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetMovable)  # it closes with its tool
        self._cards.installEventFilter(self)
        self._area.installEventFilter(self)
        self._enters: list[QShortcut] = []
        self.apply_on_enter(self._cards, Qt.ShortcutContext.WidgetWithChildrenShortcut)

    def apply_on_enter(self, widget: QWidget, context: Qt.ShortcutContext = Qt.ShortcutContext.WidgetShortcut) -> None:
        """Let Enter, while that widget has the focus, do what the open card's button does."""
        shortcut = QShortcut(widget)
        shortcut.setContext(context)
        shortcut.setEnabled(any(tool.is_open for tool in self._tools))
        shortcut.setKeys([QKeySequence(Qt.Key.Key_Return), QKeySequence(Qt.Key.Key_Enter)])
        shortcut.activated.connect(lambda: [tool.apply() for tool in self._tools if tool.is_open])
        self._enters.append(shortcut)

    def refresh(self) -> None:
        for tool in self._tools:
            tool.card.setVisible(tool.is_open)
            if tool.is_open:
                self._dock.setWindowTitle(tool.card.windowTitle())
        is_any_open = any(tool.is_open for tool in self._tools)
        self._dock.setVisible(is_any_open)
        for shortcut in self._enters:
            shortcut.setEnabled(is_any_open)
        self._fit()

    def make_room(self) -> None:
        """A tool that waits for its first click has nothing to lose."""
        for tool in self._tools:
            if tool.is_open and not tool.is_begun:
                tool.close()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._cards and event.type() == QEvent.Type.LayoutRequest:
            self._fit()
        elif watched is self._area and event.type() == QEvent.Type.Resize:  # as when the playbar takes its share
            QTimer.singleShot(0, self, self._fit)
        return False

    def _fit(self) -> None:
        if not self._dock.isHidden():
            height = max(self._cards.sizeHint().height(), self._cards.heightForWidth(self._dock.width()))
            self._area.setMinimumWidth(max(_WIDTH_PX, self._cards.minimumSizeHint().width()))
            self._area.setMaximumHeight(height)
            resize_docks(self._window, {self._dock: self._window.height()}, Qt.Orientation.Vertical)
