"""This module finds the joint that each pivot stands for."""

from collections.abc import Collection, Mapping

from ....core.kinematics.chain import GROUND
from ....core.kinematics.graph import JointGraph
from .pivots import PivotNode


def joints_of_pivots(
    graph: JointGraph, pivots: Mapping[int, PivotNode], moved: Collection[str]
) -> dict[PivotNode, str]:
    """`pivots` is by leaf, and `moved` has the DOFs whose values change.

    A pivot is the joint between its parts and its carrier's. Failing that, it is the joint that its parts hang from.
    """
    of_link = {int(graph.link_of_leaf[leaf]): pivot for leaf, pivot in pivots.items()}
    of_link.pop(GROUND, None)
    names: dict[PivotNode, str] = {}
    joints = [joint for joint in graph.joints if any(dof.name in moved for dof in joint.dofs)]
    for joint in joints:
        ends = [of_link.get(graph.link_of(part)) for part in (joint.parent, joint.child)]
        for carrier, pivot in (ends, ends[::-1]):
            if pivot and pivot.carrier is carrier:
                names.setdefault(pivot, joint.name)
    for edge in graph.tree.edges:
        pivot = of_link.get(int(graph.link_of_body[edge.far]))
        if pivot and edge.joint in joints and edge.joint.name not in names.values():
            names.setdefault(pivot, edge.joint.name)
    return names
