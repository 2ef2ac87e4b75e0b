"""Hover, ghosting, mouse presets, preferences, layout and access."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider

from stepmotion.app import settings
from stepmotion.app.window import MainWindow
from support.models import model
from support.pictures import differs
from support.window import (
    LEFT,
    MIDDLE,
    PATIENCE_MS,
    RIGHT,
    Key,
    Modifier,
    choose,
    click,
    dialog_of,
    drag,
    leaf_index,
    move,
    press,
    seen,
    trigger,
    wait_for_load,
)

PLAIN, SHIFT, CTRL = Modifier.NoModifier, Modifier.ShiftModifier, Modifier.ControlModifier


def top_of(window, reference):
    view = window.pane.view
    box = view.scene.leaf_boxes[leaf_index(window, reference)]
    return np.array([0, 0, box[1, 2]])


def test_hovering_lights_the_part_under_the_cursor(qtbot, open_in_window):
    window = open_in_window("gearbox")
    view, marking, before = window.pane.view, window.session.marking, seen(window)
    move(view, view.position_of(top_of(window, "carrier")))
    qtbot.waitUntil(lambda: marking.lit is not None, timeout=PATIENCE_MS)
    assert marking.lit.nonzero()[0].tolist() == [leaf_index(window, "carrier")]
    assert differs(seen(window), before).mean() > 0.01
    move(view, (3, 3))
    qtbot.waitUntil(lambda: marking.lit is None, timeout=PATIENCE_MS)


def test_the_context_menu_ghosts_a_part_which_outlasts_the_selection(open_in_window):
    window = open_in_window("gearbox")
    view, menu = window.pane.view, window.menus.part_menu
    click(view, view.position_of(top_of(window, "carrier")), RIGHT)
    assert [part.name for part in window.session.marking.selection] == ["carrier"]
    menu.setActiveAction(window.menus.actions["view.ghost"])  # by key, since the real pointer can move the highlight
    QTest.keyClick(menu, Key.Key_Return)
    click(view, (3, 3))
    assert view.scene.marks.ghosted.nonzero()[0].tolist() == [leaf_index(window, "carrier")]
    trigger(window, "export.snapshot")
    assert len(dialog_of(window).request().options["focus"]) == 8


def test_fit_to_selection_and_a_middle_click_centre_the_view(qtbot, open_in_window):
    window = open_in_window("gearbox")
    view = window.pane.view
    top = top_of(window, "carrier")
    click(view, view.position_of(top), MIDDLE)
    qtbot.waitUntil(lambda: np.allclose(view.scene.camera.target, top, atol=0.5), timeout=PATIENCE_MS)
    window.session.marking.select([window.session.document.find("pin_a")])
    press(window, Key.Key_F, SHIFT)
    pin = view.scene.leaf_boxes[leaf_index(window, "pin_a")].mean(axis=0)
    qtbot.waitUntil(
        lambda: np.abs(view.scene.camera.project(pin)).max() < 0.1 and view.scene.camera.half_height_mm < 30
    )


def test_each_mouse_preset_orbits_and_pans_with_its_own_buttons(open_in_window):
    window = open_in_window("arm")
    view = window.pane.view
    press(window, Key.Key_Comma, CTRL)
    dialog = dialog_of(window)

    def effect(button, modifier):
        before = view.scene.camera
        drag(view, (20, 200), (50, 200), button, modifier=modifier)
        after = view.scene.camera
        return "" if after is before else "pan" if np.allclose(after.axes, before.axes) else "orbit"

    for name, orbit, pan in [
        ("SOLIDWORKS", (MIDDLE, PLAIN), (MIDDLE, CTRL)),
        ("Blender", (MIDDLE, PLAIN), (MIDDLE, SHIFT)),
        ("Onshape", (RIGHT, PLAIN), (MIDDLE, PLAIN)),
        ("Fusion", (MIDDLE, SHIFT), (MIDDLE, PLAIN)),
    ]:
        choose(dialog.mouse, name)
        assert [effect(*orbit), effect(*pan), effect(LEFT, PLAIN)] == ["orbit", "pan", ""]
    assert dialog.buttons_hint.text() == "Shift+middle drag orbits.\nMiddle drag pans."


def test_preferences_change_the_theme_and_the_mesh_and_empty_the_cache(qtbot, open_in_window, monkeypatch, tmp_path):
    window = open_in_window("hinge")
    monkeypatch.setenv("STEPMOTION_CACHE_DIR", str(tmp_path))
    normal = window.session.document.assembly.triangle_count
    trigger(window, "edit.preferences")
    dialog = dialog_of(window)
    choose(dialog.theme, "Dark")
    assert seen(window)[0, 0].max() < 90
    choose(dialog.theme, "Light")
    choose(dialog.quality, "Coarse")
    wait_for_load(qtbot, window)
    assert window.session.document.assembly.triangle_count < 0.7 * normal

    assert list(tmp_path.glob("meshes/*"))
    click(dialog.clear_button)
    assert (list(tmp_path.glob("meshes/*")), dialog.cache_size.text()) == ([], "0 MB of 2 GB")


def test_docks_are_remembered_and_can_be_reset(qtbot, open_in_window):
    window = open_in_window("arm")
    window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, window.docks["pose"])
    window.close()

    later = MainWindow()
    later.show()
    assert not later.docks["pose"].isVisible()
    later.open(model("arm"))
    wait_for_load(qtbot, later)
    assert later.dockWidgetArea(later.docks["pose"]) == Qt.DockWidgetArea.LeftDockWidgetArea
    trigger(later, "view.reset_layout")
    assert later.dockWidgetArea(later.docks["pose"]) == Qt.DockWidgetArea.RightDockWidgetArea
    assert later.pose.isVisible()


def test_settings_that_make_no_sense_are_passed_over(window):
    for key in ("theme", "mouse", "unit", "meshQuality", "layout", "geometry"):
        settings.store().setValue(key, "nonsense")
    assert MainWindow().session.document is None


def unreachable_or_nameless(top):
    kinds = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider)
    controls = [one for kind in kinds for one in top.findChildren(kind) if not isinstance(one.parent(), kinds)]
    controls = [one for one in controls if one.window() is top and not one.objectName().startswith("qt_")]
    assert len(controls) > 3
    return [
        f"{type(one.parent()).__name__}: {type(one).__name__} {one.toolTip()}"
        for one in controls
        if not QAccessible.queryAccessibleInterface(one).text(QAccessible.Text.Name)
        or not one.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]


def test_every_control_of_the_window_has_a_name_and_takes_the_tab_key(open_in_window):
    window = open_in_window("arm")
    trigger(window, "animate.presets")
    assert unreachable_or_nameless(window) == []


@pytest.mark.parametrize(
    "action", ["export.snapshot", "export.video", "export.glb", "edit.preferences", "rig.coupling"]
)
def test_so_does_every_control_of_a_dialog(open_in_window, action):
    window = open_in_window("arm")
    trigger(window, action)
    assert unreachable_or_nameless(dialog_of(window)) == []
