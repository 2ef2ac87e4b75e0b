"""An output is left alone exactly when writing it again would change nothing, and a failure never costs it."""

import json
import os
import shutil
from pathlib import Path

import pytest

from stepmotion import export
from stepmotion.base.progress import Cancelled, Progress
from stepmotion.core import Mechanism, UserError, open_document
from support.models import clip_script, copy_of, model, sidecar_of

SLIDE = clip_script("m.get('pin').translate([t, 0, 0]);", "duration: 0.2")


def is_skipped(path, out="a.glb", **options):
    return getattr(export, f"build_{out[-3:]}")(path, path.with_name(out), **options)["files"][0]["skipped"]


def edit_sidecar(path, edit):
    sidecar = json.loads(sidecar_of(path).read_bytes())
    edit(sidecar)
    sidecar_of(path).write_text(json.dumps(sidecar))


def paint(sidecar):
    sidecar["appearance"] = {"materials": {"a": {"name": "a", "baseColor": "#102030"}}, "assignments": {"o1.1": "a"}}


def move_pose(sidecar):
    sidecar["kinematics"]["poses"]["half"]["swing"] = 5


def move_axis(sidecar):
    sidecar["kinematics"]["mates"][0]["axis"]["origin"] = [0, 0, 0]


def edit_clip(sidecar):
    sidecar["animation"]["source"] = SLIDE.replace("[t,", "[2 * t,")


@pytest.mark.parametrize("out", ["a.glb", "a.stl", "a.3mf"])
def test_a_current_file_is_left_alone_unless_forced(out, hinge):
    assert not is_skipped(hinge, out)
    os.utime(hinge.with_name(out), (1, 1))
    os.utime(hinge)  # only content counts

    assert is_skipped(hinge, out)
    assert hinge.with_name(out).stat().st_mtime == 1
    assert not is_skipped(hinge, out, force=True)
    assert hinge.with_name(out).stat().st_mtime > 1


@pytest.mark.parametrize(
    ("options", "edit", "matters"),
    [
        ({}, paint, True),
        ({"kinematics": "half"}, move_pose, True),
        ({"kinematics": "half"}, move_axis, True),
        ({"animation": "run"}, edit_clip, True),
        ({}, move_pose, False),
        ({"kinematics": "half"}, edit_clip, False),
    ],
)
def test_an_edit_of_the_sidecar_exports_again_if_the_file_uses_what_changed(options, edit, matters, tmp_path):
    path = copy_of("hinge", tmp_path, script=SLIDE)
    is_skipped(path, **options)
    before = path.with_name("a.glb").read_bytes()

    edit_sidecar(path, edit)

    assert is_skipped(path, **options) != matters
    assert (path.with_name("a.glb").read_bytes() != before) == matters


def test_an_edit_of_an_older_schemas_script_exports_again(tmp_path):
    path = copy_of("hinge", tmp_path, lambda sidecar: sidecar.update(schemaVersion=7))
    script = path.with_name("hinge.step.js")
    script.write_text(SLIDE)
    is_skipped(path, animation="run")
    assert is_skipped(path, animation="run")

    script.write_text(SLIDE.replace("[t,", "[2 * t,"))

    assert not is_skipped(path, animation="run")


def test_each_change_of_the_request_exports_again(tmp_path):
    path, options = copy_of("hinge", tmp_path, script=SLIDE), {}
    is_skipped(path)
    for change in (
        {"kinematics": {"swing": 10}},
        {"kinematics": {"swing": 11}},
        {"hide": "#knob"},
        {"animation": "run"},
        {"animation": {"clip": "run", "fps": 10}},
        {"mesh_tolerance": 0.05, "mesh_angular_tolerance": 1},
    ):
        options |= change
        assert (is_skipped(path, **options), is_skipped(path, **options)) == (False, True), change


def test_another_step_file_of_the_same_name_exports_again(tmp_path):
    path = Path(shutil.copy(model("hinge"), tmp_path))
    is_skipped(path)

    shutil.copy(model("nested"), path)

    assert not is_skipped(path)


def test_a_changed_external_reference_exports_again(handmade, cube, tmp_path):
    part = tmp_path / "part.step"
    path = handmade({"a": cube()}, external_files=(part,))
    assert (is_skipped(path), is_skipped(path)) == (False, True)

    part.write_text("It was missing, and is here now.")

    assert not is_skipped(path)


@pytest.mark.parametrize("spoil", [Path.unlink, lambda out: out.write_bytes(out.read_bytes()[::-1])])
def test_a_changed_or_deleted_output_is_written_again(spoil, hinge):
    is_skipped(hinge)
    out = hinge.with_name("a.glb")
    good = out.read_bytes()

    spoil(out)

    assert not is_skipped(hinge)
    assert out.read_bytes() == good


