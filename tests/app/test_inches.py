"""With inches chosen, the window shows and takes inches, and what it writes stays in millimetres."""

import json
import pickle
import re

import pytest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QDoubleSpinBox, QLabel, QLineEdit, QWidget

from stepmotion.app.dialogs.coupling import TieDialog
from stepmotion.app.dialogs.joint_load import JointLoadDialog
from stepmotion.base.lengths import INCH, MM, joined, phrase
from stepmotion.core.session import Start
from support.checks_dock import finish, tick
from support.made_steps import Step
from support.models import model
from support.timelines import key
from support.window import Key, choose, click, plotted, settle, trigger, type_into

SLIDE = {"name": "slide", "kind": "slider", "parent": "#bed", "child": "#ram", "limits": [0, 127]}
TURN = {"name": "turn", "kind": "revolute", "parent": "#bed", "child": "#wheel"}


@pytest.fixture
def press_in_inches(open_in_window, tmp_path):
    """A ram, a cube of one inch, meets a stop after two inches."""
    step = Step()
    root, cube = step.product("press"), step.product("cube", step.box((25.4, 25.4, 25.4)))
    for name, at in {"bed": (0, 0, -99), "ram": (0, 0, 0), "Stop 8 mm": (76.2, 0, 0), "wheel": (0, 99, 0)}.items():
        step.place(cube, root, name, at=at)
    path = step.write(tmp_path / "press.step")
    mates = [
        SLIDE | {"axis": {"origin": [0, 0, 0], "dir": [1, 0, 0]}},
        TURN | {"axis": {"origin": [0, 99, 0], "dir": [0, 0, 1]}},
    ]
    content = {
        "version": 1,
        "mates": mates,
        "points": {"tip": {"part": "#ram", "point": [25.4, 0, 0]}},
        "couplings": [{"name": "feed", "kind": "screw", "from": "turn", "to": "slide", "pitch": 2}],
        "clips": [{"id": "stroke", "keys": [key(0, slide=0), key(1, slide=25.4)]}],
    }

    def open_press(*left_out, start=None):
        kept = {name: entries for name, entries in content.items() if name not in left_out}
        path.with_suffix(".step.mech.json").write_text(json.dumps(kept))
        window = open_in_window(path, start)
        assert window.session.issues == ()
        window.session.set_length_unit("in")
        settle(window)
        return window

    return open_press


def millimetres_in(widget):
    texts = [one.toolTip() for one in widget.findChildren(QWidget) if one.isVisible()]
    for kind in (QLabel, QLineEdit, QDoubleSpinBox, QAbstractButton):
        texts += [one.text() for one in widget.findChildren(kind) if one.isVisible()]
    texts += [one.currentText() for one in widget.findChildren(QComboBox) if one.isVisible()]
    return [text for text in texts if re.search(r"(?<!Stop 8 )\b[mc]m(?![a-z])", text)]


def test_a_phrase_is_millimetres_until_it_is_said_in_another_unit():
    text = joined(["Pin 8 mm is", phrase(lambda unit: unit.text(12.7)), "", "long."])
    assert (text, MM.say(text), json.dumps(text)) == ("Pin 8 mm is 12.7 mm long.", text, f'"{text}"')
    assert INCH.say(text) == INCH.say(pickle.loads(pickle.dumps(text))) == "Pin 8 mm is 0.5 in long."


def test_a_clash_is_asked_for_and_told_in_inches_and_follows_a_change_of_unit(qtbot, press_in_inches):
    window = press_in_inches("couplings", start=Start(drive="slide=0:76.2"))
    page, issues = window.show_checks().interference, window.issues
    type_into(page.frames, "4")
    type_into(page.clearance, "0.25")
    tick(page.volumes)
    click(page.run_button)
    assert finish(qtbot, page) == "1 clash, and no gap under 0.25 in"
    assert issues.cause.text() == "ram and Stop 8 mm overlap at slide = 3 in, by 1 in³ (exact)."
    assert (issues.table.topLevelItem(0).text(2), page.scope.currentText()) == (
        "at slide = 3 in",
        "Through slide 0 to 3",
    )
    assert millimetres_in(window) == []
    assert "from slide = 0 to 76.2 mm" in page.check.result.found.to_json()["evidence"]["text"]

    window.session.set_length_unit("mm")
    assert (page.headline.text(), page.clearance.text()) == ("1 clash, and no gap under 6.35 mm", "6.350 mm")
    assert issues.cause.text() == "ram and Stop 8 mm overlap at slide = 76.2 mm, by 16,390 mm³ (exact)."


