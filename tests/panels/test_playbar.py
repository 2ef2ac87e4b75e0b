import numpy as np
import pytest

from stepmotion.core.session import Start
from support.models import clip_script, copy_of
from support.pictures import differs
from support.window import (
    PATIENCE_MS,
    Key,
    choose,
    click,
    drag_slider,
    drawn_delta,
    leaf_index,
    press,
    seen,
    turn_about_z,
    type_into,
    wait_for_sample,
)


def test_it_opens_paused_on_the_first_clip_and_scrubs_live(qtbot, open_in_window):
    window = open_in_window("gearbox")
    playback, before = window.session.playback, seen(window)
    assert (window.playbar.clips.currentText(), playback.playing, playback.time_s) == ("Run", False, 0)

    drag_slider(window.playbar.scrubber, 1.5, release=False)
    wait_for_sample(qtbot, window)

    assert playback.time_s == pytest.approx(1.5, abs=0.03)
    assert turn_about_z(drawn_delta(window, "carrier")) == pytest.approx(30 * playback.time_s)
    assert differs(seen(window), before).mean() > 0.03


def test_the_list_widens_to_show_a_long_name(qtbot, open_in_window):
    clips = open_in_window("gearbox").playbar.clips
    name = "Broken: blended between four poses"
    clips.addItem(name)
    qtbot.waitUntil(lambda: clips.width() > clips.fontMetrics().horizontalAdvance(name))


def test_space_plays_and_pauses_and_sliders_stay_live_meanwhile(qtbot, open_in_window):
    window = open_in_window("gearbox")
    playback = window.session.playback

    window.session.set_plays_on_pose(True)
    press(window, Key.Key_Space)
    qtbot.waitUntil(lambda: abs(turn_about_z(drawn_delta(window, "carrier"))) > 3, timeout=PATIENCE_MS)
    type_into(window.pose.rows["carrier"].field, "20")
    assert playback.playing
    press(window, Key.Key_Space)
    wait_for_sample(qtbot, window)

    assert not playback.playing
    turned = turn_about_z(drawn_delta(window, "carrier"))
    assert (turned - 20 - 30 * playback.time_s + 180) % 360 == pytest.approx(180)


def test_steps_typed_times_and_the_ends(open_in_window):
    window = open_in_window("arm")
    playback = window.session.playback
    type_into(window.playbar.time, "2")
    for key in (Key.Key_Period, Key.Key_Period, Key.Key_Comma):
        press(window, key)
    assert playback.time_s == pytest.approx(2 + 1 / 30)
    press(window, Key.Key_End)
    assert window.playbar.time.text() == "6.00 s"
    press(window, Key.Key_Home)
    assert playback.time_s == 0


def test_speed_scales_the_clock_and_loop_starts_as_the_clip_says(open_in_window):
    window = open_in_window("reveal")
    playback, bar = window.session.playback, window.playbar
    assert not bar.loop.isChecked()
    choose(bar.speed, "4×")
    click(bar.play)
    playback.advance(1)
    assert playback.time_s == pytest.approx(4)
    playback.advance(1)
    assert (playback.time_s, playback.playing) == (5, False)

    choose(bar.clips, "blink")
    assert bar.loop.isChecked()
    click(bar.play)
    playback.advance(0.3)
    assert (playback.time_s, playback.playing) == (pytest.approx(0.2), True)


def test_opacity_and_visibility_reach_the_view_and_no_clip_takes_them_back(qtbot, open_in_window):
    window = open_in_window("reveal", Start(animation="open", time_s=4))
    scene = window.pane.view.scene
    assert scene.frame.opacity[leaf_index(window, "lid")] == pytest.approx(0.2)
    assert not scene.shown[leaf_index(window, "o1.6")]

    choose(window.playbar.clips, "No clip")

    assert scene.shown.all()
    np.testing.assert_array_equal(scene.frame.delta, np.tile(np.eye(4), (10, 1, 1)))


@pytest.mark.parametrize(("fault", "code"), [("throw new Error('snap')", "clip.threw"), ("for (;;);", "clip.timeout")])
def test_a_clip_that_fails_later_pauses_with_one_issue(qtbot, open_in_window, tmp_path, fault, code):
    window = open_in_window(copy_of("gearbox", tmp_path, script=clip_script(f"if (t > 0.05) {{ {fault} }}")))
    session = window.session

    press(window, Key.Key_Space)
    qtbot.waitUntil(lambda: not session.playback.playing, timeout=PATIENCE_MS)
    type_into(window.pose.rows["carrier"].field, "20")

    assert [issue.code for issue in window.issues.listed] == [code]
    assert window.playbar.scrubber.marks == [session.playback.time_s]
    assert turn_about_z(drawn_delta(window, "carrier")) == pytest.approx(20)


def test_the_camera_does_not_chase_a_clip_and_a_travelling_part_is_not_clipped(qtbot, open_in_window, tmp_path):
    towards_the_eye = clip_script("m.get('carrier').translate([900 * t, -900 * t, 720 * t])")
    window = open_in_window(copy_of("gearbox", tmp_path, script=towards_the_eye))
    camera, before = window.pane.view.scene.camera, seen(window)

    type_into(window.playbar.time, "3")
    wait_for_sample(qtbot, window)

    assert window.pane.view.scene.camera is camera
    is_red = [(picture[..., 0] > 1.5 * picture[..., 1:].max(axis=-1)).sum() for picture in (before, seen(window))]
    assert is_red[1] >= 0.9 * is_red[0] > 1000
