"""Where the window is narrow or the font large, the toolbar's buttons give up their words, the plainest first."""

from collections.abc import Iterable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton

from ...viewer.qt.guarding import guarded

_WITH_WORDS, _BARE = Qt.ToolButtonStyle.ToolButtonTextBesideIcon, Qt.ToolButtonStyle.ToolButtonIconOnly
_LEAST_ICON_PX = 18
_SPARE_PX = 60  # a row that only just fits looks crowded


@guarded
class Toolbar(QToolBar):
    def __init__(self) -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("Toolbar")
        self.toggleViewAction().setVisible(False)
        self._ranks: Sequence[Sequence[QToolButton]] = ()

    def add_button(self, action: QAction) -> QToolButton:
        self.addAction(action)
        button = self.widgetForAction(action)
        assert isinstance(button, QToolButton)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return button

    def add_menu(self, menu: QMenu) -> QToolButton:
        action = menu.menuAction()
        action.setToolTip(action.iconText())
        action.setIconText(f"{action.iconText()} ▾")
        button = self.add_button(action)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        # Qt leaves the button lit for good if its menu opens a dialog.
        menu.aboutToHide.connect(partial(button.setAttribute, Qt.WidgetAttribute.WA_UnderMouse, False))
        return button

    def rank(self, ranks: Iterable[Sequence[QToolButton]]) -> None:
        """The buttons of a rank lose their words together, and the first rank loses them first."""
        self._ranks = tuple(ranks)
        self._fit()

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        super().resizeEvent(event)
        self._fit()

    def changeEvent(self, event: QEvent, /) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit()

    def _fit(self) -> None:
        side = max(_LEAST_ICON_PX, self.fontMetrics().height())
        self.setIconSize(QSize(side, side))
        for buttons in self._ranks:
            _set_style(buttons, _WITH_WORDS)
        for buttons in self._ranks:
            if self.sizeHint().width() + _SPARE_PX > self.width():
                _set_style(buttons, _BARE)


def _set_style(buttons: Iterable[QToolButton], style: Qt.ToolButtonStyle) -> None:
    for button in buttons:
        button.setToolButtonStyle(style)
