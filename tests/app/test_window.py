import shutil
from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QLineEdit

from stepmotion.app.menus.actions import ACTIONS
from stepmotion.app.window import MainWindow
from stepmotion.core.session import Start
from stepmotion.viewer.display import MODES
from support.commands import workers
from support.models import copy_of, model, sidecar_of
from support.pictures import differs
from support.window import (
    LEFT,
    PATIENCE_MS,
    RIGHT,
    Key,
    Modifier,
    click,
    dialog_of,
    drag,
    press,
    seen,
    trigger,
    wait_for_load,
)


def uncached_copy(tmp_path, name="gearbox"):
    path = tmp_path / f"{name}.step"
    path.write_bytes(model(name).read_bytes().replace(b"HEADER;", f"HEADER;/* {tmp_path.name} */".encode(), 1))
    return path


def test_an_example_opens_from_the_welcome_view_with_its_title_and_the_focus(qtbot, window):
    click(window.welcome.cards["arm"])
    wait_for_load(qtbot, window)

    assert window.windowTitle() == "arm.step — stepmotion"
    assert window.focusWidget() is window.pane.view
    assert differs(seen(window), seen(window)[:, :1]).mean() > 0.05


def test_the_open_dialog_and_then_the_recent_list_open_a_file(qtbot, window, tmp_path):
    path = copy_of("hinge", tmp_path)
    press(window, Key.Key_O, Modifier.ControlModifier)
    dialog = dialog_of(window)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    click(dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Open))
    qtbot.waitUntil(lambda: window.session.document is not None, timeout=PATIENCE_MS)

    other = MainWindow()
    click(other.welcome.recent[0])
    wait_for_load(qtbot, other)
    assert other.session.document.path == path


def test_dropped_files_open_each_in_a_window_and_a_sidecar_comes_with_its_model(qtbot, window, tmp_path):
    paths = [copy_of("hinge", tmp_path), sidecar_of(tmp_path / "hinge.step"), model("arm")]
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    arguments = (Qt.DropAction.CopyAction, data, LEFT, Modifier.NoModifier)
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(300, 300), *arguments))
    QApplication.sendEvent(window, QDropEvent(QPointF(300, 300), *arguments))

    windows = [one for one in QApplication.topLevelWidgets() if isinstance(one, MainWindow) and one.isVisible()]
    for one in windows:
        wait_for_load(qtbot, one)
    assert sorted(one.session.document.path.name for one in windows) == ["arm.step", "hinge.step"]


def test_a_start_sets_pose_clip_and_time_and_a_wrong_name_is_an_issue(open_in_window):
    session = open_in_window("arm", Start("far", "nod", 0.5)).session
    assert (session.own_values, session.playback.clip.id, session.playback.time_s) == ({"reach": 80}, "nod", 0.5)
    session = open_in_window("arm", Start("fra")).session
    assert "Did you mean 'far'?" in session.issues[0].remedy


def test_a_load_shows_progress_and_cancel_ends_its_worker(qtbot, window, tmp_path):
    before = workers()
    window.open(uncached_copy(tmp_path))
    qtbot.waitUntil(lambda: window.pane.progress.label.text() == "Reading the file", timeout=PATIENCE_MS)
    assert window.pane.progress.isVisible()

    click(window.pane.progress.cancel)

    qtbot.waitUntil(lambda: workers() == before, timeout=PATIENCE_MS)
    assert window.welcome.isVisible()
    assert (window.session.document, window.session.issues) == (None, ())


def test_closing_during_a_load_leaves_no_worker(qtbot, window, tmp_path):
    before = workers()
    window.open(uncached_copy(tmp_path))
    qtbot.waitUntil(lambda: workers() != before, timeout=PATIENCE_MS)
    window.close()
    assert workers() == before


