import numpy as np
import pytest
from PySide6.QtCore import QVariantAnimation
from PySide6.QtGui import QGuiApplication

from stepmotion.app import settings
from stepmotion.app.workspace import follow_settings
from support.crane import POST, ROLLER, crane, swung
from support.made_steps import Step
from support.solids import binary_stl, box
from support.window import (
    PATIENCE_MS,
    Key,
    Modifier,
    click,
    drag,
    leaf_index,
    move,
    press,
    repaint,
    wait_for_load,
    wait_for_sample,
)


def numbers(window, index=-1):
    measurements = window.measure_tool.measurements
    return {reading.name: reading for reading in measurements.result(measurements.all[index]).readings}


def click_at(window, *points):
    for point in points:
        click(window.pane.view, window.pane.view.position_of(point))


def settled(qtbot, window, name="Least distance", is_exact=True):
    def is_ready():
        return (reading := numbers(window)[name]).value is not None and reading.is_exact == is_exact

    qtbot.waitUntil(is_ready, timeout=PATIENCE_MS)
    return numbers(window)[name].value


def test_a_measurement_follows_its_parts_is_never_stale_and_ignores_exploding(qtbot, open_in_window, tmp_path):
    window = open_in_window(crane(tmp_path))
    tool, view, front = window.measure_tool, window.pane.view, np.array([4.243, -4.243, 10])

    def closed_forms(swing):
        x, y, z = swung(ROLLER, swing) - POST
        return pytest.approx([np.sqrt(x * x + y * y + z * z), abs(x), abs(y), z, np.hypot(np.hypot(x, y) - 12, z)])

    def shown():
        settled(qtbot, window)
        return [numbers(window)[name].value for name in ("Centre distance", "ΔX", "ΔY", "ΔZ", "Least distance")]

    window.session.drive("swing", -30)
    press(window, Key.Key_M)
    move(view, view.position_of(POST + front))
    qtbot.waitUntil(lambda: tool.pointed is not None, timeout=PATIENCE_MS)
    click_at(window, POST + front)
    assert settled(qtbot, window, "Diameter") == pytest.approx(12, abs=1e-9)
    click_at(window, swung(ROLLER, -30) + front)
    assert shown() == closed_forms(-30)
    assert window.session.marking.selection == ()

    window.session.drive("swing", -10)
    assert numbers(window)["Least distance"].text("mm") == "…"
    assert shown() == closed_forms(-10)
    window.session.drive("elbow", 5)  # which moves neither
    assert numbers(window)["Least distance"].value is not None

    press(window, Key.Key_F5)
    wait_for_load(qtbot, window)
    assert shown() == closed_forms(-10)

    click(tool.buttons["Part"])
    click_at(window, (20, 0, 5), swung((15, 0, 22), -10))
    assert settled(qtbot, window) == pytest.approx(10, abs=1e-9)

    press(window, Key.Key_X)
    click(tool.buttons["Point"])
    deltas = view.scene.drawn_frame.delta
    corners = [deltas[leaf_index(window, part)] @ (*at, 1) for part, at in (("base", (0, 0, 0)), ("arm", (0, 0, 25)))]
    qtbot.waitUntil(
        lambda: view.findChild(QVariantAnimation).state() == QVariantAnimation.State.Stopped, timeout=PATIENCE_MS
    )
    tool.marks.cards.clear()
    click_at(window, *(corner[:3] for corner in corners))
    assert numbers(window)["Distance"].value == pytest.approx(25, abs=1e-5)
    assert numbers(window, 0)["ΔZ"].value == pytest.approx(15)

    settings.UNIT.set("in")
    follow_settings()
    click(tool.copy_button)
    copied = QGuiApplication.clipboard().text()
    assert copied.startswith("Circle of post to Circle of roller\nCentre distance\t")
    assert "base to arm\nLeast distance\t0.3937 in\n" in copied

    tool.close()
    repaint(view)
    newest = tool.measurements.all[-1]
    card = tool.marks.cards[newest]
    drag(view, card.center(), view.rect().center().toTuple())
    repaint(view)
    assert (tool.marks.cards[newest].center() - view.rect().center()).manhattanLength() < 3
    click(view, tool.marks.cross_of(newest).center())
    assert len(tool.measurements.all) == 2
    press(window, Key.Key_M, Modifier.ShiftModifier)
    assert tool.measurements.all == []


