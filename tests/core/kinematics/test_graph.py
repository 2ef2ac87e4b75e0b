"""The joint graph: its trees, links and gear trains, whichever file the joints came from."""

import pytest

from stepmotion.core import open_document
from stepmotion.core.kinematics.chain import GROUND
from stepmotion.sidecar.mech.kinds import JOINT_KINDS, KindName
from support import linkages
from support.linkages import ORIGIN, Z, hinged, mechanism_of
from support.models import DATA, model


def names(joints):
    return [joint.name for joint in joints]


@pytest.mark.parametrize(
    "path", [model("arm"), DATA / "xbf/lamp.xbf", DATA / "mechanisms/slider-crank/slider_crank.step"]
)
def test_every_source_gives_a_tree_that_reaches_each_body_once_from_the_ground(path):
    with open_document(path) as document:
        graph = document.graph
    for tree in (graph.tree, graph.declared_tree):
        reached = [GROUND]
        for joint, near, far, is_reversed in tree.edges:
            assert near in reached
            assert graph.ends_of(joint) == ((far, near) if is_reversed else (near, far))
            reached.append(far)
        assert sorted(reached) == list(range(GROUND, len(graph.bodies.moving)))
        assert len(tree.edges) + len(tree.loop_joints) == len(graph.joints) > 0


def test_a_loop_is_cut_far_from_the_ground_or_at_its_last_declared_joint():
    graph = linkages.slider_crank().document.graph
    assert (names(graph.tree.loop_joints), names(graph.declared_tree.loop_joints)) == (["wrist"], ["slide"])
    assert graph.has_equations


def test_a_piece_that_no_joint_ties_to_the_ground_floats_from_its_first_body():
    graph = mechanism_of("base", "a", "b").add_mate("pin", "revolute", "a", "b", (ORIGIN, Z)).document.graph
    assert [graph.bodies.moving[body].label for body in graph.tree.floating] == ["a"]


def test_fastened_bodies_are_one_link():
    mechanism = mechanism_of("base", "foot", "arm", "cap", "screw", "loose")
    for parent, child in (("cap", "screw"), ("base", "foot"), ("arm", "cap")):
        mechanism.add_mate(child, "fastened", parent, child)
    document = mechanism.add_mate("pin", "revolute", "foot", "arm", (ORIGIN, Z)).document
    base, foot, arm, cap, screw, loose = map(document.graph.link_of, document.leaves)
    assert base == foot == loose == GROUND != arm == cap == screw


def test_a_train_runs_through_gears_and_threads_and_is_led_by_its_driver():
    mechanism = hinged(("a", "base", "pinion", 0), ("b", "base", "wheel", 30), ("idle", "base", "nut", 60))
    mechanism.add_mate("lead", "screw", "wheel", "nut", (ORIGIN, Z), pitch=9)
    mechanism.add_coupling("mesh", "gear", "a", "lead.turn", teeth=(20, 40)).set_drivers("lead.turn")
    trains = mechanism.document.graph.trains
    assert list(trains) == [("mesh", "lead.turn", pytest.approx({"a": -2, "lead.turn": 1, "lead.travel": 0.025}))]
    assert [train.name for train in trains.among({"lead.turn", "lead.travel"})] == ["lead"]


@pytest.mark.parametrize("kind", KindName.__args__)
def test_each_kind_of_joint_has_the_freedoms_that_its_row_says(kind):
    pitch = 2 if JOINT_KINDS[kind].is_threaded else None
    curve = [{"line": [ORIGIN, (9, 0, 0)]}] if JOINT_KINDS[kind].has_curve else None
    mechanism = mechanism_of("base", "part")
    mechanism.add_mate("joint", kind, "base", "part", (ORIGIN, Z), pitch=pitch, curve=curve)
    assert linkages.counts(mechanism) == (JOINT_KINDS[kind].freedoms,) * 2
