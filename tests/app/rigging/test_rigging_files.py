"""Saving, unsaved work, annotated export, and a stale sidecar."""

from msgspec.structs import replace
from PySide6.QtCore import QTimer

from stepmotion.core import open_document
from stepmotion.sidecar.mech.model import EMPTY, PointEntry
from stepmotion.sidecar.mech.reading import mech_path, read_mech
from stepmotion.sidecar.mech.writing import write_mech
from support.models import codes, copy_of, model, sidecar_of
from support.rigging import answer
from support.window import PATIENCE_MS, click, dialog_of, trigger, type_into, wait_for_load


def add_preset(window, name):
    trigger(window, "rig.preset")
    type_into(dialog_of(window).name, name)


def choose_folder(window, folder):
    dialog = dialog_of(window)
    dialog.setDirectory(str(folder))
    dialog.accept()


def after_reload(qtbot, window, change):
    old = window.session.document
    change()
    qtbot.waitUntil(lambda: window.session.document is not old, timeout=PATIENCE_MS)
    return window.session.document


def test_unsaved_work_survives_a_reload_and_overwrites_nothing_unasked(qtbot, open_in_window, tmp_path):
    path = copy_of("hinge", tmp_path)
    window = open_in_window(path)
    theirs = replace(EMPTY, poses={"theirs": {"swing": 1}})
    assert "theirs" in after_reload(qtbot, window, lambda: write_mech(path, theirs)).poses
    assert not window.session.is_unsaved

    add_preset(window, "mine")
    later = replace(EMPTY, poses={"later": {"swing": 2}})
    assert list(after_reload(qtbot, window, lambda: write_mech(path, later)).mech.poses) == ["theirs", "mine"]
    trigger(window, "file.save")
    assert "has changed on disk" in answer(window, "Cancel")
    assert (read_mech(path), window.session.is_unsaved) == (later, True)
    trigger(window, "file.save")
    answer(window, "Overwrite")
    document = window.session.document
    pause = window.watcher.findChild(QTimer)  # the watcher must see our own save, and let it pass
    window.watcher.look()
    qtbot.waitUntil(lambda: not pause.isActive(), timeout=PATIENCE_MS)
    assert (window.session.document, window.session.loader.path) == (document, None)

    add_preset(window, "more")
    mech_path(path).write_text("{ half typed")
    trigger(window, "file.save")
    answer(window, "Cancel")
    write_mech(path, later)
    trigger(window, "file.revert")
    assert list(after_reload(qtbot, window, lambda: answer(window, "Revert")).mech.poses) == ["later"]
    assert "*" not in window.windowTitle()


def test_leaving_asks_first(qtbot, open_in_window, tmp_path):
    path = copy_of("hinge", tmp_path)
    window = open_in_window(path)
    add_preset(window, "first")
    for leave in (window.close, window.quit, lambda: window.open(model("nested"))):
        leave()
        assert answer(window, "Cancel") == "Save the joints of hinge.step?"
        assert (window.isVisible(), window.session.loader.path, window.session.is_unsaved) == (True, None, True)
    window.open(path)
    answer(window, "Discard")
    wait_for_load(qtbot, window)
    add_preset(window, "second")
    window.close()
    answer(window, "Save")
    assert (list(read_mech(path).poses), window.isVisible()) == (["second"], False)


def test_an_example_or_an_unwritable_file_is_saved_as_a_copy(qtbot, open_in_window, tmp_path):
    window = open_in_window("arm")
    (tmp_path / "arm.step").write_text("someone else's")
    add_preset(window, "mine")
    trigger(window, "file.save")
    assert "examples" in answer(window, "Save a Copy…")
    document = after_reload(qtbot, window, lambda: choose_folder(window, tmp_path))
    assert (document.path, document.issues, window.session.is_unsaved) == (tmp_path / "arm-2.step", (), False)
    assert ("mine" in document.poses, bool(document.clips), mech_path(model("arm")).exists()) == (True, True, False)
    assert (tmp_path / "arm.step").read_text() == "someone else's"

    add_preset(window, "more")
    mech_path(document.path).unlink()
    mech_path(document.path).mkdir()  # which even root cannot write over
    trigger(window, "file.save")
    answer(window, "Overwrite")
    assert answer(window, "Cancel").startswith("Cannot write")
    assert window.session.is_unsaved


def test_an_annotated_step_has_the_unsaved_joints_and_names_what_it_loses(qtbot, open_in_window, tmp_path):
    path = copy_of("hinge", tmp_path)
    window = open_in_window(path)
    window.session.set_mech(
        replace(EMPTY, points={"tip": PointEntry("#lever", (0, 0, 0))}, poses={"mine": {"swing": 7}})
    )
    trigger(window, "export.step")
    dialog = dialog_of(window)
    assert dialog.losses.text() == "The traced points are left out: 'tip'."
    out = dialog.out
    dialog.file.setText(str(path))
    assert "the model itself" in dialog.refusal.text()
    dialog.file.setText(str(out))
    with qtbot.waitSignal(dialog.accepted, timeout=PATIENCE_MS):
        click(dialog.export_button)
    made = open_document(tmp_path / "hinge-moving.step")
    assert (made.mech, made.issues, made.poses["mine"]) == (None, (), {"swing": 7})


def test_a_stale_sidecar_is_attached_again_from_the_issues_panel(qtbot, open_in_window, tmp_path):
    def age(sidecar):
        sidecar["documentHash"] = "0" * 64
        sidecar["kinematics"]["mates"][1]["child"] = "#rivet"

    path = copy_of("hinge", tmp_path, age)
    window, old = open_in_window(path), sidecar_of(path).read_bytes()
    assert codes(window.session.document) == ["sidecar.stale"]
    click(window.issues.fix_button)
    dialog = dialog_of(window)
    qtbot.waitUntil(dialog.apply_button.isEnabled)
    assert dialog.summary.text() == "3 matched, 0 to check, 2 not found"
    assert [dialog.table.topLevelItem(0).text(column) for column in (0, 1)] == ["Not found", "mate pin"]
    assert sidecar_of(path).read_bytes() == old
    document = after_reload(qtbot, window, lambda: click(dialog.apply_button))
    assert (list(document.dofs), document.issues) == (["swing", "latch", "knob", "unlock"], ())
    assert (tmp_path / "hinge.step.json.bak").read_bytes() == old
    assert not window.issues.fix_button.isVisible()


def test_a_broken_mech_file_is_never_rigged_over(open_in_window, tmp_path):
    path = copy_of("hinge", tmp_path)
    mech_path(path).write_text('{"version": 1, "mates": [}')
    window = open_in_window(path)
    assert not any(window.menus.actions[name].isEnabled() for name in ("tool.joint", "rig.list", "file.save"))
    dict(window.pose.row_actions)["Delete"]("swing")
    assert ("hinge.step.mech.json" in window.status.currentMessage(), window.session.is_unsaved) == (True, False)
