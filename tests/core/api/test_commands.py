"""`pose`, `sweep` and `mobility` on the command line, and `--drive` on the exports."""

import csv
import json
import shlex
from functools import reduce
from operator import getitem

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from pytest import approx

from stepmotion import core, export
from support.commands import run
from support.models import DATA, model

pytestmark = pytest.mark.usefixtures("kernel_reads")

RUNS = [
    pytest.param(file.parent, one, id=shlex.join(one["args"]))
    for file in sorted([*DATA.glob("mechanisms/*/expected.json"), *DATA.glob("timelines/*/expected.json")])
    for one in json.loads(file.read_bytes())["runs"]
]


@pytest.mark.parametrize(("folder", "case"), RUNS)
def test_the_corpus(folder, case, monkeypatch):
    """What it says of interference is the clash tests' to check."""
    monkeypatch.chdir(folder)
    words = [word for word in case["args"] if word not in ("--interference", "--volumes")]
    ran = run(*words)
    assert ran.code == (case["exit"] if words == case["args"] else 0)
    for check in case["expect"]:
        if check["path"][0] != "interference":
            right = approx(check["value"], abs=check["tol"], rel=0) if "tol" in check else check["value"]
            assert reduce(getitem, check["path"], ran.json) == right, check["path"]


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ("sweep", "bad_argument", "Nothing is driven"),
        ("sweep --drive crank=90", "bad_argument", "NAME=FROM:TO"),
        ("sweep --drive crank=0:nan", "bad_argument", "NAME=FROM:TO"),
        ("sweep --drive crank=5:5", "bad_argument", "Nothing would move"),
        ("sweep --drive crank=0:9 --frames 1", "bad_argument", "from 2 to the limit of 100,000"),
        ("sweep --drive crank=0:9 --accel 3", "bad_argument", "--rate"),
        ("sweep --drive crank=0:9 --rate inf", "bad_argument", "finite"),
        ("sweep --drive knee=0:0 --drive crank=0:9 --rate 1", "bad_argument", "does not move"),
        ("sweep --drive crnak=0:9", "unknown_dof", "crank, knee, elbow, rocker"),
        ("""pose --kinematics '{"crnak": 1}'""", "unknown_dof", "crank, knee, elbow, rocker"),
        ("""pose --kinematics '{"crank": 1, "crank": 2}'""", "duplicate_driver", "twice"),
        ("""pose --kinematics '{"crank": "far"}'""", "bad_argument", "finite number"),
    ],
)
def test_bad_arguments(copy, words, code, said):
    ran = run(*shlex.split(words), copy("four_bar"), "--json")
    assert (ran.code, ran.json["error"]["code"]) == (2, code)
    assert said in ran.json["error"]["message"]


@pytest.mark.parametrize("words", ["pose", "pose --save-state", "mobility", "sweep --drive crank=0:9"])
def test_a_broken_file_refuses_the_mechanism_commands_but_the_model_still_opens(copy, words):
    path = copy("slider_crank", lambda mech: mech["mates"][0].update(name="knee"))
    ran = run(*words.split(), path, "--json")
    assert (ran.code, ran.json["error"]["code"]) == (2, "bad_file")
    assert "slider_crank.step.mech.json, mates[0].name" in ran.json["error"]["message"]
    assert [issue["code"] for issue in core.info(path)["issues"]] == ["bad_file"]


def test_a_missing_model_is_a_bad_file(tmp_path):
    assert run("mobility", tmp_path / "none.step", "--json").json["error"]["code"] == "bad_file"


def test_a_mobility_that_the_author_did_not_expect_is_a_fault(copy):
    ran = run("mobility", copy("four_bar", lambda mech: mech.update(dof=2)))
    assert ran.code == 1
    assert "Mobility 1 (Grübler's count: -2)" in ran.out and "expects a mobility of 2" in ran.out


def test_output_for_people(copy):
    path = copy("slider_crank")
    assert "crank: any deg" in run("info", f"{path}.mech.json").out
    swept = run("sweep", path, "--drive", "slide=0:8", "--frames", 17, "--rate", 1).out
    assert all(text in swept for text in ("dead_centre: 12 frames of slide", "slide: 0 to 5.5", "pin: x 19.3649 to"))
    assert (
        "Drive crank or knee or wrist instead. Nothing has moved."
        in run("pose", path, "--kinematics", {"slide": 8}).out
    )


