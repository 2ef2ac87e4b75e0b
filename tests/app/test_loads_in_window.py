"""Masses, payloads and motors, in the real window."""

import csv
import json
import shutil
from math import cos, radians, sqrt
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage
from pytest import approx

from stepmotion.app.window import MainWindow
from stepmotion.core import loads, open_document, parts
from stepmotion.core.dynamics.units import SheetUnits
from stepmotion.core.mass.weighing import weigh
from stepmotion.viewer.ground import AXIS_COLORS
from support.checks_dock import answer
from support.commands import run
from support.made_steps import Step
from support.models import DATA, REAL, needs_real_files
from support.rigging import choose_row, click_part, edit
from support.window import PATIENCE_MS, choose, click, dialog_of, plotted, settle, trigger, type_into, wait_for_sample

BAR_KG = 200 * 10 * 10 * 1e-6  # at the density that is assumed


@pytest.fixture
def hoist(tmp_path):
    """A bar of 200 mm along X is hinged at its end, and a timeline lifts it by 90° in 2 s."""
    step = Step()
    top = step.product("hoist")
    step.place(step.product("base", step.box((40, 40, 20))), top, "base", at=(-20, -20, -25))
    step.place(step.product("<b>bar", step.box((200, 10, 10))), top, "<b>bar", at=(0, -5, -5))
    cube = step.product("cube", step.box())
    for number in (1, 2):
        step.place(cube, top, f"foot:{number}", at=(-40, 30 * number - 50, -25))
    axis = {"origin": [0, 0, 0], "dir": [0, -1, 0]}
    mech = {
        "version": 1,
        "mates": [{"name": "lift", "kind": "revolute", "parent": "#base", "child": "#<b>bar", "axis": axis}],
        "points": {"tip": {"part": "#<b>bar", "point": [200, 0, 0]}},
        "clips": [{"id": "up", "keys": [{"time": 0, "values": {"lift": 0}}, {"time": 2, "values": {"lift": 90}}]}],
    }
    (tmp_path / "hoist.step.mech.json").write_text(json.dumps(mech))
    return step.write(tmp_path / "hoist.step")


def shows(qtbot, label, text):
    def check():
        assert label().text() == text

    qtbot.waitUntil(check, timeout=PATIENCE_MS)


def select(window, *names):
    window.session.marking.select(map(window.session.document.find, names))


def state(fields, way, text=None):
    fields.material.setCurrentIndex(fields.material.findText(way))
    fields.material.activated.emit(fields.material.currentIndex())
    if text is not None:
        type_into(fields.amount, text)


def curves_of(plot):
    return [item.getData() for item in plot.item.listDataItems()]


def test_a_material_a_density_and_a_mass_are_given_in_properties_and_hold_the_slider(qtbot, open_in_window, hoist):
    window = open_in_window(hoist)
    session, fields = window.session, window.properties.mass
    trigger(window, "loads.holding")
    select(window, "<b>bar")
    shows(qtbot, lambda: fields.values["Mass"], "20 g")
    assert (fields.source.text(), fields.values["Centre"].text()) == ("1000 kg/m³, assumed", "100; 0; 0 mm")
    shows(qtbot, lambda: window.pose.rows["lift"].holding, f"{BAR_KG * 9.81 * 0.1:.4g} N m")

    state(fields, "Steel")
    assert (fields.values["Mass"].text(), fields.source.text()) == ("157 g", "Steel, 7850 kg/m³, chosen")
    state(fields, "Type a density…", "2,5 g/cm3")
    assert (fields.values["Mass"].text(), fields.amount.text()) == ("50 g", "2500 kg/m³")
    state(fields, "Type its mass…", "-3")
    assert fields.values["Mass"].text() == "50 g"
    type_into(fields.amount, "1.2 kg")
    assert (fields.values["Mass"].text(), fields.source.text()) == ("1.2 kg", "mass typed")

    type_into(window.pose.rows["lift"].field, "60")
    shows(qtbot, lambda: window.pose.rows["lift"].holding, f"{1.2 * 9.81 * 0.1 * cos(radians(60)):.4g} N m")
    shows(qtbot, lambda: fields.values["Centre"], "50; 0; 86.6 mm")
    trigger(window, "up.-z")
    shows(qtbot, lambda: window.pose.rows["lift"].holding, "-0.5886 N m")
    session.editing.save(session.document)
    assert parts(hoist)["parts"][1]["kg"] == 1.2
    while session.document.mech.masses[0].kg:
        assert session.history.can_undo
        session.history.undo()
    assert [stated.entry.density for stated in session.document.graph.load_case.masses] == [2500]


