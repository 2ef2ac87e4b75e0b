"""Where two branches cross, a linkage stops, or carries straight on if it is told to."""

import cmath
from math import atan, cos, degrees, radians, sin, tan

import numpy as np
import pytest
from pytest import approx

from stepmotion.core import UserError
from support.linkages import ORIGIN, X, column, cranks, entry, four_bar, from_file, hinged, scissor, xyz

STRAIGHT = {"changePoints": "straight"}


def locomotive(drawn_at, errors=(0, 0)):
    """Two coupling rods join three wheels, so two loops go flat at once."""
    pin = cmath.rect(20, radians(drawn_at))
    mates = [entry(f"wheel{n}", "frame", f"w{n}", (50 * n, 0, 0)) for n in range(3)]
    for n, error in enumerate(errors):
        mates.append(entry(f"front{n}", f"w{n}", f"rod{n}", xyz(50 * n + pin)))
        mates.append(entry(f"rear{n}", f"rod{n}", f"w{n + 1}", xyz(50 * n + 50 + pin + error)))
    return from_file(mates, **STRAIGHT)


@pytest.mark.parametrize("error", [1e-6, -1e-6, 1e-3j, -1e-3j, 0.007, -0.007])
@pytest.mark.parametrize(("end", "flat"), [(360, 120), (-360, -60)])
def test_a_rounded_parallelogram_stops_where_it_goes_flat(error, end, flat):
    report = cranks(0, 50, error=error).sweep({"c0": (0, end)}, frames=50)
    within = 0.01 + 200 * abs(error)
    assert (report["status"], report["stop"]["changePoint"]) == ("dead_centre", True)
    assert report["stop"]["at"] == approx(flat, abs=within)
    assert report["stop"]["values"]["c1"] == approx(report["stop"]["at"], abs=within)
    assert '"changePoints": "straight"' in report["stop"]["message"]


@pytest.mark.parametrize(("margin", "is_crossing"), [(0.013, True), (0.018, True), (-0.018, True), (0.02, False)])
def test_the_tolerance_is_on_the_margin_of_grashofs_condition(margin, is_crossing):
    stop = four_bar(20, 50 + margin / 2, 20 + margin / 2, 50, drawn_at=60).sweep("crank=0:160", frames=2)["stop"]
    assert bool(stop and stop["changePoint"]) == is_crossing


def test_a_toggle_is_no_change_point_and_is_never_passed():
    report = four_bar().set_change_points("straight").sweep("rocker=0:90")
    assert (report["status"], report["stop"]["changePoint"]) == ("dead_centre", False)


@pytest.mark.parametrize("choice", ["stop", "straight"])
def test_a_real_difference_of_length_is_followed(choice):
    """With a rod 0.1 mm short and a rocker 0.3 mm long it is a crank-rocker, whose rocker comes back."""
    report = four_bar(20, 49.9, 20.3, 50, drawn_at=60).set_change_points(choice).sweep("crank=0:360", frames=2)
    assert (report["status"], report["frames"][1]["values"]["rocker"]) == ("ok", approx(0, abs=1e-6))


@pytest.mark.parametrize("drawn_at", [60, 0, 180, 0.001])
@pytest.mark.parametrize("errors", [(0, 0), (0.002j, -0.001 - 0.001j)])
def test_coupling_rods_carry_straight_on_even_if_they_were_drawn_flat(drawn_at, errors):
    report = locomotive(drawn_at, errors).sweep("wheel0=0:720", frames=25, rate=1)
    assert report["status"] == "ok"
    assert column(report, "values", "wheel2") == approx(np.arange(0, 721, 30), abs=0.2 if any(errors) else 1e-7)
    assert column(report, "rates", "wheel2") == approx(1, abs=0.05 if any(errors) else 1e-7)


def crossed():
    """An antiparallelogram, drawn with its crank at 60°."""
    pin = cmath.rect(20, radians(60))
    mirrored = pin + (50 - pin) * (50 / (50 - pin)).conjugate()
    hinges = ("crank", "frame", "crank", 0), ("knee", "crank", "rod", pin), ("elbow", "rod", "rocker", mirrored)
    return hinged(*hinges, ("rocker", "frame", "rocker", 50)).set_change_points("straight")


