"""`stepmotion clash`, and the checks of `stepmotion sweep`."""

import json
import shutil
from math import pi
from pathlib import Path

import pytest

from stepmotion import core, export
from stepmotion.core.checks.clash.frames import through_clip
from stepmotion.core.checks.clash.running import find_interference
from support.commands import run
from support.made_assemblies import volume
from support.made_steps import Step, write_sidecar
from support.models import clip_script


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    """A 20 × 2 × 2 bar that spins on a plate, and a post that its ends graze. A pea lies 3 mm above the post."""
    step = Step()
    root = step.product("rig")
    boxes = {
        "plate": ((40, 40, 2), (-20, -20, -2)),
        "bar": ((20, 2, 2), (-10, -1, 0)),
        "post": ((4, 4, 5), (-2, 9, 0)),
        "pea": ((1, 1, 1), (0, 10, 8)),
    }
    for name, (size, at) in boxes.items():
        step.place(step.product(name, step.box(size, at)), root, name)
    path = step.write(tmp_path_factory.mktemp("rig") / "rig.step")
    axis = {"origin": [0, 0, 0], "dir": [0, 0, 1]}
    mate = {"name": "spin", "kind": "revolute", "parent": "#plate", "child": "#bar", "axis": axis, "limits": [-40, 400]}
    path.with_name("rig.step.mech.json").write_text(json.dumps({"version": 1, "mates": [mate]}))
    script = clip_script("m.get('bar').rotate([0, 0, 1], 45 * t);")
    return write_sidecar(path, animation={"language": "javascript", "source": script})


def spans(report):
    return [[one["from"], one["to"]] for pair in report["interference"]["pairs"] for one in pair["ranges"]]


def test_a_sweep_gives_ranges_in_values_of_its_driver(rig):
    ran = run("sweep", rig, "--drive", "spin=0:360", "--frames", 9, "--volumes", "--json")
    (pair,) = ran.json["interference"]["pairs"]
    assert (ran.code, ran.json["status"], pair["a"], pair["b"]) == (1, "ok", "#bar", "#post")
    assert pair["ranges"] == [
        {"from": at, "to": at, "frames": [at // 45] * 2, "volume": pytest.approx(4), "volumeGrade": "exact"}
        for at in (90, 270)
    ]
    assert ran.json["interference"]["evidence"]["at"] == list(range(0, 361, 45))


def test_a_clip_gives_ranges_in_seconds_on_top_of_the_pose(rig):
    ran = run("clash", rig, "--animation", "run", "--frames", 5, "--kinematics", {"spin": 45}, "--json")
    assert (ran.code, spans(ran.json)) == (1, [[1, 1]])
    assert ran.json == core.clash(rig, animation="run", frames=5, kinematics={"spin": 45})
    assert spans(core.clash(rig, animation="run", time=6)) == [[2, 2]]


def test_python_sweeps_as_the_command_does(rig):
    report = core.sweep(rig, drive="spin=0:180", frames=3, interference=True)
    assert spans(report) == [[90, 90]]
    assert report == run("sweep", rig, "--drive", "spin=0:180", "--frames", 3, "--interference", "--json").json


def test_people_read_the_evidence(rig):
    ran = run("sweep", rig, "--drive", "spin=0:60", "--frames", 4, "--interference")
    assert ran.code == 0
    assert ran.out.splitlines()[-2:] == [
        "Interference: none",
        "Tested 4 parts in 4 frames from spin = 0 to 60 deg; nothing is claimed between those frames.",
    ]


def test_pairs_that_always_overlap_come_after_those_that_the_motion_brings_together(rig, tmp_path):
    script = clip_script("m.get('bar').rotate([0, 0, 1], 45 * t); m.get('pea').translate([5, 0, -9.5]);")
    path = write_sidecar(Path(shutil.copy(rig, tmp_path)), animation={"language": "javascript", "source": script})
    assert run("clash", path, "--animation", "run", "--frames", 5).out.splitlines()[1:3] == [
        "  bar and post overlap at 2 s.",
        "  plate and pea overlap in every frame.",
    ]
    with core.open_document(path) as document:
        found = find_interference(document, through_clip(document, document.clip("run"), frames=5))
    assert [(one.issue.severity, one.spans_s) for one in found.findings] == [("error", ((2, 2),)), ("note", ())]


def test_a_tight_gap_is_a_fault(rig):
    ran = run("clash", rig, "--clearance", 3.5)
    assert ran.code == 1
    assert ran.out.splitlines()[:4] == [
        "Interference: none",
        "Closer than 3.5 mm: 2 pairs",
        "  plate and post touch (exact) in this pose; the clearance is 3.5 mm.",
        "  post and pea are 3 mm apart (exact) in this pose; the clearance is 3.5 mm.",
    ]


def test_nothing_is_claimed_of_a_sweep_that_reaches_no_frame(rig):
    ran = run("sweep", rig, "--drive", "spin=-90:0", "--interference", "--swept", "bar", "--json")
    assert (ran.code, ran.json["frameCount"], ran.json["interference"], ran.json["swept"]) == (1, 0, None, None)


def test_the_swept_bar(rig, tmp_path):
    words = ["sweep", rig, "--drive", "spin=0:360", "--frames", 9, "--swept", "#bar", "--json"]
    star = run(*words).json["swept"]
    assert (star["part"], star["placements"], star["grade"], star["file"]) == ("#bar", 9, "mesh", None)
    assert star["volume"] == pytest.approx(281.37, rel=0.01)
    disc = run(*words, "--max-travel", 0.5, "--out", tmp_path / "disc.stl").json["swept"]
    assert 609.47 < disc["volume"] < 634.60
    assert volume(core.open_document(disc["file"]).assembly.meshes[0]) == pytest.approx(disc["volume"], rel=1e-5)


@pytest.mark.parametrize("motion", [{"drive": "spin=0:360"}, {"animation": "run"}])
def test_python_saves_a_swept_volume(rig, tmp_path, motion):
    swept = export.build_swept(rig, "bar", tmp_path / "disc.glb", frames=2, max_travel=1, **motion)
    assert swept["volume"] == pytest.approx(pi * 101 * 2, rel=0.01)
    assert (tmp_path / "disc.glb").read_bytes().startswith(b"glTF")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--clearance 0", "above zero"),
        ("--clearance nan", "above zero"),
        ("--frames 9", "single pose"),
        ("--animation run --time 1 --frames 9", "Leave out --time"),
        ("--animation run --frames 1", "from 2 to the limit of 100,000"),
        ("--animation walk", "no clip 'walk'"),
        ("--time 1", "without a clip"),
        ("--swept bra", "Did you mean '#bar'"),
        ("--max-travel 1", "--swept"),
        ("--out a.stl", "--swept"),
        ("--swept bar --max-travel -1", "above zero"),
        ("--swept bar --out a.step", "only ever a mesh"),
    ],
)
def test_bad_input_is_named(rig, words, cause):
    ran = run("clash", rig, *words.split(), "--json")
    assert (ran.code, ran.json["error"]["code"]) == (2, "bad_argument")
    assert cause in ran.json["error"]["message"]