def test_the_parts_list_sorts_follows_the_selection_and_saves(qtbot, open_in_window, hoist, tmp_path):
    window = open_in_window(hoist)
    panel, table, marking = window.parts, window.parts.table, window.session.marking
    trigger(window, "loads.parts")
    shows(qtbot, lambda: panel.total, "54 g in 4 parts")
    table.sortByColumn(4, Qt.SortOrder.AscendingOrder)
    assert [(row.name, len(row.parts)) for row in panel.rows] == [("foot", 2), ("<b>bar", 1), ("base", 1)]
    assert "1000 kg/m³ is assumed" in panel.doubts.text()

    click(table.viewport(), table.visualRect(table.model().index(0, 0)).center().toTuple())
    assert [part.name for part in marking.selection] == ["foot:1", "foot:2"]
    state(window.properties.mass, "Type its mass…", "100")
    settle(window)
    assert (panel.total.text(), panel.rows[-1].kg) == ("252 g in 4 parts", 0.1)
    select(window, "base")
    assert [index.data() for index in table.selectionModel().selectedRows()] == ["base"]
    click(panel.save_button)
    assert [Path(name) for name in dialog_of(window).selectedFiles()] == [hoist.with_name(f"{hoist.stem}-parts.csv")]
    answer(window, tmp_path / "parts")
    saved = csv.DictReader((tmp_path / "parts.csv").read_text("utf-8-sig").splitlines())
    assert [row["name"] for row in saved] == ["<b>bar", "base", "foot"]


def test_loads_are_added_by_a_click_ride_on_their_part_and_follow_their_joint(qtbot, open_in_window, hoist):
    window = open_in_window(hoist)
    session, tool, marks = window.session, window.tools["load"], window.loads.marks
    session.drive("lift", 30)
    trigger(window, "tool.load")
    click_part(window, "<b>bar")
    type_into(tool.kg, "0.5 kg")
    [payload] = session.document.graph.load_case.at_points
    assert (payload.entry.kg, payload.part.name, np.abs(payload.point_mm[1:]).max()) == (0.5, "<b>bar", approx(5))

    click(tool.kinds["Force"])
    click_part(window, "<b>bar")
    click(tool.apply_button)
    tool.close()
    assert [(load.name, getattr(load, "force", None)) for load in session.document.mech.loads] == [
        ("payload", None),
        ("force", (0, 0, -10)),
    ]
    edit(window, "payload")
    type_into(tool.kg, "46")
    trigger(window, "loads.center")
    qtbot.waitUntil(lambda: marks.center() is not None, timeout=PATIENCE_MS)
    level = marks.center()
    session.drive("lift", 90)
    assert (level[0], marks.center()[1][2] > level[1][2] + 10) == (approx(0.1), True)
    window.pane.view.picture()

    trigger(window, "loads.on_joint")
    dialog = dialog_of(window)
    dialog.strength.setValue(0.02)
    click(dialog.apply_button)
    assert [(load.name, load.rate) for load in session.document.graph.load_case.on_dofs] == [("lift spring", 0.02)]
    trigger(window, "rig.list")
    for name, left in (("force", ["payload", "lift spring"]), ("lift", ["payload"])):
        choose_row(dialog_of(window), name)
        click(dialog_of(window).delete_button)
        assert [load.name for load in session.document.mech.loads] == left


