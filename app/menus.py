"""Builds Qt's actions, menus and toolbar from the table, and keeps their states current."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton

from ..panels.widgets.icons import icon
from ..resources import EXAMPLES
from . import settings
from .actions import ACTIONS, MENUS, PART_MENU, TOOLBAR, Action, Menu

if TYPE_CHECKING:
    from .window import MainWindow


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self.actions = {action.id: self._make(action) for action in ACTIONS}
        self.menus: dict[str, QMenu] = {}
        for menu in MENUS:
            window.menuBar().addMenu(self._menu(menu))
        self.part_menu = self._menu(PART_MENU)
        window.addToolBar(self._toolbar())

    def refresh(self) -> None:
        for action in ACTIONS:
            self.actions[action.id].setEnabled(bool(action.when(self._window)))
            if action.checked:
                self.actions[action.id].setChecked(bool(action.checked(self._window)))

    def _make(self, action: Action) -> QAction:
        made = QAction(action.text, self._window, checkable=action.checked is not None)
        made.setShortcut(QKeySequence(action.key))
        made.setToolTip(f"{made.iconText()} ({action.key})" if action.key else made.iconText())
        if action.icon:
            made.setIcon(icon(action.icon))
        made.triggered.connect(lambda: (action.run(self._window), self.refresh()))
        self._window.addAction(made)
        return made

    def _menu(self, menu: Menu) -> QMenu:
        if menu.title in self.menus:
            return self.menus[menu.title]
        made = self.menus[menu.title] = QMenu(menu.title, self._window)
        if menu.icon:
            made.setIcon(icon(menu.icon))
        made.aboutToShow.connect(self.refresh)
        for item in menu.items:
            if isinstance(item, Menu):
                made.addMenu(self._menu(item))
            elif item.startswith("@"):
                made.aboutToShow.connect(partial(self._fill, made, item))
            elif item == "-":
                made.addSeparator()
            else:
                made.addAction(self.actions[item])
        return made

    def _toolbar(self) -> QToolBar:
        toolbar = QToolBar("Toolbar", movable=False, iconSize=QSize(18, 18))
        toolbar.setObjectName("Toolbar")
        toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        toolbar.toggleViewAction().setVisible(False)
        for item in TOOLBAR:
            if item == "-":
                toolbar.addSeparator()
                continue
            action = self._menu(item).menuAction() if isinstance(item, Menu) else self.actions[item]
            action.setIconText(action.text().replace("&", "").removesuffix("…") + (" ▾" if action.menu() else ""))
            toolbar.addAction(action)
            if isinstance(button := toolbar.widgetForAction(action), QToolButton):
                button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
                button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
                if isinstance(item, Menu):  # Qt leaves the button lit for good if its menu opens a dialog
                    unlight = partial(button.setAttribute, Qt.WidgetAttribute.WA_UnderMouse, False)
                    self._menu(item).aboutToHide.connect(unlight)
        return toolbar

    def _fill(self, menu: QMenu, name: str) -> None:
        menu.clear()
        for text, run in self._entries(name):
            menu.addAction(text.replace("&", "&&")).triggered.connect(lambda _=False, run=run: run())
        if menu.isEmpty():
            menu.addAction("None").setEnabled(False)

    def _entries(self, name: str) -> Iterable[tuple[str, Callable[[], object]]]:
        window, session = self._window, self._window.session
        if name == "@recent":
            return [(str(path), partial(window.open, path)) for path in settings.recent_files()]
        if name == "@examples":
            return [(example.title, partial(window.open, example.path)) for example in EXAMPLES.values()]
        poses = session.document.poses if session.document else {}
        return [(pose, partial(session.set_pose, values)) for pose, values in poses.items()]
