"""A document's joints, wherever they were declared, are put as a sidecar can hold them. What it cannot is named."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count

import numpy as np

from ...base.issues import Issue, Place, UserError
from ...base.wording import listing, quote
from ...core.document import Document
from ...core.kinematics.dofs import UNLIMITED, range_within
from ...core.kinematics.joints import Joint
from ...core.kinematics.relations import CamRelation
from ...core.kinematics.trains import GearTrain, GearTrains
from ...core.model.assembly import Occurrence
from ...core.model.geometry import Floats, box_around
from ...sidecar import Axis, Coupling, Mate, Sidecar
from ...sidecar.mech.kinds import JOINT_KINDS
from ...sidecar.model import Limits, MateKind
from .resolving import spelling

_NEGLIGIBLE = 1e-9


class SidecarConversion:
    """A conversion puts a document's joints in the form that a sidecar holds.

    `kinematics` poses like the document but for its `losses`. Nothing here is slow: no file or worker is used.
    """

    def __init__(self, document: Document) -> None:
        document.require_sound_mech()
        self._document, self._graph = document, document.graph
        self._root = document.occurrences[0]
        self._names = {one.name for one in (*self._graph.joints, *self._graph.relations, *self._graph.dofs.values())}
        self.losses: list[Issue] = []
        mates = self._mates()
        self._limits = {dof: limits for mate in mates for dof, limits in mate.limits.items()}
        self._leads: dict[str, str] = {}  # for each coupling that stands for a train, the DOF whose value it has
        couplings = self._couplings()
        mates = [replace(mate, limits={dof: self._bounded(dof) for dof in mate.limits}) for mate in mates]
        self.kinematics = Sidecar("", tuple(mates), tuple(couplings), dict(self._poses(couplings)))
        for constraint in self._graph.constraints:
            self._lose("constraint", f"The constraint {quote(constraint.name)} is left out.", constraint.child)
        if self._graph.points:
            self._lose("points", f"The traced points are left out: {listing(map(quote, self._graph.points))}.")

    def _mates(self) -> list[Mate]:
        bodies, tree, mates = self._graph.bodies, self._graph.declared_tree, {}
        for joint in tree.loop_joints:
            if len(set(self._graph.ends_of(joint))) == 2:
                message = f"The mate {quote(joint.name)} closes a loop, and is left out: the loop will come apart."
                self._lose("loop", message, joint.child)
        carrier_of: dict[int, Occurrence | None] = {}  # the mated occurrence that each body moves with
        for joint, near, far, is_reversed in tree.edges:
            carrier = carrier_of[far] = carrier_of.get(near)
            child = bodies.moving[far]
            if child is self._root or child.id not in self._document.assembly.by_id:
                self._lose("mate", f"The mate {quote(joint.name)} is left out: it is not between two parts.")
                continue
            if child.body_number:
                message = f"The mate {quote(joint.name)} is left out: a sidecar moves only whole parts, not a body."
                self._lose("body", message, child)
                continue
            parent = carrier or (joint.child if is_reversed else joint.parent)
            parent = parent and parent.whole
            mates[joint], carrier_of[far] = self._mate(joint, parent or self._root, child, is_reversed), child
        ordered = [mates[joint] for joint in self._graph.joints if joint in mates]
        return self._grounded(ordered, {body for body, carrier in carrier_of.items() if carrier})

    def _mate(self, joint: Joint, parent: Occurrence, child: Occurrence, is_reversed: bool) -> Mate:
        kind, axis, limits = JOINT_KINDS[joint.kind].in_sidecar, None, {}
        if kind is None:
            kind = "fastened"
            self._lose("kind", f"The {joint.kind} mate {quote(joint.name)} becomes a fastened one.", child)
        if joint.snap is not None and not np.allclose(joint.snap, np.eye(4), atol=1e-6):
            message = f"The mate {quote(joint.name)} no longer pulls {child.name} into place: it starts as written."
            self._lose("snap", message, child)
        if kind != "fastened":
            direction = joint.axis.direction * (-1 if is_reversed else 1) + 0.0
            axis = Axis(tuple(joint.axis.origin.tolist()), tuple(direction.tolist()))
            limits = {dof.name: self._from_rest(dof.name) for dof in joint.dofs}
        return self._between(joint.name, parent, child, kind, axis, limits)

    def _grounded(self, mates: list[Mate], mated_bodies: set[int]) -> list[Mate]:
        """Whatever is still, and lies inside a group that moves, has to be fastened to the root to stay behind."""
        assembly = self._document.assembly
        children = {assembly.by_id[mate.child_id or ""] for mate in mates}
        is_carried = assembly.mask(children)
        is_still = ~np.isin(self._graph.body_of_leaf, list(mated_bodies))
        for index, mate in enumerate(mates):
            parent = assembly.by_id.get(mate.parent_id or "")
            if parent not in children and (parent is None or assembly.mask([parent])[~is_carried].sum() == 0):
                mates[index] = replace(mate, parent=spelling(self._document.references, self._root), parent_id="o1")
        held = [one for one in assembly.cover(is_carried & is_still) if one not in children and not one.body_number]
        return [*mates, *(self._between(self._free_name("ground"), self._root, one) for one in held)]

    def _between(
        self,
        name: str,
        parent: Occurrence,
        child: Occurrence,
        kind: MateKind = "fastened",
        axis: Axis | None = None,
        limits: Mapping[str, Limits] | None = None,
    ) -> Mate:
        texts = [spelling(self._document.references, end) for end in (parent, child)]
        name = self._free_name(name.replace(".", "_")) if "." in name else name
        return Mate(name, kind, texts[0], texts[1], parent.id, child.id, axis, limits or {})

    def _couplings(self) -> list[Coupling]:
        gears: dict[str, dict[str, float]] = defaultdict(dict)
        for name in self._limits:
            for coupling, ratio in self._graph.dofs[name].gears.items():
                gears[coupling][name] = ratio
        trains = self._trains([dof for own in gears.values() for dof in own])
        geared = {dof for own in gears.values() for dof in own}
        # A coupling that turns one of a train turns them all.
        own = [
            Coupling(name, trains.spread(gears[name], holds_the_rest=True), self._finite(name, dof.limits))
            for name, dof in self._graph.dofs.items()
            if name in gears
        ]
        return [*own, *self._couplings_for([train for train in trains if train.lead not in geared])]

    def _trains(self, leads: list[str]) -> GearTrains:
        for one in self._graph.relations:
            if isinstance(one, CamRelation):
                message = f"The cam {quote(one.name)} is left out: {quote(one.target)} gets a slider of its own."
                self._lose("cam", message)
            elif not (all(one.weights.values()) and self._limits.keys() >= one.weights.keys()):
                self._lose("coupling", f"The coupling {quote(one.name)} is left out: it has nothing left to move.")
        trains = self._graph.trains.among(self._limits, leads)
        if locked := trains.locked:
            self._lose("coupling", f"Their couplings lock {listing(map(quote, locked))}, which will be free to move.")
        return trains

    def _couplings_for(self, trains: list[GearTrain]) -> list[Coupling]:
        """Each freedom of a gear train gets one control, in the units of its leading DOF. A sidecar adds them up."""
        couplings, uses = [], Counter(train.name for train in trains)
        travels: dict[str, Floats] = defaultdict(lambda: np.zeros(2))
        for train in trains:
            reach = range_within((self._limits[dof], factor) for dof, factor in train.factors.items())
            low, high = self._finite(train.lead, reach)
            for dof, factor in train.factors.items():
                travels[dof] += sorted((low * factor, high * factor))
            name = train.name
            if uses[name] > 1:
                name = self._free_name(f"{name}_{train.lead}".replace(".", "_"))
            elif any(thread.name == name for thread in self._graph.threads):  # its mate has that name
                name = self._free_name(f"{name}_thread")
            self._leads[name] = train.lead
            couplings.append(Coupling(name, train.factors, (low, high)))
        for dof, (low, high) in travels.items():
            if not all(map(math.isfinite, self._limits[dof])):
                self._limits[dof] = (float(low), float(high))
        return couplings

    def _poses(self, couplings: list[Coupling]) -> Iterator[tuple[str, Mapping[str, float]]]:
        """A mechanism's presets are solved now, so even a loop or a cam stands right in each of them."""
        for name, values in self._document.poses.items():
            if self._document.has_only_sidecar:
                yield name, values
                continue
            try:
                reached = self._document.frame(name).values
            except UserError as error:
                self._lose("pose", f"The pose {quote(name)} is left out. {error.issue.message}")
                continue
            own = {dof: reached[dof] - self._graph.rest.get(dof, 0.0) for dof in self._limits}
            for coupling in couplings:
                lead = self._leads.get(coupling.name)
                value = own[coupling.name] = own[lead] if lead else reached[coupling.name]
                for dof, ratio in coupling.gears.items():
                    own[dof] -= ratio * value
            yield name, {dof: value for dof, value in own.items() if abs(value) > _NEGLIGIBLE}

    def _from_rest(self, dof: str) -> Limits:
        (low, high), rest = self._graph.dofs[dof].limits, round(self._graph.rest.get(dof, 0.0), 9)
        return low - rest, high - rest

    def _bounded(self, dof: str) -> Limits:
        return self._finite(dof, self._limits[dof])

    def _finite(self, dof: str, limits: Limits) -> Limits:
        """A sidecar needs both limits: a turn each way will do, or the model's size."""
        if all(map(math.isfinite, limits)) and limits[0] < limits[1]:
            return limits
        assembly, unit = self._document.assembly, self._graph.dofs[dof].unit
        sides = np.ptp(box_around(assembly.boxes), axis=0)
        stretch = float(math.ceil(sides.max()) or 1) if unit == "mm" else 360.0
        low, high = limits if limits[0] < limits[1] else UNLIMITED
        low, high = (
            low if math.isfinite(low) else min(high, 0) - stretch,
            high if math.isfinite(high) else max(low, 0) + stretch,
        )
        self._lose(
            "limits", f"A sidecar needs limits on {quote(dof)}, so it gets {low:g} to {high:g} {unit}".strip() + "."
        )
        return low, high

    def _free_name(self, wanted: str) -> str:
        name = next(one for number in count(1) if (one := wanted + f"_{number}" * (number > 1)) not in self._names)
        self._names.add(name)
        return name

    def _lose(self, what: str, message: str, part: Occurrence | None = None) -> None:
        self.losses.append(Issue.warning(f"portable.{what}", message, place=Place(parts=(part.id,) if part else ())))
