"""Interference in STEP files, where the kernel has the last word."""

from math import pi

import numpy as np
import psutil
import pytest

from stepmotion.base.progress import Cancelled, Progress
from stepmotion.core import clash, open_document
from stepmotion.core.checks.clash.frames import through_clip
from stepmotion.core.checks.clash.live import LiveChecker
from stepmotion.core.checks.clash.running import find_interference
from support.clashes import check, move, moved, ranges, round_body
from support.made_steps import Step, mate, write_sidecar
from support.models import clip_script, model

ASKEW = (0.99, 0.07, 0)  # so that the facets of a pin and its bore do not line up
SLIDE = "m.get('cube').translate([0, 0, -4 * t]);"


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """Stations 100 mm apart. The three boxes of the last but one are in two groups that a mate joins."""
    step = Step()
    root, frame, door = (step.product(name) for name in ("bench", "frame", "door"))
    bush, cube = step.product("bush", round_body(step, 8, 10, bore=5)), step.product("box", step.box())
    pins = {"snug": 5, "press": 5.002, "loose": 4.9, "axle": 6}
    for index, (name, radius) in enumerate(pins.items()):
        step.place(bush, root, f"{name}_bush", at=(100 * index, 0, 0))
        step.place(step.product(name, round_body(step, radius, 14)), root, name, at=(100 * index, 0, -2), x=ASKEW)
    step.place(cube, root, "block", at=(400, 0, 0))
    step.place(cube, root, "cube", at=(405, 5, 18))
    step.place(cube, root, "mirrored", transform=step.operator(at=(402, -7, -6), x=(-1, 0, 0)))
    step.place(step.product("skin", step.sheet((3, 3))), root, "skin", at=(398, 6, 1))
    step.place(cube, frame, "hinge", at=(500, 0, 0))
    step.place(cube, frame, "stop", at=(500, 30, 0))
    step.place(cube, door, "leaf", at=(500, 8, 0))
    step.place(frame, root, "frame")
    step.place(door, root, "door")
    path = step.write(tmp_path_factory.mktemp("bench") / "bench.step")
    mates = [
        mate("spin", "o1.7", "o1.8", origin=(300, 0, 0)),
        mate("open", "o1.13", "o1.14", "slider", towards=(0, 1, 0)),
    ]
    write_sidecar(path, kinematics={"mates": mates}, animation={"language": "javascript", "source": clip_script(SLIDE)})
    with open_document(path) as document:
        yield document


@pytest.fixture(scope="module")
def at_rest(bench):
    return clash(bench, volumes=True, clearance=0.5, include_jointed=True)["interference"]


def test_volumes_are_exact_for_solids_and_always_graded(at_rest):
    found = {(pair["a"], pair["b"]): pair["ranges"][0] for pair in at_rest["pairs"]}
    assert {ends: (one["volume"], one["volumeGrade"]) for ends, one in found.items()} == {
        ("#press_bush", "#press"): (pytest.approx(10 * pi * (5.002**2 - 25)), "exact"),
        ("#axle_bush", "#axle"): (pytest.approx(10 * pi * 11), "exact"),
        ("#block", "#mirrored"): (pytest.approx(2 * 3 * 4), "exact"),
        ("#block", "#skin"): (0, "mesh"),
        ("#hinge", "#leaf"): (pytest.approx(200), "exact"),
    }
    assert at_rest["evidence"]["undecided"] == []


def test_gaps_are_measured_on_the_exact_solids(at_rest):
    assert [(one["b"], one["distance"], one["distanceGrade"]) for one in at_rest["clearance"]["pairs"]] == [
        ("#snug", 0, "exact"),
        ("#loose", pytest.approx(0.1), "exact"),
    ]


def test_a_mate_of_groups_excuses_only_what_overlaps_as_assembled(bench):
    apart = {name: move((0, 0, 50)) for name in ("snug", "press", "mirrored", "skin")}
    found = check(bench, *(moved(bench, door=move((0, y, 0)), **apart) for y in (0, -5, 15)))
    assert ranges(found) == {("#stop", "#leaf"): [[2, 2]]}
    assert "Skipped 2 jointed pairs that overlap as written." in found.findings.evidence


def test_a_stretched_pin_has_an_exact_volume_too(bench):
    into_the_block = move((405, 5, 0)) @ np.diag([0.8, 0.4, 1, 1])
    found = check(bench, moved(bench, snug=into_the_block), volumes=True)
    assert [(one.volume_mm3, one.grade) for one in found.clashes[1, 8]] == [(pytest.approx(pi * 4 * 2 * 10), "exact")]


def test_findings_of_a_clip_say_where_to_look(bench):
    found = find_interference(bench, through_clip(bench, bench.clip("run"), frames=9))
    (finding,) = [one for one in found.findings if one.issue.place.parts == ("o1.9", "o1.10")]
    assert (finding.issue.place.clip, finding.issue.place.time_s, finding.spans_s) == ("run", 3, ((2.5, 4),))
    assert finding.pairs == ((8, 9),)
    assert found.findings.summary.startswith(
        "Tested 15 parts in 9 frames from 0 to 4 s of the clip 'run'; nothing is claimed"
    )


def test_a_live_check_skips_shallow_overlaps_joints_and_what_is_on_one_body(bench):
    live = LiveChecker(bench)
    assert live(bench.frame()) == []
    assert live(moved(bench, snug=move((0, 0, 1), 3), press=move((0, 0, 1)))) == []
    assert live(bench.frame({"open": 15, "spin": 9}, "run", 3)) == [(8, 9), (13, 14)]
    assert LiveChecker(bench, include_jointed=True)(bench.frame()) == [(6, 7), (12, 14)]


def test_cancelling_kills_the_worker_in_the_middle_of_its_work(bench):
    before = set(psutil.Process().children())

    class UntilAWorkerStarts(Progress):
        @property
        def cancelled(self):
            return bool(set(psutil.Process().children()) - before)

    with pytest.raises(Cancelled):
        clash(bench, progress=UntilAWorkerStarts())
    assert set(psutil.Process().children()) <= before


def test_the_gearbox_runs_clear_though_its_teeth_mesh():
    found = clash(model("gearbox"), animation="mesh", include_jointed=True)["interference"]
    assert (found["pairs"], found["evidence"]["undecided"], found["evidence"]["frameCount"]) == ([], [], 61)


def test_a_sun_turned_alone_runs_into_each_planet():
    with open_document(model("gearbox")) as gearbox:
        pairs = LiveChecker(gearbox)(gearbox.frame({"sun": 6}))
        assert [[gearbox.leaves[leaf].name for leaf in pair] for pair in pairs] == [
            ["sun", f"planet_{key}"] for key in "abc"
        ]


def test_a_bent_tube_is_named_as_not_tested():
    with open_document(model("tendon")) as tendon:
        clip = next(iter(tendon.clips))
        (leaf,) = tendon.frame(None, clip, 1).shapes
        evidence = clash(tendon, animation=clip, time=1)["interference"]["evidence"]
        assert evidence["notTested"] == [{"part": f"#{tendon.leaves[leaf].label}", "reason": "deformed"}]
        assert tendon.leaves[leaf].name in evidence["text"]
