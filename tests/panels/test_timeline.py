import json

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest

from stepmotion.app.files.recovery import recovery_folder
from stepmotion.core.session import Start
from stepmotion.sidecar.mech.reading import read_mech
from support.timelines import copy_with, key
from support.window import (
    LEFT,
    Key,
    Modifier,
    choose,
    click,
    dialog_of,
    drag,
    drag_slider,
    drawn_delta,
    press,
    settle,
    trigger,
    turn_about_z,
    type_into,
)

TIP = {"tip": {"part": "#fore", "point": [180, 0, 4]}}
SWING = {
    "id": "swing",
    "keys": [key(0, shoulder=0, elbow=0), key(2, shoulder=40, elbow=20), key(4, shoulder=0, elbow=60)],
}


@pytest.fixture
def open_arm(open_in_window, tmp_path):
    def open_with(*clips, start=None):
        return open_in_window(copy_with("two-link-arm", tmp_path, clips=clips, points=TIP), start)

    return open_with


@pytest.fixture
def editing(open_arm):
    window = open_arm(SWING)
    click(window.playbar.edit)
    settle(window)
    return window


def times(window):
    return [one.time for one in window.session.animating.entry.keys]


def azimuth(window):
    return window.pane.view.scene.camera.as_shot("z").azimuth_deg


def test_four_poses_and_a_camera_move_are_made_saved_and_offered_to_a_video(open_arm):
    window = open_arm()
    bar, view, scene = window.playbar, window.pane.view, window.pane.view.scene
    click(bar.new)
    settle(window)
    press(window, Key.Key_K, Modifier.ShiftModifier)
    press(window, Key.Key_K)
    click(bar.timeline.presets.chips["fold"])
    drag_slider(window.pose.rows["shoulder"].slider, 90)
    assert "not recorded yet" in bar.timeline.hint.text()
    press(window, Key.Key_K)
    type_into(window.pose.rows["elbow"].field, "-30")
    click(bar.record)
    press(window, Key.Key_End)
    drag(view, (60, 60), (160, 60))
    press(window, Key.Key_K, Modifier.ShiftModifier)

    assert (times(window), view.scene is scene) == ([0, 2, 4, 6], True)
    (kept,) = recovery_folder().glob("*.json")
    assert len(json.loads(kept.read_bytes())["edited"]["clips"][0]["keys"]) == 4
    type_into(bar.time, "3")
    assert (azimuth(window), window.pose.rows["elbow"].field.text()) == (pytest.approx(25), "120.0°")
    trigger(window, "file.save")
    assert read_mech(window.session.document.path).clips == (window.session.animating.entry,)
    trigger(window, "export.video")
    assert {"camera", "animation"} & dialog_of(window).request().options.keys() == {"animation"}


def test_a_key_is_dragged_to_a_round_time_copied_with_alt_and_each_is_undone(editing):
    lanes = editing.playbar.timeline.lanes
    drag(lanes, lanes.position_of(0, 2), lanes.position_of(0, 3) + QPointF(1, 0))
    assert times(editing) == [0, 3, 4]
    drag(lanes, lanes.position_of(0, 0), lanes.position_of(0, 1), modifier=Modifier.AltModifier)
    assert times(editing) == [0, 1, 3, 4]
    for _ in range(2):
        press(editing, Key.Key_Z, Modifier.ControlModifier)
    assert (times(editing), editing.session.is_unsaved) == ([0, 2, 4], False)


def test_a_clicked_key_shows_its_pose_and_takes_an_exact_time_and_an_ease(editing):
    lanes, inspector = editing.playbar.timeline.lanes, editing.playbar.timeline.inspector
    click(lanes, lanes.position_of(0, 2))
    assert turn_about_z(drawn_delta(editing, "upper")) == pytest.approx(40)
    type_into(inspector.time, "1.234")
    choose(inspector.ease, "Pass through")
    assert (times(editing), editing.session.animating.entry.keys[1].ease) == ([0, 1.234, 4], "through")
    assert editing.session.playback.playhead_s == 1.234


def test_keys_in_a_box_are_copied_pasted_and_deleted_from_the_keyboard(editing):
    lanes = editing.playbar.timeline.lanes
    drag(lanes, lanes.position_of(1, 1), lanes.position_of(0, 4.5))
    QTest.keyClick(lanes, Key.Key_C, Modifier.ControlModifier)
    QTest.keyClick(lanes, Key.Key_Delete)
    assert (times(editing), editing.playbar.timeline.isVisible()) == ([0], True)
    click(lanes, lanes.position_of(1, 5))
    QTest.keyClick(lanes, Key.Key_V, Modifier.ControlModifier)
    assert times(editing) == [0, 5, 7]


