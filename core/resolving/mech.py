"""Resolves a mechanism file against the model and its sidecar. What no longer fits is skipped with a warning."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...base.issues import UserError
from ...base.progress import Progress
from ...base.wording import quote, suggest
from ...sidecar import Coupling
from ...sidecar.mech import model
from ...sidecar.mech.checking import ORIGINS_ONLY
from ...sidecar.mech.fields import Axis as AxisEntry
from ...sidecar.mech.model import SUB_DOFS, WORLD, MechFile, dof_names
from ...sidecar.model import Limits, Lost
from ..kinematics import ties, tree
from ..kinematics.bodies import Bodies
from ..kinematics.chain import Chain
from ..kinematics.constraints import Constraint
from ..kinematics.dofs import UNLIMITED, Dof, unit_of, with_couplings
from ..kinematics.joints import FREEDOMS, NO_AXIS, Axis, Joint, snap_of
from ..kinematics.laws import LawFunctions
from ..model.assembly import Occurrence
from ..model.geometry import Floats, unit
from .selectors import Selectors
from .skipping import Skips


@dataclass(frozen=True, eq=False)
class Layout:
    bodies: Bodies
    joints: tuple[Joint, ...]  # the sidecar's first
    constraints: tuple[Constraint, ...]
    ties: tuple[ties.Ratio | ties.Cam, ...]
    dofs: Mapping[str, Dof]  # the joints' in order, then the couplings that are sliders
    declared: frozenset[str]  # the DOFs that are the mechanism file's own
    drivers: tuple[str, ...]
    points: Mapping[str, tuple[Occurrence, Floats]]
    poses: Mapping[str, Mapping[str, float]]


class Resolver:
    def __init__(
        self, mech: MechFile, selectors: Selectors, functions: LawFunctions, skips: Skips, progress: Progress
    ) -> None:
        self._mech, self._selectors, self._functions = mech, selectors, functions
        self._skips, self._progress = skips, progress

    def layout(self, base: tree.Tree) -> Layout:
        """`base` is what the sidecar gives, less what is suppressed."""
        ground, constraints = self._ground(), self._constraints()
        declared = self._mates()
        joints = [*map(_from_sidecar, base.joints), *declared]
        joints = self._moving(joints, declared, _bodies([*joints, *constraints], ground))
        joint_of = {name: joint for joint in joints for name in joint.dofs}
        dofs = {name: _dof(name, joint) for name, joint in joint_of.items()}
        dofs = with_couplings(dofs, [*self._inherited(base.couplings, dofs), *self._gearings(dofs)])
        own = {name for joint in declared for name in joint.dofs} | {one.name for one in self._mech.couplings}
        return Layout(
            bodies=_bodies([*joints, *constraints], ground),
            joints=tuple(joints),
            constraints=tuple(constraints),
            ties=tuple(self._ties(dofs, joint_of)),
            dofs=self._with_limits(dofs),
            declared=frozenset(own & dofs.keys()),
            drivers=tuple(self._drivers(dofs)),
            points=self._points(),
            poses=self._poses(base.poses, dofs),
        )

    def _ground(self) -> list[Occurrence] | None:
        found = []
        for index, part in enumerate(self._mech.ground or ()):
            with self._skips.entry("ground", index, "ground", part):
                found += [] if part == WORLD else [self._part(part)]
        return None if self._mech.ground is None else found

    def _mates(self) -> dict[Joint, int]:
        joints = {}
        for index, mate in enumerate(self._mech.mates):
            names = dof_names(mate.name, mate.kind)
            with self._skips.entry("mates", index, "mate", mate.name, *_lost(names)):
                ends, axis = self._ends(mate), self._axis(mate.axis, mate.kind)
                snap = None
                if mate.child_axis is not None or mate.gap:
                    snap = snap_of(mate.kind, axis, self._child_axis(mate, axis), mate.gap or 0.0)
                pairs = {"value": mate.limits} if isinstance(mate.limits, tuple) else mate.limits or {}
                limits = {
                    name: pairs[sub] for name, sub in zip(names, SUB_DOFS[mate.kind], strict=True) if sub in pairs
                }
                joints[Joint(mate.name, mate.kind, *ends, axis, limits, snap, mate.pitch or 0.0)] = index
        return joints

    def _moving(self, joints: list[Joint], declared: Mapping[Joint, int], bodies: Bodies) -> list[Joint]:
        """Keep the joints whose child, with the parent held still, has the freedoms that their kind promises."""
        kept = []
        for joint in joints:
            is_rigid = bodies.of(joint.parent) == bodies.of(joint.child)
            wanted = FREEDOMS[joint.kind]
            measured = 0 if is_rigid else _rank_of(joint) if joint in declared else wanted
            with self._skips.entry("mates", declared.get(joint), "mate", joint.name, *_lost(joint.dofs)):
                if measured != wanted:
                    message = f"A {joint.kind} mate has {wanted} DOF, but this one was measured to have {measured}."
                    remedy = "Its two parts must be different bodies, and not both grounded."
                    raise UserError("dof_mismatch", message, remedy)
                kept.append(joint)
        return kept

    def _constraints(self) -> list[Constraint]:
        found = []
        for index, entry in enumerate(self._mech.constraints):
            with self._skips.entry("constraints", index, "constraint", entry.name):
                ends, axis = self._ends(entry), self._axis(entry.axis, entry.kind)
                child_axis = self._child_axis(entry, axis)
                found.append(Constraint(entry.name, entry.kind, *ends, axis, child_axis, entry.value or 0.0))
        return found

    def _inherited(self, couplings: Iterable[Coupling], dofs: Mapping[str, Dof]) -> list[Coupling]:
        found = []
        for coupling in couplings:
            with self._skips.entry("couplings", None, "sidecar's coupling", coupling.name, ("dof", coupling.name)):
                self._require(coupling.gears, dofs)
                found.append(coupling)
        return found

    def _gearings(self, dofs: Mapping[str, Dof]) -> list[Coupling]:
        found = []
        for index, entry in enumerate(self._mech.couplings):
            if isinstance(entry, model.Gearing):
                with self._skips.entry("couplings", index, "coupling", entry.name, ("dof", entry.name)):
                    self._require(entry.gears, dofs)
                    found.append(Coupling(entry.name, entry.gears, entry.limits or (0.0, 1.0)))
        return found

    def _ties(self, dofs: Mapping[str, Dof], joint_of: Mapping[str, Joint]) -> list[ties.Ratio | ties.Cam]:
        found = []
        for index, entry in enumerate(self._mech.couplings):
            if isinstance(entry, model.Gearing):
                continue
            with self._skips.entry("couplings", index, "coupling", entry.name):
                self._require((entry.source, entry.target), dofs)
                ties.check_units(entry, dofs)
                if isinstance(entry, model.Cam):
                    ends = joint_of[entry.source], joint_of[entry.target]
                    found.append(ties.cam_of(entry, *ends, self._selectors, self._functions, self._progress))
                else:
                    found.append(ties.ratio_of(entry))
        return found

    def _with_limits(self, dofs: Mapping[str, Dof]) -> dict[str, Dof]:
        changed = dict(dofs)
        for name, limits in self._mech.limits.items():
            with self._skips.entry("limits", name, "limit on", name):
                self._require([name], dofs)
                changed[name] = replace(dofs[name], limits=limits or UNLIMITED)
        return changed

    def _drivers(self, dofs: Mapping[str, Dof]) -> list[str]:
        found = []
        for index, name in enumerate(self._mech.drivers):
            with self._skips.entry("drivers", index, "driver", name):
                self._require([name], dofs)
                found.append(name)
        return found

    def _points(self) -> dict[str, tuple[Occurrence, Floats]]:
        found = {}
        for name, entry in self._mech.points.items():
            with self._skips.entry("points", name, "point", name):
                found[name] = (self._part(entry.part), self._selectors.point(entry.point, self._progress))
        return found

    def _poses(
        self, inherited: Mapping[str, Mapping[str, float]], dofs: Mapping[str, Dof]
    ) -> dict[str, Mapping[str, float]]:
        found = {}
        for name, values in {**inherited, **self._mech.poses}.items():
            with self._skips.entry("poses", name, "pose", name, ("pose", name)):
                self._require(values, dofs)
                found[name] = values
        return found

    def _require(self, names: Iterable[str], dofs: Mapping[str, Dof]) -> None:
        for name in names:
            if ("dof", name) in self._skips.lost:
                raise UserError("missing_dof", f"It needs {quote(name)}, which was skipped.", "Mend that entry.")
            if name not in dofs:
                remedy = (self._skips.advises and suggest(name, dofs)) or "Add that mate, or remove this entry."
                raise UserError("missing_dof", f"There is no DOF {quote(name)}.", remedy)

    def _ends(self, entry: model.MateEntry | model.ConstraintEntry) -> tuple[Occurrence | None, Occurrence]:
        return None if entry.parent == WORLD else self._part(entry.parent), self._part(entry.child)

    def _part(self, reference: str) -> Occurrence:
        return self._selectors.references.find(reference, advise=self._skips.advises)

    def _child_axis(self, entry: model.MateEntry | model.ConstraintEntry, axis: Axis) -> Axis:
        """Left out, it is where the parent's is. Two planes that are already together face each other."""
        if entry.child_axis is None:
            return Axis(axis.origin, -axis.direction) if entry.kind == "planar" else axis
        return self._axis(entry.child_axis, entry.kind)

    def _axis(self, axis: AxisEntry | None, kind: str) -> Axis:
        if axis is None:
            return NO_AXIS
        if not isinstance(axis, str):
            return Axis(np.array(axis.origin), unit(axis.dir or (0, 0, 0)))
        found = Axis(*self._selectors.axis(axis, self._progress))
        if not (found.direction.any() or kind in ORIGINS_ONLY):
            message = f"{quote(axis)} is a sphere, which has a centre but no direction."
            raise UserError("bad_selector", message, "Pick a cylinder, a circle or a plane.")
        return found


