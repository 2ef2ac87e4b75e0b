"""From a clicked edge to a mate with a curve."""

import pytest

from stepmotion.base.progress import Progress
from stepmotion.core import open_document
from stepmotion.core.rigging.edges import edges_of, smooth_run
from stepmotion.core.rigging.joining import with_joint
from stepmotion.export.annotating.building import sidecar_losses
from stepmotion.sidecar.mech.fields import DrawnEdge, Line
from stepmotion.sidecar.mech.model import MateEntry

Z = (0, 0, 1)


@pytest.fixture
def slots(copy):
    with open_document(copy("slots")) as document:
        yield document


def clicked(document, part, centroid):
    """Return the edges that a click on the one with this centroid gives."""
    leaf, assembly = document.find(part).leaf_range.start, document.assembly
    features = ((number, document.selectors.feature_of(leaf, "e", number)) for number in range(1, 99))
    number = next(number for number, edge in features if edge.centroid == pytest.approx(centroid, abs=0.01))
    run = smooth_run(assembly.meshes[assembly.mesh_of[leaf]], number)
    return edges_of(document, [(leaf, number) for number in run], Progress())


def test_a_click_takes_the_edges_that_run_on_and_saves_numbers_where_it_can(slots):
    assert sorted("line" if edge.line else "arc" for edge in clicked(slots, "yoke", (16, 0, 11))) == [
        *("arc", "arc", "line", "line")
    ]
    (side,) = clicked(slots, "frame", (10, -75, 0))
    assert sorted(side.line) == [(-55, -75, 0), (75, -75, 0)]
    assert [len(edge.arc) for edge in clicked(slots, "crank", (0, 0, 4))] == [3, 3]
    (rim,) = clicked(slots, "frame", (0, 65, 4))
    assert rim.startswith("#frame.e")

    document = with_joint(slots, MateEntry("crank", "revolute", "#frame", "#crank", Line((0, 0, 0), Z)), [])
    document = with_joint(document, MateEntry("slide", "slider", "#frame", "#yoke", Line((0, 0, 0), (1, 0, 0))), [])
    slot = MateEntry("slot", "slot", "#yoke", "#crank", Line((12, 16, 9), Z), curve=clicked(slots, "yoke", (16, 0, 11)))
    document = with_joint(document, slot, [])
    assert document.frame({"crank": 90}).values["slide"] == pytest.approx(-28)
    assert any("'slot' closes a loop" in issue.message for issue in sidecar_losses(document))


def test_a_slot_that_is_told_from_the_moving_side_leaves_its_pin_still(slots):
    document = with_joint(slots, MateEntry("lift", "slider", "#frame", "#yoke", Line((0, 0, 0), (0, 1, 0))), [])
    side = DrawnEdge(line=((16, -25, 0), (16, 25, 0)))
    document = with_joint(
        document, MateEntry("slot", "slot", "#yoke", "#frame", Line((12, 16, 0), Z), curve=(side,)), []
    )
    assert (document.mech.mates[1].parent, document.mech.mates[1].curve_on) == ("#frame", "child")
    assert document.frame({"lift": 5}).values["slot.travel"] == pytest.approx(-5)
