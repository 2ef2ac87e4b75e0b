"""Each kind of mate, constraint and coupling alone; bodies; and roughly placed parts."""

from math import degrees, pi

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from stepmotion.core import Mechanism, UserError
from stepmotion.core.model.geometry import apply, rotation, unit
from support import linkages
from support.linkages import ORIGIN, X, Y, Z, counts, mechanism_of, parts

AT = (10, 0, 0)


def mated(kind, axis=(AT, Z), **options):
    return mechanism_of("base", "part").add_mate("m", kind, "base", "part", axis, **options)


def delta(report, leaf="o1.2"):
    return np.reshape(report["delta"][leaf], (4, 4))


@pytest.mark.parametrize(
    ("kind", "freedoms", "values", "moved"),
    [
        ("revolute", 1, {"m": 90}, (10, -10, 0)),
        ("slider", 1, {"m": 4}, (0, 0, 4)),
        ("cylindrical", 2, {"m.turn": 90, "m.travel": 4}, (10, -10, 4)),
        ("screw", 1, {"m.turn": 90}, (10, -10, -2)),
        ("screw", 1, {"m.travel": -2}, (10, -10, -2)),
        ("spherical", 3, {"m.rx": 120 / 3**0.5, "m.ry": 120 / 3**0.5, "m.rz": 120 / 3**0.5}, (10, -10, 0)),
        ("planar", 3, {"m.x": 1, "m.y": 2, "m.turn": 90}, (11, -8, 0)),
        ("fastened", 0, {}, (0, 0, 0)),
    ],
)
def test_each_kind_has_its_freedoms_and_moves_its_child(kind, freedoms, values, moved):
    options = {"pitch": -8} if kind == "screw" else {}
    mechanism = mated(kind, **options)
    forward = delta(mechanism.pose(values))
    assert (counts(mechanism), forward[:3, 3]) == ((freedoms, freedoms), approx(moved))
    backward = mechanism_of("base", "part").add_mate("m", kind, "part", "base", (AT, Z), **options)
    assert_allclose(delta(backward.pose(values)), np.linalg.inv(forward), atol=1e-12)


@pytest.mark.parametrize(("normal", "x"), [(X, Y), (Y, X), ((1, 1, 0.5), (-1, -1, 4)), ((1, 1, 1), (2, -1, -1))])
def test_the_x_of_a_plane_is_the_world_axis_most_nearly_in_it(normal, x):
    shift = delta(mated("planar", (AT, normal)).pose({"m.x": 1, "m.y": 2}))[:3, 3]
    assert shift == approx(unit(x) + 2 * np.cross(unit(normal), unit(x)))


def test_two_drivers():
    mechanism = mated("cylindrical")
    solver = mechanism.pose({"m.turn": 45})["solver"]
    assert (solver["remainingDof"], solver["held"]) == (1, ["m.travel"])
    assert mechanism.pose({"m.turn": 45, "m.travel": 3.5})["solver"]["remainingDof"] == 0
    frame = mechanism.sweep(["m.turn=0:360", "m.travel=0:10"], frames=21, rate=72)["frames"][10]
    assert (frame["drive"], frame["rates"]) == ([180, 5], approx({"m.turn": 72, "m.travel": 2}))


@pytest.mark.parametrize("child_direction", [(0.3, -0.2, 1), Z, X, (0, 0, -1)])
@pytest.mark.parametrize(
    ("kind", "value", "removes", "misses"),
    [
        ("coincident", None, 3, lambda gap, axis: gap),
        ("concentric", None, 4, lambda gap, axis: [*gap[:2], *axis[:2]]),
        ("planar", 2, 3, lambda gap, axis: [gap[2] - 2, axis[2] + 1]),
        ("distance", 7, 1, lambda gap, axis: np.linalg.norm(gap) - 7),
        ("distance", 0, 3, lambda gap, axis: gap),
        ("parallel", None, 2, lambda gap, axis: axis[:2]),
        ("perpendicular", None, 1, lambda gap, axis: axis[2]),
        ("angle", 60, 1, lambda gap, axis: axis[2] - 0.5),
        ("angle", 180, 2, lambda gap, axis: axis[2] + 1),
    ],
)
def test_a_constraint_brings_a_free_body_into_place(kind, value, removes, misses, child_direction):
    mechanism, start = mechanism_of("base", "part"), (14, 3, -5)
    mechanism.add_constraint("c", kind, "base", "part", (AT, Z), child_axis=(start, child_direction), value=value)
    motion, mobility = delta(mechanism.pose()), mechanism.mobility()
    assert_allclose(misses(apply(motion, start) - AT, motion[:3, :3] @ unit(child_direction)), 0, atol=1e-8)
    assert [mobility[key] for key in ("measured", "idleDof", "redundant")] == [6 - removes, 6 - removes, 0]


