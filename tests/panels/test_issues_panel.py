import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from stepmotion.base.issues import Severity
from support.models import clip_script, copy_of, sidecar_of
from support.window import Key, click, press, type_into


def spoil(sidecar):
    mates = {mate["name"]: mate for mate in sidecar["kinematics"]["mates"]}
    mates["wrist"]["axis"]["dir"] = [0, 0, 0]
    mates["yaw"]["limts"] = 1


@pytest.fixture
def faulty(open_in_window, tmp_path):
    return open_in_window(copy_of("arm", tmp_path, spoil, script=clip_script("m.get('<b>plam</b>')")))


def test_faults_open_the_dock_without_taking_the_focus_and_sound_joints_work(faulty):
    assert faulty.issues.isVisible()
    assert faulty.focusWidget() is faulty.pane.view
    assert [issue.code for issue in faulty.issues.listed] == ["mate.axis", "clip.unknown_target", "sidecar.unknown_key"]
    assert faulty.status.issues.text() == "2 errors, 1 warning"
    type_into(faulty.pose.rows["yaw"].field, "30")
    assert faulty.session.frame.values["yaw"] == 30
    assert "wrist" not in faulty.pose.rows


def test_an_issue_shows_cause_place_and_remedy_and_activating_it_shows_its_part(faulty):
    panel = faulty.issues
    assert "'wrist' is left out" in panel.cause.text()
    assert "arm.step.json, kinematics.mates[3].axis.dir" in panel.place.text()
    assert '"dir"' in panel.remedy.text()

    QTest.keyClick(panel.table, Key.Key_Return)

    assert [one.name for one in faulty.session.marking.selection] == ["palm"]
    assert faulty.pane.view.scene.marks.ghosted.sum() == 6
    click(panel.copy_button)
    assert "[mate.axis]" in QGuiApplication.clipboard().text()


def test_filters_and_the_next_issue_key(faulty):
    panel = faulty.issues
    press(faulty, Key.Key_F8)
    assert panel.current == panel.listed[0]
    press(faulty, Key.Key_F8)
    assert panel.cause.text().startswith("Animation unavailable: ")
    click(panel.switches[Severity.ERROR])
    assert [issue.code for issue in panel.listed] == ["sidecar.unknown_key"]
    assert "Did you mean 'limits'?" in panel.remedy.text()
    QTest.keyClicks(panel.filter, "nothing like this")
    assert (panel.listed, panel.cause.text()) == ([], "No issue matches.")


def test_no_label_reads_a_users_text_as_markup(faulty):
    for _ in range(2):
        press(faulty, Key.Key_F8)
    labels = [label for label in faulty.findChildren(QLabel) if "<b>" in label.text()]
    assert labels
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}


def test_a_sidecar_that_is_not_json_leaves_the_model_open(open_in_window, tmp_path):
    path = copy_of("arm", tmp_path)
    sidecar_of(path).write_text('{\n"schemaVersion": 9,\n}')
    window = open_in_window(path)

    assert "trailing comma" in window.issues.cause.text()
    assert "line 2, column 19" in window.issues.place.text()
    assert window.pane.view.isVisible()


def test_a_sound_model_keeps_the_dock_closed(open_in_window):
    window = open_in_window("arm")
    assert (window.issues.isVisible(), window.status.issues.text()) == (False, "No issues")