def test_a_joints_row_unfolds_and_its_key_moves_alone(editing):
    timeline, height = editing.playbar.timeline, editing.height()
    click(timeline.fold)
    settle(editing)
    assert ([row.title for row in timeline.lanes.rows], editing.height()) == (
        ["Pose", "shoulder", "elbow", "Camera"],
        height,
    )
    assert timeline.lanes.visibleRegion().boundingRect().height() == timeline.lanes.height()
    drag(timeline.lanes, timeline.lanes.position_of(2, 2), timeline.lanes.position_of(2, 1))
    type_into(timeline.inspector.value, "25")
    assert [one.values for one in editing.session.animating.entry.keys[1:3]] == [{"elbow": 25}, {"shoulder": 40}]


def test_a_preset_is_dropped_on_the_timeline_and_the_whole_is_stretched_reversed_and_returned(editing):
    timeline = editing.playbar.timeline
    data = timeline.presets.chips["fold"].mime_data()
    at = timeline.lanes.position_of(0, 5)
    timeline.lanes.dropEvent(QDropEvent(at, Qt.DropAction.CopyAction, data, LEFT, Modifier.NoModifier))
    type_into(editing.playbar.length, "10")
    trigger(editing, "animate.reverse")
    trigger(editing, "animate.return")
    entry = editing.session.animating.entry
    assert [(one.time, one.pose) for one in entry.keys] == [(0, "fold"), (2, None), (6, None), (10, None), (14, "fold")]
    assert entry.loop and editing.playbar.loop.isChecked()


def test_a_name_that_is_still_being_typed_is_kept_by_done(editing):
    name = editing.playbar.timeline.name
    click(name)
    name.selectAll()
    QTest.keyClicks(name, "<b>Swing & back")
    click(editing.playbar.timeline.presets.chips["fold"])
    click(editing.playbar.done)
    assert (editing.playbar.clips.currentText(), editing.playbar.timeline.isVisible()) == ("<b>Swing & back", False)


def test_a_turntable_and_an_explosion_are_one_step_each(open_arm):
    window = open_arm()
    first, box = azimuth(window), window.pane.view.scene.box
    trigger(window, "animate.turntable")
    type_into(window.playbar.time, "2")
    assert azimuth(window) == pytest.approx(first + 90)
    click(window.playbar.timeline.follow)
    type_into(window.playbar.time, "3")
    assert azimuth(window) == pytest.approx(first + 90)
    trigger(window, "animate.explosion")
    type_into(window.playbar.time, "2")
    assert np.ptp(window.pane.view.scene.box[:, 0]) > 1.2 * np.ptp(box[:, 0])
    press(window, Key.Key_End)
    assert window.pane.view.scene.box == pytest.approx(box)
    for _ in range(2):
        trigger(window, "edit.undo")
    assert (window.session.clips, window.playbar.timeline.isVisible()) == ({}, False)


def test_a_pose_asked_for_at_the_start_is_not_hidden_by_a_timeline(open_arm):
    window = open_arm(SWING, start=Start("fold"))
    assert (window.playbar.clips.currentText(), window.session.value_of("elbow")) == ("No clip", 120)


def test_a_point_traces_its_whole_path_on_the_sliders_that_have_no_keys(qtbot, open_arm):
    window = open_arm({"id": "bend", "keys": [key(0, elbow=0), key(1, elbow=90)]})
    scene = window.pane.view.scene
    for shoulder, ends in (("0", [[180, 0, 4], [100, 80, 4]]), ("90", [[0, 180, 4], [-80, 100, 4]])):
        type_into(window.pose.rows["shoulder"].field, shoulder)
        qtbot.waitUntil(lambda: bool(scene.helpers))
        assert scene.helpers[0].mesh.positions[[0, -1]] == pytest.approx(np.array(ends))


def test_a_point_reads_out_goes_where_it_is_typed_and_a_locked_joint_stays(open_arm):
    window = open_arm()
    row = window.pose.points.rows["tip"]
    type_into(window.pose.rows["elbow"].field, "90")
    assert [field.text() for field in row.fields] == ["100.00", "80.00", "4.00"]
    type_into(row.fields[0], "140")
    assert ([field.text() for field in row.fields], row.notice.isVisible()) == (["140.00", "80.00", "4.00"], False)

    click(window.pose.rows["shoulder"].lock)
    view, before = window.pane.view, window.session.own_values
    held = view.position_of(view.scene.leaf_boxes[-1].mean(axis=0))
    drag(view, held, held + QPointF(-40, 20), modifier=Modifier.ControlModifier)
    assert [name for name, value in window.session.own_values.items() if value != before[name]] == ["elbow"]


def test_a_timeline_and_its_issue_fit_a_small_screen(open_arm):
    window = open_arm({"id": "bad", "keys": [key(0, elbow=0), key(2, elbwo=5)]})
    window.session.reveal(*window.session.issues)
    settle(window)
    assert window.issues.isVisible() and "Did you mean 'elbow'?" in window.playbar.timeline.hint.text()
    assert (window.minimumSizeHint() - QSize(1240, 670)).expandedTo(QSize(0, 0)).isNull()
