"""What is made from the table of actions: the toolbar, the reasons for greying out, and the help pages."""

from importlib.metadata import version

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QLabel, QToolTip

from stepmotion.app.menus.actions import ACTIONS
from support.window import Key, click, dialog_of, press, settle, trigger


def test_the_help_pages_give_every_key_and_the_version(window):
    def texts_of(page):
        trigger(window, f"help.{page}")
        dialog = dialog_of(window)
        dialog.reject()
        return [label.text() for label in dialog.findChildren(QLabel)]

    sheet = texts_of("shortcuts")
    assert {action.key for action in ACTIONS if action.key} <= set(sheet)
    assert sheet[sheet.index("Ctrl+E") + 1] == "Export GLB"
    assert any(version("stepmotion") in text for text in texts_of("about"))


def test_an_action_that_is_greyed_out_says_why_to_its_key_its_button_and_its_menu(window, open_in_window, tmp_path):
    actions, toolbar = window.menus.actions, window.menus.toolbar
    assert actions["tool.joint"].statusTip() == "Open a model first."
    mesh = tmp_path / "flat.stl"
    corners = "vertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0"
    mesh.write_text(f"solid\nfacet normal 0 0 1\nouter loop\n{corners}\nendloop\nendfacet\nendsolid\n")
    actions["tool.measure"].showStatusText(window)
    assert window.status.currentMessage() == "Open a model first."
    open_in_window(mesh)
    assert window.status.currentMessage() == ""
    assert [name for name, action in actions.items() if action.isEnabled() == bool(action.statusTip())] == []

    press(window, Key.Key_J)
    assert window.status.currentMessage() == "Add Joint: Only a STEP file can be rigged."
    click(toolbar.widgetForAction(actions["tool.move"]))
    assert QToolTip.text() == "This file has no joints, and only a STEP file can be given any."
    menu = window.menus.menus["&Export"]
    menu.popup(window.pos())
    at = menu.actionGeometry(actions["export.glb"]).center()
    QApplication.sendEvent(menu, QHelpEvent(QEvent.Type.ToolTip, at, menu.mapToGlobal(at)))
    assert "this file is a mesh" in QToolTip.text()
    menu.hide()
    QToolTip.hideText()


def test_the_toolbar_drops_words_rather_than_buttons(qtbot, window):
    toolbar = window.menus.toolbar
    buttons = [toolbar.widgetForAction(action) for action in toolbar.actions() if not action.isSeparator()]

    def worded(width, font_px):
        toolbar.setStyleSheet(f"* {{ font-size: {font_px}px; }}")
        window.resize(width, 700)
        qtbot.waitUntil(lambda: toolbar.width() == width)
        settle(window)
        assert all(button.isVisible() and button.width() >= button.sizeHint().width() for button in buttons)
        return {one.text() for one in buttons if one.toolButtonStyle() != Qt.ToolButtonStyle.ToolButtonIconOnly}

    large, usual, wide = worded(1280, 20), worded(1270, 13), worded(1580, 13)
    assert "Add Joint" in large
    assert large < usual <= wide
    assert len(wide) == len(buttons)