def test_limits_and_a_swept_volume_are_in_inches(qtbot, press_in_inches):
    window = press_in_inches("couplings", start=Start(drive="slide=0:25.4"))
    checks = window.show_checks()
    window.session.marking.select([window.session.document.find("ram")])
    type_into(checks.swept.frames, "3")
    type_into(checks.swept.max_travel, "0.5")
    checks.sweep_selection()
    assert finish(qtbot, checks.swept) == "ram sweeps 2 in³ (mesh)"
    assert "from slide = 0 to 1 in, at most 0.5 in apart" in checks.swept.evidence.text()
    type_into(checks.limits.clearance, "0.5")
    checks.find_limits("slide")
    finish(qtbot, checks.limits)
    number, unit = checks.limits.ends["slide", True].text().split()
    assert (float(number), unit, millimetres_in(window)) == (pytest.approx(1.5, abs=0.005), "in", [])


def test_a_connection_and_its_plot_are_in_inches(qtbot, open_in_window):
    window = open_in_window(model("slider-crank"))
    page = window.checks.connections
    trigger(window, "check.connections")
    finish(qtbot, page)
    worst_mm = page.check.current.check.finding.samples.worst.gap_mm
    window.session.set_length_unit("in")
    assert page.message.text().startswith(f"The gap is {worst_mm / 25.4:.4g} in at")
    assert page.plot.plot.item.listDataItems()[0].getData()[1].max() == pytest.approx(worst_mm / 25.4)
    assert millimetres_in(window) == []


def test_a_sweep_its_plots_a_point_and_a_key_are_in_inches(qtbot, press_in_inches):
    window = press_in_inches("couplings")
    session, form = window.session, window.mechanism.form
    point = window.pose.points.rows["tip"]
    type_into(point.fields[0], "2.5")
    assert session.value_of("slide") == pytest.approx(38.1, abs=1e-3)
    assert millimetres_in(window) == []

    window.show_sweep("slide")
    for field, text in ((form.start, "0"), (form.end, "2"), (form.seconds, "4")):
        type_into(field, text, Key.Key_Tab)
    click(form.run_button)
    qtbot.waitUntil(lambda: bool(session.sweeps))
    plotted(qtbot, window)
    assert session.playback.clip.drives[0][1:] == (0, 50.8)
    curves = window.mechanism.curves
    choose(curves.subject, "slide")
    x, speeds = curves.plots[1].item.listDataItems()[0].getData()
    assert (curves.plots[1].title.text(), x[-1], speeds[5]) == ("Velocity (in/s)", pytest.approx(2), pytest.approx(0.5))
    assert millimetres_in(window) == []

    session.animating.open("stroke")
    session.animating.select([max(session.animating.sheet, key=lambda spot: spot.time_s)])
    value = window.playbar.timeline.inspector.value
    assert value.text() == "1.000"
    type_into(value, "1.5")
    assert session.animating.entry.keys[-1].values == {"slide": 38.1}
    window.loads.show_parts()
    assert window.parts.table.model().headerData(3, window.parts.table.header().orientation()) == "Vol., in³"


def test_dialogs_take_inches_and_keep_a_length_that_is_not_touched(press_in_inches):
    window = press_in_inches()
    session = window.session
    for typed, pitch_mm in ((None, 2), ("0.1", 2.54)):
        dialog = TieDialog(window, session, session.document.mech.couplings[0])
        dialog.show()
        if typed:
            type_into(dialog.numbers[0], typed, Key.Key_Tab)
            assert dialog.notice.text() == "One turn of turn moves slide by 0.1 in."
        assert millimetres_in(dialog) == []
        click(dialog.apply_button)
        assert session.document.mech.couplings[0].pitch == pitch_mm

    dialog = JointLoadDialog(window, session)
    dialog.show()
    type_into(dialog.strength, "254", Key.Key_Tab)
    type_into(dialog.rest, "2", Key.Key_Tab)
    assert dialog.strength.text() == "254 N per in"
    click(dialog.apply_button)
    (spring,) = session.document.mech.loads
    assert (spring.rate, spring.rest) == (10, 50.8)

    session.drive("turn", 360 * 100)
    assert INCH.say(session.stop.message).startswith("slide stops at its limit, 5 in, with turn = 18,000°.")
    assert millimetres_in(window) == []
