"""Uses the real window at random, as an impatient user might: it seldom waits for anything to finish."""

import random
import shutil
import time
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QSlider,
    QTabBar,
    QToolButton,
    QWidget,
)

from stepmotion.app.questions import dialog_over

from .made_steps import clamp
from .models import model, sidecar_of
from .window import LEFT, MIDDLE, RIGHT, Key, Modifier, click, drag, move, type_into

MODELS = ("hinge", "arm", "cam", "slider-crank", "tendon", "nested", "reveal", "desk-arm")
_LEFT_ALONE = ("file.close", "file.quit", "view.full_screen")  # they end the walk, or need a window manager
_SLOW = ("export.", "theme.", "style.", "help.", "look.", "up.", "check.", "edit.preferences")
_UNPRESSED = (
    "Choose the file",
    "Empty the cache",
)  # one blocks, and the tests share the cache
_TEXTS = ("0", "1", "-35", "12.5", "90", "400", "1e9", "", "a", "swing", "<b>x", "#o1.2", "a.1")
_KEYS = (Key.Key_Return, Key.Key_Escape, Key.Key_Up, Key.Key_Down, Key.Key_Tab, Key.Key_Delete, Key.Key_Space)


class RandomWalk:
    def __init__(self, window, folder, seed):
        self.window, self.random, self.trail = window, random.Random(seed), []
        self._folder = folder
        for name in MODELS:
            for file in model(name).parent.glob(f"{name}.step*"):
                shutil.copy(file, folder)
        shutil.copy(model("hinge"), folder / "bare.step")
        clamp(hidden=["frame"]).write(folder / "bodies.step")
        (folder / "broken.step").write_text("ISO-10303-21;")
        self._paths = [*sorted(folder.glob("*.step")), model("arm"), folder / "missing.step"]

    def step(self):
        moves = {self._use_widget: 30, self._wait: 6, self._press_key: 5, self._rewrite_file: 0.4}
        if dialog := dialog_over(self.window):
            moves |= {dialog.reject: 1000 if isinstance(dialog, QFileDialog) else 5}
        elif not self.window.session.document:
            moves = {self._open: 1, self._wait: 9}
        else:
            moves |= {self._trigger: 30, self._use_view: 22, self._open: 0.8, self._add_joint: 0.6, self._resize: 0.3}
            moves |= {self._use_lanes: 15} if self.window.playbar.timeline.isVisible() else {}
        (chosen,) = self.random.choices(list(moves), list(moves.values()))
        self.trail.append(chosen.__name__)
        chosen()
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if popup := QApplication.activePopupWidget():
            self._leave(popup)

    def _note(self, *what):
        self.trail[-1] += " " + " ".join(map(str, what))

    def _wait(self):
        deadline = time.monotonic() + 5
        QTest.qWait(20)
        while self.window.session.loader.path and time.monotonic() < deadline:
            time.sleep(0.01)  # unlike Qt's wait, this lets the loader have the GIL
            QApplication.processEvents()

    def _open(self):
        path = self.random.choice(self._paths)
        self._note(path.name)
        self.window.open(path)

    def _rewrite_file(self):
        """As when another program saves it, or is half way through that."""
        document = self.window.session.document
        if document and document.path.parent == self._folder and document.path.stem in MODELS:
            whole = sidecar_of(model(document.path.stem)).read_bytes()
            sidecar_of(document.path).write_bytes(self.random.choice((whole, whole, whole[:40], b"{}")))
            if self.random.random() < 0.3:
                Path(f"{document.path}.mech.json").unlink(missing_ok=True)

    def _resize(self):
        self.window.resize(self.random.randint(800, 1100), self.random.randint(560, 700))

    def _trigger(self):
        actions = {name: action for name, action in self.window.menus.actions.items() if action.isEnabled()}
        names = [name for name in actions if name not in _LEFT_ALONE]
        weights = [0.15 if name.startswith(_SLOW) and not actions[name].isChecked() else 1 for name in names]
        (name,) = self.random.choices(names, weights)
        self._note(name)
        actions[name].trigger()

    def _add_joint(self):
        """Chance alone would seldom get to the end of one."""
        if (action := self.window.menus.actions["tool.joint"]).isEnabled() and not action.isChecked():
            action.trigger()
        for _ in range(4):
            click(self.window.pane.view, self._spot_on_model())
        QTest.keyClick(self.window.focusWidget(), Key.Key_Return)

    def _spot_on_model(self):
        view = self.window.pane.view
        box = self.random.choice(list(view.scene.leaf_boxes))
        return view.position_of([self.random.uniform(*ends) for ends in box.T]) if box.any() else (5, 5)

    def _spot_in(self, widget):
        return self.random.randrange(max(1, widget.width())), self.random.randrange(max(1, widget.height()))

    def _use_view(self):
        view = self.window.pane.view
        spot = self._spot_on_model() if self.random.random() < 0.8 else self._spot_in(view)
        if not isinstance(spot, tuple) and not view.rect().toRectF().contains(spot):
            spot = self._spot_in(view)
        modifier = self.random.choice((Modifier.NoModifier, Modifier.NoModifier, Modifier.ControlModifier))
        button = self.random.choice((LEFT,) * 6 + (MIDDLE, RIGHT))
        way = self.random.choice(("click", "click", "click", "hover", "drag"))
        self._note(way, spot, button, modifier)
        if way == "click":
            click(view, spot, button, modifier)
        elif way == "hover":
            move(view, spot)
        else:
            drag(view, spot, self._spot_in(view), button, modifier=modifier)

    def _use_lanes(self):
        lanes = self.window.playbar.timeline.lanes
        keys = [lanes.position_of(number, time_s) for number, row in enumerate(lanes.rows) for time_s in row.keys]
        spot = self.random.choice([*keys, self._spot_in(lanes)])
        modifier = self.random.choice((Modifier.NoModifier, Modifier.NoModifier, Modifier.ControlModifier))
        key = self.random.choice((None, None, Key.Key_Delete, Key.Key_Left, Key.Key_A, Key.Key_C, Key.Key_V))
        self._note(spot, modifier, key)
        if self.random.random() < 0.5:
            drag(lanes, spot, self._spot_in(lanes), modifier=modifier)
        else:
            click(lanes, spot, self.random.choice((LEFT, LEFT, RIGHT)), modifier)
        if key:
            QTest.keyClick(lanes, key, modifier)

    def _press_key(self):
        key, focused = self.random.choice(_KEYS), (dialog_over(self.window) or self.window).focusWidget()
        self._note(key, focused)
        if focused and self._is_usable(focused):
            QTest.keyClick(focused, key)

    def _is_usable(self, widget):
        is_left_out = isinstance(widget, QAbstractButton) and (widget.text() or widget.accessibleName()).startswith(
            _UNPRESSED
        )
        has_menu = isinstance(widget, QToolButton) and widget.menu()  # which would block until it is closed
        return widget.isEnabled() and not widget.visibleRegion().isEmpty() and not (is_left_out or has_menu)

    def _use_widget(self):
        kinds = (QAbstractButton, QComboBox, QLineEdit, QSlider, QTabBar, QAbstractItemView, QGraphicsView)
        holder = dialog_over(self.window) or self.window
        widgets = [one for one in holder.findChildren(QWidget) if isinstance(one, kinds) and self._is_usable(one)]
        if not widgets or isinstance(holder, QFileDialog):
            return
        weights = [self._weight_of(one) for one in widgets]
        (widget,) = self.random.choices(widgets, weights)
        self._note(type(widget).__name__, widget.accessibleName(), getattr(widget, "text", str)())
        if isinstance(widget, QLineEdit):
            if widget.accessibleName() != "File":  # exports stay in the walk's own folder
                type_into(widget, self.random.choice(_TEXTS))
        elif isinstance(widget, QComboBox):
            QTest.keyClick(widget, self.random.choice((Key.Key_Up, Key.Key_Down, Key.Key_Down)))
        elif isinstance(widget, QSlider):
            drag(widget, self._spot_in(widget), self._spot_in(widget))
        elif isinstance(widget, QAbstractItemView | QGraphicsView):
            spot, surface = QPoint(*self._spot_in(widget.viewport())), widget.viewport()
            QTest.mouseClick(surface, LEFT, self.random.choice((Modifier.NoModifier, Modifier.ControlModifier)), spot)
            if self.random.random() < 0.3:
                QTest.mouseDClick(surface, LEFT, Modifier.NoModifier, spot)
        elif isinstance(widget, QTabBar):
            widget.setCurrentIndex(self.random.randrange(widget.count()))
        else:
            widget.click()
        if isinstance(widget, QSlider) and self.random.random() < 0.2:
            self._open_row_menu(widget.parentWidget())

    def _weight_of(self, widget):
        if isinstance(widget, QTabBar | QAbstractItemView):
            return 3
        return 0.3 if self.window.checks.isAncestorOf(widget) else 1  # checks are slow

    def _open_row_menu(self, row):
        if row.contextMenuPolicy() == Qt.ContextMenuPolicy.CustomContextMenu:
            row.customContextMenuRequested.emit(QPoint(5, 5))

    def _leave(self, popup):
        actions = [one for one in popup.actions() if one.isEnabled() and one.text()] if isinstance(popup, QMenu) else []
        popup.hide()
        if actions:
            action = self.random.choice(actions)
            self._note("then", action.text())
            action.trigger()
