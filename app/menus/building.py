"""Qt's actions, menus and toolbar are built from the table, and their states are kept current."""

from collections.abc import Callable, Iterable
from functools import partial
from operator import methodcaller

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton

from ...panels.widgets.icons import icon
from ...resources import EXAMPLES
from .. import settings
from ..workspace import Workspace
from .actions import ACTIONS, MENUS, PART_MENU, PLAYBAR_MENUS, TOOLBAR, TOOLBAR_RANKS, Action, Menu, plain_title
from .reasons import Reasons
from .toolbar import Toolbar


class Menus:
    def __init__(self, window: Workspace) -> None:
        self._window, self._reasons = window, Reasons(window)
        self.actions = {action.id: self._make(action) for action in ACTIONS}
        self.menus: dict[str, QMenu] = {}
        for menu in MENUS:
            window.menuBar().addMenu(self._menu(menu))
        self.part_menu = self._menu(PART_MENU)
        self.toolbar = self._toolbar()
        window.addToolBar(self.toolbar)
        window.playbar.offer(self.actions["animate.new"], self.actions["key.pose"], *map(self._menu, PLAYBAR_MENUS))
        session = window.session
        for signal in (
            *(session.history.changed, session.editing.saved, session.issues_changed, session.checks.live.changed),
            *(session.marking.selection_changed, session.playback.chosen),
            *(window.pane.actions_changed, window.pane.tool_toggled),
        ):
            signal.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        for action in ACTIONS:
            made, reason = self.actions[action.id], action.why_greyed_out(self._window)
            key = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            name = f"{made.iconText()} ({key})" if key else made.iconText()
            made.setEnabled(not reason)
            if made.statusTip() != reason and self._window.status.currentMessage() == made.statusTip() != "":
                self._window.status.clearMessage()  # the cursor rests on its button, and leaving would not clear it
            made.setStatusTip(reason)
            made.setToolTip(f"{name}\n{reason}".strip())
            if action.checked:
                made.setChecked(bool(action.checked(self._window)))

    def _make(self, action: Action) -> QAction:
        made = QAction(action.text, self._window, checkable=action.checked is not None)
        made.setShortcut(QKeySequence(action.key))
        made.setIconText(plain_title(action.text))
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
        made.installEventFilter(self._reasons)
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

    def _toolbar(self) -> Toolbar:
        toolbar = Toolbar()
        buttons: dict[str | Menu, QToolButton] = {}
        for item in TOOLBAR:
            if item == "-":
                toolbar.addSeparator()
            elif isinstance(item, Menu):
                buttons[item] = toolbar.add_menu(self._menu(item))
            else:
                buttons[item] = toolbar.add_button(self.actions[item])
                buttons[item].installEventFilter(self._reasons)
        toolbar.rank([buttons[item] for item in items] for items in TOOLBAR_RANKS)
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
        if name == "@preset keys":
            return [(pose, partial(session.animating.adding, methodcaller("record", pose))) for pose in poses]
        return [(pose, partial(session.set_pose, values)) for pose, values in poses.items()]