def test_a_damaged_file_is_an_issue_and_the_window_carries_on(open_in_window, tmp_path):
    broken = tmp_path / "half.step"
    broken.write_bytes(model("arm").read_bytes()[:50_000])
    window = open_in_window(broken)
    assert "half.step is cut short" in window.issues.cause.text()
    assert window.issues.isVisible()

    assert open_in_window("arm").session.issues == ()
    assert open_in_window(broken).session.document.path.name == "arm.step"


def test_opening_model_after_model_keeps_one_clip_worker_and_one_set_of_actors(open_in_window, tmp_path):
    before = len(workers())
    view = open_in_window("arm").pane.view
    actor_count = view.scene.renderer.GetActors().GetNumberOfItems()
    for name in ("gearbox", "hinge", "reveal", "arm"):
        open_in_window(name)
    assert len(workers()) == before + 1
    assert view.scene.renderer.GetActors().GetNumberOfItems() == actor_count


def test_orbit_pan_and_zoom_to_the_cursor(open_in_window):
    view = open_in_window("gearbox").pane.view
    rim = (60, 0, 0)

    drag(view, (20, 200), (120, 200))
    back = view.scene.camera.axes[2]
    assert np.degrees(np.arctan2(back[0], -back[1])) == pytest.approx(45 - 40)
    assert view.scene.camera.axes[0][2] == pytest.approx(0)

    start = view.position_of(rim)
    drag(view, (20, 200), (50, 160), RIGHT)
    at = view.position_of(rim)
    assert (at - start).toTuple() == pytest.approx((30, -40))

    size = view.scene.camera.half_height_mm
    buttons = (Qt.MouseButton.NoButton, Modifier.NoModifier)
    wheel = QWheelEvent(at, at, QPoint(), QPoint(0, 360), *buttons, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(view, wheel)
    assert view.scene.camera.half_height_mm < 0.7 * size
    assert view.position_of(rim).toTuple() == pytest.approx(at.toTuple())


def test_view_keys_and_the_cube_turn_to_standard_views(qtbot, open_in_window):
    window = open_in_window("arm")
    view = window.pane.view
    click(view.cube, view.cube.position_of(np.array([1.0, 0, 0])))
    qtbot.waitUntil(lambda: np.allclose(view.scene.camera.axes[2], (1, 0, 0), atol=1e-12), timeout=PATIENCE_MS)
    press(window, Key.Key_2)
    qtbot.waitUntil(lambda: np.allclose(view.scene.camera.axes, np.eye(3), atol=1e-12), timeout=PATIENCE_MS)


def test_each_style_and_theme_changes_the_picture(open_in_window):
    window = open_in_window("arm")
    pictures = []
    for action in (*(f"style.{mode}" for mode in MODES), "theme.dark"):
        trigger(window, action)
        assert window.menus.actions[action].isChecked()
        pictures.append(seen(window))
    trigger(window, "theme.light")

    assert all(differs(one, other).mean() > 0.001 for at, one in enumerate(pictures) for other in pictures[:at])
    assert window.pane.view.scene.issue is None


def test_hide_and_isolate_act_on_the_selection(open_in_window):
    window = open_in_window("gearbox")
    window.session.marking.select([window.session.document.find("input")])
    press(window, Key.Key_I)
    assert window.pane.view.scene.shown.nonzero()[0].tolist() == [1, 2]
    press(window, Key.Key_H)
    assert not window.pane.view.scene.shown.any()
    press(window, Key.Key_F)
    assert not differs(seen(window), seen(window)[:, :1])[200:].any()


def test_every_action_is_in_a_menu_and_no_key_is_used_twice(window):
    in_menus = {action for menu in window.menus.menus.values() for action in menu.actions()}
    assert set(window.menus.actions.values()) <= in_menus
    assert Counter(action.key for action in ACTIONS if action.key).most_common(1)[0][1] == 1


def test_a_name_with_markup_and_other_alphabets_is_the_title(open_in_window, tmp_path):
    path = shutil.copy(model("hinge"), tmp_path / "<b>铰链 & co.STP")
    assert open_in_window(path).windowTitle() == "<b>铰链 & co.STP — stepmotion"
