"""Cam laws, profiles and pressure angles."""

from math import cos, degrees, pi, radians, sin, sqrt

import numpy as np
import pytest
from pytest import approx

from stepmotion.core import UserError, cam_law
from support.linkages import Y, cam, column, entry, from_file

RISES = {
    "cycloidal": (6.283185, 0.090845),
    "modifiedTrapezoid": (4.888124, 0.104480),
    "harmonicRise": (4.934802, 0.146447),
}
UP_AND_DOWN = {
    "kind": "segments",
    "segments": [
        {"kind": "dwell", "span": 90},
        {"kind": "cycloidal", "rise": 10, "span": 90},
        {"kind": "dwell", "span": 90, "lift": 99},
        {"kind": "cycloidal", "rise": -10, "span": 90},
    ],
}
ECCENTRIC = {"kind": "profile", "circle": {"center": (3, 0, 0), "radius": 8}}


def polygon(*corners):
    return {"kind": "profile", "points": [(x, y, 5) for x, y in corners]}


SQUARE = polygon((10, 10), (-10, 10), (-10, -10), (10, -10))


@pytest.mark.parametrize("kind", RISES)
def test_rises(kind):
    law, (peak, at_a_quarter) = cam_law({"kind": kind, "rise": 5, "span": 120}), RISES[kind]
    assert max(law(angle).curvature for angle in range(121)) * 120**2 / 5 == approx(peak, abs=1e-6)
    assert [law(angle).lift / 5 for angle in (30, 60, 120)] == approx([at_a_quarter, 0.5, 1], abs=1e-6)
    assert (law(-1), law(121)) == ((0, 0, 0), (5, 0, 0))


@pytest.mark.parametrize(
    "declared",
    [
        *({"kind": kind, "rise": -7} for kind in RISES),
        {"kind": "dwell", "lift": 2},
        {"kind": "linear", "rate": 0.1},
        {"kind": "harmonic", "amplitude": 4, "lobes": 3},
        {"kind": "table", "lifts": [0, 1, 4, 2, 2, 7, -1, 0.5, 3]},
        {"kind": "segments", "segments": [UP_AND_DOWN | {"span": 360}, {"kind": "linear", "rate": 0.2, "span": 50}]},
    ],
    ids=lambda declared: declared["kind"],
)
def test_slope_and_curvature_are_the_derivatives_of_the_lift(declared):
    law = cam_law(declared)
    for angle in np.linspace(-391.3, 707.7, 90):
        before, here, after = (law(angle + step) for step in (-1e-4, 0, 1e-4))
        assert np.subtract(after, before)[:2] / 2e-4 == approx(here[1:], abs=1e-7)


def test_segments_hold_the_height_reached_and_a_net_rise_accumulates():
    assert [cam_law(UP_AND_DOWN)(angle).lift for angle in (90, 135, 180, 315, -45)] == approx([0, 5, 10, 5, 5])
    stair = cam_law(
        {"kind": "segments", "segments": [{"kind": "cycloidal", "rise": 2, "span": 1}, {"kind": "dwell", "span": 3}]}
    )
    assert [stair(angle).lift for angle in (45, 90, 360, 405, -360)] == approx([1, 2, 2, 3, -2])


def test_a_table_passes_through_its_lifts_and_joins_up_smoothly():
    lifts = [0, 1, 4, 2, 2, 7, -1, 0.5]
    law = cam_law({"kind": "table", "lifts": lifts})
    assert [law(45 * index).lift for index in range(-8, 8)] == approx(lifts * 2)
    assert law(-1e-9) == approx(law(1e-9), abs=1e-9)


def test_a_law_counts_from_its_value_at_zero_and_has_a_pressure_angle():
    mechanism = cam(
        {"kind": "table", "lifts": [5 + 2 * sin(index * pi / 32) for index in range(64)]}, {"point": (20, -3, 0)}
    )
    report = mechanism.pose({"cam": 30})
    assert report["values"]["lift"] == approx(1, abs=1e-5)
    assert report["pressureAngles"]["lobe"] == approx(degrees(np.arctan((sqrt(3) - 3) / 21)), abs=1e-3)


