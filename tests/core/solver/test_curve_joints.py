"""Pins in slots, carriages on tracks and points on curves, against their closed forms."""

import cmath
import json
from math import cos, pi, radians, sin, sqrt

import numpy as np
import pytest
from pytest import approx

from stepmotion.base.issues import Place, UserError
from stepmotion.core import Mechanism, open_document
from stepmotion.sidecar.mech.reading import mech_from
from support.linkages import ORIGIN, X, Z, column, entry, from_file, hinged, mechanism_of, xyz
from support.random_linkages import Drawing


def line(*points, place=xyz):
    return {"line": [np.array(place(point), float).tolist() for point in points]}


def arc(*points, place=xyz):
    return {"arc": line(*points, place=place)["line"]}


def stadium(start, end, radius, place=xyz):
    """The outline of a slot with round ends, whose first edge runs from `start` to `end`."""
    ahead = (end - start) / abs(end - start) * radius
    left = 1j * ahead
    sides = [line(start - left, end - left, place=place), line(start + left, end + left, place=place)]
    return [*sides, *(arc(at - left, at + way, at + left, place=place) for at, way in ((start, -ahead), (end, ahead)))]


def follower(kind, at, curve, **keys):
    """A lone part on a curve of the frame, with the point `at` and another that is 1 mm along X from it."""
    origin = xyz(at) if np.isscalar(at) else at
    mechanism = mechanism_of("frame", "part").add_mate("on", kind, "frame", "part", (origin, Z), curve=curve, **keys)
    return mechanism.add_point("at", "part", origin).add_point("nose", "part", np.add(origin, X))


def path_of(report, point="at", key="position"):
    return column(report, "points", point, key) @ (1, 1j, 0)


def assert_rates_fit_the_positions(mechanism, dof, at, step=1e-3, tolerance=1e-5):
    report = mechanism.sweep({dof: (at - step, at + step)}, frames=3, rate=2, accel=3)
    for point in report["frames"][1]["points"]:
        before, now, after = column(report, "points", point, "position")
        slope, bend = (after - before) / (2 * step), (after - 2 * now + before) / step**2
        assert column(report, "points", point, "velocity")[1] == approx(2 * slope, abs=tolerance)
        assert column(report, "points", point, "acceleration")[1] == approx(4 * bend + 3 * slope, abs=tolerance)


def slotted(drawing, mates, pin, ends, holder):
    """Add a slot between two points of `holder`, by its middle line, one side or its whole outline, from either end."""
    random, place = drawing.random, drawing.place
    outline = stadium(*ends, random.uniform(0.2, 0.3), place)
    curve = [[line(*ends, place=place)], outline[:1], outline][random.integers(3)]
    slot = entry("slot", holder, "crank", place(pin), drawing.axis, "slot") | {"curve": curve}
    if random.random() < 0.5:
        slot |= {"parent": "crank", "child": holder, "curveOn": "child"}
    mates = [entry("crank", "frame", "crank", place(0), drawing.axis), *mates]
    mechanism = from_file([mates[0], *random.permutation([*mates[1:], slot])])
    assert [issue for issue in mechanism.document.issues if issue.severity in ("error", "warning")] == []
    report = mechanism.sweep(
        {"crank": (0, random.choice([-360, 360]))}, frames=int(random.integers(3, 12)), rate=180 / pi
    )
    assert (report["status"], mechanism.mobility()["measured"]) == ("ok", 1)
    return report, pin * np.exp(1j * np.radians(column(report, "values", "crank")))


