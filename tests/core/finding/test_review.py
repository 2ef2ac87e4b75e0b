import random
import shutil

import numpy as np
import pytest
from msgspec.structs import replace

from stepmotion.core import Progress, UserError, open_document
from stepmotion.core.attaching import with_mech
from stepmotion.core.finding import review
from stepmotion.core.finding.proposal import propose
from stepmotion.core.finding.suggesting import look_between
from stepmotion.core.kinematics.chain import GROUND
from stepmotion.core.model.geometry import groups
from stepmotion.sidecar.mech.fields import Line
from stepmotion.sidecar.mech.model import MateEntry, MechFile
from support.machines import joint_named, links_by_name
from support.models import model


def link_of(document, name):
    return document.graph.link_of(document.find(name))


def partition(links):
    return {(link == GROUND, frozenset(own.tolist())) for link, own in groups(links)}


def test_a_weld_makes_one_link_and_can_be_made_a_joint_again(found):
    document = found("bolted_arm").document
    joint = joint_named(document, "lever")
    call, welded = review.as_close_call(document, joint), review.welded(document, joint)
    assert (links_by_name(welded)[1], list(welded.dofs)) == ({frozenset({"tip"})}, ["tip"])
    again, name = review.accepted(welded, call)
    assert (links_by_name(again), name) == (links_by_name(document), "lever")
    assert not review.is_open(again, call)


def test_a_close_call_becomes_a_hinge_of_the_smaller_side(found):
    proposal = found("one_bolt")
    (call,) = proposal.close_calls
    document, name = review.accepted(proposal.document, call)
    assert "wall" in links_by_name(document)[0]
    np.testing.assert_allclose(joint_named(document, name).axis.origin[:2], (30, 25))


def test_another_ground_gives_the_same_relative_motion(found):
    document = found("bolted_arm").document
    other = review.grounded_at(document, link_of(document, "tip"))
    before, after = (one.frame({"lever": 30, "tip": -50}).delta for one in (document, other))
    tip = document.find("tip").leaf_range.start
    np.testing.assert_allclose(after, np.linalg.inv(before[tip]) @ before, atol=1e-9)


@pytest.mark.parametrize(
    ("kind", "axes"),
    [
        ("revolute", {"axis": "#lever.f1"}),
        ("revolute", {"axis": Line((1, 2, 3), (0, 0, 1)), "child_axis": Line((9, 5, 0), (0, 1, 1))}),
        ("slider", {"axis": Line((1, 2, 3), (0, 0, 1)), "child_axis": Line((9, 5, 0), (0, 0, -1))}),
    ],
)
def test_another_ground_keeps_the_sense_of_a_joint_that_was_written_by_hand(found, kind, axes):
    """Limits, presets, keys and springs all count on it."""
    mate = MateEntry("tip", kind, "#lever", "#tip", **axes)
    document = with_mech(found("bolted_arm").document, MechFile(version=1, mates=(mate,)))
    other = review.grounded_at(document, link_of(document, "tip"))
    before, after = (one.frame({"tip": 30}).delta for one in (document, other))
    tip = document.find("tip").leaf_range.start
    np.testing.assert_allclose(after, np.linalg.inv(before[tip]) @ before, atol=1e-7)


def test_choosing_the_kind_that_a_joint_has_keeps_its_limits(found):
    document = found("bolted_arm").document
    limited = with_mech(document, replace(document.mech, limits={"tip": (-10, 20)}))
    assert review.with_kind(limited, joint_named(limited, "tip"), "revolute").dofs["tip"].limits == (-10, 20)


def test_grounding_the_carrier_of_a_gearbox_changes_its_ratio(tmp_path, kernel_reads):
    document = propose(open_document(shutil.copy(model("gearbox"), tmp_path)), Progress()).document
    star = review.grounded_at(document, link_of(document, "carrier"))
    frame = star.frame({"sun": 54})
    sun, ring = (frame.delta[star.find(name).leaf_range.start] for name in ("sun", "ring"))
    assert np.arctan2(ring[1, 0], ring[0, 0]) / np.arctan2(sun[1, 0], sun[0, 0]) == pytest.approx(-15 / 39)


def test_a_joint_stays_with_its_link_when_its_own_part_is_moved_off(found):
    document = found("bolted_arm").document
    moved = review.moved_to(document, document.assembly.mask([document.find("lever")]), GROUND)
    assert "lever" in links_by_name(moved)[0]
    assert frozenset({"label", "pivot screw", "pivot washer", "pivot nut"}) in links_by_name(moved)[1]
    assert set(moved.dofs) == {"lever", "tip"}


def test_a_kind_is_changed_on_the_same_axis(found):
    document = found("bolted_arm").document
    changed = review.with_kind(document, joint_named(document, "tip"), "slider")
    assert changed.frame({"tip": 5}).delta[document.find("tip").leaf_range.start, :3, 3] == pytest.approx((0, 0, 5))
    ball = found("lamp").document
    assert list(review.with_kind(ball, joint_named(ball, "shade"), "revolute").dofs) == ["shade"]


@pytest.mark.parametrize("name", ["bolted_arm", "stage", "four_bar", "gear_train", "arm", "slider-crank"])
def test_any_run_of_corrections_gives_exactly_the_links_that_were_asked_for(found, name):
    start = open_document(model(name)) if name in ("arm", "slider-crank") else found(name).document
    chance = random.Random(name)
    for _ in range(12):
        document = start
        for _ in range(4):
            links, joints = document.graph.link_of_leaf, [joint for joint in document.graph.joints if joint.dofs]
            link, move = int(chance.choice(links)), chance.choice(["ground", "move", "move", *["weld"] * bool(joints)])
            if move == "ground":
                wanted = np.select([links == link, links == GROUND], [GROUND, 999], links)
                document = review.grounded_at(document, link)
            elif move == "move":
                leaves = document.assembly.mask([chance.choice(document.occurrences[1:])])
                if link != GROUND and leaves[links == GROUND].all():
                    with pytest.raises(UserError, match="no part on the ground"):
                        review.moved_to(document, leaves, link)
                    continue
                wanted, document = np.where(leaves, link, links), review.moved_to(document, leaves, link)
            else:
                joint = chance.choice(joints)
                keeps, goes = sorted(map(document.graph.link_of, (joint.parent, joint.child)))
                wanted, document = np.where(links == goes, keeps, links), review.welded(document, joint)
            assert partition(document.graph.link_of_leaf) == partition(wanted)
            assert not document.graph.tree.floating
    start.close()


def test_two_picked_parts_give_their_axis_or_their_teeth(found):
    def between(machine, *names):
        document = found(machine).document
        return look_between(
            document.assembly, *(document.assembly.mask([document.find(one)]) for one in names), Progress()
        )

    hinge = between("bolted_arm", "bracket", "arm").joint
    assert (hinge.kind, hinge.line.origin[:2], hinge.line.dir) == ("revolute", (130, 25), (0, 0, 1))
    assert between("stage", "carriage", "slide").joint.kind == "slider"
    assert between("bolted_arm", "plate", "tip") == (None, None)
    gears = between("gear_train", "wheel", "pinion").gears
    assert (gears.a.teeth, gears.b.teeth) == (30, 12)