def test_a_timeline_s_motion_and_motor_are_plotted_in_a_data_sheet_s_units(qtbot, open_in_window, hoist, tmp_path):
    window = open_in_window(hoist)
    window.resize(1240, 660)
    panel = window.mechanism
    window.session.playback.choose(None)
    window.loads.plot("Motion")
    plotted(qtbot, window)
    curves = panel.curves
    assert [tuple(key) for key in curves.plots[0].legend.keys] == list(zip("XYZ", AXIS_COLORS, strict=True))
    choose(curves.subject, "lift")
    [(times_s, speeds)], [(_, accelerations)] = map(curves_of, curves.plots[1:3])
    u = times_s / 2
    assert speeds == approx(45 * 30 * u**2 * (1 - u) ** 2, abs=1e-6)
    assert accelerations == approx(22.5 * 60 * u * (1 - u) * (1 - 2 * u), abs=1e-6)

    trigger(window, "loads.motors")
    plotted(qtbot, window)
    choose(curves.torque_unit, "kg cm")
    choose(curves.speed_unit, "rpm")
    motor, row = loads(hoist, animation="up")["motors"]["lift"], curves.table.topLevelItem(0)
    expected = [motor["peak"] / 0.0980665, motor["rms"] / 0.0980665, 45 * 15 / 8 / 6]
    assert [float(row.text(column)) for column in (1, 2, 3)] == approx(expected, rel=1e-3)
    assert [plot.title.text() for plot in curves.plots[:3]] == ["Torque (kg cm)", "Speed (rpm)", "Power (W)"]
    assert "is assumed" in curves.doubts.text()
    for canvas in (plot.canvas.viewport() for plot in curves.plots[:3]):
        assert canvas.visibleRegion().boundingRect() == canvas.rect()

    plot = curves.plots[0]
    click(plot.canvas.viewport(), plot.canvas.mapFromScene(plot.item.vb.mapViewToScene(QPointF(1, 0.1))).toTuple())
    wait_for_sample(qtbot, window)
    assert window.session.value_of("lift") == approx(45, abs=1)
    assert float(plot.reading.text().split()[0]) == approx(BAR_KG * 10 / sqrt(2), rel=0.03)

    for name in ("loads.csv", "loads.png"):
        curves.save(tmp_path / name)
    assert run("loads", hoist, "--animation", "up", "--csv", tmp_path / "same.csv").code == 0
    assert (tmp_path / "loads.csv").read_bytes() == (tmp_path / "same.csv").read_bytes()
    assert QImage(str(tmp_path / "loads.png")).width() == 1800
    assert MainWindow().session.weighing.units == SheetUnits("kg cm", "rpm")


def test_a_sweep_s_loads_outlast_an_edit_and_leave_out_what_is_undetermined(qtbot, open_in_window):
    window = open_in_window(DATA / "loads/slider-crank/model.step")
    panel = window.mechanism
    trigger(window, "loads.joints")
    assert "the force in each joint" in panel.hint.text()
    click(panel.form.run_button)
    qtbot.waitUntil(lambda: window.session.playback.clip is not None, timeout=PATIENCE_MS)
    plotted(qtbot, window)
    curves = panel.curves
    x, _, z = (values for _, values in curves_of(curves.plots[0]))
    assert (x == approx(200, abs=0.1), np.isnan(z).all()) == (True, True)
    assert (curves.plots[0].legend.labels[2].text(), curves.plots[1].title.text()) == (
        "Z  undetermined",
        "Least size of the force (N)",
    )

    select(window, "piston")
    state(window.properties.mass, "Type its mass…", "500 kg")
    plotted(qtbot, window)
    assert curves_of(curves.plots[0])[0][1][0] == approx(200 - 500 * 0.039 * (np.pi / 2) ** 2)


def test_a_script_is_refused_with_its_reason(qtbot, open_in_window):
    window = open_in_window("arm")
    trigger(window, "loads.motors")
    plotted(qtbot, window)
    assert (window.mechanism.form.isVisible(), "has no joint values" in window.mechanism.hint.text()) == (True, True)


@needs_real_files
def test_a_real_arm_s_holding_torque_is_the_sum_of_its_weights_times_their_reach(tmp_path):
    model = shutil.copy(REAL / "fusion_robot_arm.step", tmp_path)
    mech = json.loads((REAL.parent / "faults/real-arm/fusion_robot_arm.step.mech.json").read_bytes())
    assert {row["material"] for row in parts(model)["parts"]} == {"Steel"}
    mech["masses"] = [{"part": "#o1", "material": "pla"}]
    mech["masses"] += [{"part": f"#XL,XC-330 v1:{number}", "kg": 0.018} for number in (6, 7, 8)]
    mech["loads"] = [{"name": "cup", "kind": "payload", "part": "#static side:1", "point": [5, 220, -40], "kg": 0.1}]
    (tmp_path / "fusion_robot_arm.step.mech.json").write_text(json.dumps(mech))
    with open_document(model) as document:
        masses, beyond = weigh(document), document.kinematics.leaves_of("shoulder")
        kg, reaches_mm = masses.mass_moments.amounts[beyond], masses.mass_moments.centers_mm[beyond, 1] - 116.604346835
        by_hand = 9.81 * (kg @ reaches_mm + 0.1 * (220 - 116.604346835)) / 1000
        assert loads(document)["frames"][0]["effort"]["shoulder"] == approx(by_hand)