@pytest.mark.parametrize("seed", range(25))
def test_random_scotch_yokes_move_as_a_cosine(seed):
    drawing = Drawing(seed)
    pin = cmath.rect(drawing.random.uniform(0.5, 1), drawing.random.uniform(-pi, pi))
    # Three decimals can leave a slider 0.05° from square, which is more than a loop forgives. It is drawn square.
    along = drawing.x - drawing.axis * (drawing.x @ drawing.axis) / (drawing.axis @ drawing.axis)
    slide = entry("slide", "frame", "yoke", drawing.place(pin.real), along.round(max(drawing.decimals, 4)), "slider")
    report, pins = slotted(drawing, [slide], pin, (pin.real - 1.3j, pin.real + 1.3j), "yoke")
    error = 8 * (drawing.error + 10.0**-drawing.decimals)
    for key, exact in (("values", pins - pin), ("rates", 1j * pins), ("accelerations", -pins)):
        assert column(report, key, "slide") / drawing.size == approx(exact.real, abs=error)
        assert column(report, key, "slot.travel") / drawing.size == approx(exact.imag, abs=error)


@pytest.mark.parametrize("seed", range(25))
def test_random_slotted_levers_point_at_their_pins(seed):
    """With its pivot inside the crank's circle, the lever turns right round, as in Whitworth's quick return."""
    drawing = Drawing(seed)
    random = drawing.random
    pin, pivot = cmath.rect(1, random.uniform(-pi, pi)), random.uniform(1.6, 3) if seed % 2 else random.uniform(0, 0.5)
    outward = (pin - pivot) / abs(pin - pivot)
    lever = entry("lever", "frame", "lever", drawing.place(pivot), drawing.axis)
    report, pins = slotted(drawing, [lever], pin, (pivot + 0.2 * outward, pivot + (pivot + 1.3) * outward), "lever")
    arms, error = pins - pivot, 20 * drawing.error + 1e-6
    assert outward * np.exp(1j * np.radians(column(report, "values", "lever"))) == approx(arms / abs(arms), abs=error)
    assert np.radians(column(report, "rates", "lever")) == approx((pins / arms).real, abs=3 * error)
    assert np.radians(column(report, "accelerations", "lever")) == approx((pins * pivot / arms**2).imag, abs=9 * error)


def test_the_end_of_a_slot_stops_the_crank():
    mates = [entry("crank", "frame", "crank", ORIGIN), entry("slide", "frame", "yoke", ORIGIN, X, "slider")]
    mates.append(entry("slot", "yoke", "crank", (20, 0, 0), Z, "slot") | {"curve": stadium(20 - 30j, 20 + 10j, 3)})
    yoke = from_file(mates, limits={"slot.travel": None})
    report = yoke.sweep("crank=0:90")
    assert (report["status"], report["stop"]["dof"], report["stop"]["at"]) == ("limit", "slot.travel", approx(30))
    assert yoke.set_limits("slot.travel", (-10, 50)).document.dofs["slot.travel"].limits == (-10, 10)


BENT = [line(-30 - 24j, -24j), arc(-24j, cmath.rect(24, -pi / 4), 24)]


@pytest.mark.parametrize("radius", [20, 24, 30])
def test_a_pin_keeps_its_distance_from_a_bent_edge(radius):
    pin = follower("slot", -10 - radius * 1j, BENT)
    assert pin.document.dofs["on.travel"].limits == approx((-20, 10 + radius * pi / 2))
    report = pin.sweep({"on.travel": (10.01, 40)}, frames=7, rate=5)
    places = -1j * radius * np.exp(1j * (column(report, "values", "on.travel") - 10) / radius)
    assert (path_of(report), path_of(report, "nose")) == (approx(places), approx(places + 1))
    assert path_of(report, key="acceleration") == approx(-25 * places / radius**2)


def test_edges_come_in_any_order_and_the_first_gives_the_direction():
    shuffled = [line(5, 0), line(9, 20), line(-7, 0), line(9, 5)]
    assert follower("slot", 2, shuffled).document.dofs["on.travel"].limits == (-18, 9)
    assert follower("slot", 2, shuffled, reversed=True).document.dofs["on.travel"].limits == (-9, 18)


