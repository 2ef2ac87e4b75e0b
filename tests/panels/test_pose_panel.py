import json

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from support.models import copy_of
from support.pictures import differs
from support.window import Key, choose, click, drag_slider, drawn_delta, press, seen, turn_about_z, type_into

CARRIER_RATIO = 15 / (15 + 39)


def test_dragging_a_geared_slider_back_drives_the_whole_train_during_the_drag(open_in_window):
    window = open_in_window("gearbox")
    rows, before = window.pose.rows, seen(window)

    drag_slider(rows["carrier"].slider, 45, release=False)

    carrier = rows["carrier"].field.value
    assert carrier == pytest.approx(45, abs=2)
    assert window.session.own_values == {"drive": pytest.approx(carrier / CARRIER_RATIO)}
    assert rows["sun"].field.value == pytest.approx(carrier / CARRIER_RATIO)
    assert turn_about_z(drawn_delta(window, "carrier")) == pytest.approx(carrier)
    assert turn_about_z(drawn_delta(window, "sun")) == pytest.approx(carrier / CARRIER_RATIO)
    assert differs(seen(window), before).mean() > 0.03
    assert rows["carrier"].gearing.text().startswith("driven by drive")


def test_a_geared_slider_stops_at_its_couplings_limit_and_keeps_its_own_value(open_in_window):
    window = open_in_window("arm")
    choose(window.pose.presets, "pick")  # reach 50 and wrist 40, and reach gears wrist by -0.4
    wrist = window.pose.rows["wrist"]
    assert wrist.field.text() == "20.0°"

    type_into(wrist.field, "-90")

    assert (window.session.own_values["reach"], window.session.own_values["wrist"]) == (80, 40)
    assert wrist.field.text() == "8.0°"
    assert window.pose.presets.currentIndex() == -1


def test_a_joint_geared_by_two_couplings_stays_independent(open_in_window):
    window = open_in_window("nested")
    type_into(window.pose.rows["diagonal"].field, "10")
    type_into(window.pose.rows["x"].field, "5")

    assert window.session.own_values == {"diagonal": 10, "x": 5}
    assert window.session.frame.values["x"] == 15
    assert "driven by" not in window.pose.rows["x"].gearing.text()


@pytest.mark.parametrize(
    ("typed", "shown"),
    [("12,5", "12.5 mm"), ("3 mm", "3.0 mm"), ("999", "70.0 mm"), ("nan", "0.0 mm"), ("x", "0.0 mm")],
)
def test_typed_values_are_read_leniently_and_kept_within_limits(open_in_window, typed, shown):
    field = open_in_window("hinge").pose.rows["pin.travel"].field
    type_into(field, typed)
    assert field.text() == shown


def test_keys_step_a_slider_and_the_wheel_acts_only_on_a_focused_one(open_in_window):
    window = open_in_window("hinge")
    slider = window.pose.rows["swing"].slider

    def turn_wheel():
        buttons, at = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier), QPointF(5, 5)
        event = QWheelEvent(at, at, QPoint(), QPoint(0, 120), *buttons, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(slider, event)

    turn_wheel()
    assert slider.shown == 0
    slider.setFocus()
    turn_wheel()
    for key in (Key.Key_PageUp, Key.Key_Right, Key.Key_Right, Key.Key_Left):
        QTest.keyClick(slider, key)
    assert slider.shown == 12


def test_reset_copy_and_the_r_key(open_in_window):
    window = open_in_window("hinge")
    choose(window.pose.presets, "folded")
    click(window.pose.copy)
    assert json.loads(QGuiApplication.clipboard().text()) == {"swing": -110, "unlock": 1}

    click(window.pose.rows["knob"].reset)
    assert window.session.own_values == {"swing": -110}
    press(window, Key.Key_R)
    assert window.session.own_values == {}
    assert window.pose.presets.currentText() == "As written"


def test_hundreds_of_dofs_are_all_reachable_by_filter_and_by_scrolling(qtbot, open_in_window, tmp_path):
    couplings = [{"name": f"c{number}", "gears": {"swing": 1}} for number in range(300)]
    window = open_in_window(copy_of("hinge", tmp_path, lambda s: s["kinematics"]["couplings"].extend(couplings)))
    panel, bar = window.pose, window.pose.list.verticalScrollBar()
    assert len(panel.rows) < 100

    qtbot.waitUntil(lambda: bar.setValue(bar.maximum()) or len(panel.rows) == 306, timeout=20_000)
    QTest.keyClicks(panel.filter, "c299")
    assert list(panel.rows) == ["c299"]


def test_a_model_with_only_clips_has_no_pose_dock_and_a_still_one_is_offered_joints(open_in_window, tmp_path):
    window = open_in_window("reveal")
    assert (window.pose.isVisible(), window.playbar.isVisible()) == (False, True)
    window = open_in_window("hinge")
    assert (window.pose.isVisible(), window.playbar.isVisible()) == (True, True)  # for New Animation
    window = open_in_window(copy_of("hinge", tmp_path, lambda sidecar: sidecar.pop("kinematics")))
    assert (window.pose.invitation.find_button.isVisible(), window.pose.presets.isVisible()) == (True, False)
    assert not window.playbar.isVisible()
