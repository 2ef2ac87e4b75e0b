"""The three commands as a script written for cadgen sees them: flags, result lines, JSON and exit codes."""

import shlex
from importlib.metadata import version

import pytest

from stepmotion import export
from stepmotion.core import UserError
from stepmotion.export.meshes import check_request
from stepmotion.export.request import Request
from support.commands import run, run_process
from support.glb import Glb
from support.models import copy_of, model, sidecar_of

FORMATS = ("glb", "stl", "3mf")
TURN = "m.get('lever').rotate([0, 0, 1], 20 * t); m.get('pin').translate([t, 0, 0]);"


@pytest.mark.parametrize("format", FORMATS)
def test_the_output_goes_beside_the_model_and_is_named_from_the_working_folder(format, hinge, monkeypatch):
    monkeypatch.chdir(hinge.parent)

    ran = run(format, "build", "hinge.step")

    assert (ran.code, ran.out, ran.err) == (0, f"wrote {format.upper()}: hinge.{format}\n", "")
    assert hinge.with_suffix(f".{format}").stat().st_size > 10_000
    assert run(format, "build", "hinge.step").out == f"current {format.upper()}: hinge.{format}\n"


def test_missing_folders_are_made_and_a_path_outside_the_working_folder_is_shown_in_full(hinge, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")

    assert run("stl", "build", hinge, "../new/deep/A.STL").out == f"wrote STL: {tmp_path / 'new/deep/A.STL'}\n"
    assert (tmp_path / "new/deep/A.STL").is_file()


@pytest.mark.parametrize("format", FORMATS)
def test_the_json_of_a_static_export(format, hinge):
    file = {"path": str(hinge.with_suffix(f".{format}")), "fmt": format, "skipped": False}
    file |= {"mesh_tolerance": 0.0015, "mesh_angular_tolerance": 0.35, "animation": None}

    assert run(format, "build", hinge, "--json").json == {"ok": True, "files": [file], "warnings": []}


def test_the_lines_and_json_of_an_animated_export(scripted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = ("glb", "build", scripted(TURN, "duration: 4"), "a.glb", "--animation")
    sampled = {"clip": "run", "fps": 30, "samples": 120, "seconds": 4, "start": 0, "channels": 2}

    def summary(*more):
        return run(*words, *more, "--json").json["files"][0]["animation"]

    assert run(*words, "run").out == "wrote GLB: a.glb (run, 120 samples @ 30 fps, 4s, 2 moving)\n"
    assert run(*words, "run").out == "current GLB: a.glb (run, 30 fps)\n"
    assert summary("run") == sampled | {"samples": None, "seconds": None, "channels": None}
    assert summary("run", "--force") == sampled
    short = {"clip": "run", "seconds": 0.5, "start": 1}
    assert summary(short) == sampled | short | {"samples": 15}
    assert summary(short) == sampled | short | {"samples": None, "channels": None}


def test_warnings_follow_the_result_line_and_come_again_for_a_current_file(hinge):
    first, second = (run("stl", "build", hinge, "--kinematics", {"swing": 500}) for _ in range(2))

    warning = "warning: swing = 500 is outside its limits, -120 to 120; 120 is used."
    assert (first.code, first.out.splitlines()[1:]) == (0, [warning])
    assert second.out.startswith("current") and second.out.splitlines()[1:] == [warning]


def test_verbose_names_the_stages_on_stderr_only(hinge):
    ran = run("stl", "build", hinge, "--verbose", "--json")

    assert ran.json["ok"]
    assert ran.err.count("[stl build] Writing parts\n") == 1


@pytest.mark.parametrize("format", FORMATS)
def test_a_refusal_is_exit_1_with_the_cause_on_stderr_and_in_the_json(format, tmp_path):
    plain, as_json = (run(format, "build", tmp_path / "absent.step", *flags) for flags in ((), ("--json",)))

    assert (plain.code, plain.out) == (1, "")
    assert plain.err.startswith(f"[{format} build] FAILED: file.missing: There is no file")
    assert as_json.code == 1
    assert as_json.json == {"ok": False, "error": plain.err.split(": ", 2)[2].strip()}


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("stl build a.step --animation run", "unrecognized arguments: --animation"),
        ("3mf build a.step --animation run", "unrecognized arguments: --animation"),
        ("glb build a.step --mesh-tolerance fine", "invalid float value"),
        ("glb build", "required: IN"),
    ],
)
def test_a_usage_error_is_exit_2(words, complaint):
    ran = run(*words.split())

    assert ran.code == 2 and complaint in ran.err


