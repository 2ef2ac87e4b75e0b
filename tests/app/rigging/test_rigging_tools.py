"""Adding, editing and deleting joints in the window."""

import json
import shutil

import numpy as np
import pytest
from PySide6.QtTest import QTest

from stepmotion.core import open_document
from stepmotion.core.measuring.snapping import POINTS
from stepmotion.sidecar.mech.fields import Line
from support.made_steps import Body, Step
from support.models import copy_of, model, sidecar_of
from support.rigging import assert_same_line, choose_row, click_in_tree, click_part, edit, spot_on, wait_for_slider
from support.window import (
    Key,
    Modifier,
    choose,
    click,
    dialog_of,
    drag_slider,
    drawn_delta,
    move,
    press,
    settle,
    trigger,
    type_into,
)

CTRL = Modifier.ControlModifier


@pytest.fixture(scope="module")
def truth():
    """The hinge as cadgen rigged it."""
    return open_document(model("hinge"))


def axis_of(document, name):
    return next(Line(*joint.axis) for joint in document.graph.joints if joint.name == name)


def labels(parts):
    return [part.label for part in parts]


def test_a_hinge_is_rigged_by_clicks_saved_and_reopened(qtbot, open_in_window, tmp_path, truth):
    path = tmp_path / "hinge.step"
    shutil.copy(model("hinge"), path)
    window = open_in_window(path)
    tool = window.tools["joint"]
    click(window.pose.invitation.add_button)
    settle(window)
    assert not window.pose.invitation.add_button.isVisible()
    click_part(window, "body")
    click_part(window, "lever")
    assert labels(window.session.marking.selection) == ["lever", "latch", "knob"]
    click_part(window, "lever", "cylinder")
    assert (tool.kind.currentText(), tool.name.text(), window.focusWidget()) == ("Hinge", "hinge_1", tool.name)
    click(tool.flip)
    type_into(tool.limits.rows["value"].low, "-120", Key.Key_Tab)
    type_into(tool.name, "swing")
    wait_for_slider(qtbot, window, "swing")
    assert window.windowTitle() == "hinge.step* — stepmotion"

    type_into(window.pose.rows["swing"].field, "-20")  # the next joint is picked on the posed model
    click_part(window, "latch")
    click_part(window, "knob")
    click_part(window, "knob", ("cone", "cylinder"))
    type_into(tool.name, "knob")
    wait_for_slider(qtbot, window, "knob")
    press(window, Key.Key_Z, CTRL)
    assert list(window.pose.rows) == ["swing"]
    press(window, Key.Key_Z, CTRL | Modifier.ShiftModifier)
    press(window, Key.Key_S, CTRL)
    assert window.windowTitle() == "hinge.step — stepmotion"
    assert sorted(file.name for file in tmp_path.iterdir()) == ["hinge.step", "hinge.step.mech.json"]
    assert path.read_bytes() == model("hinge").read_bytes()
    swing = json.loads(path.with_name("hinge.step.mech.json").read_text())["mates"][0]
    assert (swing["parent"], swing["child"], swing["limits"]) == ("#body", "#lever", [-120, 90])

    open_in_window(path)
    for name, value in {"swing": "45", "knob": "30"}.items():
        assert_same_line(axis_of(window.session.document, name), axis_of(truth, name))
        type_into(window.pose.rows[name].field, value)
    expected = truth.frame({"swing": 45, "knob": 30}).delta
    np.testing.assert_allclose(window.pane.view.scene.frame.delta, expected, atol=1e-6)


