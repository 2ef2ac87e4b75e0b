"""How far each slider can go."""

import json
import shutil
from math import acos, degrees

import pytest

from stepmotion import core
from support.clashes import cube_at, rigged
from support.commands import run
from support.linkages import FOUR_BAR, ORIGIN, X, entry, meet, xyz
from support.models import DATA, model
from support.solids import box

SLIDE = [entry("x", "wall", "block", ORIGIN, X, "slider")]
WALLS = {"wall": box((50, -5, -5), (50.01, 5, 5)), "block": cube_at(ORIGIN, 2), "back": box((-40, -5, -5), (-20, 5, 5))}


def ends(report, dof):
    found = report["ranges"][dof]
    return [found["low"], found["high"]], [found[key] and found[key]["kind"] for key in ("lowStop", "highStop")]


@pytest.mark.parametrize(("clearance", "free"), [(None, [-19, 49]), (2.5, [-16.5, 46.5])])
def test_a_slide_stops_at_a_foil_and_both_ends_are_free(tmp_path, clearance, free):
    document = rigged(tmp_path, WALLS, SLIDE)
    report = core.range(document, clearance=clearance)
    values, kinds = ends(report, "x")
    assert (values, kinds) == (pytest.approx(free, abs=0.003), ["contact", "contact"])
    assert report["ranges"]["x"]["highStop"] == {"kind": "contact", "a": "#wall", "b": "#block"}
    for value in values:
        found = core.clash(document, kinematics={"x": value}, clearance=clearance)["interference"]
        assert (found["clearance"] or found)["clear"]


def test_a_pair_that_overlaps_at_the_start_stops_nothing_and_is_named(tmp_path):
    report = core.range(rigged(tmp_path, WALLS, SLIDE), kinematics={"x": -30})
    assert ends(report, "x") == ([None, pytest.approx(49, abs=0.003)], [None, "contact"])
    assert [(one["code"], "block and back" in one["message"]) for one in report["warnings"]] == [
        ("range.at_start", True)
    ]


def test_a_screw_is_followed_past_its_first_turn(tmp_path):
    screw = entry("nut", "wall", "block", ORIGIN, X, "screw") | {"pitch": 10}
    report = core.range(rigged(tmp_path, WALLS, [screw]))
    assert ends(report, next(iter(report["ranges"])))[0] == pytest.approx([-19 * 36, 49 * 36], abs=0.1)


def test_a_rocker_stops_at_its_dead_centres_and_its_crank_turns_right_round(tmp_path):
    points = 0, 15, meet(15, 40, 45, 30), 45
    mates = [entry(*hinge, xyz(complex(at))) for hinge, at in zip(FOUR_BAR, points, strict=True)]
    solids = {name: cube_at((0, 0, 10 * n), 2) for n, name in enumerate(("frame", "crank", "rod", "rocker"))}
    report = core.range(rigged(tmp_path, solids, mates), dof=["crank", "rocker"])
    (low, high), kinds = ends(report, "rocker")
    toggles = [degrees(acos((45**2 + 30**2 - reach**2) / (2 * 45 * 30))) for reach in (55, 25)]
    assert (high - low, kinds) == (pytest.approx(toggles[0] - toggles[1], abs=0.01), ["dead_centre"] * 2)
    assert ends(report, "crank") == ([None, None], [None, None])


def test_saved_ranges_are_limits(tmp_path):
    path = shutil.copytree(DATA / "mechanisms/arm-hits-post", tmp_path / "model") / "arm_post.step"
    core.Mechanism(core.open_document(path)).add_pose("past", {"pin": 90}).save()
    ran = run("range", path, "--save")
    assert "go past the new limits: 'past'" in ran.out
    assert ran.out.splitlines()[0] == "pin: -318.6° (arm and post meet) to 20.95° (arm and post meet)"
    limits = json.loads(path.with_name("arm_post.step.mech.json").read_bytes())["limits"]
    assert limits == {"pin": pytest.approx([41.376 - 360, 20.951], abs=0.003)}
    assert ends(core.range(path), "pin") == (limits["pin"], ["limit", "limit"])


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [("--dof swnig", "unknown_dof", "Did you mean 'swing'"), ("--clearance -1", "bad_argument", "above zero")],
)
def test_bad_input_is_named(words, code, cause):
    ran = run("range", model("hinge"), *words.split(), "--json")
    assert (ran.code, ran.json["error"]["code"], cause in ran.json["error"]["message"]) == (2, code, True)