@pytest.mark.parametrize(
    ("pin", "curve", "ends"),
    [
        (5, stadium(0, 30, 4), (-5, 25)),
        (30, stadium(0, 30, 4), (-30, 0)),
        (5 - 0.1j, stadium(0, 30, 4), (-5, 25)),
        (5, [line(-4j, 30 - 4j, 30 + 4j, 4j, -4j)], (-1, 21)),
        (5 - 0.1j, [line(-4j, 30 - 4j, 30 + 4j, 4j, -4j)], (-1.1, 21.1)),
        (31, [line(-4j, 30 - 4j)], (-31, 0)),
    ],
    ids=["round", "at the end", "loose", "square", "square and loose", "just past the end"],
)
def test_a_pin_stops_at_the_ends_of_a_whole_outline(pin, curve, ends):
    for mirrored in (pin, np.conj(pin)):
        assert follower("slot", mirrored, curve).document.dofs["on.travel"].limits == approx(ends)
        back = follower("slot", mirrored, curve, reversed=True)
        assert back.document.dofs["on.travel"].limits == approx((-ends[1], -ends[0]))


@pytest.mark.parametrize(("offset", "lap"), [(0, 80), (-3, 80 + 6 * pi), (3, 56)])
def test_a_pin_goes_round_corners_on_either_side(offset, lap):
    pin = follower("slot", 10 + offset * 1j, [line(0, 20, 20 + 20j, 20j, 0)])
    assert not pin.document.dofs["on.travel"].is_limited
    places = path_of(pin.sweep({"on.travel": (0, -2 * lap)}, frames=81)) - (10 + 10j)
    outside = np.abs([places.real, places.imag]) - 10
    distances = np.linalg.norm(outside.clip(min=0), axis=0) + outside.max(axis=0).clip(max=0)
    assert (distances, places[-1]) == (approx(-offset, abs=0.01), approx(places[0], abs=0.02))


def test_a_lever_drives_its_pin_round_a_corner_and_over_a_narrow_bump():
    """The block slides along the arm, and its pin runs in a groove of the frame."""
    groove = [line(20, 20 + 5j), arc(20 + 5j, 20.02 + 5.1j, 20 + 5.2j), line(20 + 5.2j, 20 + 20j, 20j)]
    mates = [entry("arm", "frame", "arm", ORIGIN), entry("reach", "arm", "block", ORIGIN, X, "slider")]
    mates.append(entry("groove", "frame", "block", (20, 0, 0), Z, "slot") | {"curve": groove})
    assert from_file(mates).pose({"arm": 60})["values"]["reach"] == approx(40 / sqrt(3) - 20)
    mates[1]["limits"] = [-1, abs(20 + 5.2j) - 20 + 0.001]
    assert from_file(mates).sweep("arm=0:30", frames=2)["status"] == "limit"


def test_a_carriage_turns_with_a_closed_track_lap_after_lap():
    car, lap = follower("track", 10 - 12j, stadium(0, 50, 10)), 100 + 20 * pi
    for laps in (0, 3, -2):
        report = car.sweep({"on": (laps * lap + 40 + 5 * pi, laps * lap + 60 + 10 * pi)}, frames=2, rate=10)
        assert (path_of(report), path_of(report, "nose")) == (approx([62, 30 + 12j]), approx([62 + 1j, 29 + 12j]))
        assert path_of(report, key="velocity") == approx([12j, -10])
        assert path_of(report, key="acceleration") == approx([-12, 0], abs=1e-9)


def test_a_reversed_carriage_goes_the_other_way_round():
    car = follower("track", 10 - 12j, stadium(0, 50, 10), reversed=True)
    report = car.sweep({"on": (5, 10 + 5 * pi)}, frames=2)
    assert (path_of(report), path_of(report, "nose")) == (approx([5 - 12j, -12]), approx([6 - 12j, -12 - 1j]))


