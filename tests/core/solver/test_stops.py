"""Limits, dead centres, drivers that disagree, and linkages that do not assemble."""

from math import sqrt

import numpy as np
import pytest
from pytest import approx

from stepmotion.core import UserError
from support import linkages
from support.linkages import ORIGIN, X, Z, column, four_bar, mechanism_of, slider_crank

STROKE = 25 - sqrt(375)


def hinge(limits):
    return mechanism_of("base", "arm").add_mate("pin", "revolute", "base", "arm", (ORIGIN, Z), limits=limits)


def test_a_sweep_ends_on_a_stop_and_a_pose_is_rolled_back():
    report = hinge((-45, 45)).sweep("pin=0:90", frames=19)
    assert [report[key] for key in ("status", "completed", "frameCount")] == ["limit", False, 10]
    assert [report["stop"][key] for key in ("dof", "at", "joints")] == ["pin", 45, ["pin"]]
    refused = hinge((-45, 45)).pose({"pin": 60})
    assert (refused["solver"]["status"], refused["values"], refused["delta"]["o1.2"][0]) == ("limit", {"pin": 0}, 1)
    assert hinge((-45, 45)).pose({"pin": 45})["values"] == {"pin": 45}


def test_a_sweep_that_cannot_reach_its_first_frame_has_none():
    report = hinge((-45, 45)).sweep("pin=50:0", rate=1)
    assert (report["status"], report["frames"], report["stop"]["values"]) == ("limit", [], {"pin": 45})


@pytest.mark.parametrize(("target", "status"), [(5, "ok"), (15, "ok"), (-1, "limit"), (21, "limit")])
def test_a_dof_written_outside_its_limits_may_move_towards_them(target, status):
    assert hinge((10, 20)).pose({"pin": target})["solver"]["status"] == status


@pytest.mark.parametrize("frames", [2, 7, 100])
@pytest.mark.parametrize("limit", [2, STROKE - 1e-4])
def test_a_follower_stops_its_driver_even_between_two_steps(limit, frames):
    report = slider_crank(limits=(-10, limit)).sweep("crank=0:-360", frames=frames)
    stop = report["stop"]
    assert (report["status"], stop["dof"], stop["values"]["slide"]) == ("limit", "slide", approx(limit, abs=1e-7))
    assert -90 < stop["at"] == stop["values"]["crank"]
    assert "crank = " in stop["message"]


def test_a_follower_may_just_touch_its_limits():
    mechanism = slider_crank(limits=(STROKE - 10, STROKE))
    assert mechanism.sweep("crank=0:720", frames=4)["status"] == "ok"


def test_a_follower_on_its_stop_can_leave_it_but_go_no_further():
    mechanism = slider_crank(limits=(-10, 2))
    at = mechanism.sweep("crank=0:-90")["stop"]["at"]
    assert mechanism.pose({"crank": at - 1e-3})["solver"]["status"] == "limit"
    assert mechanism.pose({"crank": 0})["values"]["slide"] == approx(0, abs=1e-9)


def test_a_geared_follower_stops_its_driver():
    report = linkages.gears().set_limits("b", (-30, 30)).sweep("a=0:1000", frames=2)
    assert (report["stop"]["dof"], report["stop"]["at"]) == ("b", approx(60, abs=1e-7))


def test_a_dead_centre_belongs_to_the_driver():
    mechanism = slider_crank()
    report = mechanism.sweep("slide=0:8", frames=17)
    stop = report["stop"]
    assert (report["status"], report["frameCount"], stop["at"]) == ("dead_centre", 12, approx(STROKE, abs=0.002))
    assert (stop["dof"], stop["joints"]) == ("slide", ["crank", "knee", "wrist"])
    assert "slide = 5.635" in stop["message"] and "Drive crank" in stop["message"]
    assert mechanism.reset().sweep("crank=0:-180", frames=3)["status"] == "ok"


def test_it_backs_out_of_a_dead_centre_the_way_that_it_came_however_often_it_is_pushed():
    mechanism = slider_crank()
    for _ in range(8):
        assert mechanism.sweep({"slide": (mechanism.pose()["values"]["slide"], 8)}, frames=2)["status"] == "dead_centre"
    assert mechanism.pose({"slide": 0})["values"]["crank"] == approx(0, abs=1e-6)


@pytest.mark.parametrize("target", [-1, 1])
def test_drawn_on_a_dead_centre_the_slide_cannot_start(target):
    solver = slider_crank(drawn_at=0).pose({"slide": target})["solver"]
    assert (solver["status"], solver["stop"]["at"], solver["held"]) == ("dead_centre", 0, [])