def _from_sidecar(joint: tree.Joint) -> Joint:
    mate = joint.mate
    axis = Axis(np.array(mate.axis.origin), unit(mate.axis.dir)) if mate.axis else NO_AXIS
    return Joint(mate.name, mate.kind, joint.parent, joint.child, axis, mate.limits)


def _lost(dofs: Iterable[str]) -> list[Lost]:
    return [("dof", name) for name in dofs]


def _bodies(entries: Iterable[Joint | Constraint], ground: list[Occurrence] | None) -> Bodies:
    return Bodies([(entry.parent, entry.child) for entry in entries], ground)


def _dof(name: str, joint: Joint) -> Dof:
    limits: Limits = joint.limits.get(name, UNLIMITED)
    return Dof(name, unit_of(joint.kind, name[len(joint.name) + 1 :]), limits, {}, joint.child)


def _rank_of(joint: Joint) -> int:
    """Measure how many independent motions the joint allows. Where it stands makes no difference."""
    centred = replace(joint, axis=Axis(np.zeros(3), joint.axis.direction), snap=None)
    chain = Chain(centred.links(0))
    zeros = np.zeros(len(chain.values))
    twists = chain.twists(zeros, chain.motions(zeros))
    if joint.kind == "screw":
        twists = np.array([[1, joint.pitch / math.tau]]) @ twists
    return int(np.linalg.matrix_rank(twists)) if len(twists) else 0
