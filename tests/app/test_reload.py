import hashlib
import json

import pytest
from PySide6.QtCore import QTimer

from support.models import copy_of, model, sidecar_of
from support.window import PATIENCE_MS, Key, drag, press, trigger, type_into, wait_for_load, wait_for_sample


@pytest.fixture
def worked_on(qtbot, open_in_window, tmp_path):
    """The arm, with a camera, a pose, a time, a selection and a hidden part of the user's own."""
    window = open_in_window(copy_of("arm", tmp_path))
    document = window.session.document
    drag(window.pane.view, (20, 200), (120, 230))
    type_into(window.pose.rows["yaw"].field, "30")
    type_into(window.playbar.time, "1.5")
    wait_for_sample(qtbot, window)
    window.session.marking.select([document.find("jib")])
    window.session.marking.set_visible([document.find("pedestal")], False)
    return window


def state_of(window):
    session, scene = window.session, window.pane.view.scene
    selection = [one.label for one in session.marking.selection]
    moment = (session.playback.clip and session.playback.clip.id, session.playback.time_s)
    return scene.camera.axes.tolist(), session.own_values, moment, selection, scene.shown.tolist()


def next_document(qtbot, window, change):
    old = window.session.document
    change()
    qtbot.waitUntil(lambda: window.session.document is not old, timeout=PATIENCE_MS)
    return window.session.document


def with_pose(path, name):
    sidecar = json.loads(sidecar_of(path).read_bytes())
    sidecar["kinematics"]["poses"][name] = {"yaw": 1}
    return json.dumps(sidecar)


def test_a_sidecar_written_in_place_or_by_rename_is_taken_up_without_meshing(qtbot, worked_on):
    path, assembly, state = worked_on.session.document.path, worked_on.session.document.assembly, state_of(worked_on)

    def rename_in(name):
        path.with_name("new").write_text(with_pose(path, name))
        path.with_name("new").replace(sidecar_of(path))

    assert "a" in next_document(qtbot, worked_on, lambda: sidecar_of(path).write_text(with_pose(path, "a"))).poses
    for name in ("b", "c"):
        assert name in next_document(qtbot, worked_on, lambda name=name: rename_in(name)).poses

    assert worked_on.session.document.assembly is assembly
    assert state_of(worked_on) == state


def test_a_step_written_a_moment_before_its_sidecar_loses_nothing(qtbot, worked_on):
    path, state = worked_on.session.document.path, state_of(worked_on)
    text = path.read_bytes().replace(b"'palm'", b"'hand'")
    sidecar = sidecar_of(path).read_text().replace("palm", "hand")
    sidecar = sidecar.replace(worked_on.session.document.content_hash, hashlib.sha256(text).hexdigest())

    between = next_document(qtbot, worked_on, lambda: path.write_bytes(text))
    assert [issue.code for issue in between.issues] == ["sidecar.stale"]
    after = next_document(qtbot, worked_on, lambda: sidecar_of(path).write_text(sidecar))

    assert (after.find("hand").id, worked_on.session.issues) == ("o1.5", ())
    assert state_of(worked_on) == state


@pytest.mark.parametrize("which", [lambda path: path, sidecar_of], ids=["step", "sidecar"])
def test_a_half_written_file_keeps_the_last_good_model(qtbot, worked_on, which):
    session, state = worked_on.session, state_of(worked_on)
    good, file = session.document, which(session.document.path)
    whole = file.read_bytes()

    file.write_bytes(whole[: len(whole) // 2])
    qtbot.waitUntil(lambda: bool(session.issues), timeout=PATIENCE_MS)
    assert session.document is good
    assert "last good model" in worked_on.issues.cause.text()

    next_document(qtbot, worked_on, lambda: file.write_bytes(whole))
    assert (session.issues, state_of(worked_on)) == ((), state)


def test_a_sidecar_that_appears_brings_its_sliders(qtbot, open_in_window, tmp_path):
    path = copy_of("hinge", tmp_path)
    sidecar_of(path).unlink()
    window = open_in_window(path)
    assert (window.pose.presets.isVisible(), window.pose.invitation.isVisible()) == (False, True)
    next_document(qtbot, window, lambda: sidecar_of(path).write_bytes(sidecar_of(model("hinge")).read_bytes()))
    assert (window.pose.presets.isVisible(), window.pose.invitation.isVisible()) == (True, False)


def test_with_watching_off_only_the_reload_key_reloads(qtbot, worked_on):
    path = worked_on.session.document.path
    trigger(worked_on, "file.watch")
    sidecar_of(path).write_text(with_pose(path, "a"))
    pause = worked_on.watcher.findChild(QTimer)  # it runs until the watcher has seen the files at rest
    assert pause.isActive()
    qtbot.waitUntil(lambda: not pause.isActive(), timeout=PATIENCE_MS)
    assert ("a" in worked_on.session.document.poses, worked_on.session.loader.path) == (False, None)

    press(worked_on, Key.Key_F5)
    wait_for_load(qtbot, worked_on)
    assert "a" in worked_on.session.document.poses
