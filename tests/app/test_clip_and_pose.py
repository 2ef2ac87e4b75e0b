"""A clip never tears a posed model unless the user asks for it to play on top of the pose."""

import numpy as np
import pytest

from stepmotion.core.session import Start
from support.models import clip_script, copy_of
from support.window import (
    PATIENCE_MS,
    Key,
    click,
    dialog_of,
    drag_slider,
    drawn_delta,
    press,
    trigger,
    turn_about_z,
    type_into,
    wait_for_sample,
)

PIN = np.array([33.75, 0, 0, 1])  # of planet_a, as written


def planet_off_its_pin_mm(window):
    return np.linalg.norm((drawn_delta(window, "planet_a") - drawn_delta(window, "pin_a")) @ PIN)


def scrub(qtbot, window, text):
    type_into(window.playbar.time, text)
    wait_for_sample(qtbot, window)


@pytest.fixture
def posed(qtbot, open_in_window):
    window = open_in_window("gearbox")
    assert not window.playbar.on_pose.isVisible()
    type_into(window.pose.rows["carrier"].field, "20")
    qtbot.waitUntil(window.playbar.on_pose.isVisible, timeout=PATIENCE_MS)
    return window


def test_play_after_a_drag_runs_from_the_model_as_written_and_says_so(qtbot, posed):
    window, playback = posed, posed.session.playback
    assert turn_about_z(drawn_delta(window, "carrier")) == pytest.approx(20)
    misses = []
    window.session.frame_changed.connect(lambda: misses.append(planet_off_its_pin_mm(window)))
    press(window, Key.Key_Space)
    qtbot.waitUntil(lambda: playback.time_s > 0.3 and len(misses) > 3, timeout=PATIENCE_MS)
    scrub(qtbot, window, "1")
    assert turn_about_z(drawn_delta(window, "carrier")) == pytest.approx(30)
    assert (max(misses), window.playbar.layering.text()) == (
        pytest.approx(0, abs=1e-9),
        "Plays from the model as written",
    )


def test_a_slider_brings_the_pose_back_and_stops_the_clip(qtbot, posed):
    window, playback = posed, posed.session.playback
    scrub(qtbot, window, "1")
    press(window, Key.Key_Space)
    assert window.pose.rows["carrier"].field.value == pytest.approx(20)
    drag_slider(window.pose.rows["carrier"].slider, 50)
    wait_for_sample(qtbot, window)
    assert (playback.playing, playback.time_s, playback.clip is not None) == (False, 0, True)
    assert turn_about_z(drawn_delta(window, "carrier")) == pytest.approx(window.pose.rows["carrier"].field.value)
    trigger(window, "pose.reset")
    assert not window.playbar.on_pose.isVisible()


def test_the_switch_plays_on_top_of_the_pose_until_another_model_opens(qtbot, posed, open_in_window):
    scrub(qtbot, posed, "1")
    posed.playbar.on_pose.click()
    assert (turn_about_z(drawn_delta(posed, "carrier")), planet_off_its_pin_mm(posed) > 1) == (pytest.approx(50), True)
    assert not open_in_window("arm").session.plays_on_pose


def test_a_pose_and_a_clip_on_the_command_line_are_layered_as_in_every_command(open_in_window):
    window = open_in_window("arm", Start("pick", "nod", 0.5))
    expected = window.session.document.frame("pick", "nod", 0.5)
    np.testing.assert_allclose(window.pane.view.scene.frame.delta, expected.delta)
    assert (window.playbar.on_pose.isVisible(), window.playbar.on_pose.isChecked()) == (True, True)


def test_a_clip_that_moves_other_parts_stays_on_top_of_the_pose(qtbot, open_in_window, tmp_path):
    window = open_in_window(copy_of("arm", tmp_path, script=clip_script("m.get('turret').translate([0, 0, t])")))
    type_into(window.pose.rows["wrist"].field, "30")
    scrub(qtbot, window, "2")
    expected = window.session.document.frame(window.session.pose, "run", 2)
    np.testing.assert_allclose(window.pane.view.scene.frame.delta, expected.delta)
    assert not window.playbar.on_pose.isVisible()


@pytest.mark.parametrize("when", ["t > 3", "t == 2"], ids=["late in the clip", "missed by the survey"])
def test_a_part_that_moves_only_at_times_counts_too(qtbot, open_in_window, tmp_path, when):
    script = clip_script(f"if ({when}) m.get('palm').translate([0, 0, 5])")
    window = open_in_window(copy_of("arm", tmp_path, script=script))
    type_into(window.pose.rows["wrist"].field, "30")
    scrub(qtbot, window, "1" if when == "t > 3" else "2")
    qtbot.waitUntil(window.playbar.on_pose.isVisible, timeout=PATIENCE_MS)
    np.testing.assert_allclose(drawn_delta(window, "palm")[:3, :3], np.eye(3), atol=1e-12)


def test_exports_and_checks_take_what_the_window_shows(qtbot, posed):
    def options_of(action):
        trigger(posed, action)
        dialog = dialog_of(posed)
        options = dialog.request().options
        click(dialog.close_button)
        return "kinematics" in options, "animation" in options

    assert [options_of(f"export.{kind}") for kind in ("snapshot", "video", "glb", "mesh")] == [
        *[(True, False), (False, True), (False, True), (True, False)]
    ]
    scrub(qtbot, posed, "1")
    assert options_of("export.snapshot") == (False, True)

    check = posed.session.checks.connections
    trigger(posed, "check.connections")
    qtbot.waitUntil(lambda: check.result is not None, timeout=PATIENCE_MS)
    assert {one.checked.pose == {} for one in check.result.found if one.checked} == {True}
