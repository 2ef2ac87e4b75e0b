"""Closed loops against their closed forms."""

import cmath
from math import atan, cos, degrees, radians, sin, sqrt, tan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx

from stepmotion.core.model.geometry import rotation
from support import linkages
from support.linkages import column, counts, four_bar, meet, slider_crank


def near(value, within=1e-6):
    return approx(value, abs=within, rel=0)


def test_four_bar():
    mechanism = four_bar()
    rocker = column(mechanism.sweep("crank=0:360", frames=5), "values", "rocker")
    assert (counts(mechanism), rocker) == ((-2, 1), near([0, 8.184004, 47.284572, 45.053902, 0]))


@given(st.floats(5, 20), st.floats(0.02, 30), st.floats(0, 360), st.floats(-900, 900), st.integers(2, 5))
@settings(max_examples=12)
def test_a_crank_rocker_keeps_its_branch_whatever_the_frames(crank, spare, drawn_at, turn, frames):
    coupler = 45 + crank - 30 + min(spare, 2 * (30 - crank) - 0.02)  # a small spare passes close to the other branch
    mechanism = four_bar(crank, coupler, drawn_at=drawn_at)
    mechanism.add_point("tip", "rocker", linkages.xyz(meet(cmath.rect(crank, radians(drawn_at)), coupler, 45, 30)))
    report = mechanism.sweep({"crank": (1000, turn)}, frames=frames)
    tips = [meet(cmath.rect(crank, radians(drawn_at + at)), coupler, 45, 30) for at in np.linspace(1000, turn, frames)]
    assert_allclose(column(report, "points", "tip", "position"), [linkages.xyz(tip) for tip in tips], atol=1e-6)


@pytest.mark.parametrize("size", [1e-3, 1e4])
def test_size_makes_no_difference(size):
    mechanism = four_bar(15 * size, 40 * size, 30 * size, 45 * size)
    assert mechanism.pose({"crank": 180})["values"]["rocker"] == near(47.284572)


def test_slider_crank_with_its_rates():
    mechanism = slider_crank()
    assert counts(mechanism) == (-2, 1)
    frame = mechanism.sweep({"crank": (0, degrees(0.4))}, frames=2, rate=degrees(2))["frames"][1]
    found = [frame[key]["slide"] for key in ("values", "rates", "accelerations")]
    assert found == near([-1.849450, -8.289153, 11.324469])
    report = mechanism.sweep("crank=0:360", frames=49)
    angles = np.radians(column(report, "values", "crank") + 90)
    assert report["frames"][48]["values"]["crank"] == 360
    assert column(report, "values", "slide") == near(
        5 * np.cos(angles) + np.sqrt(400 - 25 * np.sin(angles) ** 2) - sqrt(375)
    )


def test_jansen():
    mechanism = linkages.jansen()
    feet = column(mechanism.sweep("crank=0:270", frames=4), "points", "foot", "position")[:, :2]
    right = [(-43.160111, -91.756933), (-7.689066, -90.389351), (-33.729730, -73.517097), (-70.670563, -89.642837)]
    assert (counts(mechanism), feet) == ((-8, 1), near(np.array(right)))


def test_peaucellier():
    mechanism = linkages.peaucellier()
    assert counts(mechanism) == (-8, 1)
    report = mechanism.sweep("crank=0:90", frames=10)
    right = [(52.5, 52.5 * tan(radians(angle / 2)), 0) for angle in range(0, 90, 10)]
    assert column(report, "points", "tip", "position") == near(np.array(right))
    assert (report["status"], report["stop"]["at"]) == ("dead_centre", near(82.819, 0.01))


@pytest.mark.parametrize(("decimals", "within"), [(15, 1e-6), (6, 1e-4)])
def test_bennett_turns_fully_even_when_typed_to_six_decimals(decimals, within):
    mechanism = linkages.bennett(decimals)
    assert counts(mechanism) == (-2, 1)
    assert list(mechanism.pose({"h1": 30})["values"].values()) == near([30, -30, -30, 30], within)
    report = mechanism.sweep("h1=0:360", frames=3)
    assert (report["status"], np.abs(column(report, "values", "h3")[-1])) == ("ok", near(360, within))


def test_a_spoilt_bennett_is_rigid():
    mechanism = linkages.bennett(second_y=51)
    report = mechanism.pose({"h1": 30})
    assert (counts(mechanism), report["solver"]["status"], report["values"]["h1"]) == ((-2, 0), "unreachable", 0)
    assert "rigid" in report["solver"]["stop"]["message"]


