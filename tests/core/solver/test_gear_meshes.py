"""Wheels that mesh in their carrier, against Willis's equation."""

import cmath
import json
from math import pi

import numpy as np
import pytest
from pytest import approx

from stepmotion.base.issues import Place, UserError
from stepmotion.core import Mechanism, open_document
from stepmotion.core.model.geometry import rotation
from stepmotion.sidecar.mech.reading import mech_from
from support.gear_trains import differential, mesh, planetary
from support.linkages import ORIGIN, X, Y, Z, column, counts, entry, four_bar, from_file, hinged, mechanism_of, parts
from support.made_assemblies import assembly_of, rod
from support.random_linkages import Drawing


def turns(report, part, axis):
    """How fast a part of a made model spins about a direction, in the world."""
    return column(report, "bodies", part, "angularVelocity") @ axis


def test_a_planetary_set_with_a_fixed_ring_follows_willis():
    train = from_file(**planetary())
    values = train.pose({"sun": 100})["values"]
    assert values == approx({"sun": 100, "carrier": 250 / 9} | {f"planet{n}": -812.5 / 9 for n in range(3)})
    assert train.pose({"carrier": 360})["values"]["sun"] == approx(1296)
    assert (train.mobility()["measured"], train.mobility()["redundant"], train.document.issues) == (1, 2, ())
    frame = train.sweep({"sun": (0, 90)}, frames=2, rate=54, accel=108)["frames"][1]
    assert (frame["rates"]["carrier"], frame["accelerations"]["planet2"]) == approx((15, -97.5))


@pytest.mark.parametrize("seed", range(60))
def test_random_epicyclic_trains_follow_willis(seed):
    """They have stepped planets or idlers, hinges told from either end and either way up, and any member fixed."""
    drawing = Drawing(seed)
    random, axis = drawing.random, drawing.axis
    sun, first, second, ring = (int(count) for count in random.integers(8, 200, 4))
    has_idlers, is_internal = random.random(2) < 0.5
    fixed, mates, meshes = random.choice(["sun", "ring", "carrier", "none"]), [], []

    def hinge(parent, child, at):
        ends = (parent, child) if random.random() < 0.7 else (child, parent)
        origin = (drawing.place(at) + axis * drawing.size * random.uniform(-1, 1)).round(drawing.decimals)
        mates.append(entry(child, *ends, origin, axis * random.choice([-1, 1])))

    mates.append({"name": "feet", "kind": "fastened", "parent": "frame", "child": "foot"})
    members = list(random.permutation(["sun", "ring", "carrier"]))
    for index, member in enumerate(members):
        if member == fixed:
            mates.append({"name": "bolts", "kind": "fastened", "parent": "frame", "child": member})
        else:
            hinge(random.choice(["frame", *members[:index]]), member, 0)
    for n in range(count := random.integers(1, 5)):
        hinge("carrier", f"p{n}", cmath.rect(0.5, 2 * pi * n / count))
        meshes.append(mesh("sun", f"p{n}", sun, first) if n % 2 else mesh(f"p{n}", "sun", first, sun))
        if has_idlers:
            hinge("carrier", f"q{n}", cmath.rect(0.8, 2 * pi * n / count + 0.3))
            meshes.append(mesh(f"p{n}", f"q{n}", first, second))
        meshes.append(mesh(f"{'q' if has_idlers else 'p'}{n}", "ring", second, ring, bool(is_internal)))
    train = from_file(mates, couplings=meshes)
    assert (train.document.issues, train.mobility()["measured"]) == ((), 2 if fixed == "none" else 1)

    report = train.sweep({"p0": (0, 500)}, frames=3, rate=7)
    ids = {member: train.document.find(member).id for member in members}
    spin = {member: turns(report, ids[member], axis) for member in members}
    basic = (sun / ring if has_idlers else -sun * second / (first * ring)) * (1 if is_internal else -1)
    assert report["status"] == "ok"
    assert np.abs(spin["sun"] - spin["carrier"]) == approx(7 * first / sun, rel=0.003)
    slip = 1e-5 * max(np.abs(list(spin.values())).max(), 1) * max(abs(basic), 1)  # of axes that are rounded apart
    assert spin["ring"] - spin["carrier"] == approx(basic * (spin["sun"] - spin["carrier"]), abs=slip)


