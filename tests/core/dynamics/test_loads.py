"""Motors, outside loads, what is left open, and what is doubtful."""

import csv
import json
from math import pi, radians, sqrt

import numpy as np
import pytest
from pytest import approx

from stepmotion.core import UserError, loads, open_document, parts
from stepmotion.core.attaching import with_mech
from stepmotion.sidecar.mech.reading import read_mech
from support import linkages
from support.commands import run
from support.linkages import ORIGIN, X, Y, Z, column, entry, from_file
from support.loaded import effort, force, loaded, payload, warned
from support.models import DATA, copy_of, model
from support.timelines import animated, arm, key

CASES = sorted(path.name for path in (DATA / "loads").iterdir())


def lever(*others, **keys):
    """2 kg at 500 mm along X from a hinge about −Y, so that the angle lifts it."""
    hinge = entry("pivot", "base", "lever", ORIGIN, (0, -1, 0))
    return loaded(from_file([hinge]), payload("lever", (500, 0, 0), 2), *others, **keys)


def efforts(document, **options):
    return loads(document, **options)["frames"][0]["effort"]


@pytest.mark.parametrize("case", CASES)
def test_closed_forms(case):
    """Most cases state every mass, so their parts need no shapes."""
    folder = DATA / "loads" / case
    source = folder / "model.step"
    if not source.exists():
        mech = read_mech(source)
        labels = dict.fromkeys(end[1:] for mate in mech.mates for end in (mate.parent, mate.child))
        source = with_mech(linkages.parts(*labels), mech)
    for one in json.loads((folder / "expected.json").read_bytes())["runs"]:
        command, _, *words, _ = one["args"]
        options = {flag[2:]: value for flag, value in zip(words[::2], words[1::2], strict=True)}
        report = {"loads": loads, "parts": parts}[command](source, **options)
        for check in one["expect"]:
            found = report
            for step in check["path"]:
                found = found[step]
            if "tol" in check:
                np.testing.assert_allclose(found, check["value"], rtol=0, atol=check["tol"])
            else:
                assert found == check["value"]


def test_gravity_is_down_by_the_up_axis_unless_it_is_given():
    assert efforts(lever()) == approx({"pivot": 9.81})
    assert efforts(lever(up="-z")) == efforts(lever(), up="-z") == approx({"pivot": -9.81})
    assert efforts(lever(up="y")) == approx({"pivot": 0})
    assert efforts(lever(up="y", gravity=[0, 0, -1.62])) == approx({"pivot": 1.62})


def test_springs_dampers_friction_and_forces_each_add_their_term():
    others = [
        {"kind": "spring", "dof": "pivot", "rate": 0.1, "rest": 90},
        {"kind": "damper", "dof": "pivot", "rate": 0.02},
        {"kind": "friction", "dof": "pivot", "effort": 0.7},
        force("lever", (200, 0, 0), (10, 0, 0)),
    ]
    document, held = lever(*others), 9.81 / 2 - 3 + 2 * sqrt(3) / 2
    for rate in (50, -50):
        assert efforts(document, kinematics="pivot=60", rates={"pivot": rate}) == approx(
            {"pivot": held + 0.02 * rate + 0.7 * np.sign(rate)}
        )
    report = loads(document, kinematics="pivot=60")
    assert (report["motors"]["pivot"]["peak"], list(warned(report))) == (approx(held), ["loads.friction_at_rest"])


def test_a_screw_turns_a_load_into_a_torque_by_its_pitch():
    jack = from_file([entry("lead", "base", "nut", ORIGIN, Z, "screw") | {"pitch": 4}])
    report = loads(loaded(jack, payload("nut", ORIGIN, 100)))
    assert report["frames"][0]["effort"] == approx({"lead.turn": 981 * 0.004 / (2 * pi)})
    assert (report["frames"][0]["reactions"]["lead"]["force"], warned(report)) == (approx([0, 0, 981]), {})
    assert efforts(loaded(jack, payload("nut", ORIGIN, 100)), kinematics="lead.travel=3") == approx(
        {"lead.travel": 981}
    )


def test_a_coupling_with_a_slider_has_one_effort_and_a_held_joint_has_its_own():
    document = loaded(
        arm(couplings=[{"name": "curl", "gears": {"shoulder": 2, "elbow": -0.5}, "limits": [-90, 90]}]),
        effort("shoulder", -3),
        effort("elbow", -4),
    )
    assert efforts(document, kinematics="curl=10") == approx({"curl": 2 * 3 - 0.5 * 4})
    assert "shoulder, elbow are incomplete" in warned(loads(document, kinematics="curl=10"))["loads.incomplete"]
    assert efforts(document, kinematics="elbow=10") == approx({"elbow": 4, "shoulder": 3})