def test_a_mesh_file_is_measured_and_marked_as_such(qtbot, open_in_window, tmp_path):
    path = tmp_path / "block.stl"
    positions, triangles = box((0, 0, 0), (10, 20, 30))
    path.write_bytes(binary_stl(positions[triangles]))
    window = open_in_window(path)
    press(window, Key.Key_M)
    click_at(window, (0, 0, 12))
    assert numbers(window)["Length"].text("mm") == "30.000 mm (mesh)"
    click_at(window, (10, 10, 12))
    assert settled(qtbot, window, is_exact=False) == numbers(window)["Distance"].value == pytest.approx(10)

    click_at(window, (5, 10, 30))
    press(window, Key.Key_Escape)
    assert (len(window.measure_tool.measurements.all), window.measure_tool.is_open) == (1, True)
    open_in_window("tendon")
    assert window.measure_tool.measurements.all == []


def test_a_pick_rides_on_a_bending_tube(qtbot, open_in_window):
    window = open_in_window("tendon")
    session, tool, view = window.session, window.measure_tool, window.pane.view
    wait_for_sample(qtbot, window)
    leaf, shape = next(iter(session.frame.shapes.items()))
    session.marking.set_visibility(np.arange(len(session.frame.delta)) != leaf, session.marking.ghosted)
    press(window, Key.Key_M)
    click(tool.buttons["Point"])
    middle = shape.positions[shape.rest.triangles[len(shape.rest.triangles) // 2]].mean(axis=0)
    click_at(window, (session.frame.delta[leaf] @ (*middle, 1))[:3])
    before = [numbers(window)[axis].value for axis in "XYZ"]

    session.playback.step(45)
    wait_for_sample(qtbot, window)
    repaint(view)
    after = [numbers(window)[axis].value for axis in "XYZ"]
    assert np.linalg.norm(np.subtract(after, before)) > 0.5
    assert view.pick(view.position_of(after)).leaf == leaf
    assert not numbers(window)["X"].is_exact


def test_parts_that_share_a_name_are_told_apart_and_an_unpainted_pick_can_be_dropped(open_in_window, tmp_path):
    step = Step()
    root, block = step.product("rig"), step.product("block", step.box((10, 10, 10)))
    for name, x in (("bolt", 0), ("bolt", 30), ("nut", 60)):
        step.place(block, root, name, at=(x, 0, 0))
    window = open_in_window(step.write(tmp_path / "rig.step"))
    tool = window.measure_tool
    press(window, Key.Key_M)
    click_at(window, (65, 5, 10))
    tool.measurements.remove(tool.measurements.open)
    assert (window.pane.view.scene.helpers, tool.copy_button.isEnabled()) == ((), False)

    click_at(window, (5, 5, 10), (35, 5, 10), (65, 5, 10))
    subjects = [tool.measurements.result(one).subjects for one in tool.measurements.all]
    assert subjects == [["Plane of bolt (#o1.1)", "Plane of bolt (#o1.2)"], ["Plane of nut"]]


def test_a_bare_curve_can_be_picked(open_in_window, tmp_path):
    step = Step()
    step.attach(step.product("block", step.box()), step.circle(40))
    window = open_in_window(step.write(tmp_path / "hoop.step"))
    press(window, Key.Key_M)
    click_at(window, (0, -40, 0))
    assert numbers(window)["Radius"].value == pytest.approx(40, abs=1e-4)
