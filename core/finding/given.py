"""A search keeps all that a model's own joints say about its leaves."""

from dataclasses import dataclass

from ..document import Document
from ..kinematics.chain import GROUND
from ..kinematics.joints import Joint
from ..model.geometry import Bools
from ..rigging.relinking import WORLD_LEAF, anchors_of
from .meetings import How, Meeting


@dataclass(frozen=True, slots=True)
class Given:
    joints: list[tuple[Joint, tuple[int, int]]]  # those that move, each with the leaves at its ends
    fastened: list[tuple[int, int]]
    hinges: list[Meeting]
    may_be_ground: Bools

    @property
    def moving(self) -> list[tuple[int, int]]:
        return [leaves for _, leaves in self.joints]


def given_by(document: Document) -> Given:
    graph, anchors = document.graph, anchors_of(document)

    def ends(joint: Joint) -> tuple[int, int]:
        return anchors[joint.parent] if joint.parent else WORLD_LEAF, anchors[joint.child]

    grounded = [anchors[part] for part in graph.ground or ()]
    return Given(
        joints=[(joint, ends(joint)) for joint in graph.joints if joint.dofs],
        fastened=[ends(joint) for joint in graph.joints if not joint.dofs] + [(grounded[0], one) for one in grounded],
        hinges=[Meeting(How.GIVEN, ends(one), one.axis, 0.0) for one in graph.joints if one.kind == "revolute"],
        may_be_ground=document.graph.link_of_leaf == GROUND,
    )