def test_parts_come_from_the_tree_too_and_riders_can_be_changed(qtbot, open_in_window, tmp_path):
    window = open_in_window(tmp_path / shutil.copy(model("hinge"), tmp_path))
    tool, marking = window.tools["joint"], window.session.marking
    press(window, Key.Key_J)
    click_in_tree(window, "lever")
    click_in_tree(window, "body")
    click(tool.swap)
    assert (tool.sides.fixed.label, labels(tool.sides.moving)) == ("body", ["lever", "latch", "knob"])
    riders = tool.riders.list
    click(tool.riders.all, (8, 8))
    assert (labels(marking.selection), labels(tool.riders.parts)) == (["lever"], ["latch", "knob"])
    settle(window)
    click(riders.viewport(), (8, riders.visualItemRect(riders.item(1)).center().y()))
    assert (labels(marking.selection), tool.riders.all.text()) == (["lever", "knob"], "Carry 1 part along")
    move(riders.viewport(), riders.visualItemRect(riders.item(0)).center().toTuple())
    assert tool.riders.pointed.label == "latch"
    click_part(window, "latch", modifier=CTRL)
    assert tool.riders.all.text() == "Carry 2 parts along"
    click_in_tree(window, "knob", CTRL)
    click_part(window, "latch", modifier=CTRL)
    assert labels(marking.selection) == ["lever"]

    click(tool.peek)
    assert labels(window.session.document.assembly.cover(marking.hidden)) == ["lever"]
    click_part(window, "body", "line")
    assert (tool.kind.currentText(), marking.hidden.any(), window.session.history.can_undo) == ("Slider", False, False)
    choose(tool.kind, "Screw")
    type_into(tool.pitch, "4", Key.Key_Tab)
    type_into(tool.name, "a.b")
    qtbot.waitUntil(lambda: tool.outcome.text() == "A name cannot hold a dot.", timeout=60_000)
    type_into(tool.name, "feed")
    wait_for_slider(qtbot, window, "feed.turn")
    type_into(window.pose.rows["feed.turn"].field, "360")
    assert np.linalg.norm(drawn_delta(window, "lever")[:3, 3]) == pytest.approx(4)

    press(window, Key.Key_R)
    press(window, Key.Key_J, Modifier.ShiftModifier)
    assert not tool.is_open
    for part in ("lever", "latch", "knob"):
        click_part(window, part)
    click(window.tools["fasten"].apply_button)
    moved = window.session.document.kinematics.leaves_of("feed.turn")
    assert labels(window.session.document.assembly.cover(moved)) == ["lever", "latch", "knob"]

    edit(window, "knob fastened")
    click(window.tools["fasten"].steps["fixed"])
    click_part(window, "body")
    click(window.tools["fasten"].apply_button)
    assert window.session.document.mech.mates[-1].parent == "#body"
    assert not window.docks["rig"].isVisible()

    trigger(window, "pose.sweep")
    trigger(window, "tool.joint")
    settle(window)
    assert (tool.is_open, window.docks["rig"].windowTitle()) == (True, "Add Joint")
    window.show_checks()  # it needs the room, and nothing has been picked
    qtbot.waitUntil(lambda: not tool.is_open)


def test_the_sidecars_joints_are_edited_and_deleted_through_the_mech_file(open_in_window, tmp_path, truth):
    path = copy_of("hinge", tmp_path)
    window, sidecar = open_in_window(path), sidecar_of(path).read_bytes()
    tool, actions = window.tools["joint"], dict(window.pose.row_actions)
    actions["Edit…"]("swing")
    QTest.qWait(10)
    assert tool.limits.limits() == {"value": (-120, 120)}
    type_into(tool.limits.rows["value"].high, "-130")
    click(tool.apply_button)
    assert "leave no room" in tool.outcome.text()
    type_into(tool.limits.rows["value"].high, "60")
    click(tool.apply_button)
    assert (window.session.document.mech.limits, window.session.document.mech.suppress) == ({"swing": (-120, 60)}, ())

    actions["Edit…"]("swing")
    click(tool.flip)
    type_into(tool.name, "lid")
    type_into(window.pose.rows["lid"].field, "-30")
    np.testing.assert_allclose(window.session.frame.delta, truth.frame({"swing": 30}).delta, atol=1e-9)

    edit(window, "unlock")
    type_into(dialog_of(window).ratios["knob"], "45")
    assert window.session.document.frame({"unlock": 1}).values["knob"] == 45

    actions["Delete"]("pin.travel")
    assert window.status.currentMessage() == "Deleted pin, pin_out. Undo brings them back."
    trigger(window, "rig.list")
    dialog = dialog_of(window)
    choose_row(dialog, "half")
    click(dialog.delete_button)
    assert [item.name for item in dialog.items] == ["latch", "knob", "lid", "unlock", "folded"]
    dialog.reject()
    trigger(window, "file.save")
    assert (sidecar_of(path).read_bytes(), open_document(path).issues) == (sidecar, ())
    while window.session.history.can_undo:
        trigger(window, "edit.undo")
    assert (list(window.session.document.dofs), window.session.is_unsaved) == (list(truth.dofs), True)


