import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication

from stepmotion.app import settings
from stepmotion.app.workspace import follow_settings
from support.crane import crane
from support.window import PATIENCE_MS, Modifier, choose, click, settle, type_into


def test_a_part_a_multi_selection_and_a_group_have_exact_properties(qtbot, open_in_window, tmp_path):
    window = open_in_window(crane(tmp_path))
    panel, view, session = window.properties, window.pane.view, window.session

    def wait_for(**expected):
        def check():
            assert {row: panel.values[row].text() for row in expected} == expected

        qtbot.waitUntil(check, timeout=PATIENCE_MS)

    assert panel.nothing.isVisible()
    click(view, view.position_of((54.5, 30, 20)))
    assert panel.name.text() == "post"
    wait_for(Id="#o1.2", Size="12 × 12 × 10 mm", Volume=f"{270 * np.pi:.4g} mm³", Area=f"{234 * np.pi:.4g} mm²")

    click(view, view.position_of((15, 5, 25)), modifier=Modifier.ControlModifier)
    wait_for(Id="#o1.2, #o1.3", Size="56 × 36 × 15 mm", Volume=f"{270 * np.pi + 2000:.4g} mm³")
    session.drive("swing", -90)
    assert panel.values["Size"].text() == "…"
    wait_for(Size="56 × 76 × 15 mm")
    click(panel.copy)
    assert QGuiApplication.clipboard().text() == "#o1.2,#o1.3"

    session.drive("swing", 30)
    session.marking.select([session.document.find("arm")])
    wait_for(Size="40 × 10 × 5 mm")
    session.marking.select(session.document.roots)
    wait_for(Volume="29,910 mm³")
    settings.UNIT.set("in")
    follow_settings()
    wait_for(Volume=f"{(540 * np.pi + 28216) / 25.4**3:.4g} in³")
    assert panel.mass.values["Inertia"].text().endswith("in²")
    assert panel.name.text() == "crane (6 parts)"
    assert panel.values["Size"].text().endswith(" in (mesh)")

    heights = []
    for show_or_hide in (window.docks["issues"].hide, window.docks["issues"].show, window.docks["issues"].hide):
        show_or_hide()
        settle(window)
        heights.append(window.tree.height())
    assert heights[1] < heights[0] == pytest.approx(heights[2], abs=5)
    size = panel.values["Size"]
    assert size.height() >= size.heightForWidth(size.width())
    assert window.docks["properties"].geometry().bottom() < window.statusBar().y()


def test_a_small_inertia_is_in_grams_and_needs_no_exponent(qtbot, open_in_window, tmp_path):
    window = open_in_window(crane(tmp_path))
    window.session.set_length_unit("in")
    window.session.marking.select([window.session.document.find("finger")])
    choose(window.properties.mass.material, "Type its mass…")
    type_into(window.properties.mass.amount, "2 g")
    wanted = "; ".join([f"{2 * (6 / 25.4) ** 2 / 6:.4g}"] * 3) + " g\N{NO-BREAK SPACE}in²"
    qtbot.waitUntil(lambda: window.properties.mass.values["Inertia"].text() == wanted, timeout=PATIENCE_MS)
