import hashlib
import json
import re
import shutil

import pytest
from PIL import Image

from stepmotion.export.pictures.arguments import Flags, read_jobs
from stepmotion.export.pictures.plan import plan_jobs
from support.commands import run, run_process
from support.models import copy_of, model, sidecar_of
from support.pictures import blues, differs, extent, painted, pixels, reds

SMALL = ("--width", 80, "--height", 60)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plan(job, **flags):
    return plan_jobs(read_jobs(None, None, job, Flags(**flags)))


def test_the_result_line_and_json_in_cadgens_spelling_with_no_display(blocks, tmp_path):
    ran = run_process("step", "snapshot", blocks, "new/a.png", *SMALL)
    assert (ran.code, ran.out, ran.err) == (0, f"saved snapshot: {tmp_path / 'new/a.png'}\n", "")
    assert painted(pixels("new/a.png")).mean() > 0.1

    result = run("snapshot", blocks, "a.PNG", *SMALL, "--camera", "top", "--json", "--debug").json
    file = {"path": str(tmp_path / "a.PNG"), "kind": "png", "view": "top", "input": str(blocks)}
    file |= {"tree": hashlib.sha256(blocks.read_bytes()).hexdigest(), "frames": 0, "fps": 0, "seconds": 0}
    assert list(result) == ["ok", "files", "parts", "warnings", "timings", "debug"]
    assert (result["ok"], result["files"], result["timings"]["job_count"], len(result["debug"])) == (True, [file], 1, 1)
    with Image.open("a.PNG") as image:
        assert (image.mode, image.size) == ("RGBA", (80, 60))


@pytest.mark.parametrize(
    ("flags", "size"),
    [
        ({}, (1600, 1200)),
        ({"size_profile": "simple"}, (1200, 900)),
        ({"size_profile": "simple-square"}, (1024, 1024)),
        ({"size_profile": "labeled"}, (1600, 1200)),
        ({"size_profile": "assembly"}, (1800, 1200)),
        ({"size_profile": "assembly-large"}, (1920, 1440)),
        ({"size_profile": "presentation"}, (2400, 1600)),
        ({"size_profile": "contact-sheet", "height": 7}, (2400, 7)),
        ({"size_profile": "presentation-large", "width": 8192}, (8192, 1800)),
    ],
)
def test_size_profiles_and_sides(flags, size):
    assert plan({"input": "a.step", "outputs": ["a.png"]}, **flags)[0].pictures[0].size_px == size


def test_the_pose_comes_first_and_the_clip_acts_on_top(draw):
    camera = {"preset": "front", "target": [20, 0, 15], "orthographicHalfHeight": 25}
    for options in (
        {"kinematics": "up", "animation": "slide", "time": 2.5},
        {"kinematics": '{"lift": 20}', "animation": '{"clip": "slide", "time": 0.5}'},
    ):
        picture = draw(camera=camera, **options)
        assert (extent(reds(picture))[1::2], extent(blues(picture))[1::2]) == ((50, 70), (20, 40))


def test_a_clamped_value_warns(blocks):
    ran = run("snapshot", blocks, "a.png", *SMALL, "--kinematics", {"lift": 99})
    assert ran.out.splitlines()[1] == "warning: lift = 99 is outside its limits, 0 to 30; 30 is used."


def test_focus_fades_the_rest_and_hide_frames_what_remains(draw):
    focused = draw(focus="#red")
    assert extent(painted(focused)) == extent(painted(draw()))
    assert (tuple(focused[50, 30, :3]), 150 < focused[50, 170, 0] < 230) == ((255, 0, 0), True)
    for hide in ("#blue", "blocks.step#o1.2", ["#o1.2", "#blue"], "#blue, #o1.2"):
        assert extent(reds(draw(hide=hide))) == (54, 4, 146, 96)


