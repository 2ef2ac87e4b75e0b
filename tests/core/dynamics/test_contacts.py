"""The forces of teeth and cams on their bearings, against the textbook."""

from math import atan, cos, radians, sin, tan

import numpy as np
import pytest
from pytest import approx

from stepmotion.core import Mechanism, loads
from stepmotion.core.model.geometry import identities, rotation
from support import linkages
from support.gear_trains import mesh, planetary
from support.linkages import ORIGIN, X, Y, Z, entry, from_file
from support.loaded import effort, loaded, warned
from support.made_assemblies import assembly_of, rod

TAN = tan(radians(20))


def instant(document, **options):
    report = loads(document, **options)
    return report["frames"][0], warned(report)


def pair(coupling, at=(80, 0, 0), direction=Z):
    return from_file([entry("a", "frame", "a", ORIGIN), entry("b", "frame", "b", at, direction)], couplings=[coupling])


@pytest.mark.parametrize("torque", [6, -6])
@pytest.mark.parametrize("is_swapped", [False, True])
def test_spur_teeth_push_along_the_line_of_action_and_always_apart(torque, is_swapped):
    coupling = mesh("b", "a", 60, 20) if is_swapped else mesh("a", "b", 20, 60)
    frame, warnings = instant(loaded(pair(coupling), effort("b", torque)), kinematics={"a": 77})
    tangential = torque / 0.060
    assert frame["effort"] == approx({"a": torque / 3})
    assert frame["couplingEffort"][coupling["name"]] == approx(-torque / 3 if is_swapped else -torque)
    assert frame["reactions"]["a"]["force"] == approx([abs(tangential) * TAN, tangential, 0])
    assert frame["reactions"]["b"]["force"] == approx([-abs(tangential) * TAN, -tangential, 0])
    assert frame["reactions"]["b"]["moment"] == approx([0, 0, torque], abs=1e-9)
    assert (frame["reactions"]["b"]["incomplete"], warnings) == (False, {})


def test_a_ring_is_pushed_outwards():
    frame, _ = instant(loaded(pair(mesh("a", "b", 20, 60, True), (-40, 0, 0)), effort("b", 6)))
    assert frame["effort"] == approx({"a": -2})
    assert frame["reactions"]["a"]["force"] == approx([100 * TAN, -100, 0])
    assert frame["reactions"]["b"]["force"] == approx([-100 * TAN, 100, 0])


def test_bevel_teeth_push_each_wheel_away_from_the_apex():
    """Two discs touch at (40, 0, 20), which is the pitch point."""
    placements = identities(3)
    placements[1, :3] = np.c_[rotation(Y, -90) @ np.diag([1, 40, 40]), [0, 0, 19.5]]
    placements[2, :3] = np.c_[np.diag([1, 20, 20]), [39.5, 0, 0]]
    assembly = assembly_of(["frame", "a", "b"], rod(length=1, sides=8), placements)
    mechanism = Mechanism(linkages.parts(assembly=assembly)).ground("frame")
    mechanism.add_mate("a", "revolute", "frame", "a", ((0, 0, 20), Z))
    mechanism.add_mate("b", "revolute", "frame", "b", ((40, 0, 0), X))
    frame, _ = instant(loaded(mechanism.add_coupling("m", "mesh", "a", "b", teeth=(40, 20)), effort("b", 2)))
    cone, on_pinion = atan(20 / 40), np.array(frame["reactions"]["b"]["force"])
    assert abs(frame["effort"]["a"]) == approx(4)
    assert [on_pinion[0], abs(on_pinion[1]), on_pinion[2]] == approx(
        [-100 * TAN * sin(cone), 100, 100 * TAN * cos(cone)], rel=0.01
    )


def test_one_planet_has_known_forces_and_three_share_them_in_no_known_way():
    keys = planetary()
    three = instant(loaded(from_file(**keys), effort("carrier", -3.6)), kinematics={"sun": 100})[0]
    assert three["effort"] == approx({"sun": 1})
    assert three["reactions"]["planet0"]["undetermined"] == ["radial"]
    assert three["couplingEffort"]["sun_planet0"] is None

    keys["mates"] = [mate for mate in keys["mates"] if mate["name"] not in ("planet1", "planet2")]
    one = instant(loaded(from_file(keys["mates"], couplings=keys["couplings"][:2]), effort("carrier", -3.6)))[0]
    assert one["reactions"]["planet0"]["undetermined"] == []
    assert one["reactions"]["planet0"]["force"] == approx([0, -3.6 / 0.03375, 0], abs=1e-9)
    assert one["reactions"]["sun"]["force"] == approx([TAN / 0.01875, 1 / 0.01875, 0])


@pytest.mark.parametrize(
    ("coupling", "direction"),
    [({"name": "m", "kind": "gear", "from": "a", "to": "b", "teeth": [20, 60]}, Z), (mesh("a", "b", 20, 60), Y)],
    ids=["a ratio", "a worm"],
)
def test_a_coupling_with_no_geometry_says_that_the_forces_are_incomplete(coupling, direction):
    frame, warnings = instant(loaded(pair(coupling, direction=direction), effort("b", 6)))
    assert (abs(frame["effort"]["a"]), frame["couplingEffort"][coupling["name"]]) == approx((2, -6))
    assert [one["incomplete"] for one in frame["reactions"].values()] == [True, True]
    assert "a, b are incomplete" in warnings["loads.incomplete"]


def test_a_cam_pushes_its_follower_sideways_by_the_pressure_angle():
    mechanism = linkages.cam({"kind": "cycloidal", "rise": 10, "span": 90}, {"point": [30, 4, 6], "radius": 5})
    angle = radians(mechanism.pose({"cam": 30})["pressureAngles"]["lobe"])
    frame, warnings = instant(loaded(mechanism, effort("lift", -50)), kinematics={"cam": 30})
    side = 50 * tan(angle)
    assert (frame["couplingEffort"]["lobe"], warnings) == (approx(50), {})
    assert frame["reactions"]["cam"]["force"] == approx([50, side, 0])
    assert frame["reactions"]["cam"]["moment"] == approx([-side * 0.006, 50 * 0.006, frame["effort"]["cam"]])
    assert frame["reactions"]["lift"]["force"] == approx([-50, -side, 0])


def test_a_follower_that_the_cam_would_have_to_pull_is_warned_of():
    mechanism = linkages.cam({"kind": "harmonic", "amplitude": 10})
    document = loaded(mechanism, effort("lift", -5), masses=[{"part": "#follower", "kg": 1}])
    slow, fast = (warned(loads(document, drive="cam=0:360", duration=seconds)) for seconds in (0.2, 0.1))
    assert list(slow) == ["loads.incomplete"]
    assert (
        f"at cam = 180°, the cam would have to pull it with {0.005 * (20 * np.pi) ** 2 - 5:.2f} N"
        in fast["loads.lift_off"]
    )
