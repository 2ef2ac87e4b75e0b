import shutil

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF
from PySide6.QtGui import QEnterEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from stepmotion.core import open_document
from stepmotion.panels.tree_model import JOINTS
from support.machines import joint_named, links_by_name, write_machines
from support.rigging import click_in_tree, click_part, wait_for_slider
from support.window import (
    LEFT,
    PATIENCE_MS,
    Key,
    click,
    drawn_delta,
    pixels_of,
    repaint,
    settle,
    trigger,
    turn_about_z,
    type_into,
)


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    return write_machines(tmp_path_factory.mktemp("machines"), "bolted_arm", "one_bolt", "gear_train")


@pytest.fixture
def opened(machines, tmp_path, open_in_window):
    return lambda name: open_in_window(shutil.copy(machines / f"{name}.step", tmp_path) and tmp_path / f"{name}.step")


def search(qtbot, window):
    click(window.pose.invitation.find_button)
    qtbot.waitUntil(lambda: not window.session.finding.task.is_running, timeout=PATIENCE_MS)
    settle(window)
    return window.tools["find"]


def test_saving_leaves_no_separator_across_the_playbar(qtbot, opened):
    window = opened("bolted_arm")
    tool = search(qtbot, window)
    click(tool.apply_button)
    assert window.focusWidget() is window.pane.view
    QApplication.sendEvent(tool.card.parentWidget(), QEvent(QEvent.Type.LayoutRequest))  # the card says "Saved"
    repaint(window)  # before the window's own turn to be laid out
    settle(window)
    shown = pixels_of(window.screen().grabWindow(window.winId()).toImage())  # a widget's own grab paints it anew
    x, y = window.docks["pose"].x() - 1, window.docks["playbar"].y() + 2
    assert shown[y, x].tolist() == shown[y, x - 3].tolist() != shown[y - 20, x].tolist()


def test_one_click_finds_the_joints_and_one_more_saves_them(qtbot, opened):
    window = opened("bolted_arm")
    session, tool = window.session, search(qtbot, window)
    wait_for_slider(qtbot, window, "lever")
    assert list(tool.rows) == ["tip", "lever"]  # the less sure first
    assert "Holes of 4 mm" in tool.rows["tip"].evidence.text()
    assert len(np.unique(window.pane.view.scene.marks.dyes, axis=0)) == 3
    assert session.is_unsaved

    trigger(window, "edit.undo")
    assert not (session.document.dofs or session.history.can_undo or session.is_unsaved)
    trigger(window, "edit.redo")
    wait_for_slider(qtbot, window, "lever")
    type_into(window.pose.rows["lever"].field, "30")
    assert turn_about_z(drawn_delta(window, "tip")) == pytest.approx(30)
    click(tool.apply_button)
    assert not session.is_unsaved
    assert list(open_document(session.document.path).dofs) == ["lever", "tip"]
    tool.close()
    assert window.pane.view.scene.marks.dyes is None


def test_cancel_leaves_the_model_as_it_was(qtbot, opened):
    window = opened("bolted_arm")
    click(window.pose.invitation.find_button)
    window.tools["find"].progress.cancel.click()
    window.session.finding.task.close()
    settle(window)
    assert not window.session.document.dofs
    assert window.pose.invitation.find_button.isVisible()


def test_pointing_at_a_joint_rocks_it_and_leaves_the_pose_alone(qtbot, opened):
    window = opened("bolted_arm")
    tool = search(qtbot, window)
    QApplication.sendEvent(tool.rows["tip"], QEnterEvent(*[QPointF(5, 5)] * 3))
    tool.rocking.animation.setCurrentTime(tool.rocking.animation.duration() // 4)
    leaf = window.session.document.find("tip").leaf_range.start
    assert turn_about_z(window.pane.view.scene.frame.delta[leaf]) == pytest.approx(15)
    assert not window.session.own_values
    QApplication.sendEvent(tool.rows["tip"], QEvent(QEvent.Type.Leave))
    assert turn_about_z(drawn_delta(window, "tip")) == 0


def test_each_correction_is_one_click_and_one_undo_step(qtbot, opened):
    window = opened("bolted_arm")
    session, tool = window.session, search(qtbot, window)
    proposed = session.document.mech

    def correct(button):
        settle(window)
        click(button)
        settle(window)
        return session.document

    assert joint_named(correct(tool.rows["tip"].kinds["slider"]), "tip").kind == "slider"
    assert list(correct(tool.rows["lever"].weld).dofs) == ["tip"]
    assert set(correct(tool.calls[0].accept).dofs) == {"tip", "lever"}
    click_in_tree(window, "label")
    assert frozenset({"tip", "label"}) in links_by_name(correct(tool.selected.links["tip"]))[1]
    assert links_by_name(correct(tool.selected.ground))[0] == {"tip", "label"}
    for _ in range(5):
        trigger(window, "edit.undo")
    assert session.document.mech == proposed


def test_a_renamed_joint_keeps_its_evidence(qtbot, opened):
    window = opened("bolted_arm")
    search(qtbot, window)
    window.rigging.edit_dof("tip")
    type_into(window.tools["joint"].name, "wrist", Key.Key_Return)
    trigger(window, "tool.find")
    assert "Holes of 4 mm" in window.tools["find"].rows["wrist"].evidence.text()


def test_a_model_that_cannot_move_says_so_and_offers_its_close_call(qtbot, opened):
    window = opened("one_bolt")
    tool = search(qtbot, window)
    assert tool.summary.text().startswith("Found no joint")
    click(tool.calls[0].accept)
    wait_for_slider(qtbot, window, "stay")
    assert tool.summary.text() == "1 joint, 1 freedom. The ground is wall."


def test_joints_are_rows_of_the_tree(open_in_window):
    window = open_in_window("arm")
    view, model = window.tree.view, window.tree.model
    folder = model.index_of(JOINTS)
    rows = {model.index(row, 0, folder).data(): model.index(row, 0, folder) for row in range(model.rowCount(folder))}
    assert list(rows) == ["yaw", "shoulder", "elbow", "wrist", "jaw_left", "jaw_right"]
    at = view.visualRect(rows["elbow"]).center()
    click(view.viewport(), at.toTuple())
    assert [part.name for part in window.session.marking.selection] == ["jib"]
    QTest.mouseDClick(view.viewport(), LEFT, pos=at)
    assert window.tools["joint"].old == "elbow"


def test_add_joint_proposes_the_axis_once_two_parts_are_picked(qtbot, opened):
    window = opened("bolted_arm")
    tool = window.tools["joint"]
    trigger(window, "tool.joint")
    settle(window)
    click_part(window, "bracket")
    click_part(window, "lever")
    qtbot.waitUntil(tool.apply_button.isEnabled, timeout=PATIENCE_MS)
    type_into(tool.name, "swing", Key.Key_Return)
    np.testing.assert_allclose(joint_named(window.session.document, "swing").axis.origin[:2], (130, 25))


def test_add_joint_counts_the_teeth_of_two_wheels(qtbot, opened):
    window = opened("gear_train")
    tool = window.tools["joint"]
    trigger(window, "tool.joint")
    settle(window)
    click_in_tree(window, "pinion")
    click_in_tree(window, "wheel")
    qtbot.waitUntil(lambda: "12 and 30 teeth" in tool.outcome.text(), timeout=PATIENCE_MS)
