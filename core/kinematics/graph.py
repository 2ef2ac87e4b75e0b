"""The joint graph says which bodies a model has and which joint carries which, whatever file the joints came from."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...sidecar import Coupling
from ...sidecar.mech.kinds import JOINT_KINDS
from ...sidecar.model import Limits
from ..model.assembly import Assembly, Occurrence
from ..model.disjoint_sets import DisjointSets
from ..model.geometry import Floats, Ints
from .bodies import Bodies
from .chain import GROUND
from .constraints import Constraint
from .dofs import Dof, Pose
from .joints import Joint
from .load_case import LoadCase
from .relations import CamRelation, FixedRatio, Linear, Relation
from .trains import GearTrains


class TreeEdge(NamedTuple):
    """An edge is a joint of a spanning tree. The `near` body, which is closer to the ground, carries the `far` one."""

    joint: Joint
    near: int
    far: int
    is_reversed: bool  # the far body is the joint's parent


class SpanningTree(NamedTuple):
    edges: tuple[TreeEdge, ...]  # each comes after the one that carries it
    loop_joints: tuple[Joint, ...]  # the joints left over, each of which closes one loop
    floating: tuple[int, ...]  # one body of each piece that no joint ties to the ground; it is that piece's root


@dataclass(frozen=True, eq=False, repr=False)
class JointGraph:
    """The fields are what the files declare, as found in the model. The rest follows from them, and is kept.

    A body is an index into `bodies.moving`, or `GROUND`. A link is a set of bodies that are fastened together.
    """

    assembly: Assembly
    joints: tuple[Joint, ...] = ()  # the sidecar's first
    ground: tuple[Occurrence, ...] | None = None  # None for every body that is never a child
    own_bodies: tuple[Occurrence, ...] = ()  # parts that are bodies even if they are no joint's child
    constraints: tuple[Constraint, ...] = ()
    relations: tuple[Relation, ...] = ()
    couplings: tuple[Coupling, ...] = ()
    limits: Mapping[str, Limits] = field(default_factory=dict)  # these overrule those of joints and couplings
    strict: frozenset[str] = frozenset()  # a move stops at these DOFs' limits; a sidecar's values are clamped instead
    drivers: tuple[str, ...] = ()
    passes_change_points: bool = False  # or else a move stops at one
    load_case: LoadCase = field(default_factory=LoadCase)
    points: Mapping[str, tuple[Occurrence, Floats]] = field(default_factory=dict)
    poses: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    rest: Pose = field(default_factory=Pose)  # the values of the model as written, which only an .xbf has off zero

    @cached_property
    def dofs(self) -> Mapping[str, Dof]:
        """The joints' DOFs come in order, and then one for each coupling."""
        gears: dict[str, dict[str, float]] = defaultdict(dict)
        for coupling in self.couplings:
            for name, ratio in coupling.gears.items():
                if ratio:
                    gears[name][coupling.name] = ratio
        dofs = {dof.name: dof for joint in self.joints for dof in joint.dofs}
        dofs |= {name: replace(dofs[name], gears=own) for name, own in gears.items() if name in dofs}
        dofs |= {coupling.name: Dof(coupling.name, "", coupling.limits, {}) for coupling in self.couplings}
        return dofs | {name: replace(dofs[name], limits=limits) for name, limits in self.limits.items()}

    @cached_property
    def joint_of(self) -> Mapping[str, Joint]:
        """Each DOF maps to the joint that it belongs to. A coupling has none."""
        return {dof.name: joint for joint in self.joints for dof in joint.dofs}

    @cached_property
    def bodies(self) -> Bodies:
        ends = [(one.parent, one.child) for one in (*self.joints, *self.constraints)]
        return Bodies([*((None, part) for part in self.own_bodies), *ends], self.ground)

    @cached_property
    def body_of_leaf(self) -> Ints:
        return self.bodies.of_leaves(len(self.assembly.leaves))

    @cached_property
    def body_boxes(self) -> Floats:
        """The (bodies, 2, 3) boxes are around the leaves of each moving body, as written."""
        boxes = np.tile([[np.inf], [-np.inf]], (len(self.bodies.moving) + 1, 1, 3))
        drawn = self.assembly.has_geometry
        np.minimum.at(boxes[:, 0], self.body_of_leaf[drawn], self.assembly.boxes[drawn, 0])
        np.maximum.at(boxes[:, 1], self.body_of_leaf[drawn], self.assembly.boxes[drawn, 1])
        return np.nan_to_num(boxes[:-1], posinf=0, neginf=0)

    @cached_property
    def link_of_body(self) -> Ints:
        """Each body's link has the number of its lowest body. The last entry is the ground's."""
        links = DisjointSets()
        for joint in self.joints:
            if not joint.dofs:
                links.join(*self.ends_of(joint))
        return np.array([*map(links.lowest, range(len(self.bodies.moving))), GROUND])

    @cached_property
    def link_of_leaf(self) -> Ints:
        """The link of a leaf that stands still is `GROUND`."""
        return self.link_of_body[self.body_of_leaf]

    @cached_property
    def tree(self) -> SpanningTree:
        """The tree grows breadth first from the ground, which keeps loops short."""
        return self._spanned(self.joints)

    @cached_property
    def declared_tree(self) -> SpanningTree:
        """This tree leaves out the last declared joint of each loop, so that an author can choose the cuts."""
        joined = DisjointSets()
        is_kept = {joint: joined.join(*self.ends_of(joint)) for joint in self.joints}
        tree = self._spanned([joint for joint in self.joints if is_kept[joint]])
        return tree._replace(loop_joints=tuple(joint for joint in self.joints if not is_kept[joint]))

    @cached_property
    def outward_ends(self) -> Mapping[Joint, tuple[Occurrence | None, Occurrence]]:
        """Each joint has the part that carries and then the part that is carried. Only the tree turns one round."""
        turned = {edge.joint for edge in self.declared_tree.edges if edge.is_reversed}
        return {
            joint: (joint.child, joint.parent) if joint.parent and joint in turned else (joint.parent, joint.child)
            for joint in self.joints
        }

    @cached_property
    def threads(self) -> tuple[FixedRatio, ...]:
        """A thread is the ratio between the turn and the travel of a screw. It has the joint's name."""
        screws = (joint for joint in self.joints if JOINT_KINDS[joint.kind].is_threaded)
        return tuple(FixedRatio(one.name, one.dofs[0].name, one.dofs[1].name, one.pitch / 360) for one in screws)

    @cached_property
    def linear_relations(self) -> tuple[Linear, ...]:
        return tuple(one for one in (*self.relations, *self.threads) if not isinstance(one, CamRelation))

    @cached_property
    def trains(self) -> GearTrains:
        return GearTrains(self.linear_relations, self.drivers)

    @property
    def has_equations(self) -> bool:
        """A graph has equations if some values depend on others, through a loop, constraint, relation or thread."""
        return bool(self.tree.loop_joints or self.constraints or self.relations or self.threads)

    def ends_of(self, joint: Joint | Constraint) -> tuple[int, int]:
        """Return the bodies of its parent and its child."""
        return self.bodies.of(joint.parent), self.bodies.of(joint.child)

    def link_of(self, part: Occurrence | None) -> int:
        return int(self.link_of_body[self.bodies.of(part)])

    def own_leaves(self, part: Occurrence) -> Ints:
        """Return the part's leaves, but for those of a body further in."""
        leaves = np.array(part.leaf_range, int)
        return leaves[self.body_of_leaf[leaves] == self.bodies.of(part)]

    def _spanned(self, joints: Sequence[Joint]) -> SpanningTree:
        unvisited, joints_at = {joint: self.ends_of(joint) for joint in joints}, defaultdict(list)
        for joint, ends in unvisited.items():
            for body in ends:
                joints_at[body].append(joint)
        edges, loop_joints, roots, reached = [], [], [], set()
        for root in (GROUND, *range(len(self.bodies.moving))):
            if root in reached:
                continue
            roots.append(root)
            reached.add(root)
            waiting = deque([root])
            while waiting:
                for joint in joints_at[near := waiting.popleft()]:
                    if joint not in unvisited:
                        continue
                    parent, child = unvisited.pop(joint)
                    if (far := child if near == parent else parent) in reached:
                        loop_joints.append(joint)
                    else:
                        edges.append(TreeEdge(joint, near, far, is_reversed=near != parent))
                        reached.add(far)
                        waiting.append(far)
        return SpanningTree(tuple(edges), tuple(loop_joints), tuple(roots[1:]))
