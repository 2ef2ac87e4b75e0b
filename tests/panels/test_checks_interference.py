"""Interference, the live checks and swept volumes in the window. The arm meets the post from 20.951° to 41.376°."""

import json
import shutil
from threading import Event

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from stepmotion.base.issues import Issue, Place
from stepmotion.core import open_document
from stepmotion.core.session import Start
from stepmotion.core.session.checking import guarded_drag
from support.checks_dock import answer, click_band, finish, red_parts, tick
from support.made_steps import Step, mate, write_sidecar
from support.models import DATA, model
from support.pictures import differs, pixels
from support.window import (
    PATIENCE_MS,
    Key,
    Modifier,
    choose,
    click,
    dialog_of,
    drag_slider,
    leaf_index,
    press,
    seen,
    trigger,
    type_into,
    wait_for_load,
    wait_for_posts,
    wait_for_sample,
)

PAIR = {"arm", "post"}
FIRST_CONTACT_DEG = 20.951


@pytest.fixture
def post(tmp_path):
    return shutil.copytree(DATA / "mechanisms/arm-hits-post", tmp_path / "model") / "arm_post.step"


def test_a_sweep_is_checked_banded_revealed_and_goes_stale(qtbot, open_in_window, post):
    window = open_in_window(post, Start(drive="pin=0:360", duration_s=6))
    session, page, scrubber = window.session, window.checks.interference, window.playbar.scrubber
    assert (page.headline.text(), window.issues.remedy.text().split("\n")[0]) == (
        "Not checked",
        "Interference: not checked.",
    )
    assert session.clip_of(Issue.note("any", "", place=Place(clip="sweep of pin"))) is session.playback.clip

    session.playback.toggle()
    press(window, Key.Key_I, Modifier.ControlModifier)
    assert (page.progress.isVisible(), session.playback.playing) == (True, False)
    assert finish(qtbot, page) == "1 clash"
    assert page.headline.isVisible()
    assert "61 frames from pin = 0 to 360 deg; nothing is claimed between" in page.evidence.text()
    assert [issue.message for issue in window.issues.listed] == ["arm and post overlap from pin = 24 to 36 deg."]
    assert window.issues.isVisible()
    (band,) = scrubber.bands
    assert (band.span_s, band.holds, scrubber.marks) == (pytest.approx((0.4, 0.6)), True, [])

    click_band(qtbot, window, band)
    assert (session.value_of("pin"), red_parts(window)) == (pytest.approx(30), PAIR)
    scene = window.pane.view.scene
    corners = scene.leaf_boxes[[leaf_index(window, name) for name in PAIR]].reshape(-1, 3)
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
    qtbot.waitUntil(lambda: np.abs(scene.camera.project(middle)).max() < 0.15, timeout=PATIENCE_MS)
    type_into(window.playbar.time, "3")
    wait_for_sample(qtbot, window)
    assert red_parts(window) == set()

    # Another sweep of the same joint has other times, and showing the issue brings back the one that was checked.
    session.sweeping.add(session.sweeping.work("pin=90:180")(None))
    assert scrubber.bands == []
    click(window.issues.show_button)
    wait_for_sample(qtbot, window)
    assert (session.value_of("pin"), red_parts(window), len(scrubber.bands)) == (pytest.approx(30), PAIR, 1)

    choose(page.scope, "At this pose")
    click(page.run_button)
    assert (finish(qtbot, page), page.frames.isEnabled()) == ("1 clash", False)
    assert [one.message for one in window.issues.listed] == ["arm and post overlap at pin = 30 deg."]

    session.set_mech(session.document.mech)
    assert page.headline.text() == "Out of date: the model has changed"
    assert [(one.severity, one.message[:12]) for one in window.issues.listed] == [("note", "Out of date:")]
    assert ([band.holds for band in scrubber.bands], red_parts(window)) == ([False], set())
    window.open(model("hinge"))
    wait_for_load(qtbot, window)
    assert (page.headline.text(), session.issues, scrubber.bands) == ("Not checked", (), [])


def test_a_pose_is_checked_with_options_and_restored(qtbot, open_in_window, post):
    window = open_in_window(post)
    session, page, field = window.session, window.checks.interference, window.pose.rows["pin"].field
    trigger(window, "check.interference")
    assert (finish(qtbot, page), session.issues) == ("No clash", ())
    assert window.issues.remedy.text().startswith("Interference: passed. Tested 3 parts in this pose")
    type_into(field, "30")
    assert page.headline.text() == "Not checked in this pose"

    tick(page.volumes)
    tick(page.jointed)
    type_into(page.clearance, "5")
    click(page.run_button)
    assert finish(qtbot, page) == "1 clash, and 1 gap under 5 mm"
    assert window.issues.listed[0].message == "arm and post overlap in this pose, by 64 mm³ (exact)."
    assert window.issues.listed[1].message.startswith("base and arm are 2 mm apart (exact)")  # a jointed pair

    trigger(window, "pose.reset")
    click(window.issues.show_button)
    assert (field.value, red_parts(window)) == (30, PAIR)
    assert {part.name for part in session.marking.selection} == PAIR
    trigger(window, "edit.deselect")
    assert red_parts(window) == set()