def test_sarrus():
    mechanism = linkages.sarrus()
    assert counts(mechanism) == (0, 1)
    top = np.reshape(mechanism.pose({"a_0": 30})["delta"]["o1.6"], (4, 4))
    assert (top[:3, :3], top[:3, 3]) == (near(np.eye(3)), near([0, 0, 29.282032]))
    report = mechanism.sweep("a_0=0:90", frames=4)
    assert (report["status"], report["stop"]["at"]) == ("dead_centre", near(60, 0.01))


def test_cardan():
    mechanism = linkages.cardan()
    report = mechanism.sweep("h1=0:90", frames=3, rate=1)
    assert counts(mechanism) == (-2, 1)
    assert column(report, "values", "h4") == near([0, degrees(atan(cos(radians(30)))), 90])
    assert column(report, "rates", "h4")[::2] == near([0.866025, 1.154701])


def test_stewart():
    mechanism = linkages.stewart()
    mobility = mechanism.mobility()
    assert [mobility[key] for key in ("grubler", "measured", "idleDof")] == [12, 12, 6]
    assert mobility["drivers"] == [f"leg{leg}" for leg in range(6)]
    extensions = [3.288012, 11.212834, 6.565185, 14.078583, 5.955413, 15.631215]
    report = mechanism.pose(dict(zip(mobility["drivers"], extensions, strict=True)))
    assert [report["solver"][key] for key in ("status", "remainingDof", "held", "idleDof")] == ["ok", 6, [], 6]
    assert report["points"]["centre"]["position"] == near([5, 0, 110], 1e-5)
    assert np.reshape(report["delta"]["o1.2"], (4, 4))[:3, :3] == near(rotation((0, 0, 1), 10), 1e-5)


def test_one_leg_of_a_stewart_moves_while_the_others_are_held():
    report = linkages.stewart().pose({"leg2": 5})
    assert report["solver"]["held"] == ["leg0", "leg1", "leg3", "leg4", "leg5"]
    assert [report["values"][f"leg{leg}"] for leg in range(6)] == [0, 0, 5, 0, 0, 0]


def test_a_ball_that_follows_through_whole_turns_stays_within_half_a_turn():
    mechanism = linkages.mechanism_of("base", "shaft")
    mechanism.add_mate("hinge", "revolute", "base", "shaft", ((0, 0, 0), (0, 0, 1)))
    mechanism.add_mate("ball", "spherical", "base", "shaft", (0, 0, 30))
    turns = column(mechanism.sweep("hinge=0:800", frames=9), "values", "ball.rz")
    assert turns == near([(angle + 180) % 360 - 180 for angle in range(0, 900, 100)])


def test_a_loop_that_rides_on_another_joint_moves_with_it():
    mechanism = linkages.hinged(
        ("table", "floor", "frame", -100),
        *[("crank", "frame", "crank", 0), ("knee", "crank", "coupler", 15)],
        *[("elbow", "coupler", "rocker", meet(15, 40, 45, 30)), ("rocker", "frame", "rocker", 45)],
    ).add_point("tip", "rocker", linkages.xyz(meet(15, 40, 45, 30)))
    report = mechanism.pose({"table": 90, "crank": 180})
    assert report["points"]["tip"]["position"] == near(linkages.xyz((meet(-15, 40, 45, 30) + 100) * 1j - 100))


def test_a_rod_of_fixed_length_may_be_a_constraint():
    mechanism = linkages.hinged(("crank", "frame", "crank", 0), ("rocker", "frame", "rocker", 45))
    tip = linkages.xyz(meet(15, 40, 45, 30))
    mechanism.add_constraint("coupler", "distance", "crank", "rocker", (15, 0, 0), child_axis=tip, value=40)
    frame = mechanism.sweep("crank=0:90", frames=2, rate=90)["frames"][1]
    found = [frame[key]["rocker"] for key in ("values", "rates", "accelerations")]
    assert found == near([8.184004, 42.369032, 23.361652])
    assert "leaves out 1 raw constraint" in mechanism.mobility()["notes"][0]