def test_knife_cam():
    mechanism = cam({"kind": "profile", "circle": {"center": (3, 0, 0), "radius": 9}}, {"point": (0, sqrt(72), 0)}, Y)
    assert mechanism.pose({"cam": degrees(2.2)})["values"]["lift"] == approx(2.765342, abs=1e-6)


def test_a_roller_is_not_a_knife_plus_its_radius():
    roller, knife = (cam(ECCENTRIC, {"point": (13, 0, 0), "radius": size}).pose({"cam": 90}) for size in (2, 0))
    assert 13 + roller["values"]["lift"] == approx(sqrt(91), abs=1e-6)
    assert roller["values"]["lift"] - (knife["values"]["lift"] + 2) == approx(0.123194, abs=1e-6)


@pytest.mark.parametrize(("offset", "angle"), [(0, 17.0532), (2.5, 2.4793)])
def test_pressure_angle(offset, angle):
    mechanism = cam(ECCENTRIC, {"point": (13, -offset, 0), "radius": 2})
    assert mechanism.pose({"cam": degrees(4.5)})["pressureAngles"] == {"lobe": approx(angle, abs=1e-4)}


def test_a_follower_drawn_off_the_cam_is_seated():
    assert cam(ECCENTRIC, {"point": (20, 0, 0), "radius": 2}).pose()["values"] == approx({"cam": 0, "lift": -7})


@pytest.mark.parametrize("order", [1, -1])
def test_a_roller_goes_along_the_sides_of_a_polygon_and_round_its_corners(order):
    law = SQUARE | {"points": SQUARE["points"][::order] + SQUARE["points"][::order][:1]}
    lifts = column(cam(law, {"point": (13, 0, 0), "radius": 3}).sweep("cam=0:45", frames=46), "values", "lift")
    on_corner = sqrt(200) * cos(radians(3)) + sqrt(9 - 200 * sin(radians(3)) ** 2)
    assert 13 + lifts[[0, 20, 42, 45]] == approx([13, 13 / cos(radians(20)), on_corner, sqrt(200) + 3], abs=1e-9)


def test_a_roller_bridges_a_notch_that_a_knife_falls_into():
    notched = polygon((10, 10), (-10, 10), (-10, -10), (10, -10), (10, -3), (4, 0), (10, 3))
    knife, roller = (cam(notched, {"point": (10, 0, 0), "radius": size}).pose()["values"]["lift"] for size in (0, 5))
    assert (knife, roller) == approx((-6, 4))


def test_a_follower_drives_its_cam_as_far_as_the_top():
    mechanism = cam({"kind": "harmonic", "amplitude": 10})
    mechanism.pose({"cam": 30})
    assert mechanism.pose({"lift": 5})["values"]["cam"] == approx(90)
    report = mechanism.sweep("lift=5:12")
    assert (report["status"], report["stop"]["at"]) == ("dead_centre", approx(10, abs=0.002))


def test_a_follower_cannot_drive_a_cam_that_dwells():
    assert cam(UP_AND_DOWN).pose({"lift": 1})["solver"]["status"] == "dead_centre"


def test_a_follower_runs_between_limits_that_are_exactly_its_stroke_and_stops_at_any_less():
    assert cam(UP_AND_DOWN, limits=(0, 10)).sweep("cam=0:720", frames=3)["status"] == "ok"
    assert cam(UP_AND_DOWN, limits=(0, 5)).sweep("cam=0:720", frames=3)["stop"]["at"] == approx(135, abs=1e-6)


def lobe(at_deg, width_deg, height=10):
    flanks = [{"kind": "cycloidal", "rise": rise, "span": width_deg / 2} for rise in (height, -height)]
    dwells = [{"kind": "dwell", "span": span} for span in (at_deg, 360 - at_deg - width_deg)]
    return {"kind": "segments", "segments": [dwells[0], *flanks, dwells[1]]}


