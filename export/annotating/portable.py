"""Puts a document's joints, wherever they were declared, as a sidecar can hold them, and names what it cannot."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count

import numpy as np

from ...base.issues import Issue, Place, UserError
from ...base.wording import listing, quote
from ...core.document import Document
from ...core.kinematics.bodies import STILL
from ...core.kinematics.dofs import UNLIMITED
from ...core.kinematics.gearing import range_within
from ...core.kinematics.joints import Joint
from ...core.kinematics.ties import Ratio
from ...core.model.assembly import Occurrence
from ...core.model.geometry import box_around, moved_boxes
from ...sidecar import Axis, Coupling, Mate, Sidecar
from ...sidecar.model import Limits, MateKind
from .resolving import spelling
from .trains import Train, find_trains

_KINDS: dict[str, MateKind] = {
    "revolute": "revolute",
    "slider": "slider",
    "fastened": "fastened",
    "cylindrical": "cylindrical",
    "screw": "cylindrical",
}
_NEGLIGIBLE = 1e-9


class Portable:
    """`kinematics` poses like the document but for its `losses`. Nothing here is slow: no file or worker is used."""

    def __init__(self, document: Document) -> None:
        self._document, self._layout = document, document.linkage.layout
        self._root = document.occurrences[0]
        self._rest = {} if document.mech else document.linkage.home  # an .xbf's values need not be zero as written
        self._names = {one.name for one in (*self._layout.joints, *self._layout.ties, *self._layout.dofs.values())}
        self.losses: list[Issue] = []
        mates = self._mates()
        self._limits = {dof: limits for mate in mates for dof, limits in mate.limits.items()}
        self._leads: dict[str, str] = {}  # for each coupling that stands for a train, the DOF whose value it has
        couplings = self._couplings()
        mates = [replace(mate, limits={dof: self._bounded(dof) for dof in mate.limits}) for mate in mates]
        self.kinematics = Sidecar("", tuple(mates), tuple(couplings), dict(self._poses(couplings)))
        for constraint in self._layout.constraints:
            self._lose("constraint", f"The constraint {quote(constraint.name)} is left out.", constraint.child)
        if self._layout.points:
            self._lose("points", f"The traced points are left out: {listing(map(quote, self._layout.points))}.")

    def _mates(self) -> list[Mate]:
        bodies, mates = self._layout.bodies, {}
        carrier_of: dict[int, Occurrence | None] = {}  # the mated occurrence that each body moves with
        for joint, near, far in self._outward():
            carrier = carrier_of[far] = carrier_of.get(near)
            child, is_forward = bodies.moving[far], far == bodies.of(joint.child)
            if child is self._root or child.id not in self._document.assembly.by_id:
                self._lose("mate", f"The mate {quote(joint.name)} is left out: it is not between two parts.")
                continue
            parent = carrier or (joint.parent if is_forward else joint.child)
            mates[joint], carrier_of[far] = self._mate(joint, parent or self._root, child, is_forward), child
        ordered = [mates[joint] for joint in self._layout.joints if joint in mates]
        return self._grounded(ordered, {body for body, carrier in carrier_of.items() if carrier})

    def _outward(self) -> Iterator[tuple[Joint, int, int]]:
        """Yield each joint of a tree with its near and its far body. Of a loop, the last joint declared is lost."""
        bodies, joints_at = self._layout.bodies, defaultdict(list)
        joined = {body: {body} for body in (STILL, *range(len(bodies.moving)))}
        for joint in self._layout.joints:
            parent, child = bodies.of(joint.parent), bodies.of(joint.child)
            if joined[parent] is joined[child]:
                if parent != child:
                    message = f"The mate {quote(joint.name)} closes a loop, and is left out: the loop will come apart."
                    self._lose("loop", message, joint.child)
                continue
            smaller, larger = sorted((joined[parent], joined[child]), key=len)
            larger |= smaller
            joined.update(dict.fromkeys(smaller, larger))
            joints_at[parent].append((joint, child))
            joints_at[child].append((joint, parent))
        seen = set()
        for root in joined:
            waiting = deque([root] * (root not in seen))
            while waiting:
                seen.add(near := waiting.popleft())
                for joint, far in joints_at[near]:
                    if far not in seen:
                        waiting.append(far)
                        yield joint, near, far

    def _mate(self, joint: Joint, parent: Occurrence, child: Occurrence, is_forward: bool) -> Mate:
        kind, axis, limits = _KINDS.get(joint.kind, "fastened"), None, {}
        if joint.kind not in _KINDS:
            self._lose("kind", f"The {joint.kind} mate {quote(joint.name)} becomes a fastened one.", child)
        if self._document.mech and joint.snap is not None and not np.allclose(joint.snap, np.eye(4), atol=1e-6):
            message = f"The mate {quote(joint.name)} no longer pulls {child.name} into place: it starts as written."
            self._lose("snap", message, child)
        if kind != "fastened":
            direction = joint.axis.direction * (1 if is_forward else -1) + 0.0
            axis = Axis(tuple(joint.axis.origin.tolist()), tuple(direction.tolist()))
            limits = {dof: self._from_rest(dof) for dof in joint.dofs}
        return self._between(joint.name, parent, child, kind, axis, limits)

    def _grounded(self, mates: list[Mate], mated_bodies: set[int]) -> list[Mate]:
        """Whatever is still, and lies inside a group that moves, has to be fastened to the root to stay behind."""
        assembly = self._document.assembly
        children = {assembly.by_id[mate.child_id or ""] for mate in mates}
        is_carried = assembly.mask(children)
        is_still = ~np.isin(self._layout.bodies.of_leaves(len(assembly.leaves)), list(mated_bodies))
        for index, mate in enumerate(mates):
            parent = assembly.by_id.get(mate.parent_id or "")
            if parent not in children and (parent is None or assembly.mask([parent])[~is_carried].sum() == 0):
                mates[index] = replace(mate, parent=spelling(self._document.references, self._root), parent_id="o1")
        held = [one for one in assembly.cover(is_carried & is_still) if one not in children]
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
            for coupling, ratio in self._layout.dofs[name].gears.items():
                gears[coupling][name] = ratio
        trains = []
        for train in find_trains(self._ratios(), self._layout.drivers):
            drivers = [own for own in gears.values() if own.keys() & train.factors.keys()]
            for own in drivers:  # it turns one of the train, and so all of them
                first = next(dof for dof in own if dof in train.factors)
                own |= {
                    dof: own[first] * f / train.factors[first] for dof, f in train.factors.items() if dof not in own
                }
            trains += [self._coupling_for(train)] * (not drivers)
        own = [dof for dof in self._layout.dofs.values() if dof.name in gears]
        return [*(Coupling(dof.name, gears[dof.name], self._finite(dof.name, dof.limits)) for dof in own), *trains]

    def _ratios(self) -> Iterator[Ratio]:
        for tie in self._layout.ties:
            if not isinstance(tie, Ratio):
                self._lose(
                    "cam", f"The cam {quote(tie.name)} is left out: {quote(tie.target)} gets a slider of its own."
                )
            elif tie.ratio and self._limits.keys() >= {tie.source, tie.target}:
                yield tie
            else:
                self._lose("coupling", f"The coupling {quote(tie.name)} is left out: it has nothing left to move.")
        for joint in self._layout.joints:
            if joint.kind == "screw" and joint.dofs[0] in self._limits:
                yield Ratio(self._free_name(f"{joint.name}_thread"), joint.dofs[0], joint.dofs[1], joint.pitch / 360)

    def _coupling_for(self, train: Train) -> Coupling:
        """One control, in the units of the leading DOF, for gears that a mechanism file ties to each other."""
        reach = range_within((self._limits[dof], factor) for dof, factor in train.factors.items())
        low, high = self._finite(train.lead, reach)
        for dof, factor in train.factors.items():
            if not all(map(math.isfinite, self._limits[dof])):
                self._limits[dof] = (min(low * factor, high * factor), max(low * factor, high * factor))
        self._leads[train.name] = train.lead
        return Coupling(train.name, train.factors, (low, high))

    def _poses(self, couplings: list[Coupling]) -> Iterator[tuple[str, Mapping[str, float]]]:
        """A mechanism's presets are solved now, so even a loop or a cam stands right in each of them."""
        for name, values in self._document.poses.items():
            if self._document.mech_linkage is None:
                yield name, values
                continue
            try:
                reached = self._document.frame(name).values
            except UserError as error:
                self._lose("pose", f"The pose {quote(name)} is left out. {error.issue.message}")
                continue
            own = {dof: reached[dof] - self._rest.get(dof, 0.0) for dof in self._limits}
            for coupling in couplings:
                lead = self._leads.get(coupling.name)
                value = own[coupling.name] = own[lead] if lead else reached[coupling.name]
                for dof, ratio in coupling.gears.items():
                    own[dof] -= ratio * value
            yield name, {dof: value for dof, value in own.items() if abs(value) > _NEGLIGIBLE}

    def _from_rest(self, dof: str) -> Limits:
        (low, high), rest = self._layout.dofs[dof].limits, round(self._rest.get(dof, 0.0), 9)
        return low - rest, high - rest

    def _bounded(self, dof: str) -> Limits:
        return self._finite(dof, self._limits[dof])

    def _finite(self, dof: str, limits: Limits) -> Limits:
        """A sidecar needs both limits: a turn each way will do, or the model's size."""
        if all(map(math.isfinite, limits)) and limits[0] < limits[1]:
            return limits
        assembly, unit = self._document.assembly, self._layout.dofs[dof].unit
        sides = np.ptp(box_around(moved_boxes(assembly.placements, assembly.local_boxes)), axis=0)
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