def test_a_planar_constraint_with_one_axis_leaves_its_part_as_written():
    mechanism = mechanism_of("base", "part").add_constraint("c", "planar", "base", "part", (AT, Z))
    assert (counts(mechanism)[1], delta(mechanism.pose()).tolist()) == (3, np.eye(4).tolist())


@pytest.mark.parametrize(
    ("kind", "options", "origin", "direction"),
    [
        ("revolute", {}, AT, (0, 0, -1)),
        ("fastened", {}, AT, (0, 0, -1)),
        ("cylindrical", {}, (10, 0, 6), (0, 0, -1)),
        ("slider", {}, (10, 0, 6), (0, 0, -1)),
        ("spherical", {}, AT, unit((1, 0, -4))),
        ("planar", {"gap": 1.5}, (12, 3, 1.5), (0, 0, -1)),
    ],
)
def test_a_roughly_placed_child_snaps_by_the_least_motion(kind, options, origin, direction):
    motion = delta(mated(kind, child_axis=((12, 3, 6), (1, 0, -4)), **options).pose())
    assert apply(motion, (12, 3, 6)) == approx(origin)
    assert (motion[:3, :3] @ unit((1, 0, -4)), motion[:3, 1]) == (approx(direction), approx(Y))


def test_a_plane_that_faces_the_wrong_way_is_turned_over_and_values_count_from_there():
    motion = delta(mated("planar", child_axis=(AT, Z)).pose({"m.turn": 30}))
    assert_allclose(motion[:3, :3], rotation(Z, 30) @ rotation(X, 180), atol=1e-12)


@pytest.mark.parametrize(
    ("kind", "fields", "target", "turn", "moved"),
    [
        ("gear", {"teeth": (20, 40)}, "b", 90, -45),
        ("gear", {"teeth": (20, 40), "internal": True}, "b", 90, 45),
        ("belt", {"radii": (10, 25)}, "b", 100, 40),
        ("belt", {"radii": (10, 25), "crossed": True}, "b", 100, -40),
        ("ratio", {"ratio": -0.25}, "s", 100, -25),
        ("rack", {"radius": 12.5}, "s", 1080, 235.619449),
        ("screw", {"pitch": 2}, "s", 1080, 6),
    ],
)
def test_a_coupling_works_both_ways(kind, fields, target, turn, moved):
    mechanism = mechanism_of("base", "A", "B", "S")
    for name, joint in (("a", "revolute"), ("b", "revolute"), ("s", "slider")):
        mechanism.add_mate(name, joint, "base", name.upper(), (ORIGIN, Z))
    mechanism.add_coupling("tie", kind, "a", target, **fields)
    assert (counts(mechanism), mechanism.pose({"a": turn})["values"][target]) == ((2, 2), approx(moved, abs=1e-6))
    assert mechanism.pose({target: -moved})["values"]["a"] == approx(-turn, abs=1e-5)


def test_gears_pass_on_their_speed():
    frame = linkages.gears().sweep("a=0:90", frames=2, rate=degrees(3), accel=8)["frames"][0]
    assert (frame["rates"]["b"], frame["accelerations"]["b"]) == approx((-1.5 * 180 / pi, -4))


def test_a_very_steep_train_runs_from_either_end():
    mechanism = linkages.hinged(*((f"g{number}", "base", f"G{number}", number) for number in range(6)))
    for number in range(5):
        mechanism.add_coupling(f"mesh{number}", "belt", f"g{number}", f"g{number + 1}", radii=(1, 60))
    assert mechanism.pose({"g5": 1})["values"]["g0"] == approx(60**5, rel=1e-12)
    assert mechanism.pose({"g0": 60})["values"]["g5"] == approx(60**-4, rel=1e-6)


def test_three_gears_in_a_ring_are_locked():
    mechanism = linkages.hinged(*((name, "base", name.upper(), 0) for name in "abc"))
    for pair in ("ab", "bc", "ca"):
        mechanism.add_coupling(pair, "gear", *pair, teeth=(20, 20))
    assert (counts(mechanism), mechanism.pose({"a": 5})["solver"]["status"]) == ((0, 0), "unreachable")