def test_two_motors_on_one_freedom_have_no_known_efforts(tmp_path):
    document = loaded(linkages.gears(), effort("b", 1))
    report = loads(document, drive=["a=0:100", "b=0:-50"], frames=3, csv=tmp_path / "a.csv")
    assert (report["frames"][1]["effort"], report["motors"]["a"]["peak"]) == ({"a": None, "b": None}, None)
    assert "a, b share a freedom" in warned(report)["loads.undetermined"]
    assert {row["a effort (N m)"] for row in csv.DictReader((tmp_path / "a.csv").read_text().splitlines())} == {""}
    with pytest.raises(UserError, match="rate of 'b' is 7, where the joints make it -5"):
        loads(document, rates={"a": 10, "b": 7})


def test_a_pose_that_names_a_follower_gives_it_no_motor_and_a_rate_does():
    document = loaded(linkages.gears(), effort("b", 1))
    report = loads(document, kinematics={"a": 10, "b": -5})
    assert (report["frames"][0]["effort"], "loads.follower" in warned(report)) == (approx({"a": 0.5}), True)
    assert efforts(document, kinematics={"a": 10}, rates={"b": 1}) == approx({"b": -1})


def test_a_loop_that_is_a_hair_out_of_plane_still_has_its_torque_and_its_radial_forces():
    flat, tilted = (
        loads(loaded(linkages.tilted_four_bar(tilt), effort("rocker", 2)), kinematics="crank=70")["frames"][0]
        for tilt in (0, 0.005)
    )
    assert tilted["effort"] == approx(flat["effort"], rel=1e-4)
    assert tilted["reactions"]["knee"]["undetermined"] == ["axial", "moment"]
    assert tilted["reactions"]["knee"]["force"][:2] == approx(flat["reactions"]["knee"]["force"][:2], rel=1e-3)


def test_a_part_that_is_bolted_twice_leaves_only_its_bolts_open():
    bolts = [{"name": name, "kind": "fastened", "parent": "lever", "child": "plate"} for name in ("one", "two")]
    mechanism = from_file([entry("pivot", "base", "lever", ORIGIN, Y), *bolts])
    [frame] = loads(loaded(mechanism, payload("plate", (100, 0, 0), 1)))["frames"]
    assert frame["effort"] == approx({"pivot": -0.981})
    assert [len(one["undetermined"]) for one in frame["reactions"].values()] == [0, 3, 3]


def test_what_is_undetermined_is_no_number_in_the_text_or_the_table(tmp_path):
    door = DATA / "loads/door-on-two-hinges/model.step"
    ran = run("loads", door, "--csv", tmp_path / "a.csv")
    assert "lower  (?, ?, ?)  (?, ?, 0)    undetermined: radial, axial, moment" in ran.out
    [row] = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert (row["lower force x (N), undetermined"], float(row["lower effort (N m)"])) == ("", approx(0, abs=1e-9))
    assert "at least 0 N" in run("loads", door, "--drive", "lower=0:90", "--frames", 3).out


def test_the_determined_part_of_an_open_force_is_its_least_size():
    report = loads(DATA / "loads/slider-crank/model.step", kinematics="crank=90")
    assert report["joints"]["stroke"] == {
        "peakForce": approx(62.8970902),
        "undetermined": ["radial", "moment"],
        "incomplete": False,
    }


@pytest.mark.parametrize(("slide", "is_near"), [(0, False), (4, False), (5.55, True), (5.634, True)])
def test_a_dead_centre_is_warned_of_when_it_is_near(slide, is_near):
    document = loaded(linkages.slider_crank(), effort("crank", 1))
    assert ("loads.dead_centre" in warned(loads(document, kinematics={"slide": slide}))) == is_near
    assert warned(loads(document, drive="crank=0:360", frames=37)) == {}


def test_on_a_dead_centre_there_is_no_effort_and_no_speed():
    document = loaded(linkages.slider_crank(drawn_at=0), effort("crank", 1))
    report = loads(document, kinematics="slide=0")
    assert (report["frames"][0]["effort"], list(warned(report))) == ({"slide": None}, ["loads.dead_centre"])
    with pytest.raises(UserError, match="dead centre"):
        loads(document, rates={"slide": -1})


def test_a_frame_on_a_change_point_has_no_effort_and_leaves_the_peak_to_the_others():
    rods = linkages.cranks(0, 50, drawn_at=90, changePoints="straight")
    report = loads(loaded(rods, payload("plate", (25, 20, 0), 1), gravity=[0, -10, 0]), drive="c0=0:360", frames=9)
    assert (report["frames"][2]["effort"], list(warned(report))) == ({"c0": None}, ["loads.dead_centre"])
    assert report["motors"]["c0"]["peak"] == approx(0.2 / sqrt(2))


