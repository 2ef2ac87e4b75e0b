"""An action that is greyed out says why, whether it is pointed at, clicked or called by its key."""

from PySide6.QtCore import QEvent, QObject, QPoint
from PySide6.QtGui import QHelpEvent, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QToolButton, QToolTip, QWidget

from ...viewer.qt.guarding import guarded

_KEY_MESSAGE_MS = 6000


@guarded
class Reasons(QObject):
    """This filter watches the window, its menus and its tool buttons. A reason is an action's status tip."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.KeyPress and isinstance(watched, QMainWindow) and isinstance(event, QKeyEvent):
            _answer_key(watched, QKeySequence(event.keyCombination()))  # one that no widget has taken
        elif kind == QEvent.Type.ToolTip and isinstance(watched, QMenu) and isinstance(event, QHelpEvent):
            return _show_tip(watched, event.globalPos())
        elif kind == QEvent.Type.MouseButtonRelease and isinstance(event, QMouseEvent):
            return isinstance(watched, QWidget) and _show_tip(watched, event.globalPosition().toPoint())
        return False


def _answer_key(window: QMainWindow, key: QKeySequence) -> None:
    for action in window.actions():
        if action.shortcut() == key and not action.isEnabled():
            window.statusBar().showMessage(f"{action.iconText()}: {action.statusTip()}", _KEY_MESSAGE_MS)


def _show_tip(widget: QWidget, at: QPoint) -> bool:
    if isinstance(widget, QMenu):
        action = widget.actionAt(widget.mapFromGlobal(at))
        area = widget.actionGeometry(action) if action else widget.rect()
    else:
        action, area = widget.defaultAction() if isinstance(widget, QToolButton) else None, widget.rect()
    if action is None or action.isEnabled() or not action.statusTip():
        return False
    QToolTip.showText(at, action.statusTip(), widget, area)
    return True