@pytest.mark.parametrize("seed", range(12))
def test_a_differentials_cage_turns_at_the_mean_of_its_shafts(seed):
    drawing = Drawing(seed)
    random, content = drawing.random, differential()
    turn, signs = rotation(random.normal(size=3), 100), {}
    for mate in content["mates"]:
        signs[mate["name"]], line = random.choice([-1, 1]), mate["axis"]
        line["origin"] = (turn @ line["origin"] * drawing.size / 40 + 50).round(drawing.decimals).tolist()
        line["dir"] = (turn @ line["dir"] * signs[mate["name"]]).round(drawing.decimals).tolist()
    train = from_file(**content)
    values = train.pose({"left": 100.0 * signs["left"], "right": 20.0 * signs["right"]})["values"]
    found = {name: value * signs[name] for name, value in values.items()}
    assert found == approx({"left": 100, "right": 20, "cage": 60, "upper": 64, "lower": 64})
    assert train.mobility()["measured"] == 2


def pair(one, other, document=None, **keys):
    """Return how far the wheel on the second axis turns for 60° of that on the first, with 20 and 40 teeth."""
    train = Mechanism(document or parts("frame", "a", "b")).ground("frame")
    train.add_mate("a", "revolute", "frame", "a", one).add_mate("b", "revolute", "frame", "b", other)
    return train.add_coupling("mesh", "mesh", "a", "b", teeth=(20, 40), **keys).pose({"a": 60})["values"]["b"]


@pytest.mark.parametrize("angle_deg", [0, 0.5, 20, 90, 135])
def test_the_pitch_points_of_a_bevel_pair_move_together(angle_deg):
    one, other = np.array([0, 0, 1.0]), rotation(X, angle_deg) @ Z
    origins = (90 * one, 80 * other) if angle_deg > 1 else (one, (0, -30, 0))
    pitch_point = np.mean(origins, axis=0)
    for signs in ((1, 1), (1, -1), (-1, 1)):
        axes = [(origin, sign * way) for origin, sign, way in zip(origins, signs, (one, other), strict=True)]
        rates = 60, pair(*axes)
        ways = [rate * np.cross(way, pitch_point - origin) for rate, (origin, way) in zip(rates, axes, strict=True)]
        assert (abs(rates[1]), ways[0] @ ways[1] > 0) == (approx(30), True)


def test_bevel_gears_are_found_by_their_teeth_wherever_their_hinges_are_given():
    """Discs about −X and +Y touch at their rims."""
    on_x, on_y = np.eye(4), np.eye(4)
    on_x[0, 3], on_y[:3, :3], on_y[1, 3] = -21, rotation(Z, 90), 19
    document = parts("frame", "a", "b", assembly=assembly_of(["frame", "a", "b"], rod(2, 20), [np.eye(4), on_x, on_y]))
    for origin in (ORIGIN, (70, 0, 0), (-70, 0, 0)):
        assert pair((origin, X), (ORIGIN, Y), document) == approx(30)


def test_a_worm_is_right_handed_unless_it_is_reversed():
    """Turning about +X, its threads run to −X, and take the teeth on top of the wheel along."""
    worm, wheel = ((0, 0, 30), X), (ORIGIN, Y)
    assert (pair(worm, wheel), pair(worm, wheel, internal=True)) == approx((-30, 30))
    assert pair(((0, 0, 30), (-1, 0, 0)), wheel) == approx(30)


def test_a_sliding_gear_turns_with_its_shaft():
    box = mechanism_of("frame", "shaft", "gear", "wheel")
    box.add_mate("shaft", "revolute", "frame", "shaft", (ORIGIN, Z))
    box.add_mate("spline", "slider", "shaft", "gear", ((3, 0, 0), Z))
    box.add_mate("out", "cylindrical", "frame", "wheel", ((30, 0, 0), Z))
    box.add_coupling("first", "mesh", "gear", "wheel", teeth=(10, 30))
    assert box.pose({"shaft": 90, "spline": 4})["values"]["out.turn"] == approx(-30)


def test_a_roughly_placed_carrier_meshes_where_it_is_put():
    train = mechanism_of("frame", "sun", "carrier", "planet")
    train.add_mate("carrier", "revolute", "frame", "carrier", (ORIGIN, Z), child_axis=((50, 0, 0), X))
    train.add_mate("sun", "revolute", "carrier", "sun", ((50, 0, 0), X))
    train.add_mate("planet", "revolute", "carrier", "planet", ((50, 30, 0), X))
    train.add_coupling("ring", "mesh", "planet", "frame", teeth=(10, 40), internal=True)
    assert train.pose({"carrier": 10})["values"]["planet"] == approx(-40)


