import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from stepmotion.base.issues import Issue, Place
from stepmotion.core import mobility, sweep
from stepmotion.core.model.geometry import apply, rotation
from stepmotion.core.session import Start
from support.commands import run
from support.models import DATA, copy_of
from support.pictures import differs
from support.window import (
    PATIENCE_MS,
    Key,
    choose,
    click,
    dialog_of,
    drag,
    drag_slider,
    drawn_delta,
    plotted,
    press,
    seen,
    settle,
    trigger,
    turn_about_z,
    type_into,
    wait_for_sample,
)

FOUR_BAR, SLIDER_CRANK = (
    DATA / "mechanisms" / name for name in ("four-bar/four_bar.step", "slider-crank/slider_crank.step")
)


def swept(qtbot, window):
    qtbot.waitUntil(lambda: not window.session.sweeping.task.is_running, timeout=PATIENCE_MS)
    plotted(qtbot, window)
    return window.session.playback.clip


def test_a_driver_has_the_slider_and_a_follower_can_take_it_over(open_in_window):
    window = open_in_window(FOUR_BAR)
    rows = window.pose.rows
    assert [name for name, row in rows.items() if not row.field.isReadOnly()] == ["crank"]
    type_into(rows["crank"].field, "180")
    assert rows["rocker"].field.value == pytest.approx(47.284572)

    type_into(rows["crank"].field, "90")
    click(rows["rocker"].drive_button)
    rows = window.pose.rows
    assert [name for name, row in rows.items() if not row.field.isReadOnly()] == ["rocker"]
    type_into(rows["rocker"].field, "47.284572")
    assert rows["crank"].field.value == pytest.approx(180, abs=1e-3)


def test_the_choice_of_a_driver_can_be_kept_in_the_rig(open_in_window, tmp_path):
    path = shutil.copytree(FOUR_BAR.parent, tmp_path / "model") / FOUR_BAR.name
    window = open_in_window(path)
    keep = window.pose.keep_drivers
    assert not keep.isVisible()
    click(window.pose.rows["rocker"].drive_button)
    assert not window.session.is_unsaved
    click(keep)
    assert not keep.isVisible()
    window.session.editing.save(window.session.document)
    assert mobility(path)["drivers"] == ["rocker"]


def test_a_blocked_slider_stays_at_the_dead_centre_and_says_why(open_in_window):
    window = open_in_window(SLIDER_CRANK)
    click(window.pose.rows["slide"].drive_button)
    row = window.pose.rows["slide"]

    drag_slider(row.slider, 20)

    assert row.slider.shown == pytest.approx(5.6351, abs=0.002)
    assert row.blocked.isVisible()
    assert "slide = 5.635 mm is a dead centre" in row.blocked.text()
    assert QApplication.activeModalWidget() is None


@pytest.fixture
def parallelogram(open_in_window, tmp_path):
    """The four-bar's parts, on the pivots of a rounded parallelogram that goes flat at 120°."""
    model, file = Path(shutil.copy(FOUR_BAR, tmp_path)), tmp_path / f"{FOUR_BAR.name}.mech.json"
    content = json.loads(FOUR_BAR.with_name(file.name).read_bytes())
    for mate, origin in zip(content["mates"], ([0, 0], [10, 17.321], [60.001, 17.321], [50, 0]), strict=True):
        mate["axis"]["origin"] = [*origin, 0]
    file.write_text(json.dumps(content))
    return open_in_window(model)


def test_one_click_carries_a_slider_through_a_change_point_and_one_undo_takes_it_back(parallelogram):
    window, session = parallelogram, parallelogram.session
    type_into(window.pose.rows["crank"].field, "170")
    notice = window.pose.rows["crank"].blocked
    assert "change point" in notice.text() and session.value_of("rocker") == pytest.approx(120, abs=0.3)

    click(notice.button)

    assert (session.value_of("rocker"), session.is_unsaved) == (pytest.approx(170, abs=0.05), True)
    assert not window.pose.rows["crank"].blocked.isVisible()
    session.history.undo()
    assert (session.value_of("rocker"), session.is_unsaved) == (pytest.approx(120, abs=0.3), False)