def test_a_ring_turns_through_a_fixed_shoe():
    ring = follower("track", 10, [arc(10, 10j, -10), arc(-10, -10j, 10)], curve_on="child")
    assert path_of(ring.sweep({"on": (0, 5 * pi)}, frames=2), "nose") == approx([11, -11j])
    assert_rates_fit_the_positions(ring, "on", 3)


HELIX = [(20 * cos(angle), 20 * sin(angle), 4 * angle) for angle in np.linspace(-pi, 7 * pi, 97).tolist()]


def test_a_carriage_stays_upright_on_a_helix():
    car = follower("track", (20, 0, 0), [{"spline": HELIX}])
    report = car.sweep({"on": (0, 4 * pi * sqrt(416))}, frames=3)
    exact = [(21, 0, 0), (21, 0, 8 * pi), (21, 0, 16 * pi)]
    assert column(report, "points", "nose", "position") == approx(np.array(exact), abs=0.01)
    assert_rates_fit_the_positions(car, "on", 33.3)


def test_a_carriage_comes_back_as_it_left_on_a_twisted_lap():
    knot = [
        (np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), 3 * np.sin(3 * t))
        for t in np.arange(24) * pi / 12
    ]
    car = follower("track", knot[0], [{"spline": [*knot, knot[0]]}])
    lap = car.document.graph.joints[0].guide.path.length
    noses = column(car.sweep({"on": (-1e-6, 1e-6)}, frames=2), "points", "nose", "position")
    assert (noses[0], car.pose({"on": lap})["points"]["nose"]["position"]) == (approx(noses[1], abs=1e-5),) * 2
    assert_rates_fit_the_positions(car, "on", 5.01, 1e-4, 1e-4)


def test_a_point_on_a_helix_lifts_its_arm():
    mates = [entry("post", "frame", "arm", ORIGIN, Z, "cylindrical"), entry("reach", "arm", "tip", ORIGIN, X, "slider")]
    mates.append(entry("wire", "frame", "tip", (20, 0, 0), Z, "pointOnCurve") | {"curve": [{"spline": HELIX}]})
    arm = from_file(mates, points={"tip": {"part": "#tip", "point": [25, 0, 1]}})
    values = arm.pose({"post.turn": 500})["values"]
    assert (values["post.travel"], values["reach"]) == approx((4 * radians(500), 0), abs=1e-3)
    assert arm.mobility()["measured"] == 1
    assert_rates_fit_the_positions(arm, "post.turn", 100.1, 0.01, 1e-4)


@pytest.mark.parametrize("holder", ["parent", "child"])
def test_rates_are_right_on_a_moving_curve(holder):
    arm = hinged(("crank", "frame", "crank", 0), ("lever", "frame", "lever", -40))
    ends = ("lever", "crank") if holder == "parent" else ("crank", "lever")
    arm.add_mate("slot", "slot", *ends, ((10, 0, 0), Z), curve=[arc(-20 + 5j, 10 + 2j, 30 + 9j)], curve_on=holder)
    assert_rates_fit_the_positions(arm.add_point("end", "lever", (50, 0, 0)), "crank", 70, 0.01)


def test_a_roughly_placed_pin_is_put_in_its_slot():
    pin = mechanism_of("frame", "pin").add_point("at", "pin", (99, 0, 0))
    pin.add_mate("on", "slot", "frame", "pin", ((-10, -20, 0), Z), child_axis=((99, 0, 0), X), curve=BENT)
    assert pin.pose({"on.travel": 10 + 10 * pi})["points"]["at"]["position"] == approx([20, 0, 0], abs=1e-9)