def test_couplings_presets_and_points(open_in_window, tmp_path):
    window = open_in_window(copy_of("hinge", tmp_path))
    session = window.session
    trigger(window, "rig.coupling")
    dialog = dialog_of(window)
    choose(dialog.source, "swing")
    choose(dialog.target, "swing")
    click(dialog.apply_button)
    assert "cannot follow itself" in dialog.refusal.text()
    choose(dialog.target, "pin.turn")  # its axis is opposed to the swing's, and so an open belt counts the other way
    assert dialog.notice.text() == "One turn of swing moves pin.turn by -180°.\nFor gear wheels, use Rig > Mesh Gears."
    click(dialog.apply_button)
    type_into(window.pose.rows["swing"].field, "40")
    assert session.value_of("pin.turn") == pytest.approx(-20)

    for target, kind, number, value in [
        ("pin.turn", "Ratio", 2, 80),
        ("pin.turn", "Belt", 5, -10),
        ("pin.travel", "Rack", 9, 2 * np.pi),
        ("pin.travel", "Screw", 18, 2),
    ]:
        edit(window, "belt_1")
        dialog = dialog_of(window)
        choose(dialog.target, target)
        choose(dialog.kind, kind)
        type_into(dialog.numbers[0], str(number))
        assert session.document.frame({"swing": 40}).values[target] == pytest.approx(value), kind

    session.set_pose({"swing": 40})
    trigger(window, "rig.preset")
    type_into(dialog_of(window).name, "ajar")
    assert (session.document.poses["ajar"], window.pose.presets.currentText()) == ({"swing": 40}, "ajar")

    trigger(window, "tool.point")
    QTest.qWait(10)
    tool = window.tools["point"]
    click_part(window, "lever", "plane")
    on_screen = tool.picker.figure(tool.picker.at(spot_on(window, "lever", "plane"), POINTS)).spot
    type_into(tool.name, "tip")
    np.testing.assert_allclose(session.points()["tip"], on_screen, atol=1e-3)
    edit(window, "tip")
    type_into(tool.name, "nose")
    assert list(session.points()) == ["nose"]


def split_pin(step, radius, height):
    """Its wall is two halves, as most CAD systems write it."""
    sides, levels = (radius, -radius), (0, height)
    corners = {(x, z): step.add(f"VERTEX_POINT('',{step.point((x, 0, z))})") for x in sides for z in levels}
    up = step.add(f"VECTOR('',{step.add('DIRECTION($,(0.,0.,1.))')},1.)")

    def edge(start, end, curve):
        return step.add(f"EDGE_CURVE('',{corners[start]},{corners[end]},{step.add(curve)},.T.)")

    def face(surface, sense, edges, ways):
        uses = (step.add(f"ORIENTED_EDGE('',*,*,{one},.{way}.)") for one, way in zip(edges, ways, strict=True))
        loop = step.add(f"EDGE_LOOP('',({','.join(uses)}))")
        bound = step.add(f"FACE_BOUND('',{loop},.T.)")
        return step.add(f"ADVANCED_FACE('',({bound}),{step.add(surface)},.{sense}.)")

    arcs = {(x, z): edge((x, z), (-x, z), f"CIRCLE('',{step.axes((0, 0, z))},{radius})") for x, z in corners}
    seams = {x: edge((x, 0), (x, height), f"LINE('',{step.point((x, 0, 0))},{up})") for x in sides}
    wall = f"CYLINDRICAL_SURFACE('',{step.axes()},{radius})"
    faces = [face(wall, "T", (arcs[x, 0], seams[-x], arcs[x, height], seams[x]), "TTFF") for x in sides]
    for z, way in zip(levels, "FT", strict=True):
        faces.append(face(f"PLANE('',{step.axes((0, 0, z))})", way, [arcs[x, z] for x in sides], 2 * way))
    shell = step.add(f"CLOSED_SHELL('',({','.join(faces)}))")
    return Body(step.add(f"MANIFOLD_SOLID_BREP('',{shell})"), tuple(faces))


