"""Drives the real window as a user would."""

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QWidget

LEFT, MIDDLE, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton, Qt.MouseButton.RightButton
Key, Modifier = Qt.Key, Qt.KeyboardModifier
PATIENCE_MS = 60_000
_QUIET_TURNS = 3  # a change may pass through a timer and a layout request before anything moves


def point(position):
    return position.toPoint() if isinstance(position, QPointF) else QPoint(*position)


def click(widget, position=None, button=LEFT, modifier=Modifier.NoModifier):
    QTest.mouseClick(widget, button, modifier, widget.rect().center() if position is None else point(position))


def drag(widget, start, end, button=LEFT, release=True, modifier=Modifier.NoModifier):
    start, end = point(start), point(end)
    QTest.mousePress(widget, button, modifier, start)
    for share in (0.3, 0.7, 1):
        move(widget, QPointF(start + (end - start) * share), button, modifier)
    if release:
        QTest.mouseRelease(widget, button, modifier, end)


def move(widget, position, buttons=Qt.MouseButton.NoButton, modifier=Modifier.NoModifier):
    at, none = QPointF(point(position)), Qt.MouseButton.NoButton
    QApplication.sendEvent(widget, QMouseEvent(QEvent.Type.MouseMove, at, at, none, buttons, modifier))


def drag_slider(slider, value, release=True):
    drag(slider, slider.position_of(slider.shown), slider.position_of(value), release=release)


def type_into(field, text, then=Key.Key_Return):
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, then)


def press(window, key, modifier=Modifier.NoModifier):
    QTest.keyClick(window.focusWidget() or window, key, modifier)


def choose(box, text):
    """Pick an entry of a combo box by the keyboard."""
    index = box.findText(text)
    assert index >= 0, f"no entry {text!r}"
    while box.currentIndex() != index:
        QTest.keyClick(box, Key.Key_Down if box.currentIndex() < index else Key.Key_Up)


def trigger(window, action_id):
    window.menus.refresh()
    action = window.menus.actions[action_id]
    assert action.isEnabled()
    action.trigger()


def dialog_of(window):
    (dialog,) = (one for one in window.findChildren(QDialog) if one.isVisible())
    return dialog


def pixels_of(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def repaint(widget):
    """Qt's own `repaint` puts the work off if it comes within a frame of the last."""
    widget.update()
    QApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)


def seen(window):
    return pixels_of(window.pane.view.picture())


def leaf_index(window, reference):
    return window.session.document.find(reference).leaf_range.start


def drawn_delta(window, reference):
    return window.pane.view.scene.frame.delta[leaf_index(window, reference)]


def turn_about_z(matrix):
    return np.degrees(np.arctan2(matrix[1, 0], matrix[0, 0]))


def settle(window):
    """Turn the event loop until no widget moves. Docks, their titles and the camera's fit each take a turn more."""
    last, quiet_turns = None, 0
    for _ in range(200):
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        places = [(one.geometry(), one.isVisible()) for one in window.findChildren(QWidget)]
        last, quiet_turns = places, quiet_turns + 1 if places == last else 0
        if quiet_turns == _QUIET_TURNS:
            return
    raise AssertionError("the window's layout never came to rest")


def wait_for_posts(qtbot, window):
    """Until all that has been posted to the window's thread so far has run."""
    reached = []
    window.session.post(lambda: reached.append(True))
    qtbot.waitUntil(lambda: bool(reached), timeout=PATIENCE_MS)


def wait_for_sample(qtbot, window):
    window.session.playback._sampler.join()
    wait_for_posts(qtbot, window)


def wait_for_load(qtbot, window):
    qtbot.waitUntil(lambda: window.session.loader.path is None, timeout=PATIENCE_MS)


def plotted(qtbot, window):
    """Until the Mechanism dock has caught up with the clip."""
    settle(window)
    qtbot.waitUntil(lambda: not window.session.weighing.study_state.task.is_running, timeout=PATIENCE_MS)
    settle(window)
