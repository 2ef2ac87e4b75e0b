"""Making slots and tracks by clicks."""

import shutil

import numpy as np
import pytest

from support.models import DATA
from support.rigging import click_part, edit, wait_for_slider
from support.window import Key, Modifier, click, press, settle, trigger, type_into


def click_at(window, point):
    view = window.pane.view
    click(view, view.position_of(np.array(point, float)))


def test_a_pin_is_put_in_a_bent_slot_by_clicks_and_edited(qtbot, open_in_window, tmp_path):
    shutil.copy(DATA / "mechanisms" / "slots" / "slots.step", tmp_path)
    window = open_in_window(tmp_path / "slots.step")
    session, tool = window.session, window.tools["slot"]
    trigger(window, "tool.slot")
    settle(window)
    click_part(window, "frame")
    click_part(window, "pin")
    click_part(window, "pin", "cylinder")
    assert (tool.kind.currentText(), tool.apply_button.isEnabled()) == ("Pin in slot", False)
    click_at(window, (10, -64, 0))
    press(tool.name, Key.Key_Return)  # it is added once the exact edges have been read
    wait_for_slider(qtbot, window, "slot_1.travel")
    assert session.document.dofs["slot_1.travel"].limits == pytest.approx((-20, 30 + 10 * np.pi))
    type_into(window.pose.rows["slot_1.travel"].field, "100")
    pin = session.frame.delta[session.document.find("pin").leaf_range.start]
    assert pin[:3, 3] == pytest.approx([50, 20, 0])

    tool.close()
    session.marking.select([session.document.find("pin")])
    view, handles = window.pane.view, window.tools["move"].handles
    knob = handles.knob(next(grip for grip in handles.grips if grip.name == "slot_1.travel"))
    assert handles.grab(knob, Modifier.NoModifier)
    for spot in ((38, -49, 0), (30, -57.32, 0), (20, -60, 0)):  # its handle is dragged back round the bend
        handles.drag(view.position_of(np.array(spot, float)))
    handles.drop()
    assert session.value_of("slot_1.travel") == pytest.approx(30, abs=0.5)

    (before,) = session.document.mech.mates
    edit(window, "slot_1")
    assert (len(tool.edges), tool.outcome.text()) == (6, "It travels from -20 to 61.42 mm.")
    type_into(tool.name, "groove")
    (after,) = session.document.mech.mates
    assert (after.name, after.curve, after.reversed, after.axis) == (
        "groove",
        before.curve,
        before.reversed,
        before.axis,
    )