def test_csv(copy, tmp_path):
    def rename(mech):
        mech["points"] = {"=évil, name": mech["points"]["roller"]}

    path, table = copy("cam_roller", rename), tmp_path / "out" / "lift.csv"
    frames = run("sweep", path, "--drive", "cam=0:90", "--frames", 3, "--rate", 60, "--csv", table, "--json").json[
        "frames"
    ]
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    keys = (
        "frame",
        "lift (mm)",
        "lift acceleration (mm/s2)",
        "'=évil, name velocity x (mm/s)",
        "lobe pressure angle (deg)",
    )
    last = frames[2]
    right = [2, last["values"]["lift"], last["accelerations"]["lift"], approx(-np.pi), last["pressureAngles"]["lobe"]]
    assert (len(rows), [float(rows[2][key]) for key in keys]) == (3, right)
    assert [float(row["time (s)"]) for row in rows] == [0, 0.75, 1.5]


def test_a_model_with_only_a_sidecar_is_swept_by_a_coupling_and_stops_at_its_limits():
    with core.open_document(model("arm")) as arm:
        high = arm.dofs["reach"].limits[1]
        report = core.sweep(arm, drive={"reach": (0, 2 * high)}, frames=5, rate=1)
        assert (report["status"], report["frameCount"], report["stop"]["dof"]) == ("limit", 3, "reach")
        assert report["frames"][2]["values"] == arm.frame({"reach": high}).values
        assert report["frames"][2]["rates"]["elbow"] == approx(arm.dofs["elbow"].gears["reach"])
        delta = arm.frame({"reach": high}).delta
        for body, matrix in report["frames"][2]["transforms"].items():
            assert_allclose(np.reshape(matrix, (4, 4)), delta[arm.find(body).leaf_range.start], atol=1e-9)
        assert core.mobility(arm)["measured"] == sum(not dof.is_coupling for dof in arm.dofs.values())


def test_a_still_of_a_sweep_is_the_still_of_that_pose(copy, tmp_path):
    path, size = copy("four_bar"), ("--width", 120, "--height", 90, "--camera", "top")
    assert (
        run("snapshot", path, tmp_path / "a.png", "--drive", "crank=0:360", "--duration", 2, "--time", 1, *size).code
        == 0
    )
    job = {"input": str(path), "outputs": [str(tmp_path / "b.png")], "camera": "top"}
    export.snapshot(job=job | {"drive": ["crank=180:360"]}, width=120, height=90)
    for name, crank in (("c", 180), ("d", 0)):
        run("snapshot", path, tmp_path / f"{name}.png", "--kinematics", {"crank": crank}, *size)
    a, b, c, d = (np.asarray(Image.open(tmp_path / f"{name}.png"), int) for name in "abcd")
    assert max(np.abs(a - c).mean(), np.abs(b - c).mean()) < 0.01 < np.abs(d - c).mean()


def test_a_video_of_a_sweep(copy, tmp_path):
    out = tmp_path / "turn.gif"
    export.snapshot(copy("four_bar"), out, drive={"crank": (0, 360)}, duration=1, video={"fps": 5}, width=64, height=48)
    assert Image.open(out).n_frames == 5


def test_a_glb_of_a_sweep_plays_it_and_is_written_again_when_the_mechanism_changes(copy, tmp_path):
    path, out = copy("four_bar"), tmp_path / "turn.glb"

    def build(drive="crank=0:360"):
        return run("glb", "build", path, out, "--drive", drive, "--animation", {"fps": 10}, "--json").json["files"][0]

    assert (build()["animation"]["samples"], build()["skipped"]) == (40, True)
    with core.open_document(path) as source, core.open_document(out) as played:
        moved = played.frame(None, "sweep", 1).delta
        assert_allclose(moved, source.frame({"crank": 90}).delta, atol=1e-3)
    assert not build("crank=0:180")["skipped"]
    copy("four_bar", lambda mech: mech["mates"][0].update(limits=[0, 200]))
    assert not build("crank=0:180")["skipped"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--drive slide=0:8", "is a dead centre"),
        ("""--kinematics '{"slide": 8}'""", "is a dead centre"),
        ("--drive crank=0:9 --animation run", "Give one of them"),
        ("--duration 3", "Add --drive"),
        ("--drive crank=0:9 --duration 0", "duration"),
    ],
)
@pytest.mark.parametrize(("command", "out"), [("snapshot", "a.png"), ("glb build", "a.glb")])
def test_exports_that_are_refused(copy, tmp_path, command, out, words, said):
    ran = run(*command.split(), copy("slider_crank"), tmp_path / out, *shlex.split(words), "--json")
    assert (ran.code, (tmp_path / out).exists()) == (1, False)
    assert said in ran.json["error"]


@pytest.mark.parametrize(("name", "driver"), [("walker", "crank"), ("cam", "cam")])
def test_the_examples_make_a_whole_turn(name, driver):
    report = core.sweep(model(name), drive={driver: (0, 360)}, frames=3)
    first, half, last = ([point["position"] for point in frame["points"].values()] for frame in report["frames"])
    assert (report["status"], report["warnings"]) == ("ok", [])
    assert np.abs(np.subtract(last, first)).max() < 1e-6 < 10 < np.linalg.norm(np.subtract(half, first), axis=1).min()
