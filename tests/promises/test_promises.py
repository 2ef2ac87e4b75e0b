"""Whatever was released keeps working. If one of these fails, mend the product: leave listings/ and samples/ alone."""

import json
import shutil
from pathlib import Path

import pytest

from stepmotion.core import Cancelled, Mechanism, Progress, Tolerance, UserError, info, open_document
from stepmotion.sidecar import read_sidecar
from support import promises
from support.codes import raised_codes


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return promises.run_samples(tmp_path_factory.mktemp("samples"))


@pytest.fixture
def sample(tmp_path):
    return promises.copy_samples(tmp_path)


def broken(listing, today):
    promised = promises.stored(listing)
    assert promised
    return sorted(promised.difference(today))


@pytest.mark.parametrize("listing", ["python", "flags", "keys"])
def test_nothing_that_people_type_is_removed_or_changed(listing):
    assert broken(listing, getattr(promises, listing)()) == []


def test_results_keep_their_keys_types_and_exit_codes(runs):
    assert broken("results", promises.results(runs)) == []


def test_issues_keep_their_codes():
    assert broken("codes", promises.codes()) == []


def test_a_code_counts_only_where_it_can_be_raised():
    source = """
UNUSED, USED = "a.unused", "a.used"
def refuse(what): raise UserError(f"b.{what}", "a message")
if issue.code == "a.compared": refuse("passed")
Issue.warning(USED if late else "a.early", "a message")
"""
    assert raised_codes([source]) == {"a.used", "a.early", "b.passed"}


def test_errors_progress_and_tolerance_are_reached_by_public_names(sample):
    with pytest.raises(UserError) as refusal:
        info(sample.with_name("absent.step"))
    assert (refusal.value.issue.severity, refusal.value.issue.code) == ("error", "file.missing")
    progress = Progress(lambda stage: progress.cancel())
    with pytest.raises(Cancelled):
        open_document(sample, tolerance=Tolerance(chord=0.0006, angle_rad=0.35), progress=progress)


def test_a_stored_sidecar_opens_whole(sample, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(sample.parent))
    sidecar = read_sidecar(f"~/{sample.name}")
    assert sidecar.issues == ()
    assert [mate.name for mate in sidecar.mates] == ["crank", "knee", "slide"]
    assert [(one.gears, one.limits) for one in sidecar.couplings] == [({"crank": 180}, (0, 1))]
    assert (sidecar.poses, sidecar.assignments) == ({"turned": {"crank": 90}}, {"o1.2": "brass"})
    assert (sidecar.materials["brass"].clearcoat_roughness, sidecar.animation is None) == (0.2, False)


def test_a_stored_mechanism_opens_at_its_state_and_is_saved_whole(sample):
    stored = json.loads((promises.SAMPLES / f"{sample.name}.mech.json").read_bytes())
    with open_document(sample) as document:
        assert (document.issues, list(document.poses), list(document.clips)) == ((), ["turned", "dead"], ["pull"])
        assert document.frame().values == pytest.approx(stored["state"]["values"])
        saved = json.loads(Mechanism(document).save().read_bytes())
    assert saved.pop("state")["values"] == pytest.approx(stored.pop("state")["values"])
    assert saved == stored


def test_stored_meshes_and_curves_open_and_are_saved_whole(sample):
    stored = json.loads(Path(shutil.copy(promises.SAMPLES / "guided.mech.json", f"{sample}.mech.json")).read_bytes())
    with open_document(sample) as document:
        assert document.issues == ()
        moved = Mechanism(document).pose({"crank": 30})["values"]
        assert [moved[dof] for dof in ("spin", "slide", "slot.travel")] == pytest.approx([90, -2.5, 0.669873])
        assert json.loads(Mechanism(document).save().read_bytes()) == stored


def test_stored_contracts_are_judged_as_before(runs):
    (short,) = runs["check, short"].json["checks"]
    assert (short["status"], short["allowed_mm"], short["worst"]["gap_mm"]) == ("FAIL", 1, pytest.approx(20))
    assert [check["status"] for check in runs["check, full"].json["checks"]] == ["PASS"] * 7