def test_live_checks_light_up_a_clash_and_stop_a_drag(qtbot, open_in_window, post, monkeypatch):
    window = open_in_window(post)
    session, page, row = window.session, window.checks.interference, window.pose.rows["pin"]
    trigger(window, "check.live")
    qtbot.waitUntil(lambda: page.live_status.text() == "No clash in this pose", timeout=PATIENCE_MS)
    drag_slider(row.slider, 30)
    qtbot.waitUntil(lambda: red_parts(window) == PAIR, timeout=PATIENCE_MS)
    assert (page.lights.isChecked(), page.live_status.text()) == (True, "Clash: arm and post")
    drag_slider(row.slider, 0)
    qtbot.waitUntil(lambda: not red_parts(window), timeout=PATIENCE_MS)

    trigger(window, "check.stop")
    for _ in range(2):  # the second push gets no further
        drag_slider(row.slider, 180)
        qtbot.waitUntil(row.blocked.isVisible, timeout=PATIENCE_MS)
        assert session.value_of("pin") == pytest.approx(FIRST_CONTACT_DEG, abs=0.02)
        assert row.blocked.text().startswith("Stopped at contact: arm and post.")
    type_into(row.field, "-10")
    qtbot.waitUntil(lambda: (row.field.value, row.blocked.isVisible()) == (-10, False), timeout=PATIENCE_MS)

    # A search that outlasts its slice goes on between events, and gives way to the next change of pose.
    monkeypatch.setattr(guarded_drag, "SLICE_S", 0)
    session.drive("pin", 100)
    assert -10 < session.value_of("pin") < 0
    qtbot.waitUntil(row.blocked.isVisible, timeout=PATIENCE_MS)
    assert row.field.value == pytest.approx(FIRST_CONTACT_DEG, abs=0.02)
    session.drive("pin", -100)
    session.reset_pose()
    wait_for_posts(qtbot, window)
    assert session.value_of("pin") == 0

    trigger(window, "check.stop")
    session.set_mech(session.document.mech)
    clip = session.sweeping.add(session.sweeping.work("pin=0:30")(None), 0.2)
    session.playback.toggle()
    qtbot.waitUntil(lambda: red_parts(window) == PAIR and session.playback.time_s == clip.duration, timeout=PATIENCE_MS)
    trigger(window, "check.live")
    assert red_parts(window) == set()


def test_cancel_a_reload_and_closing_each_end_a_check(qtbot, open_in_window, post, monkeypatch):
    began, ended = Event(), Event()

    def endless(document, motion, options, progress):
        began.set()
        try:
            while not ended.wait(0.002):
                progress.report("Testing frames", 1, 2)
        finally:
            ended.set()

    monkeypatch.setattr("stepmotion.core.checks.clash.running.find_interference", endless)
    window = open_in_window(post)
    page, session = window.checks.interference, window.session
    for interrupt in (lambda: click(page.progress.cancel), session.reload, window.close):
        began.clear()
        ended.clear()
        trigger(window, "check.interference")
        qtbot.waitUntil(
            lambda: began.is_set() and page.progress.label.text() == "Testing frames 1/2", timeout=PATIENCE_MS
        )
        assert not page.headline.isVisible()
        interrupt()
        qtbot.waitUntil(ended.is_set, timeout=PATIENCE_MS)
        assert (page.check.is_running, page.check.outcome) == (False, "not checked")


def test_a_swept_volume_is_built_shown_and_saved(qtbot, open_in_window, post):
    window = open_in_window(post, Start(drive="pin=90:270"))
    session, page, scene = window.session, window.checks.swept, window.pane.view.scene
    trigger(window, "check.swept")
    assert (page.subject.text(), page.run_button.isEnabled()) == ("Select one part or group", False)
    session.marking.select([session.document.find("arm")])
    before = seen(window)
    type_into(page.frames, "3")
    type_into(page.max_travel, "4")
    click(page.run_button)
    assert finish(qtbot, page).startswith("arm sweeps ")
    swept = page.check.result.found
    assert (swept.placements > 20, "at most 4 mm apart" in page.evidence.text()) == (True, True)
    assert [(one.mesh, one.opacity < 1) for one in scene.helpers] == [(swept.mesh, True)]
    assert differs(seen(window), before).mean() > 0.01

    for name in ("swept.stl", "swept.glb"):
        click(page.save_button)
        answer(window, post.with_name(name))
        with open_document(post.with_name(name)) as saved:
            assert saved.assembly.triangle_count == pytest.approx(len(swept.mesh.triangles), rel=0.05)
    click(page.save_button)
    answer(window, post.with_name("swept.obj"))
    assert "does not end in .stl or .glb" in page.notice.text()
    click(page.clear_button)
    assert (scene.helpers, page.headline.text()) == ((), "Not built")


