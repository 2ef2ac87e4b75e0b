"""Mates are added and removed so that the model stays in one piece, whatever order a user works in."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from ...base.issues import UserError
from ...sidecar.mech.fields import Line
from ...sidecar.mech.kinds import JOINT_KINDS
from ...sidecar.mech.model import WORLD, MateEntry, MeshEntry
from ..document import Document
from ..kinematics.chain import GROUND
from ..kinematics.relations import GearMesh
from ..model.assembly import Occurrence
from ..solver.linkage import Linkage
from .axes import flipped
from .draft import Draft
from .entries import dofs_of, free_name, names_in, part_of
from .links import LinkFinder, holds


def with_joint(document: Document, mate: MateEntry, riders: Sequence[Occurrence], old: str | None = None) -> Document:
    """Add a joint, or replace one. `riders` are all that is to be fastened to its child.

    A child that was only fastened comes loose, unless the joint closes a loop that can move with it fastened.
    The ends are swapped where the child is what holds the parent up.
    """
    links, parent, child = LinkFinder(document), part_of(mate.parent, document.references), document.find(mate.child)
    _check_apart(parent, [child, *riders])
    if old is None and parent and links.is_anchor(child, parent):
        return _Joiner(document).join(turned_round(mate), links.fastened_to(parent), None, comes_loose=False)
    if old is None and parent and links.is_jointed(child) and links.of(parent) == links.of(child):
        riders = [*links.fastened_to(parent), *links.beyond(child, parent)]
        return _Joiner(document).join(turned_round(mate), riders, None, comes_loose=True)
    if links.of(child) not in (GROUND, links.of(parent)):
        with suppress(UserError):
            looped = _Joiner(document).join(mate, riders, old, comes_loose=False)
            if not is_locked(looped, mate):
                return looped
    return _Joiner(document).join(mate, riders, old, comes_loose=True)


def with_fastened(
    document: Document, carrier: Occurrence | None, parts: Sequence[Occurrence], old: str | None = None
) -> Document:
    """Fasten parts to a carrier, and no longer to whatever they were fastened to."""
    _check_apart(carrier, parts)
    joiner = _Joiner(document)
    for mate in joiner.draft.entries.mates:
        if mate.name == old and part_of(mate.child, document.references) not in parts:
            joiner.draft.remove("mates", mate.name)
    for part in parts:
        joiner.fasten(part, carrier)
    return joiner.draft.finish()


def remove_mate(draft: Draft, name: str) -> None:
    """A part that loses its only joint rides with the other part, rather than be left behind in the air."""
    joiner = _Joiner(draft.document, draft)
    for mate in draft.entries.mates:
        if mate.name == name:
            draft.remove("mates", name)
            if mate.kind != "fastened":
                joiner.leave(*joiner.ends(mate))


def is_locked(document: Document, mate: MateEntry) -> bool:
    """Say whether a loop keeps the joint from moving at all."""
    return _are_locked(document, [dof for dof in dofs_of(mate).values() if dof in document.dofs])


def is_mesh_locked(document: Document, mesh: MeshEntry) -> bool:
    """Say whether other meshes keep its wheels from turning at all."""
    (relation,) = (one for one in document.graph.relations if one.name == mesh.name and isinstance(one, GearMesh))
    return _are_locked(document, list(relation.weights))


def locked_dofs(linkage: Linkage, among: Iterable[str] | None = None) -> set[str]:
    """Return the DOFs that cannot move at all, so that driving one uses up no freedom."""
    remaining = linkage.undriven().remaining
    dofs = (dof for dof in (linkage.graph.joint_of if among is None else among) if linkage.is_grouped(dof))
    return {dof for dof in dofs if linkage.undriven([dof]).remaining == remaining}


def _are_locked(document: Document, dofs: Sequence[str]) -> bool:
    return bool(dofs) and locked_dofs(document.linkage, dofs).issuperset(dofs)


class _Joiner:
    def __init__(self, document: Document, draft: Draft | None = None) -> None:
        self.draft, self._links, self._references = draft or Draft(document), LinkFinder(document), document.references

    def ends(self, mate: MateEntry) -> tuple[Occurrence | None, Occurrence | None]:
        return part_of(mate.parent, self._references), part_of(mate.child, self._references)

    def join(self, mate: MateEntry, riders: Sequence[Occurrence], old: str | None, comes_loose: bool) -> Document:
        draft, (parent, child) = self.draft, self.ends(mate)
        former = next((self.ends(one) for one in draft.entries.mates if one.name == old), None)
        draft.put_mate(mate, old)
        draft.unground([mate.child])
        dropped = []
        for one in draft.entries.mates:
            carrier, part = self.ends(one)
            is_dropped = carrier is child and part not in riders
            if one.kind == "fastened" and (is_dropped or (comes_loose and part is child)):
                draft.remove("mates", one.name)
                dropped += [part] * is_dropped
        for rider in riders:
            self.fasten(rider, child)
        for part in dropped:
            self.leave(parent, part)
        if former:
            self.leave(*former)
        return draft.finish()

    def fasten(self, part: Occurrence, carrier: Occurrence | None) -> None:
        draft = self.draft
        mates = [one for one in draft.entries.mates if one.kind == "fastened" and self.ends(one)[1] is part]
        if [self.ends(one)[0] for one in mates] == [carrier]:
            return
        for one in mates:
            draft.remove("mates", one.name)
        name = free_name(f"{part.name} fastened", names_in(draft.entries), numbered=False)
        parent, child = (
            self._references.stored_spelling(carrier) if carrier else WORLD,
            self._references.stored_spelling(part),
        )
        draft.put_mate(MateEntry(name, "fastened", parent, child))
        draft.unground([child])

    def leave(self, carrier: Occurrence | None, part: Occurrence | None) -> None:
        """Fasten a part that no mate holds any more to a carrier that moves."""
        is_held = any(self.ends(one)[1] is part for one in self.draft.entries.mates)
        if part and carrier and not is_held and self._links.of(carrier) != GROUND and not holds(part, carrier):
            self.fasten(part, carrier)


def _check_apart(fixed: Occurrence | None, moving: Sequence[Occurrence]) -> None:
    for part in moving:
        if fixed and holds(part, fixed):
            message = f"{part.name} is on both sides." if part is fixed else f"{fixed.name} is inside {part.name}."
            raise UserError("rig.ends", message, "Pick two separate parts.")


def keeps_values_when_turned(mate: MateEntry) -> bool:
    """A ball and a plane would count the other way, and a roughly placed child would be snapped to another place."""
    return mate.child_axis is None and not {"ball", "shift_x"}.intersection(JOINT_KINDS[mate.kind].motions.values())


def turned_round(mate: MateEntry) -> MateEntry:
    """Return the same joint, told from its other end. Its values keep their sign only if its axes are lines."""
    axis, child_axis = flipped(mate.axis) if isinstance(mate.axis, Line) else mate.axis, mate.child_axis
    if isinstance(axis, Line) and isinstance(child_axis, Line):  # each is drawn on its own part
        is_opposed = mate.kind == "planar" or not (axis.dir and child_axis.dir) or np.dot(axis.dir, child_axis.dir) > 0
        axis, child_axis = child_axis if is_opposed else flipped(child_axis), mate.axis
    curve_on = "child" if mate.curve and mate.curve_on != "child" else None
    return replace(mate, parent=mate.child, child=mate.parent, axis=axis, child_axis=child_axis, curve_on=curve_on)