def test_a_click_on_the_seam_of_a_pin_means_the_pin(qtbot, open_in_window, tmp_path):
    step = Step()
    root = step.product("jig")
    step.place(step.product("base", step.box((40, 40, 10))), root, "base")
    step.place(step.product("post", split_pin(step, 6.0, 30)), root, "post", at=(20, 20, 10))
    window = open_in_window(step.write(tmp_path / "jig.step"))
    tool = window.tools["joint"]
    trigger(window, "tool.joint")
    settle(window)
    click_part(window, "base")
    click_part(window, "post")
    click_part(window, "post", "line")
    assert tool.kind.currentText() == "Hinge"
    click_part(window, "base", "line")
    assert tool.kind.currentText() == "Slider"


@pytest.fixture
def bare(open_in_window, tmp_path):
    return open_in_window(tmp_path / shutil.copy(model("hinge"), tmp_path))


def test_limits_outlast_another_axis_and_enter_in_one_adds_the_joint(qtbot, bare):
    tool = bare.tools["joint"]
    press(bare, Key.Key_J)
    settle(bare)
    for part, kinds in (("body", None), ("lever", None), ("lever", "cylinder")):
        click_part(bare, part, kinds)
    type_into(tool.limits.rows["value"].low, "-20", Key.Key_Tab)
    click_part(bare, "body", "line")
    click_part(bare, "lever", "cylinder")
    type_into(tool.limits.rows["value"].high, "75")
    wait_for_slider(qtbot, bare, "hinge_1")
    assert bare.session.document.dofs["hinge_1"].limits == (-20, 75)

    for part, kinds in (("latch", None), ("knob", None), ("knob", ("cone", "cylinder"))):
        click_part(bare, part, kinds)
    type_into(bare.pose.rows["hinge_1"].field, "10")  # this Enter is the slider's
    settle(bare)
    assert (list(bare.session.document.dofs), tool.apply_button.isEnabled()) == (["hinge_1"], True)


@pytest.mark.parametrize("pick", [click_part, click_in_tree])
def test_riders_are_picked_alike_in_the_view_and_the_tree_and_enter_fastens_them(bare, pick):
    press(bare, Key.Key_J, Modifier.ShiftModifier)
    settle(bare)
    for part in ("lever", "latch", "body", "knob", "body"):
        pick(bare, part)
    assert labels(bare.tools["fasten"].sides.moving) == ["latch", "knob"]
    press(bare, Key.Key_Enter)
    assert [(mate.parent, mate.child) for mate in bare.session.document.mech.mates] == [
        *[("#lever", "#latch"), ("#lever", "#knob")]
    ]


def test_a_drag_while_peeking_is_one_step_and_the_peek_is_none(open_in_window, tmp_path):
    window = open_in_window(copy_of("hinge", tmp_path))
    press(window, Key.Key_J)
    settle(window)
    click_part(window, "latch")
    click_part(window, "knob")
    click(window.tools["joint"].peek)
    drag_slider(window.pose.rows["swing"].slider, 30)
    click(window.tools["joint"].peek)
    trigger(window, "edit.undo")
    assert (window.session.value_of("swing"), window.session.marking.hidden.any()) == (0, False)