def test_a_value_typed_before_the_parts_are_prepared_stops_at_contact_and_shows_its_way(
    qtbot, open_in_window, post, monkeypatch
):
    monkeypatch.setattr(guarded_drag, "SLICE_S", 0)
    window = open_in_window(post)
    session, row, shown = window.session, window.pose.rows["pin"], []
    session.frame_changed.connect(lambda: shown.append((row.field.value, row.slider.shown, session.value_of("pin"))))
    trigger(window, "check.stop")
    type_into(row.field, "100")
    assert (session.checks.live.is_ready, session.value_of("pin")) == (False, 0)
    qtbot.waitUntil(row.blocked.isVisible, timeout=PATIENCE_MS)
    assert row.field.value == pytest.approx(FIRST_CONTACT_DEG, abs=0.02)
    assert (len(shown) > 3, {len(set(values)) for values in shown}) == (True, {1})
    trigger(window, "edit.undo")
    assert (session.value_of("pin"), session.history.can_undo) == (0, False)


def test_an_overlap_is_proved_shown_kept_in_a_snapshot_accepted_and_reported(qtbot, open_in_window, post):
    window = open_in_window(post, Start(drive="pin=0:360"))
    session, page, issues = window.session, window.checks.interference, window.issues
    window.show_checks()
    type_into(page.frames, "3")
    tick(page.proves)
    click(page.run_button)
    assert finish(qtbot, page) == "A clash between two frames"
    click(issues.show_button)
    qtbot.waitUntil(lambda: len(window.pane.view.scene.helpers) == 1, timeout=PATIENCE_MS)
    assert FIRST_CONTACT_DEG < session.value_of("pin") < 41.376
    assert 0 < session.checks.overlap.found.volume_mm3 <= 64.001

    trigger(window, "export.snapshot")
    dialog = dialog_of(window)
    type_into(dialog.height_px, "300", Key.Key_Tab)
    assert (dialog.marked.isChecked(), dialog.copy_button.isEnabled()) == (True, False)
    out = dialog.out
    with qtbot.waitSignal(dialog.saved, timeout=PATIENCE_MS):
        click(dialog.export_button)
    red, green = pixels(out)[..., :2].astype(int).T
    assert (red > green + 80).sum() > 200

    click(issues.accept_button)
    dialog_of(window).setTextValue("The post is rubber")
    dialog_of(window).accept()
    assert (finish(qtbot, page), session.is_unsaved) == ("Proved clear", True)
    assert window.pane.view.scene.helpers == ()
    click(page.report_button)
    answer(window, post.with_name("report.html"))
    qtbot.waitUntil(lambda: page.notice.text() == "Saved report.html.", timeout=PATIENCE_MS)
    assert "Proved for every instant" in post.with_name("report.html").read_text(encoding="utf-8")
    trigger(window, "edit.undo")


def test_the_check_after_accepting_and_withdrawing_takes_the_choices_as_they_are_now(qtbot, open_in_window, post):
    window = open_in_window(post, Start(drive="pin=0:360"))
    page, issues = window.show_checks().interference, window.issues
    click(page.run_button)
    assert finish(qtbot, page) == "1 clash"
    tick(page.proves)
    click(issues.accept_button)
    dialog_of(window).setTextValue("The post is rubber")
    dialog_of(window).accept()
    assert finish(qtbot, page) == "Proved clear"
    type_into(page.frames, "3")
    click(issues.accept_button)
    assert finish(qtbot, page) == "A clash between two frames"


def test_the_live_checks_name_a_bought_part_and_not_what_is_inside_it(qtbot, open_in_window, tmp_path):
    step = Step()
    root, servo, cube = step.product("rig"), step.product("servo"), step.product("cube", step.box((9, 9, 1)))
    for number in range(5):
        step.place(cube, servo, f"DC11_{number}", at=(20, 0, 2 * number))
    step.place(servo, root, "servo")
    step.place(step.product("ram", step.box((5, 5, 12))), root, "ram", at=(0, 2, -1))
    mates = [mate("slide", "o1.1", "o1.2", "slider", towards=(1, 0, 0), limits=(0, 30))]
    window = open_in_window(write_sidecar(step.write(tmp_path / "rig.step"), kinematics={"mates": mates}))
    page = window.show_checks().interference
    window.session.drive("slide", 22)
    tick(page.lights)
    qtbot.waitUntil(lambda: bool(window.session.checks.live.pairs), timeout=PATIENCE_MS)
    assert page.live_status.text() == "Clash: servo and ram"