def test_an_idle_freedom_is_warned_of_only_when_it_is_loaded():
    mechanism = from_file(
        [
            entry("crank", "frame", "crank", ORIGIN),
            entry("near", "crank", "rod", (0, 20, 0), Z, "spherical"),
            entry("far", "rod", "rocker", (100, 20, 0), Z, "spherical"),
            entry("rocker", "frame", "rocker", (100, -20, 0)),
        ]
    )
    on_axis, off_axis = (loads(loaded(mechanism, payload("rod", (50, y, 0), 1), effort("rocker", 1))) for y in (20, 50))
    assert (on_axis["frames"][0]["effort"], warned(on_axis)) == (approx({"crank": -0.5}), {})
    assert "idle freedom of near, far is loaded" in warned(off_axis)["loads.idle"]


def test_a_load_that_is_skipped_is_said_once():
    report = loads(lever(effort("pivto", 1)))
    assert [one["subject"] for one in report["warnings"] if one["code"] == "missing_dof"] == ["load1"]


def test_a_piece_that_nothing_holds_is_named():
    mates = [entry("pivot", "base", "lever", ORIGIN), entry("lost", "raft", "mast", ORIGIN, X)]
    assert "the raft" in warned(loads(loaded(from_file(mates), payload("mast", ORIGIN, 1))))["loads.idle"]


def test_a_timeline_gives_the_peak_and_the_rms_of_its_ease():
    """The smooth ease peaks at 10/√3 times the way over the time squared, and its mean square is 120/7."""
    document = animated(linkages.Mechanism(lever(gravity=[0, 0, 0])), key(0, pivot=0), key(2, pivot=90))
    report, scale = loads(document, animation="run", frames=401), 0.5 * radians(90) / 4
    motor = report["motors"]["pivot"]
    assert (motor["peak"], motor["rms"]) == approx((scale * 10 / sqrt(3), scale * sqrt(120 / 7)), rel=1e-4)
    assert (motor["peakRate"], warned(report)) == (approx(45 * 15 / 8), {})
    power = column(report, "effort", "pivot") * np.radians(column(report, "rates", "pivot"))
    assert motor["peakPower"] == approx(np.abs(power).max())


def test_a_timeline_through_a_loop_agrees_with_its_own_instants():
    base = linkages.Mechanism(loaded(linkages.four_bar(), payload("coupler", (30, 20, 0), 3), gravity=[0, -9.81, 0]))
    document = animated(base, key(0, crank=0), key(0.5, crank=300))
    frame = loads(document, animation="run", frames=8)["frames"][2]
    pose, rates, accels = ({"crank": frame[kind]["crank"]} for kind in ("values", "rates", "accelerations"))
    assert frame["effort"] == approx(efforts(document, kinematics=pose, rates=rates, accels=accels))


@pytest.mark.parametrize("ease", ["linear", "hold"])
def test_a_key_that_no_effort_could_follow_is_warned_of(ease):
    document = animated(linkages.Mechanism(lever()), key(0, pivot=0), key(1, ease, pivot=40), key(2, pivot=0))
    assert "pivot changes at once at 1 s" in warned(loads(document, animation="run", frames=5))["loads.jolt"]


def test_a_motion_that_stops_early_exits_with_1_and_keeps_its_frames():
    engine = DATA / "loads/slider-crank/model.step"
    ran = run("loads", engine, "--kinematics", "crank=90", "--drive", "stroke=-30:20", "--frames", 11, "--json")
    assert (ran.code, ran.json["status"], 5 <= len(ran.json["frames"]) <= 7) == (1, "dead_centre", True)
    assert run("loads", engine, "--kinematics", "stroke=20").code == 1


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--rates", "crnk=1"], "Did you mean 'crank'"),
        (["--rates", "crank=fast"], "finite number"),
        (["--rates", "90"], "names no joint"),
        (["--drive", "crank=0:90", "--rates", "crank=1"], "for one instant"),
        (["--drive", "crank=0:90", "--duration", "0"], "duration"),
        (["--drive", "crank=0:90", "--frames", "1"], "number of frames"),
        (["--frames", "5"], "needs a motion"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused(words, said):
    ran = run("loads", DATA / "loads/slider-crank/model.step", *words)
    assert (ran.code, said in ran.err) == (2, True)


def test_a_script_is_refused_since_it_has_no_joint_values(tmp_path):
    with open_document(model("arm")) as document:
        ran = run("loads", copy_of("arm", tmp_path), "--animation", next(iter(document.clips)), "--json")
    assert (ran.code, ran.json["error"]["code"]) == (2, "loads.no_joint_values")
