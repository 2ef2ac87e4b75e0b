"""A mechanism file is resolved against the model and its sidecar. What no longer fits is skipped with a warning."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, partial

import numpy as np

from ...base.issues import UserError
from ...base.progress import Progress
from ...base.wording import figure, quote
from ...sidecar import Coupling
from ...sidecar.mech import model
from ...sidecar.mech.fields import Axis as AxisEntry
from ...sidecar.mech.kinds import JOINT_KINDS, needs_direction
from ...sidecar.mech.model import WORLD, MechFile
from ...sidecar.model import Limits, Lost
from ..kinematics.constraints import Constraint
from ..kinematics.dofs import UNLIMITED, Dof
from ..kinematics.graph import JointGraph
from ..kinematics.guides import Guide
from ..kinematics.joints import NO_AXIS, Joint, JointAxis, make_joint, snap_of
from ..kinematics.laws import LawFunctions
from ..kinematics.relations import Relation
from ..model.assembly import Occurrence
from ..model.geometry import Floats, unit
from . import relations
from .carriers import Carriers
from .curves import bad_curve, curve_of
from .findings import MechFindings
from .guiding import guide_of
from .load_case import load_case_of
from .meshing import mesh_of
from .selectors import Selectors


class MechResolver:
    def __init__(
        self, mech: MechFile, selectors: Selectors, functions: LawFunctions, findings: MechFindings, progress: Progress
    ) -> None:
        self._mech, self._selectors, self._functions = mech, selectors, functions
        self._findings, self._progress = findings, progress

    def added_to(self, base: JointGraph) -> JointGraph:
        """Return the graph of both files. `base` is the sidecar's, less what is suppressed."""
        graph = JointGraph(base.assembly, ground=self._ground(), constraints=tuple(self._constraints()))
        declared = self._mates()
        graph = replace(graph, joints=(*base.joints, *declared))
        graph = replace(graph, joints=tuple(self._movable(graph, declared)))
        graph = replace(graph, couplings=(*self._inherited(base.couplings, graph.dofs), *self._gearings(graph.dofs)))
        for index, entry in enumerate(self._mech.accepted):  # the checks look these up; here a stale one is named
            with self._findings.skipping("accepted", index, "accepted overlap of", f"{entry.a} and {entry.b}"):
                _ = self._part(entry.a), self._part(entry.b)
        own = {dof.name for joint in declared for dof in joint.dofs} | {one.name for one in self._mech.couplings}
        return replace(
            graph,
            relations=tuple(self._relations(graph)),
            limits=self._limits(graph),
            strict=frozenset(own & graph.dofs.keys()),
            drivers=tuple(self._drivers(graph.dofs)),
            passes_change_points=self._mech.change_points == "straight",
            load_case=load_case_of(
                self._mech, self._selectors, graph.dofs, self._require, self._findings, self._progress
            ),
            points=self._points(),
            poses=self._poses(base.poses, graph.dofs),
        )

    def _ground(self) -> tuple[Occurrence, ...] | None:
        found = []
        for index, part in enumerate(self._mech.ground or ()):
            with self._findings.skipping("ground", index, "ground", part):
                found += [] if part == WORLD else [self._part(part)]
        return None if self._mech.ground is None else tuple(found)

    def _mates(self) -> dict[Joint, int]:
        """Return the file's joints, each with the index of its entry."""
        joints = {}
        for index, mate in enumerate(self._mech.mates):
            names = JOINT_KINDS[mate.kind].dof_names(mate.name)
            with self._findings.skipping("mates", index, "mate", mate.name, *_lost(names.values())):
                joints[self._joint(mate)] = index
        return joints

    def _joint(self, mate: model.MateEntry) -> Joint:
        kind, ends, axis = JOINT_KINDS[mate.kind], self._ends(mate), self._axis(mate.axis, mate.kind)
        snap = guide = None
        if mate.child_axis is not None or mate.gap:
            snap = snap_of(mate.kind, axis, self._child_axis(mate, axis), mate.gap or 0.0)
        pairs = {"value": mate.limits} if isinstance(mate.limits, tuple) else mate.limits or {}
        names = kind.dof_names(mate.name)
        limits = {name: pairs[key] for key, name in names.items() if key in pairs}
        if kind.has_curve:
            guide, travel = self._guide(mate, axis, snap), next(iter(names.values()))
            limits[travel] = _on_curve(limits.get(travel, UNLIMITED), guide.ends)
        return make_joint(mate.name, mate.kind, *ends, axis, limits, snap, mate.pitch or 0.0, guide)

    def _guide(self, mate: model.MateEntry, axis: JointAxis, snap: Floats | None) -> Guide:
        curve, is_on_child = curve_of(mate.edges, self._selectors, self._progress), mate.curve_on == "child"
        if is_on_child and snap is not None:
            curve = curve.moved(snap)
        return guide_of(JOINT_KINDS[mate.kind], curve, axis, is_on_child, bool(mate.reversed))

    def _movable(self, graph: JointGraph, declared: Mapping[Joint, int]) -> list[Joint]:
        """Leave out each joint that should move and has both its ends on one body."""
        kept = []
        for joint in graph.joints:
            (parent, child), freedoms = graph.ends_of(joint), JOINT_KINDS[joint.kind].freedoms
            lost = _lost(dof.name for dof in joint.dofs)
            with self._findings.skipping("mates", declared.get(joint), "mate", joint.name, *lost):
                if freedoms and parent == child:
                    message = f"A {joint.kind} mate has {freedoms} DOF, but this one was measured to have 0."
                    remedy = "Its two parts must be different bodies, and not both grounded."
                    raise UserError("dof_mismatch", message, remedy)
                kept.append(joint)
        return kept

    def _constraints(self) -> list[Constraint]:
        found = []
        for index, entry in enumerate(self._mech.constraints):
            with self._findings.skipping("constraints", index, "constraint", entry.name):
                ends, axis = self._ends(entry), self._axis(entry.axis, entry.kind)
                child_axis = self._child_axis(entry, axis)
                found.append(Constraint(entry.name, entry.kind, *ends, axis, child_axis, entry.value or 0.0))
        return found

    def _inherited(self, couplings: Iterable[Coupling], dofs: Mapping[str, Dof]) -> list[Coupling]:
        found = []
        for coupling in couplings:
            with self._findings.skipping(
                "couplings", None, "sidecar's coupling", coupling.name, ("dof", coupling.name)
            ):
                self._require(coupling.gears, dofs)
                found.append(coupling)
        return found

    def _gearings(self, dofs: Mapping[str, Dof]) -> list[Coupling]:
        found = []
        for index, entry in enumerate(self._mech.couplings):
            if isinstance(entry, model.Gearing):
                with self._findings.skipping("couplings", index, "coupling", entry.name, ("dof", entry.name)):
                    self._require(entry.gears, dofs)
                    found.append(Coupling(entry.name, entry.gears, entry.limits or (0.0, 1.0)))
        return found

    def _relations(self, graph: JointGraph) -> list[Relation]:
        found, dofs, carriers = [], graph.dofs, cache(partial(Carriers, graph))
        for index, entry in enumerate(self._mech.couplings):
            if isinstance(entry, model.Gearing):
                continue
            with self._findings.skipping("couplings", index, "coupling", entry.name):
                if isinstance(entry, model.MeshEntry):
                    found.append(mesh_of(entry, self._part(entry.a), self._part(entry.b), carriers()))
                    continue
                self._require((entry.source, entry.target), dofs)
                relations.check_units(entry, dofs)
                if isinstance(entry, model.Cam):
                    ends = graph.joint_of[entry.source], graph.joint_of[entry.target]
                    found.append(relations.cam_of(entry, *ends, self._selectors, self._functions, self._progress))
                else:
                    found.append(relations.ratio_of(entry))
        return found

    def _limits(self, graph: JointGraph) -> dict[str, Limits]:
        found, ends = {}, {joint.dofs[0].name: joint.guide.ends for joint in graph.joints if joint.guide}
        for name, limits in self._mech.limits.items():
            with self._findings.skipping("limits", name, "limit on", name):
                self._require([name], graph.dofs)
                found[name] = _on_curve(limits or UNLIMITED, ends.get(name, UNLIMITED))
        return found

    def _drivers(self, dofs: Mapping[str, Dof]) -> list[str]:
        found = []
        for index, name in enumerate(self._mech.drivers):
            with self._findings.skipping("drivers", index, "driver", name):
                self._require([name], dofs)
                found.append(name)
        return found

    def _points(self) -> dict[str, tuple[Occurrence, Floats]]:
        found = {}
        for name, entry in self._mech.points.items():
            with self._findings.skipping("points", name, "point", name):
                found[name] = (self._part(entry.part), self._selectors.point(entry.point, self._progress))
        return found

    def _poses(
        self, inherited: Mapping[str, Mapping[str, float]], dofs: Mapping[str, Dof]
    ) -> dict[str, Mapping[str, float]]:
        found = {}
        for name, values in {**inherited, **self._mech.poses}.items():
            with self._findings.skipping("poses", name, "pose", name, ("pose", name)):
                self._require(values, dofs)
                found[name] = values
        return found

    def _require(self, names: Iterable[str], dofs: Mapping[str, Dof]) -> None:
        for name in names:
            if ("dof", name) in self._findings.lost:
                raise UserError("missing_dof", f"It needs {quote(name)}, which was skipped.", "Mend that entry.")
            if name not in dofs:
                remedy = self._findings.suggest(name, dofs) or "Add that mate, or remove this entry."
                raise UserError("missing_dof", f"There is no DOF {quote(name)}.", remedy)

    def _ends(self, entry: model.MateEntry | model.ConstraintEntry) -> tuple[Occurrence | None, Occurrence]:
        return None if entry.parent == WORLD else self._part(entry.parent), self._part(entry.child)

    def _part(self, reference: str) -> Occurrence:
        return self._selectors.references.find(reference, advise=self._findings.advises)

    def _child_axis(self, entry: model.MateEntry | model.ConstraintEntry, axis: JointAxis) -> JointAxis:
        """Left out, it is where the parent's is. Two planes that are already together face each other."""
        if entry.child_axis is None:
            return JointAxis(axis.origin, -axis.direction) if entry.kind == "planar" else axis
        return self._axis(entry.child_axis, entry.kind)

    def _axis(self, axis: AxisEntry | None, kind: str) -> JointAxis:
        if axis is None:
            return NO_AXIS
        if not isinstance(axis, str):
            return JointAxis(np.array(axis.origin), unit(axis.dir or (0, 0, 0)))
        found = JointAxis(*self._selectors.axis(axis, self._progress))
        if needs_direction(kind) and not found.direction.any():
            message = f"{quote(axis)} is a sphere, which has a centre but no direction."
            raise UserError("bad_selector", message, "Pick a cylinder, a circle or a plane.")
        return found


def _on_curve(limits: Limits, ends: Limits) -> Limits:
    """A curve's ends are limits, whatever else is asked for."""
    low, high = max(limits[0], ends[0]), min(limits[1], ends[1])
    if low >= high:
        message = f"Its limits leave nothing of the curve, which runs from {figure(ends[0])} to {figure(ends[1])} mm."
        raise bad_curve(message, "Change the limits, or remove them.")
    return low, high


def _lost(dofs: Iterable[str]) -> list[Lost]:
    return [("dof", name) for name in dofs]
