"""Loops with equations to spare, whose sizes do not quite agree."""

import re
from math import radians, sin

import pytest
from pytest import approx

from support import linkages
from support.linkages import ORIGIN, column, cranks, entry, from_file, hinged, tilted_four_bar

PIVOTS = (0, 50, 20 + 30j)


def miss_mm(text):
    return float(re.search(r"misses by [a-z ]+([0-9.]+) mm", text)[1])


def skew_slider_crank(skew_deg):
    mechanism = hinged(("crank", "base", "crank", 0), ("knee", "crank", "rod", 5j), ("wrist", "rod", "piston", 20))
    return mechanism.add_mate("slide", "slider", "base", "piston", ((20, 0, 0), (1, 0, sin(radians(skew_deg)))))


def door(offset_mm):
    return from_file([entry("low", "frame", "door", ORIGIN), entry("high", "frame", "door", (offset_mm, 0, 500))])


@pytest.mark.parametrize("error", [0.001, 0.01, 0.01j, -0.007 + 0.007j])
def test_three_cranks_turn_with_a_pin_off_by_what_cad_files_are(error):
    mechanism = cranks(*PIVOTS, error=error)
    report, mobility = mechanism.sweep("c0=0:360", frames=13, rate=1), mechanism.mobility()
    assert (report["status"], report["warnings"], mobility["measured"], mobility["drivers"]) == ("ok", [], 1, ["c0"])
    assert column(report, "values", "c2") == approx(column(report, "values", "c0"), abs=0.1)
    assert column(report, "rates", "c2") == approx(1, abs=0.01)
    (note,) = report["notes"]
    assert abs(error) / 2 < miss_mm(note) < 2 * abs(error)
    assert note in mobility["notes"] and mechanism.pose()["solver"]["notes"] == [note]
    assert [(issue.severity, issue.code) for issue in mechanism.document.issues] == [("note", "loop_rounded")]


def test_an_exact_linkage_has_no_note():
    assert cranks(*PIVOTS).sweep("c0=0:360")["notes"] == []


@pytest.mark.parametrize("size", [0.01, 1, 200])
@pytest.mark.parametrize("hinge", ["crank", "elbow"])
def test_an_axis_off_by_a_hundredth_of_a_degree_changes_nothing(hinge, size):
    report = tilted_four_bar(0.01, hinge, size).sweep("crank=0:360", frames=5)
    assert column(report, "values", "rocker") == approx([0, 8.184004, 47.284572, 45.053902, 0], abs=1e-4)
    assert f"'{hinge}' is 0.01° from parallel" in report["notes"][0]


@pytest.mark.parametrize(
    ("build", "driver"),
    [(lambda: linkages.bennett(3), "h1"), (lambda: door(0.01), "low"), (lambda: skew_slider_crank(0.01), "crank")],
)
def test_other_loops_that_are_rounded_turn_right_round(build, driver):
    report = build().sweep({driver: (0, 360)}, frames=3)
    assert (report["status"], miss_mm(report["notes"][0]) <= 0.02) == ("ok", True)


@pytest.mark.parametrize(
    ("build", "driver", "least_mm", "most_mm", "advice"),
    [
        (lambda: cranks(*PIVOTS, error=0.04), "c0", 0.02, 0.08, "'p2' would free it if it could slide across"),
        (lambda: cranks(*PIVOTS, error=0.5), "c0", 0.25, 1, "'p2' would free it if it could slide across"),
        (lambda: door(0.5), "low", 0.9, 1.1, "'high' would free it if it could slide across"),
        (lambda: skew_slider_crank(2), "crank", 0.1, 0.35, "'wrist' would free it if it could slide along"),
        (
            lambda: tilted_four_bar(0.5),
            "crank",
            0.2,
            1,
            "'elbow' is 0.5° from parallel.*'elbow' would if it could tilt",
        ),
    ],
)
def test_a_larger_miss_names_the_joints_the_amount_and_a_hinge(build, driver, least_mm, most_mm, advice):
    report = build().sweep({driver: (0, 360)})
    stop, (warning,) = report["stop"], report["warnings"]
    assert (report["status"], warning["code"], driver in stop["joints"]) == ("unreachable", "loop_jams", True)
    for text in (stop["message"], build().mobility()["notes"][0]):
        assert least_mm < miss_mm(text) < most_mm
        assert f"The loop of {', '.join(stop['joints'])} " in text and re.search(advice, text)


def test_the_advice_works():
    mates = [entry("crank", "base", "crank", ORIGIN), entry("knee", "crank", "rod", (0, 5, 0))]
    mates.append(entry("wrist", "rod", "piston", (20, 0, 0), kind="cylindrical"))
    mates.append(entry("slide", "base", "piston", (20, 0, 0), (1, 0, sin(radians(2))), "slider"))
    report = from_file(mates).sweep("crank=0:360", frames=3)
    assert (report["status"], report["notes"], report["warnings"]) == ("ok", [], [])


def test_a_miss_beyond_the_limits_is_no_jam():
    mechanism = cranks(*PIVOTS, error=0.04, limits={"c0": [-10, 10]})
    assert [issue.code for issue in mechanism.document.issues if issue.code == "loop_jams"] == []
    assert mechanism.sweep("c0=-10:10")["status"] == "ok"


def test_a_frame_that_is_meant_to_be_rigid_draws_no_warning():
    mechanism = hinged(("a", "base", "left", 0), ("b", "left", "right", 10 + 10j), ("c", "base", "right", 30))
    assert (mechanism.mobility()["warnings"], mechanism.pose({"a": 0.01})["solver"]["status"]) == ([], "unreachable")


def test_a_rounded_loop_keeps_its_other_freedoms_and_takes_drivers_that_agree():
    mates = [entry("low", "frame", "door", ORIGIN, kind="cylindrical")]
    mechanism = from_file([*mates, entry("high", "frame", "door", (0.005, 0, 500), kind="cylindrical")])
    assert mechanism.mobility()["drivers"] == ["low.turn", "low.travel"]
    assert mechanism.pose({"low.turn": 170, "low.travel": 3})["values"]["high.travel"] == approx(3)
    assert cranks(*PIVOTS, error=0.002).pose({"c0": 200, "c1": 200})["solver"]["status"] == "ok"
    assert cranks(*PIVOTS, error=0.002).pose({"c0": 200, "c1": 201})["solver"]["status"] == "unreachable"


def test_gears_may_keep_a_rounded_parallelogram_in_step():
    mechanism = cranks(0, 50, error=0.003).add_coupling("belt", "belt", "c0", "c1", radii=(5, 5))
    report = mechanism.sweep("c0=0:360", frames=3)
    assert (report["status"], report["frames"][-1]["values"]["c1"]) == ("ok", approx(360, abs=0.01))


def test_the_pose_of_a_rounded_loop_is_restored_to_the_last_digit():
    mechanism = cranks(*PIVOTS, error=0.005)
    values = mechanism.pose({"c0": 200})["values"]
    again = cranks(*PIVOTS, error=0.005, state={"values": values}).pose()
    assert (again["values"], again["warnings"]) == (values, [])
