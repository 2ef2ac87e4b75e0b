"""Restraints are all that holds a mechanism together besides its tree: loops, constraints and couplings.

Each has one or more unknown multipliers. A multiplier stands for a wrench between two bodies where the geometry says
what that is, and else only for efforts on the DOFs that it ties.
"""

import math
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ...sidecar.mech.model import Cam, MeshEntry
from ..document import Document
from ..kinematics.constraints import ConstraintRows
from ..kinematics.relations import CamRelation, GearMesh, Relation
from ..kinematics.rotations import cross
from ..model.geometry import Floats, cross_matrices
from ..resolving.carriers import Carriers
from .load_paths import Ends, LoadPaths, StaticPose, forces_at
from .teeth import ToothContact, ToothContacts, tooth_contact


class Coupled(NamedTuple):
    """A coupling's multiplier is what it applies to its `to` DOF, or to its wheel `b`, in N mm or N."""

    relation: Relation
    unknown: int
    is_torque: bool


class _CamContact(NamedTuple):
    cam: CamRelation
    unknown: int
    columns: tuple[int, int]  # of the cam's turn and the follower's travel
    rows: tuple[int, int]


class Restraints:
    """The unknowns are those of the loops, the constraints, the meshes with a contact, and the other couplings."""

    def __init__(self, document: Document, load_paths: LoadPaths) -> None:
        self._load_paths, self._graph = load_paths, document.graph
        graph, self._index = document.graph, document.kinematics.index
        closing = [(joint, 6) for joint in graph.tree.loop_joints] + [(one, len(one.rows)) for one in graph.constraints]
        own_rows = [load_paths.row_of[mate] for mate, count in closing for _ in range(count)]
        pairs = [graph.ends_of(mate) for mate, count in closing for _ in range(count)]
        self.closing_count = len(pairs)
        self._loop_rows = np.array([load_paths.row_of[joint] for joint in graph.tree.loop_joints], int)
        self._constraint_ends = np.array([graph.ends_of(one) for one in graph.constraints], int).reshape(-1, 2)
        placed = [(one, index, np.zeros(3), 1.0) for index, one in enumerate(graph.constraints)]
        self._constraints = ConstraintRows(placed) if placed else None
        self._constraint_parents = [parent for parent, _ in pairs[6 * len(self._loop_rows) :]]

        entries = {entry.name: entry for entry in document.mech.couplings} if document.mech else {}
        contacts = _tooth_contacts(document, entries)
        self._teeth = ToothContacts(list(contacts.values())) if contacts else None
        self.meshes = slice(len(pairs), len(pairs) + len(contacts))
        relations = sorted((*graph.relations, *graph.threads), key=lambda one: one.name not in contacts)
        self.count = len(pairs) + len(relations)
        self._weights = np.zeros((len(load_paths.column_of), self.count))
        self.couplings: list[Coupled] = []
        self.incomplete: dict[
            str, list[str]
        ] = {}  # by coupling, the joints that carry a force of it which is not known
        self._cams: list[_CamContact] = []
        self._bare_cams: list[_CamContact] = []
        for relation in relations:
            contact = contacts.get(relation.name)
            pairs.append(self._couple(relation, len(pairs), entries.get(relation.name), contact))

        # (rows, unknowns), and after those a column for the push apart of each mesh
        self.crossings = load_paths.crossings([*pairs, *pairs[self.meshes]])
        self.crossings[own_rows, range(len(own_rows))] = 1
        crossed = np.nonzero(self.crossings[load_paths.row_of_column])[0]
        of_cams = np.array([cam.columns for cam in self._bare_cams], int).ravel()
        self.columns = np.unique(np.concatenate([crossed, np.nonzero(self._weights)[0], of_cams]))
        self._column_crossings = self.crossings[load_paths.row_of_column[self.columns]]

    def at(self, static_pose: StaticPose) -> tuple[Floats, Floats]:
        """Return each multiplier's wrench on its child, and (`columns`, multipliers): the effort that it gives."""
        wrenches, loops = np.zeros((self.crossings.shape[1], 6)), 6 * len(self._loop_rows)
        if loops:
            own = wrenches[:loops].reshape(-1, 6, 6)
            own[:] = np.eye(6)
            own[:, 3:, :3] = -cross_matrices(static_pose.origins_mm[self._loop_rows])
        if self._constraints:
            wrenches[loops : self.closing_count] = self._of_constraints(self._constraints, static_pose)
        if self._teeth:
            wrenches[self.meshes], wrenches[self.count :] = self._teeth.wrenches(static_pose)
        for contact in self._cams:
            wrenches[contact.unknown] = self._of_cam(contact, static_pose)
        for cam, unknown, columns, _ in self._bare_cams:
            self._weights[columns, unknown] = -self._slope_mm(cam, static_pose), 1
        efforts = -self._column_crossings * (static_pose.twists[self.columns] @ wrenches.T)
        efforts[:, : self.count] += self._weights[self.columns]
        return wrenches, efforts

    def _couple(self, relation: Relation, unknown: int, entry: object, teeth: ToothContact | None) -> Ends:
        """Enter a coupling, and return the bodies that its wrench acts between; the ground twice if it has none."""
        graph, column_of, pair = self._graph, self._load_paths.column_of, (-1, -1)
        dofs = [relation.source, relation.target] if isinstance(relation, CamRelation) else list(relation.weights)
        joints, is_complete = [graph.joint_of[dof] for dof in dofs], False
        is_torque = isinstance(relation, GearMesh) or graph.dofs[relation.target].unit == "deg"
        if teeth:
            pair, is_complete = teeth.bodies, True
        elif isinstance(relation, CamRelation):
            (cam, slider), has_point = joints, isinstance(entry, Cam) and entry.follower is not None
            rows = self._load_paths.row_of[cam], self._load_paths.row_of[slider]
            contact = _CamContact(relation, unknown, (column_of[dofs[0]], column_of[dofs[1]]), rows)
            is_placed = (cam.kind, slider.kind) in (("revolute", "slider"), ("revolute", "cylindrical" * has_point))
            if is_placed and graph.link_of(cam.parent) == graph.link_of(slider.parent):
                self._cams.append(contact)
                pair, is_complete = (graph.bodies.of(cam.child), graph.bodies.of(slider.child)), has_point
            else:
                self._bare_cams.append(contact)
        else:
            per_unit = {dof: math.degrees(1) if graph.dofs[dof].unit == "deg" else 1.0 for dof in dofs}
            own = math.degrees(entry.teeth[1]) if isinstance(entry, MeshEntry) else per_unit[dofs[-1]]
            for dof, weight in relation.weights.items():
                self._weights[column_of[dof], unknown] = weight * per_unit[dof] / own
        if relation not in graph.threads:  # a screw's is all inside its own joint
            self.couplings.append(Coupled(relation, unknown, is_torque))
            if not is_complete:
                self.incomplete[relation.name] = self._load_paths.joints_between(dofs)
        return pair

    def _of_constraints(self, rows: ConstraintRows, static_pose: StaticPose) -> Floats:
        parents, children = static_pose.motions[self._constraint_ends.T]
        on_parent = rows.evaluate(np.linalg.inv(parents) @ children)[1].reshape(-1, 2, 3)
        motions = static_pose.motions[self._constraint_parents]
        moments, forces = (on_parent @ motions[:, :3, :3].transpose(0, 2, 1)).transpose(1, 0, 2)
        return np.hstack([moments + cross(motions[:, :3, 3], forces), forces])

    def _of_cam(self, contact: _CamContact, static_pose: StaticPose) -> Floats:
        """Return the wrench on the follower for 1 N along its travel. It passes through the roller's centre."""
        cam, (turn, slide), pivot = contact.cam, contact.columns, static_pose.origins_mm[contact.rows[0]]
        axis, travel, slope_mm = (
            static_pose.twists[turn, :3],
            static_pose.twists[slide, 3:],
            self._slope_mm(cam, static_pose),
        )
        if cam.reach is None:  # as under a flat face, which feels no side thrust
            return forces_at(pivot, travel) + np.append(axis * slope_mm, np.zeros(3))
        side, reach_mm = cross(travel, axis), cam.reach + static_pose.values[self._index[cam.target]]
        point = pivot + reach_mm * travel + cam.offset * side + cam.height * axis
        return forces_at(point, travel - side * (slope_mm - cam.offset) / reach_mm)

    def _slope_mm(self, cam: CamRelation, static_pose: StaticPose) -> float:
        return math.degrees(cam.curve(float(static_pose.values[self._index[cam.source]])).slope)


def _tooth_contacts(document: Document, entries: dict) -> dict[str, ToothContact]:
    found, carriers = {}, cache(partial(Carriers, document.graph))
    for relation in document.graph.relations:
        if isinstance(entry := entries.get(relation.name), MeshEntry):
            found[entry.name] = tooth_contact(entry, document.find(entry.a), document.find(entry.b), carriers())
    return {name: contact for name, contact in found.items() if contact}
