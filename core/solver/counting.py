"""Mobility is counted by Grübler's formula, and measured as the nullity of the Jacobian."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...base.wording import count
from ...sidecar.mech.kinds import JOINT_KINDS
from ..kinematics.dofs import Pose
from .linkage import Linkage
from .stops import Status


@dataclass(frozen=True, slots=True)
class Mobility:
    status: Status
    moving_bodies: int
    joints: int
    joint_freedoms: int
    couplings: int
    constraints: int
    grubler: int
    measured: int
    agrees: bool
    redundant: int
    drivers: tuple[str, ...]
    idle_dof: int
    notes: tuple[str, ...]


def count_mobility(linkage: Linkage, pose: Pose, preferred: Sequence[str] = ()) -> Mobility:
    graph, values = linkage.graph, linkage.kinematics.effective(pose)
    ranks = [group.rank(values) for group in linkage.groups]
    measured = len(linkage.kinematics.chain.values) - sum(ranks)
    redundant = sum(group.equations.row_count for group in linkage.groups) - sum(ranks)
    freedoms = sum(JOINT_KINDS[joint.kind].freedoms for joint in graph.joints)
    grubler = 6 * (len(graph.bodies.moving) - len(graph.joints)) + freedoms - len(graph.relations)
    free = linkage.undriven((), preferred)
    notes = (
        linkage.fault and linkage.fault.message,
        *(issue.with_remedy for issue in linkage.misses),
        redundant > 0
        and measured != grubler
        and f"Grübler's count takes every equation to be independent, and {redundant} here only repeat others, "
        "as in any planar or spherical linkage. The measured mobility is the true one.",
        graph.constraints and f"Grübler's count leaves out {count(len(graph.constraints), 'raw constraint')}.",
        measured > linkage.mobility and f"The pose is singular: after a small move the mobility is {linkage.mobility}.",
        free.idle and f"No slider uses {count(free.idle, 'freedom')}, such as a rod's spin or a body's free motion.",
    )
    return Mobility(
        status="not_assembled" if linkage.fault else "ok",
        moving_bodies=len(graph.bodies.moving),
        joints=len(graph.joints),
        joint_freedoms=freedoms,
        couplings=len(graph.relations),
        constraints=len(graph.constraints),
        grubler=grubler,
        measured=measured,
        agrees=grubler == measured,
        redundant=redundant,
        drivers=free.held,
        idle_dof=free.idle,
        notes=tuple(note for note in notes if isinstance(note, str)),
    )
