"""A fault of our own becomes an issue with its traceback, and the window lives on."""

import inspect
import pkgutil
import sys
import threading
from importlib import import_module

import numpy as np
import pytest
from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QGuiApplication

from stepmotion.app.faults import catch_faults
from stepmotion.app.workspace import report_fault
from stepmotion.viewer.qt.guarding import unguarded_handlers
from stepmotion.viewer.qt.tool import Tool
from support.window import PATIENCE_MS, click, plotted, repaint, settle, trigger, wait_for_load, wait_for_posts


def broken(*_):
    """The exception comes from C, which is the kind that crashes PySide."""
    np.interp(0, [1, 2], [1])


def in_a_slot(window):
    QTimer.singleShot(0, window, broken)


def in_a_listener(window):
    window.session.marking.changed.connect(broken)
    window.session.post(window.session.marking.show_all)


def in_a_paint(window):
    tool = Tool()
    tool.paint = broken
    window.pane.view.show_tool(tool)
    for _ in range(3):
        repaint(window.pane.view)


def in_an_event_handler(window):
    tool = Tool()
    tool.click = broken
    window.pane.view.show_tool(tool)
    click(window.pane.view)


def in_the_background(window):
    task = window.session.sweeping.task
    task.start("Failing", broken, print, lambda error: window.session.report("failing", error.issue))


def in_a_thread(_):
    threading.Thread(target=broken).start()


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize(
    "fail", [in_a_slot, in_a_listener, in_a_paint, in_an_event_handler, in_the_background, in_a_thread]
)
def test_an_exception_becomes_one_issue_with_a_traceback_to_copy(qtbot, open_in_window, monkeypatch, capsys, fail):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    window = open_in_window("hinge")
    catch_faults(report_fault)
    fail(window)
    qtbot.waitUntil(lambda: bool(window.session.issues), timeout=PATIENCE_MS)
    wait_for_posts(qtbot, window)
    (issue,) = window.session.issues
    assert (issue.code, "ValueError: fp and xp" in issue.message, window.issues.isVisible()) == ("internal", True, True)
    click(window.issues.copy_button)
    assert "in broken\n    np.interp(0, [1, 2], [1])" in QGuiApplication.clipboard().text()
    assert capsys.readouterr().err.count("Traceback") == 1
    window.session.drive("swing", 20)
    assert window.pose.rows["swing"].field.value == 20


def test_every_handler_that_qt_calls_is_guarded():
    packages = [import_module(f"stepmotion.{name}") for name in ("app", "panels", "viewer")]
    names = [
        one.name for package in packages for one in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    ]
    kinds = {kind for name in names for _, kind in inspect.getmembers(import_module(name), inspect.isclass)}
    ours = [kind for kind in kinds if issubclass(kind, QObject) and kind.__module__.startswith("stepmotion.")]
    assert (len(ours) > 40, [kind for kind in ours if unguarded_handlers(kind)]) == (True, [])


def test_the_plots_of_a_sweep_outlast_a_reload_behind_another_tab(qtbot, open_in_window):
    window = open_in_window("cam")
    window.docks.bring_up("mechanism")
    settle(window)
    click(window.mechanism.form.run_button)
    qtbot.waitUntil(lambda: window.mechanism.curves is not None, timeout=PATIENCE_MS)
    reading = window.mechanism.curves.plots[0].reading.text()
    window.docks.bring_up("pose")
    settle(window)
    trigger(window, "file.reload")
    wait_for_load(qtbot, window)
    window.docks.bring_up("mechanism")
    plotted(qtbot, window)
    plot = window.mechanism.curves.plots[0]
    assert (plot.isVisible(), plot.reading.text()) == (True, reading)
    assert len(plot.item.listDataItems()[0].getData()[0]) > 30


@pytest.mark.parametrize("tool", ["tool.joint", "tool.fasten", "tool.wiggle"])
def test_a_tool_closes_quietly_when_another_model_opens(open_in_window, tool):
    window = open_in_window("hinge")
    trigger(window, "view.handles")
    trigger(window, tool)
    open_in_window("arm")
    assert ([name for name, one in window.tools.items() if one.is_open], window.session.issues) == ([], ())
