import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF
from PySide6.QtGui import QEnterEvent
from PySide6.QtWidgets import QApplication

from support.crane import ELBOW, crane, swung
from support.window import PATIENCE_MS, Key, Modifier, click, drag, press, trigger


@pytest.fixture
def window_with_crane(open_in_window, tmp_path):
    return open_in_window(crane(tmp_path))


def test_handles_show_for_a_row_the_selection_or_all_and_drag_within_limits(window_with_crane):
    window = window_with_crane
    handles, view, session = window.move_tool.handles, window.pane.view, window.session

    def shown():
        return {grip.name: grip for grip in handles.grips}

    session.drive("swing", 30)
    QApplication.sendEvent(window.pose.rows["elbow"], QEnterEvent(QPointF(), QPointF(), QPointF()))
    (elbow,) = handles.grips
    assert [*elbow.centre[:2], *elbow.axis] == pytest.approx([*swung(ELBOW, 30)[:2], 0, 0, 1])
    QApplication.sendEvent(window.pose.rows["elbow"], QEvent(QEvent.Type.Leave))
    assert shown() == {}
    window.pose.rows["elbow"].slider.setFocus()
    view.setFocus()
    drag(view, handles.knob(shown()["elbow"]), handles.knob(shown()["elbow"], -70))
    assert session.value_of("elbow") == pytest.approx(-70, abs=2)

    click(view, view.position_of(swung((39.5, 5, 35), 30)))  # the roller, which is only fastened to the arm
    assert list(shown()) == ["swing"]
    drag(view, handles.knob(shown()["swing"]), handles.knob(shown()["swing"], 150))
    assert session.value_of("swing") == 90
    press(window, Key.Key_Z, Modifier.ControlModifier)
    assert session.value_of("swing") == 30
    session.marking.select(session.marking.selection, ghost_others=True)  # as an issue does
    assert shown() == {}

    press(window, Key.Key_D, Modifier.ShiftModifier)
    assert list(shown()) == ["swing", "elbow", "reach"]
    drag(view, handles.knob(shown()["reach"]), handles.knob(shown()["reach"], -12))
    assert session.value_of("reach") == pytest.approx(-12, abs=0.5)


def test_a_dragged_part_brings_its_chain_in_one_undo_step_even_when_exploded(qtbot, window_with_crane):
    window = window_with_crane
    view, session, held = window.pane.view, window.session, (68, 5, 19)
    camera, goal = view.scene.camera, view.position_of((50, -30, 19))

    drag(view, view.position_of(held), goal, modifier=Modifier.ControlModifier)
    now = swung(swung(held, session.value_of("elbow"), ELBOW), session.value_of("swing"))
    assert now == pytest.approx((50, -30, 19), abs=0.6)
    assert (view.scene.camera, session.marking.selection) == (camera, ())
    press(window, Key.Key_Z, Modifier.ControlModifier)
    assert (session.own_values, session.history.can_undo) == ({}, False)

    press(window, Key.Key_D)
    window.pane.set_group("exploded", {"amount": 0.1})
    shift = view.scene.drawn_frame.delta[2, :3, 3]
    drag(view, view.position_of(np.add((20, 3, 25), shift)), view.position_of(swung((20, 3, 25), -40) + shift))
    assert session.own_values == pytest.approx({"swing": -40}, abs=1.5)
    np.testing.assert_array_equal(view.scene.camera.axes, camera.axes)

    on_base = (view.scene.drawn_frame.delta[0] @ (60, 30, 5, 1))[:3]
    drag(view, view.position_of(on_base), view.position_of(on_base) + QPointF(40, 0))
    assert not np.allclose(view.scene.camera.axes, camera.axes)


def test_a_drag_stops_at_contact(qtbot, window_with_crane):
    window = window_with_crane
    view, session = window.pane.view, window.session
    trigger(window, "check.stop")
    qtbot.waitUntil(lambda: session.checks.live.is_ready, timeout=PATIENCE_MS)

    held = (20, 3, 25)
    drag(view, view.position_of(held), view.position_of(swung(held, 60)), modifier=Modifier.ControlModifier)

    # The hand's side, 10 mm off the axis, meets the post.
    touching = np.degrees(np.arctan2(30, 50) - np.arcsin((10 + 6) / np.hypot(50, 30)))
    assert session.value_of("swing") == pytest.approx(touching, abs=0.3)


def test_wiggle_rocks_each_joint_in_turn_and_leaves_no_trace(window_with_crane):
    window = window_with_crane
    session, tool = window.session, window.tools["wiggle"]
    session.drive("elbow", 110)
    pose = session.pose

    press(window, Key.Key_W)
    seen = []
    for turn in (0.25, 1.25, 2.75):
        tool.animation.setCurrentTime(round(turn / 3 * tool.animation.duration()))
        seen.append((tool.label.text(), session.own_values))
    assert seen == [
        ("swing (1 of 3)", pytest.approx({"swing": 20.05, "elbow": 110}, abs=0.01)),
        ("elbow (2 of 3)", {"elbow": 120}),
        ("reach (3 of 3)", pytest.approx({"elbow": 110, "reach": -7})),
    ]
    tool.animation.setCurrentTime(tool.animation.duration())
    assert (tool.is_open, session.pose, session.marking.lit) == (False, pose, None)

    for interrupt in (lambda: click(window.pane.view, (3, 300)), lambda: press(window, Key.Key_W)):
        press(window, Key.Key_W)
        tool.animation.setCurrentTime(300)
        assert session.pose != pose
        interrupt()
        assert (tool.is_open, session.pose) == (False, pose)
    press(window, Key.Key_Z, Modifier.ControlModifier)
    assert (session.own_values, session.history.can_undo) == ({}, False)