def test_a_body_carries_what_no_deeper_body_claims_and_the_world_is_a_parent():
    mechanism = Mechanism(parts("still", ("arm", ["upper", "lower", "hand"]), "tool"))
    mechanism.add_mate("lift", "slider", "world", "arm", (ORIGIN, Z))
    mechanism.add_mate("reach", "slider", "upper", "hand", (ORIGIN, X))
    mechanism.add_mate("grip", "fastened", "hand", "tool")
    shifts = mechanism.document.frame({"lift": 1, "reach": 2}).delta[:, :3, 3]
    assert shifts.tolist() == [[0, 0, 0], [0, 0, 1], [0, 0, 1], [2, 0, 1], [2, 0, 1]]
    assert mechanism.document.kinematics.leaves_of("reach").tolist() == [False, False, False, True, True]


def test_a_parent_inside_a_grounded_group_is_grounded():
    mechanism = Mechanism(parts(("frame", ["bed", "post"]), "arm")).ground("frame")
    assert counts(mechanism.add_mate("pin", "revolute", "post", "arm", (ORIGIN, Z))) == (1, 1)


def test_bodies_that_nothing_grounds_have_six_freedoms_of_their_own():
    mechanism = mechanism_of("base", "a", "b").add_mate("pin", "revolute", "a", "b", (ORIGIN, Z))
    report = mechanism.pose({"pin": 90})
    assert (counts(mechanism), report["solver"]["idleDof"], list(report["values"])) == ((7, 7), 6, ["pin"])
    assert_allclose([delta(report, "o1.2")[:3, :3], delta(report, "o1.3")[:3, :3]], [np.eye(3), rotation(Z, 90)])


@pytest.mark.parametrize(
    ("add", "code", "said"),
    [
        (lambda m: m.add_mate("x", "cylindrical", "wheel", "wheel", (ORIGIN, Z)), "dof_mismatch", "2 DOF.* have 0"),
        (lambda m: m.add_mate("x", "revolute", "world", "base", (ORIGIN, Z)), "dof_mismatch", "1 DOF.* have 0"),
        (lambda m: m.add_mate("x", "revolute", "base", "whel", (ORIGIN, Z)), "unknown_part", "Did you mean '#wheel'"),
        (lambda m: m.add_mate("x", "revolute", "base", "wheel", (ORIGIN, ORIGIN)), "bad_file", "direction is zero"),
        (lambda m: m.add_mate("x", "hinge", "base", "wheel", (ORIGIN, Z)), "bad_file", "Choose from: .*revolute"),
        (lambda m: m.add_mate("x", "revolute", "base", "wheel", "#base.f1"), "bad_selector", "Only a STEP"),
        (lambda m: m.add_coupling("x", "rack", "a", "b", radius=3), "wrong_dof_type", "'b', is an angle"),
        (lambda m: m.add_coupling("x", "ratio", "a", "c", ratio=3), "missing_dof", "no DOF 'c'"),
        (lambda m: m.add_coupling("x", "gear", "a", "b", tooth=3), "bad_file", "Did you mean 'teeth'"),
    ],
)
def test_a_wrong_entry_fails_by_name_as_it_is_added_and_changes_nothing(add, code, said):
    mechanism = linkages.gears()
    with pytest.raises(UserError, match=f"'x'.*{said}") as caught:
        add(mechanism)
    assert (caught.value.issue.code, counts(mechanism), mechanism.mobility()["warnings"]) == (code, (1, 1), [])


def test_a_mechanism_keeps_its_pose_as_it_grows_and_takes_occurrences_and_arrays():
    mechanism = mechanism_of("base", "A", "B").add_mate("a", "revolute", "base", "A", (ORIGIN, Z))
    mechanism.pose({"a": 90})
    base, _, wheel = mechanism.document.leaves
    mechanism.add_mate("b", "revolute", base, wheel, np.array([AT, Z]), limits=np.array([-400, 400]))
    mechanism.add_coupling("mesh", "ratio", "a", "b", ratio=np.float32(2)).add_pose("half", {"a": 180})
    assert mechanism.pose()["values"] == approx({"a": 90, "b": 180})
    assert mechanism.pose("half")["values"] == approx({"a": 180, "b": 360})