def test_one_click_carries_a_sweep_through_and_the_saved_file_tells_the_commands(qtbot, parallelogram):
    window, panel = parallelogram, parallelogram.mechanism
    trigger(window, "pose.sweep")
    click(panel.form.run_button)
    assert swept(qtbot, window).sweep.status == "dead_centre"

    click(panel.form.outcome.button)

    clip = swept(qtbot, window)
    assert (clip.sweep.values["rocker"][-1], clip.duration) == (pytest.approx(360, abs=1e-6), 4)
    assert not panel.form.outcome.isVisible()
    window.session.editing.save(window.session.document)
    assert sweep(window.session.document.path, drive="crank=0:360", frames=2)["status"] == "ok"
    trigger(window, "pose.straight_on")
    assert window.session.document.mech.change_points is None


def test_a_part_that_is_dragged_into_a_change_point_makes_the_same_offer(parallelogram):
    window, view = parallelogram, parallelogram.pane.view
    window.session.drive("crank", 112)
    trigger(window, "tool.move")
    settle(window)
    crank = window.session.document.references.find("#crank").leaf_range.start
    held = apply(window.session.frame.delta[crank], (7, 0, 0))
    drag(view, view.position_of(held), view.position_of(rotation((0, 0, 1), 50) @ held))
    assert window.session.value_of("crank") == pytest.approx(120, abs=0.3)
    assert window.pose.rows["crank"].blocked.button.isVisible()


def test_a_toggle_offers_no_way_on(open_in_window):
    window = open_in_window(SLIDER_CRANK)
    click(window.pose.rows["slide"].drive_button)
    type_into(window.pose.rows["slide"].field, "9")
    notice = window.pose.rows["slide"].blocked
    assert (notice.isVisible(), notice.button.isVisible()) == (True, False)


def test_a_sweep_plots_closed_forms_and_its_cursor_is_tied_to_the_model(qtbot, open_in_window, tmp_path):
    """r = 5 and l = 20, drawn at 90°; one turn in 4 s."""
    window = open_in_window(SLIDER_CRANK)
    panel = window.mechanism
    trigger(window, "pose.sweep")
    assert (panel.form.mobility.text(), "count is −2" in panel.form.counts.text()) == ("1 degree of freedom", True)

    click(panel.form.run_button)
    clip = swept(qtbot, window)
    assert (window.playbar.isVisible(), window.playbar.clips.currentText()) == (True, "crank 0 to 360")
    choose(panel.curves.subject, "slide")

    def slide(angle):
        return 5 * np.cos(angle + np.pi / 2) + np.sqrt(400 - 25 * np.sin(angle + np.pi / 2) ** 2) - np.sqrt(375)

    (x, position), (_, velocity) = (plot.item.listDataItems()[0].getData() for plot in panel.curves.plots[:2])
    angle = np.radians(x)
    np.testing.assert_allclose(position, slide(angle), atol=1e-6)
    np.testing.assert_allclose(velocity, (slide(angle + 1e-5) - slide(angle - 1e-5)) / 2e-5 * np.pi / 2, atol=1e-5)

    plot = panel.curves.plots[0]
    settle(window)
    at = plot.canvas.mapFromScene(plot.item.vb.mapViewToScene(QPointF(90, 0)))
    click(plot.canvas.viewport(), at.toTuple())
    wait_for_sample(qtbot, window)
    assert turn_about_z(drawn_delta(window, "crank")) == pytest.approx(90, abs=2)
    assert float(plot.reading.text().split()[0]) == pytest.approx(slide(np.pi / 2), abs=0.05)

    panel.curves.save(tmp_path / "a.csv")
    assert len(list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))) == 1 + len(clip.sweep)


def test_a_sweep_can_be_cancelled_and_one_that_stops_says_why(qtbot, open_in_window):
    window = open_in_window(SLIDER_CRANK)
    panel = window.mechanism
    window.show_sweep("slide")
    panel.form.frames.setValue(100_000)
    panel.form.start.setValue(0)
    click(panel.form.run_button)
    assert panel.form.progress.isVisible()
    click(panel.form.progress.cancel)
    assert (panel.form.progress.isVisible(), window.session.clips) == (False, {})

    panel.form.frames.setValue(50)
    click(panel.form.run_button)
    assert swept(qtbot, window).drives[0].end == pytest.approx(5.6351, abs=0.002)
    assert "dead centre" in panel.form.outcome.text()