def test_list_mode_prints_the_posed_leaves_and_writes_nothing(blocks, tmp_path):
    ran = run("snapshot", blocks, "--mode", "LIST", "--kinematics", "up")
    counts = {"triangleCount": 12, "vertexCount": 24}
    assert ran.json == [
        {"ref": "#o1.1", "name": "red", **counts, "bounds": {"min": [0, 0, 0], "max": [10, 10, 10]}},
        {"ref": "#o1.2", "name": "blue", **counts, "bounds": {"min": [30, 0, 20], "max": [40, 10, 30]}},
    ]
    assert run("snapshot", blocks, "--mode", "list", "--kinematics", "up", "--json").json["parts"] == ran.json
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--kinematics", "upp"], "Did you mean 'up'"),
        (["--kinematics", {"lfit": 1}], "Did you mean 'lift'"),
        (["--kinematics", {"lift": True}], "finite number"),
        (["--kinematics", '{"lift": NaN}'], "finite number"),
        (["--kinematics", '{"lift": 1,}'], "trailing comma"),
        (["--animation", "slid"], "Did you mean 'slide'"),
        (["--time", 1], "without a clip"),
        (["--animation", "slide", "--time", -1], "animation.time"),
        (["--animation", {"clip": "slide", "time": 1}, "--time", 1], "given twice"),
        (["--focus", "#red", "--hide", "#blue"], "cannot be used in one job"),
        (["--hide", "#red.f1"], "a face or an edge"),
        (["--hide", "#bleu"], "Did you mean '#blue'"),
        (["--hide", "other.step#red"], "has no part"),
        (["--hide", "#o1"], "Every part is hidden"),
        (["--width", 8193], "8192"),
        (["--height", 0], "height"),
        (["--size-profile", "huge"], "presentation"),
        (["--mode", "orbit"], "view"),
        (["--section", "XY"], "outside section mode"),
        (["--mode", "section", "--display", "render"], "does not apply to section mode"),
        (["--display", "missing.json"], "There is no file"),
    ],
)
def test_a_refusal_exits_1_names_its_cause_and_keeps_the_old_file(blocks, tmp_path, flags, said):
    (tmp_path / "a.png").write_bytes(b"old")
    ran = run("snapshot", blocks, "a.png", *flags, "--json")
    assert (ran.code, list(ran.json), ran.json["ok"]) == (1, ["ok", "error"], False)
    assert said in ran.json["error"]
    assert ran.err.startswith("[snapshot] FAILED: ")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(("out", "said"), [(["a.jpg"], ".png"), (["a.mp4"], "--video"), ([], "No output file")])
def test_the_outputs_suffix_is_checked(blocks, out, said):
    ran = run("snapshot", blocks, *out)
    assert (ran.code, said in ran.err) == (1, True)


@pytest.mark.parametrize("flags", [["--colour", "red"], ["--width", "wide"]])
def test_an_unknown_flag_or_an_unparsable_value_exits_2(blocks, flags):
    ran = run("snapshot", blocks, "a.png", *flags)
    assert (ran.code, ran.err.startswith("usage:")) == (2, True)


def test_a_model_without_joints_or_clips_refuses_them():
    assert "no named poses" in run("snapshot", model("reveal"), "a.png", "--kinematics", "x").err
    assert "no clips" in run("snapshot", model("hinge"), "a.png", "--animation", "x").err


def test_a_stale_sidecar_refuses_and_another_fault_only_warns(tmp_path):
    path = copy_of("hinge", tmp_path, lambda sidecar: sidecar.update(documentHash="0" * 64))
    assert "documentHash" in run("snapshot", path, "a.png").err
    sidecar_of(path).write_text("{")
    ran = run("snapshot", path, "a.png", *SMALL)
    assert (ran.code, "warning: Not valid JSON" in ran.out) == (0, True)
    assert run("snapshot", path, "a.png", "--kinematics", "half").code == 1


