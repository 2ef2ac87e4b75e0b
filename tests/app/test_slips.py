"""Slips in the arguments of several commands get a message, and cost no file."""

import json
import math
import re

import pytest

from stepmotion import core
from stepmotion.base.json_flags import as_pairs
from stepmotion.core.checks.clash import swept
from stepmotion.export import snapshot
from stepmotion.resources import FOLDER
from support.commands import run
from support.models import copy_of, model, sidecar_of
from support.pictures import pixels

LONG = "x" * 300


@pytest.mark.parametrize(
    "words",
    [
        [LONG],
        ["info", LONG],
        ["check", LONG],
        ["stl", "build", f"{LONG}.glb"],
        ["sweep", model("hinge"), "--drive", "swing=0:9", "--frames", 2, "--csv", f"{LONG}.csv"],
    ],
    ids=lambda words: words[0][:8],
)
def test_a_name_that_is_too_long(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = run(*words)
    assert ran.code in (1, 2) and LONG in ran.err


def test_a_table_never_replaces_the_model_or_its_sidecar(tmp_path):
    path = copy_of("hinge", tmp_path)
    for target in (path, sidecar_of(path)):
        before = target.read_bytes()
        ran = run("sweep", path, "--drive", "swing=0:9", "--frames", 2, "--csv", target, "--json")
        assert (ran.json["error"]["code"], target.read_bytes()) == ("bad_argument", before)


def test_a_swept_volume_that_could_not_be_saved_is_refused_before_the_sweep(tmp_path):
    path, table = copy_of("hinge", tmp_path), tmp_path / "a.csv"
    ran = run("sweep", path, "--drive", "swing=0:9", "--csv", table, "--swept", "#lever", "--out", path / "a.stl")
    assert (ran.code, "Cannot write" in ran.err, table.exists()) == (2, True, False)


@pytest.mark.parametrize("point", [(1, 2), (1, 2, math.nan), "123", 5], ids=str)
def test_a_probe_that_is_no_point(point):
    with pytest.raises(core.UserError, match="three finite numbers"):
        core.pose(model("hinge"), probes=[("#lever", point)])


def test_a_name_that_begins_with_a_dash_may_follow_two(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy_of("hinge", tmp_path).rename("-a.step")
    assert run("stl", "build", "--force", "--", "-a.step", "-b.stl").code == 0
    assert (tmp_path / "-b.stl").exists()


def test_a_whole_number_may_have_a_decimal_point(tmp_path):
    def job(width):
        return {"input": str(model("hinge")), "outputs": [{"path": str(tmp_path / "a.png"), "width": width}]}

    snapshot(job=job(32.0), height=8)
    assert pixels(tmp_path / "a.png").shape[:2] == (8, 32)
    with pytest.raises(core.UserError, match="Expected an integer"):
        snapshot(job=job(32.5))


def test_a_pose_may_be_pairs_or_a_file_and_a_preset_may_be_named_like_either(tmp_path):
    path, file = copy_of("hinge", tmp_path), tmp_path / "pose.json"
    path.with_name("hinge.step.mech.json").write_text('{"version": 1, "poses": {"swing=5": {"swing": 50}}}')
    file.write_text('{"swing": 20}')
    poses = ("swing=10", file, "swing=5")
    assert [run("pose", path, "--kinematics", one, "--json").json["values"]["swing"] for one in poses] == [10, 20, 50]

    def is_current():
        return run("stl", "build", path, "--kinematics", file, "--json").json["files"][0]["skipped"]

    assert (is_current(), is_current(), file.write_text('{"swing": 21}') and is_current()) == (False, True, False)


def test_every_json_flag_takes_a_file_and_pairs(tmp_path):
    flags = {
        "camera": {"direction": [1, -2, 0.5], "zoom": 1.5},
        "display": {"mode": "xray", "background": {"color": "#123456"}},
        "kinematics": {"yaw": 40},
        "animation": {"clip": "nod", "time": 0.5},
    }

    def picture(spell):
        words = [word for flag, value in flags.items() for word in (f"--{flag}", spell(flag, value))]
        assert run("snapshot", model("arm"), tmp_path / "a.png", "--width", 40, "--height", 30, *words).code == 0
        return (tmp_path / "a.png").read_bytes()

    def in_file(flag, value):
        (tmp_path / f"{flag}.json").write_text(json.dumps(value))
        return tmp_path / f"{flag}.json"

    assert picture(lambda _, value: value) == picture(in_file) == picture(lambda _, value: as_pairs(value))
    ran = run("glb", "build", model("arm"), tmp_path / "a.glb", "--animation", "clip=nod,fps=2,drop=opacity", "--json")
    assert ran.json["files"][0]["animation"]["fps"] == 2


@pytest.mark.parametrize(("travel_mm", "said"), [(1, "limit of 20,000 placements"), (1e12, "limit of 3,000 steps")])
def test_an_endless_swept_volume_is_refused_before_its_path_is_followed(tmp_path, monkeypatch, travel_mm, said):
    monkeypatch.setattr(swept, "_MOST_SHORT_STEPS", 3000)
    path = copy_of("hinge", tmp_path)
    spin = {"name": "spin", "kind": "revolute", "parent": "#body", "child": "#lever"}
    spin["axis"] = {"origin": [500, 0, 0], "dir": [0, 0, 1]}
    sidecar_of(path).unlink()
    path.with_name("hinge.step.mech.json").write_text(json.dumps({"version": 1, "mates": [spin]}))
    ran = run("sweep", path, "--drive", "spin=0:1e9", "--swept", "#lever", "--max-travel", travel_mm)
    assert (ran.code, said in ran.err) == (2, True)


def test_no_text_says_ctrl_where_a_mac_has_cmd():
    """Qt translates the keys of the action table by itself."""
    sources = [path for folder in ("app", "panels", "viewer") for path in (FOLDER.parent / folder).rglob("*.py")]
    naming = [path.name for path in sources if re.search(r"Ctrl\+\w", path.read_text(encoding="utf-8"))]
    assert naming == ["actions.py"]