def crossed_rocker(crank_deg):
    """Its cranks turn like elliptical gears."""

    def turn(angle_deg):
        turns = round(angle_deg / 360)
        return -360 * turns - 2 * degrees(atan(70 / 30 * tan(radians(angle_deg / 2 - 180 * turns))))

    return turn(crank_deg + 60 - 1e-9) - turn(60)


@pytest.mark.parametrize("stops", [[400], [119.99, 120.01, 200], [120, 130, 300, 310], [120, 120, 100], [300, 290]])
def test_a_crossed_linkage_stays_crossed_wherever_its_moves_end(stops):
    mechanism = crossed()
    for stop in stops:
        assert mechanism.pose({"crank": stop})["values"]["rocker"] == approx(crossed_rocker(stop), abs=1e-4)


def test_rates_go_smoothly_through_a_change_point():
    report = crossed().sweep("crank=119:121", frames=21, rate=1)
    angles, step = np.linspace(119, 121, 21), 0.01
    right = [(crossed_rocker(at + step) - crossed_rocker(at - step)) / (2 * step) for at in angles]
    assert column(report, "rates", "rocker") == approx(right, abs=1e-5)
    assert column(report, "accelerations", "rocker") == approx(np.gradient(right, angles, edge_order=2), abs=1e-5)


def test_a_slider_crank_with_a_rod_as_long_as_its_crank_makes_its_whole_stroke():
    pin = cmath.rect(20, radians(30))
    mechanism = hinged(("crank", "base", "crank", 0), ("knee", "crank", "rod", pin), ("wrist", "rod", "piston", 34.641))
    mechanism.add_mate("slide", "slider", "base", "piston", (ORIGIN, X))
    assert mechanism.sweep("crank=0:360")["stop"]["at"] == approx(60, abs=0.02)
    slides = column(mechanism.set_change_points("straight").sweep("crank=0:360", frames=13), "values", "slide")
    assert slides == approx([40 * cos(radians(30 + at)) - 34.641 for at in range(0, 361, 30)], abs=1e-3)


def test_every_stage_of_a_scissor_passes_upright_at_once():
    upright = 90 - degrees(atan(0.4))
    assert scissor(5).sweep("pivot=0:90")["stop"]["at"] == approx(upright, abs=0.01)
    top = scissor(5, **STRAIGHT).pose({"pivot": 90})["points"]["top"]["position"]
    assert top == approx([0, 5 * abs(100 + 40j) * sin(radians(180 - upright)), 0], abs=1e-6)


@pytest.mark.parametrize("limit", [119.5, 120.2, 125])
def test_limits_hold_on_the_way_over(limit):
    report = cranks(0, 50, error=1e-3j, limits={"c1": [-10, limit]}, **STRAIGHT).sweep("c0=0:360", frames=2)
    assert (report["status"], report["stop"]["values"]["c1"]) == ("limit", approx(limit, abs=1e-6))


@pytest.mark.parametrize("error", [0.002j, -0.002j])
@pytest.mark.parametrize("at", [119.7, 120, 120.3])
def test_a_state_on_the_way_over_keeps_its_branch(at, error):
    state = {"values": cranks(0, 50, error=error, **STRAIGHT).pose({"c0": at})["values"]}
    report = cranks(0, 50, error=error, state=state, **STRAIGHT).pose({"c0": 200})
    assert (report["warnings"], report["values"]["c1"]) == ([], approx(200, abs=0.05))


def test_the_choice_is_saved_and_checked(tmp_path):
    mechanism = four_bar(20, 50, 20, 50, drawn_at=60, path=tmp_path / "rods.step").set_change_points("straight")
    assert '"changePoints": "straight"' in mechanism.save().read_text()
    with pytest.raises(UserError, match=r"Choose from: .*stop.*straight"):
        mechanism.set_change_points("on")