def spatial():
    """A crank and a skew rocker joined by a rod with a ball at one end and a cross at the other, on a turning table."""
    mechanism = linkages.mechanism_of("floor", "table", "crank", "rod", "cross", "rocker", "tag")
    mechanism.add_mate("table", "cylindrical", "floor", "table", ((3, 2, 1), (1, 1, 4)))
    mechanism.add_mate("crank", "revolute", "table", "crank", ((0, 0, 0), (0, 0, 1)))
    mechanism.add_mate("ball", "spherical", "rod", "crank", (12, 0, 0))
    mechanism.add_mate("yaw", "revolute", "rod", "cross", ((50, 20, 30), (0, 0.5, 1)))
    mechanism.add_mate("pitch", "revolute", "cross", "rocker", ((50, 20, 30), (-1, 2, 0)))
    mechanism.add_mate("rocker", "screw", "table", "rocker", ((55, 0, 0), (0.2, 1, 0.1)), pitch=20)
    mechanism.add_mate("tag", "spherical", "rod", "tag", (30, 10, 15))
    mechanism.add_constraint(
        "facing", "angle", "table", "tag", ((0, 0, 0), (0, 0, 1)), child_axis=((0, 0, 0), (1, 0, 1)), value=45
    )
    return mechanism.add_point("tip", "tag", (35, 12, 22))


@pytest.mark.parametrize("acceleration", [0, -35])
def test_rates_are_the_derivatives_of_the_motion(acceleration):
    """Three frames, a moment apart, stand in for the derivatives that the solver finds exactly."""
    speed, moment_s = 40, 2e-3
    ranges = {"crank": 1, "table.turn": 0.7, "table.travel": -0.2, "tag.rx": 0.3, "tag.rz": -0.5}

    def frame_at(time_s):
        at = 70 + speed * time_s + acceleration * time_s**2 / 2
        drive = {name: (0, at * share) for name, share in ranges.items()}
        return mechanism.reset().sweep(drive, frames=2, rate=speed + acceleration * time_s, accel=acceleration)[
            "frames"
        ][1]

    mechanism = spatial()
    before, now, after = map(frame_at, (-moment_s, 0, moment_s))

    def check(read, rate, second):
        a, b, c = (np.array(read(frame)) for frame in (before, now, after))
        assert_allclose(rate, (c - a) / (2 * moment_s), atol=1e-3)
        assert_allclose(second, (a - 2 * b + c) / moment_s**2, atol=1e-3)

    check(
        lambda frame: list(frame["values"].values()), *(list(now[key].values()) for key in ("rates", "accelerations"))
    )
    tip = now["points"]["tip"]
    check(lambda frame: frame["points"]["tip"]["position"], tip["velocity"], tip["acceleration"])
    for body, flow in now["bodies"].items():
        a, b, c = (np.reshape(frame["transforms"][body], (4, 4)) for frame in (before, now, after))
        check(
            lambda frame, body=body: np.reshape(frame["transforms"][body], (4, 4))[:3] @ (20, 0, 0, 1),
            flow["velocity"],
            flow["acceleration"],
        )
        spin = np.degrees((c - a)[:3, :3] @ b[:3, :3].T / (2 * moment_s))[[2, 0, 1], [1, 2, 0]]
        gain = np.subtract(*(frame["bodies"][body]["angularVelocity"] for frame in (after, before))) / (2 * moment_s)
        assert_allclose([flow["angularVelocity"], flow["angularAcceleration"]], [spin, gain], atol=1e-3)


def test_rates_through_a_constraint_between_origins():
    """A trammel: the end of a bar is kept on a fixed line by `concentric`, while its other end slides."""
    mechanism = linkages.mechanism_of("base", "shoe", "bar", "pin")
    mechanism.add_mate("x", "slider", "base", "shoe", ((30, 0, 0), (1, 0, 0)))
    mechanism.add_mate("tilt", "revolute", "shoe", "bar", ((30, 0, 0), (0, 0, 1)))
    mechanism.add_mate("back", "revolute", "bar", "pin", ((0, 40, 0), (0, 0, 1)))
    mechanism.add_constraint("guide", "concentric", "pin", "base", ((0, 40, 0), (0, 1, 0)))
    frame = mechanism.sweep("x=0:10", frames=2, rate=3)["frames"][1]
    angle = np.arcsin(0.8)
    found = [frame[key]["tilt"] for key in ("rates", "accelerations")]
    assert found == near(np.degrees([3 / (50 * cos(angle)), (3 / 50) ** 2 * sin(angle) / cos(angle) ** 3]))
