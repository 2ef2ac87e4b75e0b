"""These commands act on the selected keys, from the keyboard and from their menu."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from ...core.session.animating import Animating
from .drawing import EASE_TITLES, ease_icon

_Keys = QKeySequence.StandardKey


class KeyCommand(NamedTuple):
    title: str
    key: _Keys
    run: Callable[[], object]
    is_possible: bool

    def is_called_by(self, event: QKeyEvent) -> bool:
        """The key that a Mac calls Delete is Backspace."""
        is_backspace = self.key == _Keys.Delete and event.key() == Qt.Key.Key_Backspace
        return self.is_possible and (is_backspace or event.matches(self.key))


def key_commands(animating: Animating) -> list[KeyCommand]:
    keys, has_selection = animating.keys, bool(animating.selection)
    return [
        KeyCommand("Cut", _Keys.Cut, keys.cut, has_selection),
        KeyCommand("Copy", _Keys.Copy, keys.copy, has_selection),
        KeyCommand("Paste at the Playhead", _Keys.Paste, keys.paste, bool(keys.copied)),
        KeyCommand("Delete", _Keys.Delete, keys.delete, has_selection),
        KeyCommand("Select All", _Keys.SelectAll, lambda: animating.select(animating.sheet), bool(animating.sheet)),
    ]


def key_menu(animating: Animating, parent: QWidget) -> QMenu:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for ease, (title, _) in EASE_TITLES.items() if animating.selection else ():
        menu.addAction(ease_icon(ease), title).triggered.connect(partial(animating.keys.set_ease, ease))
    menu.addSeparator()
    for command in key_commands(animating):
        action = menu.addAction(command.title)
        action.setShortcut(QKeySequence(command.key))
        action.setEnabled(command.is_possible)
        action.triggered.connect(lambda _=False, run=command.run: run())
    return menu
