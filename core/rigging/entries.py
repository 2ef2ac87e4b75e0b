"""The entries of a sidecar and of a mechanism file are seen as one list."""

from collections.abc import Collection
from itertools import count
from typing import Literal

from msgspec.structs import replace

from ...sidecar import Mate
from ...sidecar.mech.fields import Line
from ...sidecar.mech.kinds import JOINT_KINDS
from ...sidecar.mech.model import EMPTY, Gearing, MateEntry, MechFile
from ..document import Document
from ..model.assembly import Occurrence
from ..model.references import References

Section = Literal["mates", "constraints", "couplings", "points", "poses", "masses", "loads", "looks"]


def inherited(document: Document, mech: MechFile) -> MechFile:
    """Return what `mech` leaves in effect of the sidecar, as a mechanism file would say it."""
    sidecar, gone = document.sidecar, set(mech.suppress)
    return replace(
        EMPTY,
        mates=tuple(_as_entry(mate, document) for mate in sidecar.mates if mate.name not in gone),
        couplings=tuple(Gearing(c.name, dict(c.gears), c.limits) for c in sidecar.couplings if c.name not in gone),
        poses={name: dict(values) for name, values in sidecar.poses.items() if name not in gone},
    )


def in_effect(document: Document, mech: MechFile | None = None) -> MechFile:
    """Return the entries of both files, the sidecar's first, with each mate's limits as they are overruled."""
    mech = mech or document.mech or EMPTY
    base = inherited(document, mech)
    return replace(
        mech,
        mates=tuple(_with_overruled_limits(mate, mech) for mate in (*base.mates, *mech.mates)),
        couplings=(*base.couplings, *mech.couplings),
        poses=base.poses | mech.poses,
    )


def names_in(mech: MechFile) -> set[str]:
    return {entry.name for _, entry in mech.named_entries()}


def free_name(stem: str, taken: Collection[str], numbered: bool = True) -> str:
    stem = stem.replace(".", "_")
    names = (f"{stem}_{number}" if numbered or number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken)


def part_of(reference: str, references: References) -> Occurrence | None:
    """Return the part that a reference means, or None for the world and for a part that the model has lost."""
    matches = [] if reference == "world" else references.matches(reference)
    return matches[0] if len(matches) == 1 else None


def limits_of(mate: MateEntry) -> dict[str, tuple[float, float]]:
    """Return the mate's limits, by what follows the dot in each DOF's name."""
    return {"value": mate.limits} if isinstance(mate.limits, tuple) else dict(mate.limits or {})


def with_limits(mate: MateEntry, limits: dict[str, tuple[float, float]]) -> MateEntry:
    return replace(mate, limits=limits.get("value") or limits or None)


def dofs_of(mate: MateEntry) -> dict[str, str]:
    """Return the names of the mate's DOFs, by what follows the dot in each."""
    return JOINT_KINDS[mate.kind].dof_names(mate.name)


def _with_overruled_limits(mate: MateEntry, mech: MechFile) -> MateEntry:
    own = limits_of(mate)
    pairs = {sub: mech.limits.get(dof, own.get(sub)) for sub, dof in dofs_of(mate).items()}
    return with_limits(mate, {sub: pair for sub, pair in pairs.items() if pair})


def _as_entry(mate: Mate, document: Document) -> MateEntry:
    by_id = document.assembly.by_id
    parent, child = (
        document.references.stored_spelling(by_id[identifier]) if identifier in by_id else text
        for identifier, text in ((mate.parent_id or "", mate.parent), (mate.child_id or "", mate.child))
    )
    entry = MateEntry(mate.name, mate.kind, parent, child, mate.axis and Line(mate.axis.origin, mate.axis.dir))
    return with_limits(entry, {sub: mate.limits[dof] for sub, dof in dofs_of(entry).items() if dof in mate.limits})
