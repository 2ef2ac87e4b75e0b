"""Colouring, exploding and finding parts in the real window."""

import numpy as np
from PySide6.QtTest import QTest

from stepmotion.core import open_document
from stepmotion.panels.tree_names import without_shared_end, without_shared_start
from stepmotion.sidecar.mech.materials import MATERIALS
from support.dressed import gantry, look_of
from support.window import PATIENCE_MS, choose, click, dialog_of, settle, trigger, type_into


def pick(box, text):
    """As with the mouse. Each step of the arrow keys would be an edit."""
    box.setCurrentIndex(box.findText(text))
    box.activated.emit(box.currentIndex())


def paint(window, title):
    next(one for one in window.properties.look.colors.actions() if one.text() == title).trigger()


def test_a_look_is_chosen_seen_undone_and_saved(open_in_window, tmp_path):
    window = open_in_window(path := gantry(tmp_path))
    session, view = window.session, window.pane.view
    plain = look_of(session.document, "horn")
    trigger(window, "color.by-link")
    assert len(np.unique(view.scene.marks.dyes, axis=0)) == 2
    type_into(window.tree.filter, "hor")
    assert [one.name for one in session.marking.selection] == ["horn"]
    pick(window.properties.mass.material, "Brass")
    assert look_of(session.document, "horn") == (MATERIALS["brass"].color, 1)
    assert (view.scene.appearance, view.scene.marks.dyes, view.scene.marks.selected) == (
        session.document.appearance,
        None,
        None,
    )
    assert window.properties.look.finish.currentText() == "As Brass"
    paint(window, "Red")
    assert look_of(session.document, "horn") == ("#C8372D", 1)

    session.marking.select([session.document.find("servo")])
    assert view.scene.marks.selected.any()
    paint(window, "Black")
    pick(window.properties.look.finish, "Matte")
    assert look_of(session.document, "horn") == look_of(session.document, "case") == ("#26282C", 0)
    assert len(session.document.mech.looks) == 1
    trigger(window, "file.save")
    with open_document(path) as saved:
        assert look_of(saved, "horn") == ("#26282C", 0)
    for _ in range(4):
        trigger(window, "edit.undo")
    assert look_of(session.document, "horn") == plain


def test_a_colour_leaves_a_check_current(qtbot, open_in_window, tmp_path):
    window = open_in_window(gantry(tmp_path))
    session, check = window.session, window.session.checks.interference
    trigger(window, "check.interference")
    qtbot.waitUntil(lambda: check.result is not None, timeout=PATIENCE_MS)
    session.marking.select([session.document.find("servo")])
    paint(window, "Black")
    assert (look_of(session.document, "horn")[0], check.is_stale) == ("#26282C", False)
    session.pass_change_points(True)
    assert check.is_stale


def test_the_depth_of_an_explosion_goes_into_its_timeline(open_in_window, tmp_path):
    window = open_in_window(gantry(tmp_path))
    scene = window.pane.view.scene

    def pieces():
        return len(np.unique(scene.drawn_frame.delta.round(6), axis=0))

    trigger(window, "tool.explode")
    assert pieces() == 2
    choose(window.tools["explode"].depth, "2 levels")
    assert pieces() == 3
    trigger(window, "animate.explosion")
    assert window.session.document.mech.clips[0].explode_depth == 2
    trigger(window, "edit.undo")
    assert not window.session.document.mech.clips


def test_no_strip_covers_the_view_cube(open_in_window, tmp_path):
    window = open_in_window(gantry(tmp_path))
    window.resize(1000, 700)
    cube = window.pane.view.cube
    for name in ("section", "measure"):
        trigger(window, f"tool.{name}")
        settle(window)
        QTest.qWait(50)
        assert not window.tools[name].strip.geometry().intersects(cube.geometry())
    for name in ("section", "measure"):
        trigger(window, f"tool.{name}")
    QTest.qWait(50)
    assert cube.y() == 4


def test_the_glb_dialog_asks_only_about_what_the_clip_does(qtbot, open_in_window, tmp_path):
    keys = [{"time": time_s, "opacity": {"#horn": 1 - time_s / 2}} for time_s in (0, 1)]
    window = open_in_window(gantry(tmp_path, clips=[{"id": "fade", "keys": keys}]))
    trigger(window, "export.glb")
    dialog = dialog_of(window)
    qtbot.waitUntil(dialog.drops["opacity"].isVisible, timeout=PATIENCE_MS)
    assert not (dialog.drops["visible"].isVisible() or dialog.deform.isVisible())
    click(dialog.close_button)


def test_a_slider_is_shown_and_typed_in_inches(open_in_window, tmp_path):
    axis = {"origin": [0, 0, 0], "dir": [0, 0, 1]}
    mate = {"name": "lift", "kind": "slider", "parent": "#base", "child": "#boom", "axis": axis, "limits": [0, 254]}
    window = open_in_window(gantry(tmp_path, mates=[mate]))
    window.session.set_length_unit("in")
    settle(window)
    type_into(window.pose.rows["lift"].field, "2")
    assert (window.session.value_of("lift"), window.pose.rows["lift"].field.text()) == (50.8, "2.000 in")
    window.session.set_length_unit("mm")
    settle(window)
    assert window.pose.rows["lift"].field.text() == "50.8 mm"


def test_a_long_name_loses_the_words_that_its_neighbours_share():
    case, screw = "DC15_A01_CASE_M_DUMMY:1", "PHS_1_7X20_TH_DC10:1"
    assert without_shared_start(case, ["DC15_A01_CASE_F_DUMMY:1", "DC15_A01_HORN:1", screw]) == "…CASE_M_DUMMY:1"
    assert without_shared_start(screw, ["PHS_1_7X20_TH_DC10:2", case]) == screw
    assert without_shared_end("…CASE_M_DUMMY:1", ["DC15_A01_CASE_F_DUMMY:1", screw]) == "…CASE_M…:1"
    assert without_shared_end("…CASE_M_DUMMY:1", ["DC15_A01_CASE_M_DUMMY:2", screw]) == "…CASE_M_DUMMY:1"


def test_mechanism_counts_fastened_parts_as_one_link(open_in_window, tmp_path):
    axis = {"origin": [0, 0, 0], "dir": [0, 0, 1]}
    mates = [
        {"name": "slew", "kind": "revolute", "parent": "#base", "child": "#beam", "axis": axis},
        {"name": "bolts", "kind": "fastened", "parent": "#beam", "child": "#servo"},
    ]
    window = open_in_window(gantry(tmp_path, mates=mates))
    trigger(window, "pose.sweep")
    settle(window)
    assert window.mechanism.form.counts.text().startswith("1 moving link, 1 joint.")
