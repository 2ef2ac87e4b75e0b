"""Bodies, what the file hides and the up axis, in the window."""

import numpy as np
import pytest

from stepmotion.sidecar.mech.reading import read_mech
from support.made_steps import Step, clamp
from support.models import copy_of
from support.rigging import click_part, wait_for_slider
from support.window import PATIENCE_MS, Key, click, dialog_of, drag, drawn_delta, press, settle, trigger, type_into


def selected(window):
    return [one.name for one in window.session.marking.selection]


def options_of(window, action):
    trigger(window, action)
    dialog = dialog_of(window)
    options = dialog.request().options
    click(dialog.close_button)
    return options


def test_a_second_click_picks_a_body_which_is_measured_hidden_and_exploded(qtbot, open_in_window, tmp_path):
    window = open_in_window(clamp().write(tmp_path / "bench.step"))
    rows, part = window.tree.model, window.tree.model.index_of(window.session.document.find("#clamp"))
    assert [rows.index(row, 0, part).data() for row in range(rows.rowCount(part))] == ["frame", "jaw", "Body 3"]
    click_part(window, "jaw")
    assert selected(window) == ["clamp"]
    click_part(window, "jaw")
    assert selected(window) == ["jaw"]
    qtbot.waitUntil(lambda: window.properties.values["Volume"].text().startswith("1200"), timeout=PATIENCE_MS)
    press(window, Key.Key_H)
    assert options_of(window, "export.snapshot")["hide"] == ["#o1.2.b2"]

    trigger(window, "tool.explode")
    scene = window.pane.view.scene
    assert np.ptp(scene.drawn_frame.delta[1:, 0, 3]) == 0
    window.tools["explode"].bodies.click()
    assert (np.diff(scene.drawn_frame.delta[1:, 0, 3]) > 1).all()


def test_the_bodies_of_a_model_that_is_one_part_are_jointed_by_clicks(qtbot, open_in_window, tmp_path):
    step = Step()
    step.product("hinge", step.box((30, 20, 4), name="left"), step.box((30, 20, 4), (32, 0, 0), "right"))
    window = open_in_window(path := step.write(tmp_path / "hinge.step"))
    click(window.pose.invitation.add_button)
    settle(window)
    for part, kinds in (("left", None), ("right", None), ("right", "line")):
        click_part(window, part, kinds)
    type_into(window.tools["joint"].name, "slide")
    wait_for_slider(qtbot, window, "slide")
    type_into(window.pose.rows["slide"].field, "5")
    assert [np.linalg.norm(drawn_delta(window, one)[:3, 3]) for one in ("left", "right")] == [0, pytest.approx(5)]
    trigger(window, "file.save")
    assert [(mate.parent, mate.child) for mate in read_mech(path).mates] == [("#left", "#right")]


def test_what_the_file_hides_opens_hidden_and_is_exported_once_it_is_shown(open_in_window, tmp_path):
    window = open_in_window(clamp(hidden=["frame"]).write(tmp_path / "bench.step"))
    assert window.pane.view.scene.shown.tolist() == [True, False, True, True]
    assert options_of(window, "export.glb").keys() & {"hide", "show"} == set()
    trigger(window, "view.show_all")
    assert (window.pane.view.scene.shown.all(), options_of(window, "export.glb")["show"]) == (True, ["#o1.2.b1"])


def test_the_up_axis_turns_the_views_and_the_orbit_and_is_remembered_and_saved(open_in_window, tmp_path):
    window = open_in_window(path := copy_of("hinge", tmp_path))
    trigger(window, "up.y")
    view = window.pane.view
    np.testing.assert_allclose(view.scene.camera.axes[2], np.array([1, 0.8, 1]) / np.linalg.norm([1, 0.8, 1]))
    drag(view, (20, 200), (90, 170))
    assert (view.scene.camera.axes[0, 1], window.session.is_unsaved) == (pytest.approx(0), False)
    assert [options_of(window, f"export.{kind}").get("up") for kind in ("snapshot", "glb", "mesh")] == ["y", "y", None]

    assert open_in_window("arm").session.up == "z"
    assert open_in_window(path).pane.view.scene.up == "y"
    trigger(window, "rig.preset")
    type_into(dialog_of(window).name, "rest")
    trigger(window, "file.save")
    assert read_mech(path).up == "y"
    trigger(window, "up.x")
    assert (window.session.is_unsaved, view.scene.up) == (True, "x")
    trigger(window, "edit.undo")
    assert (window.session.is_unsaved, view.scene.up) == (False, "y")
