import shlex

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QLineEdit

from support.commands import run
from support.models import copy_of, model
from support.window import PATIENCE_MS, choose, click, dialog_of, trigger


def open_dialog(window, kind, out):
    trigger(window, f"export.{kind}")
    dialog = dialog_of(window)
    dialog.file.setText(str(out))
    return dialog


def copied_words(dialog):
    click(dialog.copy_button)
    return shlex.split(QGuiApplication.clipboard().text())[1:]


def test_each_dialog_writes_what_its_command_does(qtbot, open_in_window, tmp_path):
    window = open_in_window(copy_of("arm", tmp_path))
    window.session.drive("yaw", 30)

    dialog = open_dialog(window, "urdf", tmp_path / "arm v1.2")
    choose(dialog.couplings["grip"], "Leaves its joints free")
    words = copied_words(dialog)
    assert words[-2:] == ["--free", "grip"] and "--kinematics" not in words
    with qtbot.waitSignal(dialog.saved, timeout=PATIENCE_MS):
        click(dialog.export_button)
    assert "No density is known" in dialog.notice.text()
    assert "mimic" not in (tmp_path / "arm v1.2/urdf/arm_v1_2.urdf").read_text()
    assert run(*words, "--json").json["files"][0]["skipped"]
    dialog.reject()

    dialog = open_dialog(window, "mjcf", tmp_path / "arm.xml")
    choose(dialog.couplings["reach"], "Rigid gearing")
    assert "cannot hold these presets: pick, stow" in dialog.notice.text()
    assert copied_words(dialog)[-2:] == ["--rigid", "reach"]
    dialog.reject()

    dialog = open_dialog(window, "html", tmp_path / "arm.html")
    assert "yaw=30" in " ".join(copied_words(dialog))
    choose(dialog.opening, f"Playing {window.session.clips['nod'].label}")
    assert copied_words(dialog)[-2:] == ["--animation", "nod"]


def test_the_dialog_names_what_is_lost_before_anything_is_written(open_in_window, tmp_path):
    dialog = open_dialog(open_in_window(model("slider-crank")), "urdf", tmp_path / "crank")
    assert "cut open at small_end" in dialog.notice.text()
    dialog.file.setText(str(tmp_path / "crank.urdf"))
    assert "a ROS package is a folder" in dialog.refusal.text() and not dialog.export_button.isEnabled()
    assert list(tmp_path.iterdir()) == []


def test_the_chooser_gives_a_file_its_suffix_and_a_package_its_folder(open_in_window, tmp_path):
    window = open_in_window("hinge")
    for kind, name, typed, meant in (("html", "a.html", "b", "b.html"), ("urdf", "robot", "", "robot")):
        dialog = open_dialog(window, kind, tmp_path / name)
        click(dialog.browse)
        chooser = dialog.findChild(QFileDialog)
        chooser.findChild(QLineEdit).setText(str(tmp_path / typed))
        chooser.accept()
        assert dialog.out == tmp_path / meant
        dialog.reject()