def test_a_cam_has_its_pressure_angle_plotted_within_sight_on_a_small_screen(qtbot, window, open_in_window):
    window.resize(1240, 660)
    panel = open_in_window("cam").mechanism
    trigger(window, "pose.sweep")
    assert (panel.hint.isVisible(), "Sweep to plot position, pressure angle" in panel.hint.text()) == (True, True)
    click(panel.form.run_button)
    (angles,) = swept(qtbot, window).sweep.pressure_angles.values()
    settle(window)
    plot = panel.curves.plots[1]
    assert (panel.hint.isVisible(), plot.title.text().startswith("Pressure angle")) == (False, True)
    for canvas in (one.canvas.viewport() for one in panel.curves.plots):
        assert canvas.visibleRegion().boundingRect() == canvas.rect()
    np.testing.assert_allclose(plot.item.listDataItems()[0].getData()[1], angles, atol=1e-6)


def test_animate_plays_a_model_with_no_script_and_exports_like_any_clip(qtbot, open_in_window, tmp_path):
    window = open_in_window(copy_of("hinge", tmp_path))
    click(window.pose.rows["knob"].animate)  # it is geared, so its coupling is swept
    assert window.sweep_notice.isVisible()
    clip = swept(qtbot, window)
    assert (window.sweep_notice.isVisible(), window.mechanism.curves) == (False, None)  # it is behind a tab
    assert (clip.label, window.session.playback.playing) == ("unlock 0 to 1", True)
    press(window, Key.Key_End)
    wait_for_sample(qtbot, window)
    assert (window.pose.rows["knob"].field.value, window.pose.rows["latch"].field.value) == (90, -9)

    window.session.report("any", Issue.note("any", "Look.", place=Place(clip=clip.id, time_s=1.23456)))
    assert window.issues.place.text().startswith("while unlock moves, 1.23 s")

    for kind in ("video", "glb"):
        trigger(window, f"export.{kind}")
        dialog = dialog_of(window)
        dialog.span.fps.setValue(1)
        words = dialog.request().words
        dialog.reject()
        assert "unlock=0:1" in words
        assert run(*words).code == 0
    trigger(window, "export.mesh")
    assert dialog_of(window).request().options["kinematics"] == {"unlock": 1}


def test_animating_a_rocker_goes_from_one_dead_centre_to_the_other(qtbot, open_in_window):
    window = open_in_window(SLIDER_CRANK)
    window.session.sweeping.animate("slide")
    _, start, end = swept(qtbot, window).drives[0]
    assert end - start == pytest.approx(10, abs=0.02)
    trigger(window, "pose.sweep")
    panel = window.mechanism
    assert (panel.form.driver.currentText(), panel.form.start.value()) == ("slide", pytest.approx(start, abs=0.01))


def test_named_points_leave_traces_that_can_be_turned_off(qtbot, open_in_window):
    window = open_in_window("walker")
    view = window.pane.view
    for angle in range(5, 60, 5):
        window.session.drive("crank", angle)
    assert [len(helper.mesh.curves) for helper in view.scene.helpers] == [11] * 6

    window.session.sweeping.animate("crank")
    clip = swept(qtbot, window)
    window.session.playback.pause()
    wait_for_sample(qtbot, window)
    np.testing.assert_allclose(view.scene.helpers[0].mesh.positions, next(iter(clip.sweep.points.values())))
    with_traces = seen(window)
    trigger(window, "view.traces")
    assert differs(seen(window), with_traces, by=60).sum() > 1000


def test_a_sweep_s_settings_do_not_carry_over_to_the_next_model(open_in_window):
    window = open_in_window("cam")
    panel = window.mechanism
    first = panel.form.seconds.value(), panel.form.frames.value()
    panel.form.seconds.setValue(0.5)
    panel.form.frames.setValue(7)
    open_in_window("arm")
    assert (panel.form.seconds.value(), panel.form.frames.value()) == first


def test_a_sweep_from_the_command_line_is_plotted_in_full(qtbot, open_in_window):
    window = open_in_window(SLIDER_CRANK, Start(drive="crank=0:360"))
    panel = window.mechanism
    panel.parentWidget().raise_()
    qtbot.waitUntil(lambda: panel.is_seen, timeout=PATIENCE_MS)
    plotted(qtbot, window)
    assert (panel.hint.isVisible(), panel.curves.isVisible()) == (False, True)
    choose(panel.curves.subject, "slide")
    assert np.ptp(panel.curves.plots[0].item.listDataItems()[0].getData()[1]) == pytest.approx(10)
