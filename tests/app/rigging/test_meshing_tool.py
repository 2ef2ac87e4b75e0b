"""Making gears by clicks."""

import pytest

from stepmotion.core.rigging.listing import items_of, without
from stepmotion.sidecar.mech.model import MeshEntry
from support.models import copy_of
from support.rigging import click_in_tree, click_part, edit
from support.window import Key, click, press, settle, trigger, type_into


def test_a_planetary_set_is_meshed_by_clicks_and_edited(open_in_window, tmp_path):
    window = open_in_window(copy_of("gearbox", tmp_path))
    session, tool = window.session, window.tools["gears"]
    geared = [item for item in items_of(session.document) if item.name == "drive"]
    session.set_mech(without(session.document, geared).mech)
    trigger(window, "tool.gears")
    settle(window)
    click_part(window, "ring")
    click_part(window, "carrier")
    assert "turn about the same axis" in tool.outcome.text()
    assert not tool.apply_button.isEnabled()
    click_part(window, "planet_a")
    assert ([field.value() for field in tool.teeth], tool.internal.isChecked()) == ([39, 12], True)
    type_into(tool.name, "outer")
    click_in_tree(window, "sun")
    click_in_tree(window, "planet_a")
    press(tool.name, Key.Key_Return)
    assert session.document.mech.couplings == (
        MeshEntry("outer", "#planet_a", "#ring", (12, 39), True),
        MeshEntry("mesh_1", "#sun", "#planet_a", (15, 12)),
    )
    type_into(window.pose.rows["sun"].field, "100")
    assert session.value_of("carrier") == pytest.approx(250 / 9)

    edit(window, "mesh_1")
    type_into(tool.teeth[0], "13", Key.Key_Tab)
    click(tool.apply_button)
    assert session.document.frame({"sun": 100}).values["carrier"] == pytest.approx(25)
