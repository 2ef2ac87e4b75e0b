import numpy as np
import pytest

from stepmotion.app import settings
from stepmotion.app.workspace import follow_settings
from support.pictures import differs
from support.window import (
    Key,
    choose,
    click,
    dialog_of,
    drag,
    drag_slider,
    leaf_index,
    press,
    repaint,
    seen,
    settle,
    trigger,
    type_into,
    wait_for_sample,
)


def color_at(window, point):
    at = window.pane.view.position_of(point).toPoint()
    return seen(window)[at.y(), at.x()]


def test_the_key_cuts_at_once_with_caps_in_each_parts_colour_that_can_be_picked(open_in_window):
    window = open_in_window("gearbox")
    view, before = window.pane.view, seen(window)

    press(window, Key.Key_C)

    assert differs(seen(window), before).mean() > 0.05
    in_sun = (10, 0, view.scene.leaf_boxes[leaf_index(window, "sun"), :, 2].mean() - 3)
    red, green, blue = color_at(window, in_sun)
    assert red > green > 1.5 * blue
    hit = view.pick(view.position_of(in_sun))
    assert (hit.leaf, hit.face) == (leaf_index(window, "sun"), None)
    assert hit.point == pytest.approx(in_sun, abs=0.01)

    press(window, Key.Key_Escape)
    assert not window.tools["section"].strip.isVisible()
    assert differs(seen(window), before).mean() < 0.01


def test_the_plane_follows_its_arrow_a_typed_value_and_a_flip(open_in_window):
    window = open_in_window("gearbox")
    tool, view = window.tools["section"], window.pane.view
    press(window, Key.Key_C)
    click(tool.buttons["X"])
    middle, camera = view.scene.exact_box.mean(axis=0), view.scene.camera.axes

    drag(view, view.position_of(middle), view.position_of(middle + np.array([25, 0, 0])))
    assert tool.field.value == pytest.approx(25, abs=0.5)
    np.testing.assert_array_equal(view.scene.camera.axes, camera)

    type_into(tool.field, "-12.5")
    assert view.scene.display.clip.point[0] == pytest.approx(-12.5, abs=0.01)
    assert view.pick(view.position_of((55, 0, 0))) is None
    click(tool.flip)
    assert view.pick(view.position_of((55, 0, 0))) is not None

    settings.UNIT.set("in")
    follow_settings()
    assert (tool.field.text(), window.status.summary.text().split()[-1]) == ("-0.492 in", "in")
    type_into(tool.field, "0.5")
    assert view.scene.display.clip.point[0] == pytest.approx(12.7, abs=0.01)

    reach = tool.slider.high
    press(window, Key.Key_X)
    repaint(view)
    assert reach < tool.slider.high == pytest.approx(view.scene.exact_box[1, 0])


def test_a_plane_on_a_picked_face_stays_live_while_a_clip_plays_and_goes_into_exports(qtbot, open_in_window):
    window = open_in_window("gearbox")
    tool, view = window.tools["section"], window.pane.view
    ring_top = view.scene.leaf_boxes[leaf_index(window, "ring"), 1, 2]
    press(window, Key.Key_C)
    click(tool.buttons["Face"])
    assert not tool.slider.isEnabled()
    click(view, view.position_of((56, -10, ring_top)))
    assert (tool.normal.tolist(), tool.field.value) == ([0, 0, 1], pytest.approx(ring_top))
    assert window.session.marking.selection == ()

    before = seen(window)
    type_into(window.playbar.time, "2")
    wait_for_sample(qtbot, window)
    assert differs(seen(window), before).mean() > 0.02

    trigger(window, "export.snapshot")
    assert dialog_of(window).request().options["display"]["clip"]["normal"] == [0, 0, 1]


def test_explode_acts_at_once_follows_its_slider_and_parts_stay_pickable(qtbot, open_in_window):
    window = open_in_window("nested")
    view, tool = window.pane.view, window.tools["explode"]
    sizes = [np.ptp(view.scene.exact_box, axis=0)]
    press(window, Key.Key_X)
    choose(tool.depth, "All levels")
    sizes.append(np.ptp(view.scene.exact_box, axis=0))
    drag_slider(tool.slider, 100)
    sizes.append(np.ptp(view.scene.exact_box, axis=0))
    assert (np.diff(sizes, axis=0) > 5).all()

    nut = leaf_index(window, "o1.3.3")
    window.session.marking.set_visibility(np.arange(25) != nut, np.zeros(25, bool))
    assert view.pick(view.position_of(view.scene.leaf_boxes[nut].mean(axis=0))).leaf == nut

    open_in_window("arm")
    assert (tool.is_open, view.scene.display.exploded.enabled) == (False, False)


@pytest.mark.parametrize("name", ["section", "measure"])
def test_a_narrow_view_cuts_no_word_of_a_strip(window, open_in_window, name):
    window.resize(1100, 700)
    tool = open_in_window("gearbox").tools[name]
    tool.open()
    settle(window)
    assert [text for text, one in tool.buttons.items() if len(text) > 1 and one.width() < one.sizeHint().width()] == []
