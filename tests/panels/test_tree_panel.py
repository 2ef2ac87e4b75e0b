import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from support.models import REAL, needs_real_files
from support.pictures import differs
from support.window import Key, Modifier, click, leaf_index, press, seen, settle


def names(model, parent=None):
    indexes = [model.index(row, 0, *filter(None, [parent])) for row in range(model.rowCount(*filter(None, [parent])))]
    return [name for index in indexes for name in (index.data(), *names(model, index))]


def row_of(window, reference):
    return window.tree.model.index_of(window.session.document.find(reference))


def test_the_filter_keeps_matches_with_their_groups(open_in_window):
    window = open_in_window("nested")
    press(window, Key.Key_F, Modifier.ControlModifier)
    QTest.keyClicks(window.focusWidget(), "CUTT")
    assert names(window.tree.model) == ["nested", "bridge", "head", "spindle", "cutter"]
    QTest.keyClicks(window.focusWidget(), "h")  # a letter that is also a shortcut
    assert window.tree.nothing.isVisible()


def test_the_eye_hides_a_group_and_show_all_brings_it_back(open_in_window):
    window = open_in_window("gearbox")
    tree, before = window.tree.view, seen(window)
    row = tree.visualRect(row_of(window, "input"))

    click(tree.viewport(), (row.left() + 9, row.center().y()))

    assert window.pane.view.scene.shown.tolist() == [True, False, False, *[True] * 7]
    assert row_of(window, "o1").data(Qt.ItemDataRole.CheckStateRole) == Qt.CheckState.PartiallyChecked
    assert differs(seen(window), before).mean() > 0.005
    window.pane.view.setFocus()
    press(window, Key.Key_H, Modifier.ShiftModifier)
    assert window.pane.view.scene.shown.all()


def test_a_click_in_the_view_selects_in_the_tree_and_the_other_way_round(open_in_window):
    window = open_in_window("gearbox")
    view, tree = window.pane.view, window.tree.view
    top_of_carrier = view.scene.leaf_boxes[leaf_index(window, "carrier"), 1, 2]

    click(view, view.position_of((0, 0, top_of_carrier)))
    assert [index.data() for index in tree.selectionModel().selectedRows()] == ["carrier"]
    assert "#o1.3" in window.status.selection.text()

    at = tree.visualRect(row_of(window, "input")).center() + QPoint(20, 0)
    click(tree.viewport(), (at.x(), at.y()), modifier=Modifier.ControlModifier)
    assert view.scene.marks.selected.nonzero()[0].tolist() == [1, 2, 3]

    click(view, (3, 3))
    assert tree.selectionModel().selectedRows() == []


@needs_real_files
@pytest.mark.parametrize("name", ["as1_pe_203.stp", "solidworks_box_sides.STEP"])
def test_the_tree_shows_no_machine_made_names(open_in_window, name):
    shown = names(open_in_window(REAL / name).tree.model)
    assert len(shown) > 1
    assert not [text for text in shown if text.startswith(("SOLID", "SHELL", "COMPOUND", "NAUO", "=>"))]


def test_runs_of_rows_and_scattered_ones_are_selected_both_ways(open_in_window):
    window = open_in_window("gearbox")
    tree, marking, find = window.tree.view, window.session.marking, window.session.document.find
    wanted = ["ring", "shaft", "planet_a", "planet_b", "planet_c", "pin_c"]
    marking.select(map(find, wanted))
    assert sorted(index.data() for index in tree.selectionModel().selectedRows()) == sorted(wanted)

    for name, modifier in (("sun", Modifier.NoModifier), ("planet_a", Modifier.ShiftModifier)):
        click(
            tree.viewport(),
            (tree.visualRect(row_of(window, name)).center() + QPoint(20, 0)).toTuple(),
            modifier=modifier,
        )
    assert {one.name for one in marking.selection} == {"sun", "shaft", "carrier", "planet_a"}


def test_another_model_is_listed_from_its_top(open_in_window):
    window = open_in_window("gearbox")
    window.resize(1200, 520)
    settle(window)
    bar = window.tree.view.verticalScrollBar()
    bar.setValue(bar.maximum())
    assert bar.value() > 0
    open_in_window("arm")
    assert bar.value() == 0 < bar.maximum()