def spike(angle):
    return 10.0 * max(0, 1 - (angle - 101.2) ** 2) ** 3


@pytest.mark.parametrize(
    ("law", "forwards", "backwards", "within"),
    [
        (lobe(100.7, 1), 100.95, 101.45 - 360, 1e-6),
        (lobe(100.7, 0.001), 100.70025, 100.70075 - 360, 1e-6),
        ({"kind": "harmonic", "amplitude": 10, "lobes": 900}, 0.1, -0.1, 1e-6),
        ({"kind": "table", "lifts": [10 * (index == 1007) for index in range(3600)]}, 100.65, 100.75 - 360, 0.01),
        (spike, 100.746, None, 0.001),
    ],
)
def test_no_lobe_is_too_narrow_to_meet_a_limit(law, forwards, backwards, within):
    for end, at in ((360, forwards), (-360, backwards)):
        report = cam(law, limits=(-4, 5)).sweep({"cam": (0, end)}, frames=2)
        assert (report["stop"] and report["stop"]["at"]) == (at and approx(at, abs=within))


def test_a_narrow_lobe_within_the_limits_is_passed():
    assert cam(lobe(100.7, 0.01), limits=(0, 10)).sweep("cam=0:720", frames=2)["status"] == "ok"


def test_a_narrow_lobe_that_pushes_a_linkage_to_its_dead_centre_stops_there():
    hinges = [entry("crank", "base", "crank", (0, 0, 0)), entry("knee", "crank", "rod", (0, 3, 0))]
    hinges += [entry("wrist", "rod", "piston", (4, 0, 0)), entry("cam", "base", "cam", (-20, 0, 0))]
    mechanism = from_file([*hinges, entry("slide", "base", "piston", (4, 0, 0), (1, 0, 0), "slider")])
    report = mechanism.add_coupling("lobe", "cam", "cam", "slide", law=lobe(100, 0.2, 8)).sweep("cam=0:360", frames=2)
    assert (report["status"], report["stop"]["at"]) == ("dead_centre", approx(100.05, abs=1e-4))


@pytest.mark.parametrize("with_derivatives", [False, True])
def test_a_python_function_is_a_law(with_derivatives):
    def law(angle):
        lift = 3 * sin(radians(angle))
        return (lift, 3 * radians(cos(radians(angle))), -radians(radians(lift))) if with_derivatives else lift

    frame = cam(law).sweep("cam=0:30", frames=2, rate=degrees(2))["frames"][1]
    assert [frame[key]["lift"] for key in ("values", "rates", "accelerations")] == approx([1.5, 3 * sqrt(3), -6])


@pytest.mark.parametrize(
    ("law", "follower", "travel", "code", "said"),
    [
        (polygon((1, 1), (5, 1), (5, 5)), {"point": (9, 0, 0)}, (1, 0, 0), "bad_profile", "enclose its pivot"),
        (polygon((1, 1), (1, 1), (1, 1)), {"point": (9, 0, 0)}, (1, 0, 0), "bad_profile", "enclose its pivot"),
        (ECCENTRIC, {"point": (9, 6, 0)}, (1, 0, 0), "bad_profile", "misses the cam"),
        (ECCENTRIC, {"point": (9, 0, 0)}, (1, 0, 1), "bad_profile", "square"),
        (UP_AND_DOWN, {"point": (-9, 0, 0)}, (1, 0, 0), "bad_profile", "away from"),
        (ECCENTRIC, None, (1, 0, 0), "bad_file", "needs a follower"),
        ({"kind": "opaque", "id": "mine"}, None, (1, 0, 0), "opaque_law", "'mine'"),
        (lambda _: float("nan"), None, (1, 0, 0), "opaque_law", "returned nan"),
    ],
)
def test_a_cam_that_cannot_work(law, follower, travel, code, said):
    with pytest.raises(UserError, match=f"'lobe'.*{said}") as caught:
        cam(law, follower, travel)
    assert caught.value.issue.code == code
