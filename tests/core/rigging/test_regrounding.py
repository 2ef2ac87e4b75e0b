"""Another ground changes no joint's values: limits, presets, keys and springs all count on them."""

import numpy as np
import pytest

from stepmotion.core import open_document
from stepmotion.core.attaching import with_mech
from stepmotion.core.finding.review import grounded_at
from stepmotion.core.rigging.links import LinkFinder
from stepmotion.sidecar.mech.fields import DrawnEdge, Line
from stepmotion.sidecar.mech.kinds import JOINT_KINDS
from stepmotion.sidecar.mech.model import MateEntry, MechFile
from support.made_steps import Step

AXIS, ASKEW, ACROSS = Line((1, 2, 3), (0, 0, 1)), Line((9, 5, 0), (0, 1, 2)), Line((9, 5, 0), (1, 0, 0))
CURVE = (DrawnEdge(arc=((1, 2, 3), (21, 22, 3), (41, 2, 3))),)


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    step = Step()
    root, cube, arm = step.product("chain"), step.product("cube", step.box((5, 5, 5))), step.product("arm")
    for name, x in {"upper": 10, "cover": 20}.items():
        step.place(cube, arm, name, at=(x, 0, 0))
    step.place(arm, root, "arm")
    for name, x in {"base": 0, "hand": 30, "glove": 40, "finger": 50}.items():
        step.place(cube, root, name, at=(x, 0, 0))
    return open_document(step.write(tmp_path_factory.mktemp("chain") / "chain.step"))


@pytest.mark.parametrize("child_axis", [None, ASKEW, ACROSS])
@pytest.mark.parametrize("kind", [kind for kind in JOINT_KINDS if kind != "fastened"])
def test_each_link_in_turn_is_the_ground_and_the_parts_keep_their_relative_places(chain, kind, child_axis):
    facts = JOINT_KINDS[kind]
    more = {"curve": CURVE} if facts.has_curve else {"pitch": 4} if facts.is_threaded else {}
    mates = (
        MateEntry("shoulder", "revolute", "#base", "#arm", Line((0, 0, 0), (0, 1, 0))),
        MateEntry("wrist", kind, "#upper", "#hand", AXIS, child_axis, **more),
        MateEntry("worn", "fastened", "#hand", "#glove"),
        MateEntry("knuckle", "revolute", "#glove", "#finger", Line((50, 0, 0), (1, 0, 0))),
    )
    wrist = list(facts.dof_names("wrist").values())[: facts.freedoms]
    values = {"shoulder": 20, "knuckle": -35} | dict(zip(wrist, (7, 30, -11, 16), strict=False))
    document = with_mech(chain, MechFile(version=1, mates=mates))
    poses = [{}, values]
    before = [document.frame(pose).delta for pose in poses]
    for name in ("finger", "hand", "cover", "finger", "base"):
        part = document.find(name)
        document = grounded_at(document, document.graph.link_of(part))
        assert not document.graph.tree.floating
        for pose, was in zip(poses, before, strict=True):
            wanted = np.linalg.inv(was[part.leaf_range.start]) @ was
            np.testing.assert_allclose(document.frame(pose).delta, wanted, atol=1e-6, err_msg=name)


def test_a_joint_that_leads_towards_the_ground_carries_its_parent(chain):
    mates = (
        MateEntry("shoulder", "revolute", "#base", "#arm", AXIS),
        MateEntry("wrist", "spherical", "#hand", "#arm", AXIS),
    )
    document = with_mech(chain, MechFile(version=1, mates=mates, ground=("#base",)))
    links, (base, arm, hand) = LinkFinder(document), map(document.find, ("base", "arm", "hand"))

    assert (links.carriers(hand), links.carriers(arm)) == ([arm, base], [base])
    assert links.carried_by([arm]).tolist() == document.assembly.mask([arm, hand]).tolist()
    assert links.is_anchor(base, hand)