@pytest.mark.parametrize("frames", [8, 13])
def test_a_branch_point_is_never_crossed(frames):
    report = four_bar(20, 50, 20, 50, drawn_at=60).sweep("crank=0:360", frames=frames)
    assert (report["status"], report["stop"]["at"]) == ("dead_centre", approx(120, abs=0.01))
    assert column(report, "values", "rocker") == approx(column(report, "values", "crank"), abs=1e-6)


def test_a_parallelogram_drawn_flat_is_singular():
    mechanism = four_bar(20, 50, 20, 50)
    mobility = mechanism.mobility()
    assert (mobility["measured"], mobility["drivers"]) == (2, ["crank"])
    assert "after a small move the mobility is 1" in mobility["notes"][1]
    assert mechanism.pose({"crank": 10})["solver"]["status"] == "dead_centre"


def test_three_hinges_in_a_line_are_only_shaky():
    mechanism = linkages.hinged(("a", "base", "left", 0), ("b", "left", "right", 10), ("c", "base", "right", 30))
    mobility = mechanism.mobility()
    assert (mobility["measured"], mobility["drivers"]) == (1, [])
    assert mechanism.pose({"a": 10})["solver"]["status"] == "unreachable"


@pytest.mark.parametrize(("rocker", "status", "crank"), [(8.184004, "ok", 90), (20, "unreachable", 0)])
def test_more_drivers_than_freedoms_must_agree(rocker, status, crank):
    report = four_bar().pose({"crank": 90, "rocker": rocker})
    assert (report["solver"]["status"], report["values"]["crank"]) == (status, crank)


def test_a_sweep_of_too_many_drivers_must_agree_all_the_way():
    assert linkages.gears().sweep(["a=0:90", "b=0:-45"])["status"] == "ok"
    report = linkages.gears().sweep(["a=0:90", "b=0:45"])
    assert (report["status"], report["frameCount"], report["stop"]["at"]) == ("unreachable", 1, approx(0, abs=1e-3))
    assert "disagree" in report["stop"]["message"]


def test_every_value_of_a_pose_names_its_branch():
    beyond = slider_crank().pose({"crank": -150})["values"]
    assert slider_crank().pose(beyond)["values"] == beyond
    assert slider_crank().pose({"slide": beyond["slide"]})["values"]["crank"] > -90


def test_the_first_of_several_groups_to_stop_stops_them_all():
    mechanism = linkages.hinged(*((name, "base", name.upper(), 0) for name in "abcde"))
    mechanism.add_coupling("ab", "ratio", "a", "b", ratio=2).add_coupling("cd", "ratio", "c", "d", ratio=3)
    mechanism.set_limits("b", (-1, 100)).set_limits("d", (-1, 90)).set_limits("e", (-1, 40))
    stop = mechanism.sweep(["a=0:100", "c=0:100", "e=0:100"], frames=2)["stop"]
    assert (stop["dof"], list(stop["values"].values())) == ("d", approx([30, 60, 30, 90, 30], abs=1e-6))


def test_a_loop_that_cannot_close_moves_nothing():
    mechanism = linkages.hinged(("a", "base", "left", 0), ("b", "base", "right", 100))
    mechanism.add_mate("tip", "revolute", "left", "right", ((10, 0, 0), Z), child_axis=((90, 0, 0), Z))
    report = mechanism.pose({"a": 5})
    assert (report["solver"]["status"], mechanism.mobility()["status"]) == ("not_assembled", "not_assembled")
    assert "the loop through 'tip' misses by 80 mm" in report["solver"]["stop"]["message"]
    assert np.array_equal(np.reshape(list(report["delta"].values()), (3, 4, 4)), [np.eye(4)] * 3)
    assert mechanism.sweep("a=0:5")["frameCount"] == 0
    with pytest.raises(UserError, match="does not assemble"):
        mechanism.document.frame({"a": 5})


def test_a_constraint_that_cannot_hold_is_named():
    mechanism = hinge(None).add_constraint("far", "distance", "base", "arm", ORIGIN, child_axis=X, value=4)
    assert "the constraint 'far' misses by 3 mm" in mechanism.mobility()["notes"][0]


def test_a_move_of_millions_of_turns_is_refused_at_once_unless_it_is_linear():
    with pytest.raises(UserError, match="limit of 100,000 solver steps"):
        four_bar().pose({"crank": 1e9})
    assert linkages.gears().pose({"a": 1e9})["values"]["b"] == approx(-5e8, rel=1e-14)
