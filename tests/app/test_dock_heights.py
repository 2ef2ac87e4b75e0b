import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from stepmotion.app import settings
from stepmotion.app.tools.rigging.riders import RiderList
from stepmotion.app.window import MainWindow
from support.made_steps import Step
from support.rigging import click_in_tree
from support.timelines import copy_with, key
from support.window import LEFT, click, drag, settle, trigger, wait_for_load


@pytest.fixture
def path(tmp_path):
    return copy_with("two-link-arm", tmp_path, clips=[{"id": "swing", "keys": [key(0, elbow=0), key(2, elbow=20)]}])


def heights(window):
    settle(window)
    return [one.height() for one in (window.pane, window.docks["properties"], window.docks["issues"])]


def drag_top(window, name, by_px):
    x, y = window.docks[name].x() + 50, window.docks[name].y() - 1
    drag(window, (x, y), (x, y + by_px), release=False)
    settle(window)
    QTest.mouseRelease(window, LEFT, pos=QPoint(x, y + by_px))


@pytest.mark.parametrize("dragged_px", [0, -30])
def test_a_timeline_that_closes_gives_its_height_back_to_the_view(open_in_window, path, dragged_px):
    window = open_in_window(path)
    window.docks["issues"].show()
    usual = heights(window)
    drag_top(window, "playbar", dragged_px)
    before = heights(window)
    assert before[2] == usual[2] - dragged_px
    click(window.playbar.edit)
    assert heights(window)[0] < before[0] - 50
    click(window.playbar.done)
    assert heights(window)[::2] == pytest.approx(before[::2], abs=1)  # Qt counts a separator that it leaves out


@pytest.mark.parametrize("dragged_px", [0, 90, -40])
def test_properties_keeps_its_height_through_restarts_however_it_was_squeezed(qtbot, open_in_window, path, dragged_px):
    window = open_in_window(path)
    usual_px = heights(window)[1]
    drag_top(window, "properties", dragged_px)
    for _ in range(2):
        window.docks["issues"].show()
        click(window.playbar.edit)
        settle(window)
        window.close()
        window = MainWindow()
        window.show()
        window.open(path)
        wait_for_load(qtbot, window)
        assert heights(window)[1] == usual_px - dragged_px
    trigger(window, "view.reset_layout")
    assert heights(window)[1] == usual_px


def test_six_riders_show_on_a_small_screen_and_the_card_still_fits(open_in_window, tmp_path):
    step = Step()
    root, cube = step.product("stack"), step.product("cube", step.box((9, 9, 9)))
    for number in range(12):
        step.place(cube, root, f"cube {number}", at=(0, 0, 9 * number))
    window = open_in_window(step.write(tmp_path / "stack.step"))
    window.resize(1240, 660)
    trigger(window, "tool.joint")
    tool = window.tools["joint"]
    for name in ("cube 0", "cube 1"):
        click_in_tree(window, name)
    settle(window)
    riders = tool.card.findChild(RiderList).list
    assert riders.count() > riders.viewport().height() // riders.sizeHintForRow(0) >= 6
    assert tool.apply_button.visibleRegion().boundingRect() == tool.apply_button.rect()


def test_a_layout_from_before_heights_were_stored_apart_keeps_them(qtbot, open_in_window, path):
    window = open_in_window(path)
    drag_top(window, "properties", 90)
    chosen_px = heights(window)[1]
    window.close()
    for name in ("propertiesHeight", "issuesHeight"):
        settings.store().remove(name)
    window = MainWindow()
    window.show()
    window.open(path)
    wait_for_load(qtbot, window)
    assert heights(window)[1] == pytest.approx(chosen_px, abs=1)
