"""The edits behind the window's rigging tools, without the window."""

import itertools
import random
import shutil
from dataclasses import replace as replace_field

import numpy as np
import pytest
from msgspec.structs import replace

from stepmotion.base.issues import UserError
from stepmotion.core import open_document
from stepmotion.core.attaching import with_mech
from stepmotion.core.rigging.draft import Draft
from stepmotion.core.rigging.entries import in_effect
from stepmotion.core.rigging.joining import is_locked, with_fastened, with_joint
from stepmotion.core.rigging.listing import items_of, without
from stepmotion.core.rigging.sides import Sides
from stepmotion.sidecar.mech.fields import Line
from stepmotion.sidecar.mech.model import EMPTY, Gear, MateEntry, State
from support.made_steps import Step
from support.models import DATA, model

FOUR_BAR = DATA / "mechanisms" / "four-bar" / "four_bar.step"
PIVOTS = {
    "crank": ("frame", "crank", (0, 0, 0)),
    "knee": ("crank", "coupler", (15, 0, 0)),
    "elbow": ("coupler", "rocker", (41.666666666667, 29.814239699997, 0)),
    "rocker": ("frame", "rocker", (45, 0, 0)),
}


@pytest.fixture(scope="module")
def bars(tmp_path_factory):
    return open_document(shutil.copy(FOUR_BAR, tmp_path_factory.mktemp("bars")))


@pytest.fixture(scope="module")
def tower(tmp_path_factory):
    """base, a, servo (case and two screws), b and c stand on one another, and a stray box lies apart.

    Also apart, a shaft lies on two posts, and its wheel grazes a stop on their bed.
    """
    step = Step()
    root, servo, box = step.product("tower"), step.product("servo"), step.product("box", step.box())
    for name in ("case", "screw", "screw"):
        step.place(box, servo, name)
    for level, name in enumerate(["base", "a", "servo", "b", "c"]):
        step.place(servo if name == "servo" else box, root, name, at=(0, 0, 10 * level))
    step.place(box, root, "stray", at=(50, 0, 0))
    for name, size, at in [
        ("bed", (100, 60, 5), (0, 30, -5)),
        ("near", (10, 60, 20), (0, 30, 0)),
        ("far", (10, 60, 20), (90, 30, 0)),
        ("shaft", (100, 10, 10), (0, 30, 20)),
        ("wheel", (30, 40, 5), (35, 30, 30)),
        ("stop", (4, 4, 30), (48, 66, 0)),
    ]:
        step.place(step.product(name, step.box(size)), root, name, at=at)
    return open_document(step.write(tmp_path_factory.mktemp("tower") / "tower.step"))


@pytest.fixture(scope="module")
def hinge():
    return open_document(model("hinge"))


def clicked(document, name, fixed, moving, origin=(0, 0, 0), kind="revolute"):
    """Add a joint as the tool does, with the riders that it guesses. A user would take a frame off those."""
    sides = Sides(document)
    sides.set_fixed(document.find(fixed))
    sides.set_moving(sides.with_riders(document.find(moving)))
    mate = MateEntry(name, kind, f"#{fixed}", f"#{moving}", Line(origin, (0, 0, 1)))
    return with_joint(document, mate, [one for one in sides.moving[1:] if one.label != "frame"])


def moved_by(document, dof):
    delta = document.frame({dof: 10}).delta
    return [one.label for one in document.assembly.cover(~np.isclose(delta, np.eye(4)).all(axis=(1, 2)))]


def deleted(document, *names):
    return without(document, [item for item in items_of(document) if item.name in names])


def edited(document, old, **changes):
    draft = Draft(document)
    draft.put_mate(replace(next(mate for mate in draft.entries.mates if mate.name == old), **changes), old)
    return draft.finish()


def test_a_four_bar_works_whatever_the_order_and_the_way_round_of_its_joints(bars):
    chance = random.Random(9)
    for order in itertools.permutations(PIVOTS):
        document, signs = bars, {}
        for name in order:
            fixed, moving, origin = PIVOTS[name]
            signs[name] = chance.choice((1, -1)) if name == order[-1] else 1
            document = clicked(document, name, *(fixed, moving)[:: signs[name]], origin)
        values = document.frame({"crank": 90 * signs["crank"]}).values
        assert values["rocker"] * signs["rocker"] == pytest.approx(8.184004, abs=1e-6), (order, signs)
        assert (document.issues, len(document.mech.mates)) == ((), 4)
        if min(signs["crank"], signs["rocker"]) > 0:  # or else the frame was picked as the moving part
            assert "frame" not in moved_by(document, "crank")


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_chain_carries_what_lies_beyond_each_joint_in_any_order(tower, order):
    joints = [("one", "base", "a"), ("two", "servo", "b"), ("three", "b", "c")]
    for index in order:
        tower = clicked(tower, *joints[index])
    assert [moved_by(tower, name) for name, _, _ in joints] == [["a", "servo", "b", "c"], ["b", "c"], ["c"]]