def test_the_list_follows_a_band_copies_its_selection_and_folds_when_out_of_date(qtbot, open_in_window, post):
    window = open_in_window(post, Start(drive="pin=0:360"))
    session, page, issues = window.session, window.checks.interference, window.issues
    window.show_checks()
    tick(page.jointed)
    type_into(page.clearance, "5")
    click(page.run_button)
    finish(qtbot, page)
    assert [issue.code for issue in issues.listed][:2] == ["clash.overlap", "clash.clearance"]
    gap = next(band for band in window.playbar.scrubber.bands if band.issue == issues.listed[1])
    click_band(qtbot, window, gap)
    assert issues.current == gap.issue
    issues.table.setCurrentItem(issues.table.topLevelItem(0))
    click_band(qtbot, window, gap)
    assert issues.current == gap.issue
    issues.table.setFocus()
    press(window, Key.Key_A, Modifier.ControlModifier)
    press(window, Key.Key_C, Modifier.ControlModifier)
    assert len(QGuiApplication.clipboard().text().splitlines()) == len(issues.listed)

    session.set_mech(session.document.mech)
    assert [issue.message for issue in issues.listed] == ["Out of date: Interference: 1 clash, and 1 gap under 5 mm."]
    assert (issues.table.topLevelItem(0).childCount() >= 2, window.tree.model.severities) == (True, {})


def test_accepting_takes_the_selected_rows_and_not_the_one_left_out(qtbot, open_in_window, tmp_path):
    window = open_in_window(shutil.copy(DATA / "clashes/accepted-overlaps/screwed.step", tmp_path / "screwed.step"))
    page, issues, table = window.checks.interference, window.issues, window.issues.table
    trigger(window, "check.interference")
    assert finish(qtbot, page) == "2 clashes"
    left_out = issues.listed[1]

    def accept():
        click(issues.accept_button)
        dialog_of(window).setTextValue("It is meant")
        dialog_of(window).accept()
        return finish(qtbot, page)

    table.selectAll()
    assert issues.accept_button.text() == "Accept 2 Rows…"
    at = table.visualItemRect(table.topLevelItem(1)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, Modifier.ControlModifier, at)
    assert (accept(), issues.listed[0].message) == ("1 clash", left_out.message)

    trigger(window, "edit.undo")
    trigger(window, "check.interference")
    assert finish(qtbot, page) == "2 clashes"
    table.selectAll()
    assert accept() == "No clash"
    click(issues.accept_button)
    assert (finish(qtbot, page), window.session.document.mech.accepted) == ("2 clashes", ())


def test_a_range_with_one_end_is_said_not_to_be_stored(qtbot, open_in_window, post):
    mech = post.with_name(f"{post.name}.mech.json")
    content = json.loads(mech.read_text())
    shift = {"name": "shift", "kind": "slider", "parent": "#base", "child": "#post"}
    content["mates"].append(shift | {"axis": {"origin": [0, 0, 0], "dir": [0, 1, 0]}})
    mech.write_text(json.dumps(content))
    window = open_in_window(post)
    page = window.checks.limits
    trigger(window, "check.limits")
    assert finish(qtbot, page) == "Parts stop 2 of 2 sliders"
    click(page.store_button)
    assert page.notice.text().startswith("Stored the limits of pin. Save keeps them. The range of shift is not stored")


def test_a_new_joint_or_a_new_animation_brings_the_sliders_to_the_front(open_in_window, post):
    window = open_in_window(post)
    session, mech = window.session, window.session.document.mech
    spin = replace(mech.mates[0], name="spin", child="#post")
    for edit in (lambda: session.set_mech(replace(mech, mates=(*mech.mates, spin))), session.animating.new):
        window.show_checks()
        assert window.pose.visibleRegion().isEmpty()
        edit()
        assert not window.pose.visibleRegion().isEmpty()


def test_limits_are_found_marked_and_stored(qtbot, open_in_window, post):
    window = open_in_window(post)
    session, page = window.session, window.checks.limits
    trigger(window, "check.limits")
    assert finish(qtbot, page) == "Parts stop 1 of 1 slider"
    free = pytest.approx((41.376 - 360, FIRST_CONTACT_DEG), abs=0.003)
    assert window.pose.rows["pin"].slider.free[:2] == free
    click(page.ends["pin", True])
    assert session.value_of("pin") == pytest.approx(FIRST_CONTACT_DEG, abs=0.003)
    assert {part.name for part in session.marking.selection} == PAIR
    click(page.store_button)
    assert (session.range_of("pin"), window.pose.rows["pin"].slider.free) == (free, None)
    trigger(window, "edit.undo")
    assert session.range_of("pin") == (-360, 360)