def test_watts_sun_turns_twice_for_each_stroke_of_the_beam():
    """The planet is part of the connecting rod, which has a hinge at each end."""
    engine = hinged(
        *[("arm", "frame", "arm", 0), ("beam", "frame", "beam", 45), ("top", "beam", "rod", 41.666667 + 29.81424j)],
        *[("planet", "arm", "rod", 15), ("sun", "frame", "sun", 0)],
    ).add_coupling("teeth", "mesh", "sun", "rod", teeth=(30, 30))
    assert engine.pose({"arm": 360})["values"]["sun"] == approx(720)


def test_in_a_loop_wheels_turn_about_their_own_hinges():
    bars = four_bar().add_coupling("teeth", "mesh", "crank", "rocker", teeth=(10, 30))
    assert bars.document.graph.relations[0].weights == {"crank": 10, "rocker": 30}
    assert counts(bars)[1] == 0


@pytest.mark.parametrize(
    ("a", "b", "code", "words"),
    [
        ("ring", "frame", "bad_mesh", "the ring and the frame are both fixed"),
        ("sun", "sun", "bad_mesh", "move as one"),
        ("sun", "carrier", "bad_mesh", "turn about the same axis"),
        ("sun", "ring", "bad_mesh", "turn about the same axis"),
        ("ring", "pinion", "bad_mesh", "the ring has no axis"),
        ("pinion", "planet0", "bad_mesh", "No part holds the axes of both"),
        ("sun", "rack", "bad_mesh", "the rack has no hinge"),
        ("sun", "moon", "unknown_part", "moon"),
    ],
)
def test_a_mesh_that_cannot_be_is_named_and_the_rest_works(a, b, code, words):
    content = planetary()
    content["mates"] += [
        entry("pinion", "frame", "pinion", (90, 0, 0)),
        entry("rack", "frame", "rack", X, X, "slider"),
    ]
    sound = from_file(**content)
    train = from_file(**content | {"couplings": [mesh(a, b, 10, 20) | {"name": "odd"}, *content["couplings"]]})
    (issue,) = train.document.issues
    assert (issue.code, issue.place.key, "'odd' is skipped" in issue.message) == (code, "couplings[0]", True)
    assert words in issue.message
    assert train.pose({"sun": 54})["values"]["carrier"] == approx(15)
    with pytest.raises(UserError, match="'odd' cannot work"):
        sound.add_coupling("odd", "mesh", a, b, teeth=(10, 20))


@pytest.mark.parametrize(
    ("keys", "place"), [({"a": "world"}, "a"), ({"teeth": [0, 12]}, "teeth[0]"), ({"from": "sun"}, "from")]
)
def test_a_malformed_mesh_is_refused_at_its_key(keys, place):
    with pytest.raises(UserError) as refusal:
        mech_from({"version": 1, "couplings": [mesh("sun", "planet", 15, 12) | keys]}, Place())
    assert (refusal.value.issue.code, refusal.value.issue.place.key) == ("bad_file", f"couplings[0].{place}")


def test_a_planet_with_the_wrong_teeth_locks_the_train():
    content = planetary()
    content["couplings"][0]["teeth"] = [15, 13]
    train = from_file(**content)
    assert (train.mobility()["measured"], train.pose({"sun": 10})["solver"]["status"]) == (0, "unreachable")


def test_a_stored_gear_keeps_its_meaning_and_is_warned_of_where_it_is_no_mesh():
    train = from_file(planetary()["mates"])
    train.add_coupling("outer", "gear", "carrier", "planet0", teeth=(39, 12))
    assert train.document.issues == ()
    train.add_coupling("inner", "gear", "sun", "planet0", teeth=(15, 12))
    assert train.pose({"sun": 100})["values"]["carrier"] == approx(1500 / 39)
    train.add_coupling("reducer", "gear", "sun", "carrier", teeth=(15, 39), internal=True)
    inner, reducer = train.document.issues
    assert (inner.code, inner.severity, inner.place.key) == ("not_a_mesh", "warning", "couplings[1]")
    assert inner.message.endswith("they are not on the same part.")
    assert reducer.message.endswith("they turn about the same axis.")


def test_a_mesh_is_saved_and_reopened(copy):
    path = copy("four_bar", lambda mech: mech.update(mates=[mech["mates"][0], mech["mates"][3]], points={}, poses={}))
    with open_document(path) as document:
        train = Mechanism(document).add_coupling("teeth", "mesh", document.find("crank"), "#rocker", teeth=(10, 20))
        (saved,) = json.loads(train.save().read_bytes())["couplings"]
    assert saved == {"name": "teeth", "kind": "mesh", "a": "#crank", "b": "#rocker", "teeth": [10, 20]}
    with open_document(path) as document:
        assert document.frame({"crank": 50}).values["rocker"] == approx(-25)
