"""Unsaved joints outlive the window, and no load takes them away unasked."""

import json
import shutil
import signal
from pathlib import Path
from threading import Event

import pytest
from msgspec.structs import replace

from stepmotion.app.files.recovery import recovery_folder
from stepmotion.app.questions import dialog_over
from stepmotion.app.window import MainWindow
from stepmotion.app.workspace import close_all
from stepmotion.sidecar.mech.model import EMPTY
from stepmotion.sidecar.mech.reading import mech_path, read_mech
from stepmotion.sidecar.mech.writing import write_mech
from support.desktop import needs_desktop, new_desktop
from support.models import copy_of, model, sidecar_of
from support.processes import eventually
from support.rigging import answer
from support.window import PATIENCE_MS, dialog_of, trigger, type_into, wait_for_load, wait_for_posts

MINE = replace(EMPTY, poses={"mine": {"swing": 7}})


def copies():
    return list(recovery_folder().glob("*.json"))


@pytest.fixture
def open_anew(qtbot, window):
    """Opens a model in a new window, as the next run of the program would."""

    def open_model(path, **options):
        made = MainWindow(**options)
        made.show()
        made.open(path)
        wait_for_load(qtbot, made)
        wait_for_posts(qtbot, made)
        return made

    return open_model


@pytest.fixture
def lost(open_anew, tmp_path):
    """A model whose window was closed by a signal, with `MINE` unsaved."""
    path = copy_of("hinge", tmp_path)
    open_anew(path).session.set_mech(MINE)
    close_all()
    return path


def test_the_next_open_offers_the_edits_back_as_one_step_to_undo(open_anew, lost):
    window = open_anew(lost)
    assert answer(window, "Restore") == "Restore your unsaved changes to the joints of hinge.step?"
    assert (window.session.document.mech, window.windowTitle(), len(copies())) == (MINE, "hinge.step* — stepmotion", 1)
    trigger(window, "edit.undo")
    assert ("mine" in window.session.document.poses, copies()) == (False, [])
    trigger(window, "edit.redo")
    trigger(window, "file.save")
    assert (read_mech(lost).poses, copies()) == (MINE.poses, [])


def test_not_now_keeps_them_and_discard_drops_them(open_anew, lost):
    answer(open_anew(lost), "Not Now")
    close_all()
    assert dialog_over(open_anew(model("hinge"))) is None  # the same content, but another model
    answer(open_anew(lost), "Discard")
    assert (copies(), dialog_over(open_anew(lost))) == ([], None)


def test_they_follow_a_model_that_was_moved(open_anew, lost, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    for file in (sidecar_of(lost), lost):
        moved = Path(shutil.move(file, tmp_path / "elsewhere"))
    window = open_anew(moved)
    answer(window, "Restore")
    assert window.session.document.mech == MINE


def test_saving_restored_edits_asks_if_the_file_has_changed_since(open_anew, lost):
    write_mech(lost, replace(EMPTY, poses={"theirs": {"swing": 1}}))
    window = open_anew(lost)
    answer(window, "Restore")
    trigger(window, "file.save")
    assert "has changed on disk" in answer(window, "Cancel")


def test_edits_that_no_longer_fit_are_kept_and_a_damaged_copy_is_passed_over(open_anew, lost):
    (copy,) = copies()
    stored = json.loads(copy.read_bytes())
    copy.write_text(json.dumps(stored | {"edited": {"version": 1, "mates": [{}]}}))
    copy.with_name("damaged.json").write_text("{")
    window = open_anew(lost)
    answer(window, "Restore")
    assert ([issue.code for issue in window.session.issues], copy.exists()) == (["recovery.unusable"], True)


def test_a_live_window_s_edits_are_not_offered_and_discarding_on_close_leaves_none(open_anew, tmp_path):
    path = copy_of("hinge", tmp_path)
    first = open_anew(path)
    first.session.set_mech(MINE)
    assert (len(copies()), dialog_over(open_anew(path))) == (1, None)
    first.close()
    answer(first, "Discard")
    assert list(recovery_folder().iterdir()) == []


def test_a_copy_that_cannot_be_written_is_a_warning(open_anew, tmp_path):
    window = open_anew(copy_of("hinge", tmp_path))
    recovery_folder().parent.mkdir(parents=True, exist_ok=True)
    recovery_folder().write_text("in the way")
    window.session.set_mech(MINE)
    recovery_folder().unlink()
    assert [issue.code for issue in window.session.issues] == ["recovery.unwritable"]


@needs_desktop
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGHUP"])
def test_edits_survive_the_end_of_the_process(tmp_path, monkeypatch, ending):
    monkeypatch.setenv("STEPMOTION_SETTINGS_DIR", str(tmp_path / "settings"))
    path = copy_of("hinge", tmp_path)
    with new_desktop() as desktop:
        process = desktop.start(path)
        desktop.wait_for("hinge.step —")
        desktop.xdotool("key", "alt+r", "s")
        desktop.wait_for("Save Pose")
        desktop.xdotool("key", "Return")
        desktop.wait_for("hinge.step*")
        eventually(lambda: list(tmp_path.glob("settings/**/recovery/*.json")))
        process.send_signal(getattr(signal, ending))
        process.wait()

        desktop.start(path)
        eventually(lambda: desktop.xdotool("search", "--onlyvisible", "--name", "hinge.step"))
        eventually(lambda: desktop.active_title() == "stepmotion")
        desktop.xdotool("key", "Return")
        desktop.wait_for("hinge.step*")
        desktop.xdotool("key", "ctrl+s")
        eventually(mech_path(path).exists)
    assert list(read_mech(path).poses) == ["pose_1"]


@pytest.fixture
def opening(open_anew, tmp_path):
    """A window on one model that is reading another, and the event that lets it finish."""
    is_ready = Event()
    is_ready.set()
    window = open_anew(copy_of("hinge", tmp_path), wait_until_ready=is_ready.wait)
    is_ready.clear()
    window.open(model("arm"))
    yield window, is_ready
    is_ready.set()


@pytest.mark.parametrize(("reply", "is_saved"), [("Save", True), ("Discard", False)])
def test_an_edit_made_while_another_model_loads_is_asked_about(qtbot, opening, tmp_path, reply, is_saved):
    window, is_ready = opening
    window.session.set_mech(MINE)
    is_ready.set()
    qtbot.waitUntil(lambda: dialog_over(window) is not None, timeout=PATIENCE_MS)
    assert (window.session.document.mech, answer(window, reply)) == (MINE, "Save the joints of hinge.step?")
    wait_for_load(qtbot, window)
    assert (window.session.document.path.stem, (tmp_path / "hinge.step.mech.json").exists()) == ("arm", is_saved)


def test_a_model_waits_for_a_dialog_that_is_about_the_last_one(qtbot, opening):
    window, is_ready = opening
    trigger(window, "rig.preset")
    is_ready.set()
    wait_for_load(qtbot, window)
    type_into(dialog_of(window).name, "mine")
    qtbot.waitUntil(lambda: dialog_over(window) is not None, timeout=PATIENCE_MS)
    answer(window, "Cancel")
    assert (window.windowTitle(), list(window.session.document.mech.poses)) == ("hinge.step* — stepmotion", ["mine"])