def test_a_part_between_the_two_sides_goes_with_the_one_that_holds_it_over_more_area(tower):
    assert moved_by(clicked(tower, "spin", "near", "shaft"), "spin") == ["shaft", "wheel"]


def test_a_deleted_joint_leaves_its_part_riding_and_a_deleted_fastening_leaves_it_behind(tower):
    tower = deleted(clicked(clicked(tower, "one", "base", "a"), "two", "servo", "b"), "two")
    assert (list(tower.dofs), moved_by(tower, "one")) == (["one"], ["a", "servo", "b", "c"])
    assert moved_by(deleted(tower, "c fastened"), "one") == ["a", "servo", "b"]
    assert moved_by(with_fastened(tower, tower.find("b"), [tower.find("stray")]), "one")[-1] == "stray"


def test_a_click_picks_the_largest_group_short_of_the_other_side(tower):
    sides, (case, screw, _) = Sides(tower), tower.find("servo").children
    assert sides.meant_by(case, is_fixed=True, whole_groups=False) is case
    sides.set_fixed(sides.meant_by(case, is_fixed=True, whole_groups=True), case)
    assert sides.fixed.label == "servo"
    sides.set_moving([sides.meant_by(screw, is_fixed=False, whole_groups=True)])
    assert (sides.fixed, sides.moving) == (case, [screw])
    assert [tower.references.stored_spelling(one) for one in (case, screw)] == ["#case", "#o1.3.2"]


def test_a_stated_ground_and_mobility_keep_up(tower):
    tower = with_mech(tower, replace(EMPTY, ground=("#base", "#c"), dof=0))
    tower = clicked(tower, "three", "b", "c")
    assert (tower.mech.ground, tower.mech.dof, tower.issues) == (("#base", "#b"), 1, ())
    assert moved_by(tower, "three") == ["c"]


def test_a_loop_that_cannot_move_is_known(tower):
    tower = clicked(clicked(tower, "one", "base", "a"), "again", "base", "a", (30, 0, 0))
    assert is_locked(tower, tower.mech.mates[-1])


@pytest.mark.parametrize(
    ("name", "fixed", "moving", "words"),
    [
        ("", "a", "b", "needs a name"),
        ("x.y", "a", "b", "dot"),
        ("one", "a", "b", "is taken"),
    ],
)
def test_a_joint_that_cannot_be_is_refused_with_its_cause(tower, name, fixed, moving, words):
    with pytest.raises(UserError, match=words):
        clicked(clicked(tower, "one", "base", "a"), name, fixed, moving)


def test_a_joint_picked_the_wrong_way_round_moves_the_part_that_can(tower):
    tower = clicked(clicked(tower, "one", "base", "a"), "two", "servo", "a")
    assert (moved_by(tower, "one"), moved_by(tower, "two")) == (["a", "servo", "b", "c"], ["servo", "b", "c"])


def test_parts_cannot_be_fastened_in_a_ring_or_to_themselves(tower):
    a, b, servo, case = map(tower.find, ("a", "b", "servo", "case"))
    with pytest.raises(UserError, match="none of them fixed"):
        with_fastened(with_fastened(tower, a, [b]), b, [a])
    with pytest.raises(UserError, match="case is inside servo"):
        with_fastened(tower, case, [servo])


def test_new_limits_leave_a_mate_in_the_sidecar(hinge):
    changed = edited(hinge, "swing", limits=(-10, 20))
    assert changed.mech == replace(EMPTY, limits={"swing": (-10, 20)})
    assert edited(changed, "swing", limits=(-120, 120)).mech == EMPTY


def test_a_renamed_mate_of_the_sidecar_keeps_its_couplings_poses_and_state(hinge):
    before = with_mech(hinge, replace(EMPTY, drivers=("latch",), state=State({"latch": -2})))
    after = edited(before, "latch", name="bolt")
    assert (after.mech.suppress, after.mech.drivers, after.start["bolt"]) == (("latch", "unlock"), ("bolt",), -2)
    np.testing.assert_allclose(after.frame("folded").delta, hinge.frame("folded").delta, atol=1e-9)
    assert after.issues == ()


def test_whatever_needs_a_deleted_mate_goes_with_it(hinge):
    draft = Draft(hinge)
    draft.put_coupling(Gear("teeth", "swing", "pin.turn", (1, 2)))
    after = deleted(draft.finish(), "pin", "latch", "knob")
    assert (list(after.dofs), after.issues, in_effect(after).couplings) == (["swing"], (), ())
    assert dict(after.poses) == {"half": {"swing": 45}, "folded": {"swing": -110}}
    assert moved_by(after, "swing") == ["lever", "latch", "knob"]


def test_a_pose_outlives_the_coupling_whose_name_it_shares(hinge):
    namesake = replace_field(hinge, sidecar=replace_field(hinge.sidecar, poses={"unlock": {"swing": 5}}))
    draft = Draft(namesake)
    draft.remove("couplings", "unlock")
    assert dict(draft.finish().poses) == {"unlock": {"swing": 5}}