def test_a_stored_job_file_runs_whole(runs):
    result = runs["snapshot"].json
    assert [Path(file["path"]).name for file in result["files"]] == ["pulled.png", "cut.svg"]
    assert all(Path(file["path"]).stat().st_size for file in result["files"])
    assert (len(result["parts"]), result["warnings"]) == (4, [])


def test_stored_settings_open_whole(window, tmp_path, monkeypatch):
    from PySide6.QtCore import QSettings
    from PySide6.QtWidgets import QDockWidget

    from stepmotion.app import settings
    from stepmotion.viewer.qt.mouse import MOUSE_PRESETS

    assert Path(settings.store().fileName()).parts[-2:] == ("stepmotion", "stepmotion.ini")
    path = shutil.copy(promises.SAMPLES / "settings.ini", tmp_path)
    monkeypatch.setattr(settings, "store", lambda: QSettings(str(path), QSettings.Format.IniFormat))
    choices = settings.THEME, settings.UNIT, settings.MOUSE, settings.RELOAD_ON_CHANGE, settings.TRACES
    assert [one.get() for one in choices] == ["dark", "in", "Blender", False, False]
    assert settings.MOUSE.get() in MOUSE_PRESETS
    assert settings.mesh_tolerance().chord < Tolerance().chord
    assert settings.RECENT.get() == ["/models/arm.step", "/models/one, two.step"]
    assert window.restoreGeometry(settings.GEOMETRY.get())
    assert window.restoreState(settings.LAYOUT.get())
    docks = {dock.objectName() for dock in window.findChildren(QDockWidget)}
    assert {"Model", "Pose", "Mechanism", "Playbar", "Issues"} <= docks  # the layout knows them by these names


def test_stored_heights_of_docks_are_kept(open_in_window, tmp_path, monkeypatch):
    from PySide6.QtCore import QSettings

    from stepmotion.app import settings
    from support.window import settle

    path = shutil.copy(promises.SAMPLES / "heights.ini", tmp_path)
    monkeypatch.setattr(settings, "store", lambda: QSettings(str(path), QSettings.Format.IniFormat))
    window = open_in_window("arm")
    window.docks["issues"].show()
    settle(window)
    assert [window.docks[name].height() for name in ("properties", "issues")] == pytest.approx([180, 240], abs=1)


def test_a_stored_layout_is_kept_and_takes_in_the_docks_that_came_later(window):
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QDockWidget, QMainWindow

    from stepmotion.app import settings
    from stepmotion.app.window import MainWindow

    released, left, right = QMainWindow(), Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
    for area, names in ((right, ("Model", "Properties")), (left, ("Rig", "Pose", "Mechanism", "Checks"))):
        for name in names:
            released.addDockWidget(area, QDockWidget(name, objectName=name))
    settings.LAYOUT.set(released.saveState(1))
    later = MainWindow()
    assert [later.dockWidgetArea(later.docks[name]) for name in ("model", "pose", "parts")] == [right, left, left]


def test_a_stored_study_opens_and_is_saved_whole(sample, runs):
    stored = json.loads(Path(shutil.copy(promises.SAMPLES / promises.STUDY, f"{sample}.mech.json")).read_bytes())
    with open_document(sample) as document:
        assert document.issues == ()
        assert document.frame(animation="stroke", time=0.5).values["crank"] == pytest.approx(45)
        assert json.loads(Mechanism(document).save().read_bytes()) == stored
    assert [row["kg"] for row in runs["parts"].json["parts"] if row["name"] == "piston"] == [0.02]


def test_unsaved_edits_that_were_kept_through_a_crash_are_offered_back(qtbot, window, sample):
    from stepmotion.app.files.recovery import recovery_folder
    from support.rigging import answer
    from support.window import wait_for_load, wait_for_posts

    recovery_folder().mkdir(parents=True, exist_ok=True)
    shutil.copy(promises.SAMPLES / "recovery.json", recovery_folder())
    window.open(sample)
    wait_for_load(qtbot, window)
    wait_for_posts(qtbot, window)
    answer(window, "Restore")
    mech = window.session.document.mech
    assert (mech.up, mech.change_points) == ("y", "straight")