@pytest.mark.parametrize("format", FORMATS)
def test_the_example_in_the_help_runs(format, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = shlex.split(run(format, "build", "--help").out.partition("example:")[2])
    copy_of(words[3].removesuffix(".step"), tmp_path)

    assert words[:3] == ["stepmotion", format, "build"]
    assert run(*words[1:]).out.startswith(f"wrote {format.upper()}: {words[4]}")


def test_version():
    ran = run("--version")

    assert (ran.code, ran.out) == (0, f"stepmotion {version('stepmotion')}\n")


def test_an_export_needs_no_display(hinge):
    ran = run_process("glb", "build", hinge, "--json")

    assert (ran.code, ran.err) == (0, "")
    assert len(Glb(hinge.with_suffix(".glb")).parts) == 5


@pytest.mark.parametrize("format", FORMATS)
def test_python_and_the_command_give_the_same_bytes(format, hinge, tmp_path, as_exported):
    options = {"kinematics": {"swing": 30}, "hide": ["#pin", "#o1.5"], "mesh_tolerance": 0.0015}
    request = Request(f"{format} build", hinge, tmp_path / f"command.{format}", options)

    getattr(export, f"build_{format}")(as_exported(hinge), tmp_path / f"python.{format}", **options)

    assert run(*request.words).code == 0
    assert request.out.read_bytes() == (tmp_path / f"python.{format}").read_bytes()


def test_tolerances_set_the_fineness_and_are_reported(hinge):
    out = hinge.with_suffix(".stl")
    run("stl", "build", hinge)
    default_size = out.stat().st_size

    ran = run("stl", "build", hinge, "--mesh-tolerance", "0.05", "--mesh-angular-tolerance", "1", "--json")

    (file,) = ran.json["files"]
    assert (file["skipped"], file["mesh_tolerance"], file["mesh_angular_tolerance"]) == (False, 0.05, 1)
    assert out.stat().st_size < default_size / 2


@pytest.mark.parametrize("format", FORMATS)
def test_a_stale_sidecar_refuses_the_export(format, tmp_path):
    path = copy_of("hinge", tmp_path, lambda sidecar: sidecar.update(documentHash="0" * 64))

    ran = run(format, "build", path)

    assert ran.code == 1 and "documentHash" in ran.err
    assert not path.with_suffix(f".{format}").exists()


def test_a_broken_sidecar_warns_and_refuses_only_what_needs_it(hinge):
    sidecar_of(hinge).write_text('{"schemaVersion": 9,')

    static, posed = run("stl", "build", hinge), run("stl", "build", hinge, "--kinematics", "half")

    assert static.code == 0 and "warning: Not valid JSON" in static.out
    assert posed.code == 1 and "Not valid JSON" in posed.err


def test_the_check_returns_the_warnings_that_are_known_beforehand(as_exported, tmp_path):
    animation = {"clip": "unclamp", "seconds": 3}

    clamped, held = check_request(
        "glb", as_exported(model("nested")), tmp_path / "a.glb", animation=animation, kinematics={"x": 99}, force=True
    )

    assert "outside its limits" in clamped and "last pose is held" in held
    assert not list(tmp_path.iterdir())


def bake(**keys):
    return {"animation": {"clip": "peck", **keys}}


@pytest.mark.parametrize(
    ("out", "options", "words"),
    [
        ("a.gltf", {}, "does not end in .glb. Name it a.glb"),
        (".", {}, "is a folder"),
        ("file/a.glb", {}, "is not a folder"),
        (None, bake(), "Give OUT"),
        *[("a.glb", {"mesh_tolerance": bad}, "not mm") for bad in (0, -1, 0.051, float("nan"), True, "0.01")],
        *[("a.glb", {"mesh_angular_tolerance": bad}, "radians, above 0") for bad in (0, float("inf"), True)],
        ("a.glb", {"animation": "pecks"}, "Did you mean 'peck'? Choose from: peck, unclamp"),
        ("a.glb", {"animation": "clip.json"}, "There is no clip 'clip.json'"),
        ("a.glb", {"animation": '{"clip": "peck",}'}, "trailing comma"),
        ("a.glb", {"animation": {"fps": 10}}, "Missing key 'clip'"),
        ("a.glb", bake(quality="high"), "Choose from: clip, fps, start, seconds, drop, deform, deformTolerance"),
        *[("a.glb", bake(fps=bad), "fps") for bad in (0, 121, 29.97, True)],
        *[("a.glb", bake(seconds=bad), "seconds") for bad in (0, float("inf"), float("nan"))],
        ("a.glb", bake(start=-1), "start"),
        ("a.glb", bake(start=3), "is not inside the clip"),
        ("a.glb", bake(fps=120, seconds=60.01), "the limit is 7,200"),
        ("a.glb", bake(drop=["visibility"]), "Choose from: opacity, visible"),
        ("a.glb", bake(drop="opacity"), "a list"),
        ("a.glb", bake(deform="skin"), "Choose from: morph, refuse, rest"),
        ("a.glb", bake(deformTolerance=1), 'add "deform": "morph"'),
        *[("a.glb", bake(deform="morph", deformTolerance=bad), "deformTolerance") for bad in (0.009, 10.1)],
        ("a.glb", {"kinematics": "lode"}, "Choose from: load, tapping"),
        ("a.glb", {"kinematics": {"z": 1}}, "There is no joint 'z'"),
        ("a.glb", {"kinematics": {"x": True}}, "finite number"),
        ("a.glb", {"hide": "#brige"}, "Did you mean '#bridge'"),
        ("a.glb", {"hide": "#o1.1.1.f2"}, "a face or an edge"),
        ("a.glb", {"hide": [3]}, "Expected text"),
        ("a.glb", {"hide": ["#o1"]}, "Every part is hidden"),
    ],
)
def test_the_check_refuses_with_a_remedy(out, options, words, as_exported, tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(UserError) as refusal:
        check_request("glb", as_exported(model("nested")), out and tmp_path / out, **options)

    assert words in str(refusal.value) and refusal.value.issue.remedy


@pytest.mark.parametrize(
    ("format", "options", "words"),
    [("stl", bake(), "STL files hold no animation"), ("obj", {}, "Choose from: glb, stl, 3mf")],
)
def test_the_check_knows_what_each_format_holds(format, options, words, as_exported, tmp_path):
    with pytest.raises(UserError, match=words):
        check_request(format, as_exported(model("nested")), tmp_path / f"a.{format}", **options)


def test_only_a_step_file_is_a_model(hinge):
    run("stl", "build", hinge)

    ran = run("glb", "build", hinge.with_suffix(".stl"))

    assert ran.code == 1 and "FAILED: file.kind" in ran.err


def test_3mf_is_refused_by_name_where_lib3mf_is_missing(hinge, monkeypatch):
    monkeypatch.setattr("stepmotion.export.meshes.request.find_spec", lambda _: None)

    assert "lib3mf, which is missing" in run("3mf", "build", hinge).err
    assert run("stl", "build", hinge).code == 0