@pytest.mark.parametrize(
    ("keys", "code", "words"),
    [
        ({"curve": [line(0, 10), line(12, 20)]}, "bad_curve", "edge 2 is 2 mm from the nearer end"),
        ({"curve": [line(0, 10), line(10, 20), line(10, 10 + 5j)]}, "bad_curve", "do not join"),
        ({"curve": [line(0, 0)]}, "bad_curve", "same point twice"),
        ({"curve": [arc(0, 10, 0)]}, "bad_curve", "No arc goes through"),
        ({"curve": [arc(0, 10, 5)]}, "bad_curve", "No arc goes through"),
        ({"curve": [{"spline": [[0, 0, 0], [10, 0, 0], [2, 0, 0]]}]}, "bad_curve", "doubles back"),
        ({"curve": [line(20, 30)]}, "bad_curve", "15 mm beyond the end"),
        ({"curve": [arc(5 - 4j, 9, 5 + 4j)]}, "bad_curve", "no room to move"),
        ({"curve": [{"line": [[0, 0, 0], [10, 0, 5]]}]}, "bad_curve", "rises 5 mm"),
        ({"curve": [{"spline": HELIX}], "kind": "pointOnCurve"}, "bad_curve", "is not flat"),
        ({"curve": [line(0, 10)], "limits": {"travel": [8, 9]}}, "bad_curve", "runs from -5 to 5 mm"),
        ({"curve": "#frame.e1"}, "bad_selector", "Only a STEP model"),
    ],
)
def test_a_curve_that_cannot_be_followed_is_named_and_the_rest_works(keys, code, words):
    mechanism = from_file(
        [entry("door", "frame", "door", ORIGIN), entry("odd", "frame", "pin", (5, 0, 0), Z, "slot") | keys]
    )
    (issue,) = mechanism.document.issues
    assert (issue.code, issue.place.key, "'odd' is skipped" in issue.message) == (code, "mates[1]", True)
    assert words in issue.message
    assert mechanism.pose({"door": 30})["values"] == {"door": 30}


@pytest.mark.parametrize(
    ("keys", "place"),
    [
        ({}, ""),
        ({"curve": []}, ".curve"),
        ({"curve": [{}]}, ".curve[0]"),
        ({"curve": [line(0, 1) | arc(0, 1j, 1)]}, ".curve[0]"),
        ({"curve": [arc(0, 1)]}, ".curve[0].arc"),
        ({"curve": "#a.e1", "kind": "slider"}, ".curve"),
        ({"curve": "#a.e1", "curveOn": "#a"}, ".curveOn"),
    ],
)
def test_a_malformed_curve_is_refused_at_its_key(keys, place):
    with pytest.raises(UserError) as refusal:
        mech_from({"version": 1, "mates": [entry("on", "#a", "#b", ORIGIN, Z, "slot") | keys]}, Place())
    assert (refusal.value.issue.code, refusal.value.issue.place.key) == ("bad_file", f"mates[0]{place}")


def test_an_elliptical_edge_is_followed_saved_and_reopened(copy):
    with open_document(path := copy("slots")) as document:
        edges = (f"#frame.e{number}" for number in range(1, 99))
        rim = next(edge for edge in edges if document.selectors.feature(edge).kind == "ellipse")
        car = Mechanism(document).add_mate("lap", "track", "frame", "car", (0, 50, 0), curve=rim)
        with pytest.raises(UserError, match="is a face"):
            car.add_mate("other", "track", "frame", "pin", (0, 50, 0), curve="#frame.f1")
        lap = document.selectors.feature(rim).size
        assert lap == approx(163.4284, abs=1e-3)
        assert json.loads(car.add_point("at", "car", (0, 50, 0)).save().read_bytes())["mates"][0]["curve"] == rim
    with open_document(path) as document:
        report = Mechanism(document).sweep({"lap": (0, lap)}, frames=40, rate=1)
    x, y = (path_of(report) - 65j).real, (path_of(report) - 65j).imag
    assert (np.hypot(x / 35, y / 15), x[-1]) == (approx(1, abs=1e-6), approx(0, abs=1e-3))
    curvatures = 1 / (35 * 15) ** 2 / (x**2 / 35**4 + y**2 / 15**4) ** 1.5
    assert np.abs(path_of(report, key="acceleration")) == approx(curvatures, rel=0.02)