def test_a_folder_receives_stamped_names_with_counters_only_where_needed(tmp_path):
    def names(*output_counts):
        plans = plan([{"input": "x/arm.step", "outputs": ["out/"] * count} for count in output_counts])
        return [re.sub(r"\d{8}T\d{6}Z", "T", picture.path.name) for one in plans for picture in one.pictures]

    assert names(1) == ["arm_T.png"]
    assert names(2) == ["arm_1_T.png", "arm_2_T.png"]
    assert names(1, 2) == ["arm_j1_T.png", "arm_j2_1_T.png", "arm_j2_2_T.png"]


@pytest.mark.parametrize("wrap", [lambda job: job, lambda job: [job], lambda job: {"jobs": [job]}])
def test_job_files_in_each_shape_start_from_the_working_folder_and_yield_to_flags(blocks, tmp_path, wrap):
    shutil.copy(blocks, "b.step")
    outputs = ["one.png", {"path": "two.png", "camera": "top", "width": 30}]
    (tmp_path / "jobs").mkdir()
    (tmp_path / "jobs/j.json").write_text(json.dumps(wrap({"input": "b.step", "camera": "left", "outputs": outputs})))

    result = run("snapshot", "ignored.step", "--job", "jobs/j.json", "--camera", "back", "--height", 20, "--json").json

    assert [(file["view"], file["input"]) for file in result["files"]] == [("back", "b.step"), ("top", "b.step")]
    assert [pixels(name).shape for name in ("one.png", "two.png")] == [(20, 1600, 4), (20, 30, 4)]


def test_captions_prefer_the_view_label_then_the_label_then_the_camera():
    outputs = [{"path": "a.png", "viewLabel": "v", "label": "l"}, {"path": "b.png", "label": "l"}, "c.png"]
    (made,) = plan({"input": "a.step", "outputs": outputs, "output": {"viewLabels": True}})
    assert [picture.caption for picture in made.pictures] == ["V", "L", "ISO"]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"kinematics": "upp"}, "Did you mean 'up'"),
        ({"ouputs": []}, "Did you mean 'outputs'"),
        ({"animation": "slide"}, "[1].animation"),
        ({"jointValues": {}}, "robot"),
        ({"scale": "huge"}, "urdf"),
        ({"output": {"padding": 0.2}}, "output.padding"),
        ({"output": {"renderScale": 4}}, "output.renderScale"),
        ({"quality": {"tessellation": {"chordTolerance": 1e-6}}}, "chordTolerance"),
        ({"timeoutSeconds": 0}, "timeoutSeconds"),
        ({"outputs": ["a.png"]}, "both be written"),
    ],
)
def test_every_job_is_checked_before_any_is_drawn(blocks, tmp_path, keys, said):
    good = {"input": str(blocks), "outputs": ["a.png"]}
    (tmp_path / "j.json").write_text(json.dumps([good, good | {"outputs": ["b.png"]} | keys]))
    ran = run("snapshot", "--job", "j.json")
    assert (ran.code, said in ran.err, (tmp_path / "a.png").exists()) == (1, True, False)


def test_a_jobs_tessellation_and_timeout(tmp_path):
    def ran(**keys):
        (tmp_path / "j.json").write_text(json.dumps({"input": str(model("hinge")), **keys}))
        return run("snapshot", "--job", "j.json")

    coarse = ran(mode="list", quality={"tessellation": {"chordTolerance": 0.02, "angleTolerance": 1}}).json
    assert sum(part["triangleCount"] for part in coarse) < 0.6 * sum(p["triangleCount"] for p in ran(mode="list").json)
    assert "ran past" in ran(outputs=["a.png"], timeoutSeconds=1e-9).err


def test_two_runs_give_the_same_picture(draw):
    assert not differs(draw(display="render"), draw(display="render"), by=0).any()


def test_a_command_that_fails_while_the_viewer_is_still_being_imported_says_only_why(tmp_path):
    ran = run_process("snapshot", tmp_path / "absent.step", tmp_path / "out.png")
    assert (ran.code, len(ran.err.splitlines())) == (1, 1)