def test_a_current_file_is_refused_once_its_sidecar_is_stale(hinge):
    is_skipped(hinge)

    edit_sidecar(hinge, lambda sidecar: sidecar.update(documentHash="0" * 64))

    with pytest.raises(UserError, match="documentHash"):
        is_skipped(hinge)


def test_a_warning_does_not_outlive_its_fault(tmp_path):
    path = copy_of("hinge", tmp_path, script=clip_script("m.get('nothing');"))
    assert export.build_stl(path)["warnings"]

    edit_sidecar(path, edit_clip)

    assert export.build_stl(path)["warnings"] == []


def test_a_damaged_record_or_an_unwritable_cache_only_costs_an_export(handmade, cube, tmp_path, monkeypatch):
    monkeypatch.setenv("STEPMOTION_CACHE_DIR", str(tmp_path / "cache"))
    path = handmade({"a": cube()})
    is_skipped(path)
    (record,) = (tmp_path / "cache/exports").iterdir()

    record.write_bytes(b'{"recipe": \xff')
    assert (is_skipped(path), is_skipped(path)) == (False, True)
    monkeypatch.setenv("STEPMOTION_CACHE_DIR", str(record))
    assert (is_skipped(path), is_skipped(path)) == (False, False)


@pytest.mark.parametrize(
    ("out", "stage"),
    [("a.glb", "Building the scene"), ("a.glb", "Writing"), ("a.stl", "Writing parts"), ("a.3mf", "Compressing")],
)
def test_a_cancelled_export_leaves_the_old_file_and_nothing_else(out, stage, hinge):
    hinge.with_name(out).write_text("old")
    before = set(hinge.parent.iterdir())
    progress = Progress(lambda reached: reached.title == stage and progress.cancel())

    with pytest.raises(Cancelled):
        is_skipped(hinge, out, progress=progress)

    assert hinge.with_name(out).read_text() == "old"
    assert set(hinge.parent.iterdir()) == before


def test_a_clip_that_fails_halfway_leaves_the_old_file(scripted):
    path = scripted("if (t > 0.5) throw new Error('snapped');")
    path.with_name("a.glb").write_text("old")
    before = set(path.parent.iterdir())

    with pytest.raises(UserError, match="snapped"):
        is_skipped(path, animation="run")

    assert path.with_name("a.glb").read_text() == "old"
    assert set(path.parent.iterdir()) == before


def test_a_document_brings_its_cam_laws_and_is_then_never_current(tmp_path):
    path, out = copy_of("hinge", tmp_path), tmp_path / "lifted.stl"
    with open_document(path) as document:
        Mechanism(document).add_coupling("lift", "cam", "swing", "pin.travel", law=lambda turn: turn / 10).save()
    written = set()
    for law in (lambda turn: turn / 10, lambda turn: turn / 5):
        with open_document(path, laws={"lift": law}) as document:
            assert export.build_stl(document, out, kinematics={"swing": 30})["warnings"] == []
        written.add(out.read_bytes())
    assert len(written) == 2


def test_a_document_is_exported_with_its_unsaved_joints_and_its_pose(tmp_path):
    path = copy_of("arm", tmp_path)

    def stl(model, **options):
        is_current = export.build_stl(model, tmp_path / "a.stl", **options)["files"][0]["skipped"]
        return is_current, (tmp_path / "a.stl").read_bytes()

    posed, at_rest = stl(path, kinematics={"yaw": 60})[1], stl(path)[1]
    with open_document(path) as document:
        mechanism = Mechanism(document)
        assert stl(mechanism.document) == (True, at_rest)
        mechanism.pose({"yaw": 60})
        assert [stl(mechanism.document), stl(mechanism.document)] == [(False, posed), (True, posed)]
        assert stl(path) == (False, at_rest)

        assert stl(mechanism.add_pose("mine", {"yaw": 60}).document, kinematics="mine") == (False, posed)
        assert stl(mechanism.add_pose("mine", {"yaw": 0}).document, kinematics="mine") == (False, at_rest)
    assert not path.with_name("arm.step.mech.json").exists()


def test_a_document_keeps_its_own_files_and_refuses_a_model_that_has_changed(tmp_path):
    path = copy_of("arm", tmp_path)
    with open_document(path) as document:
        path.with_name("arm.step.json").unlink()
        path.with_name("arm.step.mech.json").write_text("broken")
        assert export.build_glb(document, kinematics="pick")["warnings"] == []

        path.write_bytes(path.read_bytes() + b"\n")
        with pytest.raises(UserError, match="changed after it was read"):
            export.build_glb(document, kinematics="pick")
