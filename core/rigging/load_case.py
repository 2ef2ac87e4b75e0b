"""These edits change what parts weigh, and the loads on them."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from ...base.issues import UserError
from ...base.wording import quote
from ...sidecar.mech.loads import Force, LoadEntry, MassEntry, Payload
from ...sidecar.mech.model import EMPTY, MechFile
from ..document import Document
from ..model.assembly import Occurrence, nearest_of
from .entries import part_of


def with_masses(document: Document, parts: Sequence[Occurrence], stated: MassEntry | None) -> MechFile:
    """Give each part what `stated` says, whatever part that names; or with None, take its own entry away.

    A mass that is typed for a group is the whole group's, so it replaces the entries inside. A material leaves them.
    """
    mech, references, chosen = document.mech or EMPTY, document.references, set(parts)

    def is_replaced(entry: MassEntry) -> bool:
        part = part_of(entry.part, references)
        return part in chosen or bool(stated and stated.kg is not None and nearest_of(part, chosen))

    former = {part_of(entry.part, references): entry for entry in mech.masses}
    added = (
        [_rescaled(former.get(part), replace(stated, part=references.stored_spelling(part))) for part in parts]
        if stated
        else []
    )
    return replace(mech, masses=(*(entry for entry in mech.masses if not is_replaced(entry)), *added))


def with_load(mech: MechFile, load: LoadEntry, old: str | None = None) -> MechFile:
    if not load.name.strip():
        raise UserError("rig.name", "It needs a name.")
    if load.name != old and any(one.name == load.name for one in mech.loads):
        raise UserError("rig.name", f"The name {quote(load.name)} is taken.")
    loads = tuple(load if one.name == old else one for one in mech.loads)
    return replace(mech, loads=loads if load in loads else (*loads, load))


def without_load(mech: MechFile, section: str, name: str) -> MechFile:
    """A mass goes by the name of its part."""
    if section == "masses":
        return replace(mech, masses=tuple(one for one in mech.masses if one.part.removeprefix("#") != name))
    return replace(mech, loads=tuple(one for one in mech.loads if one.name != name))


def loads_after(loads: Sequence[LoadEntry], renames: Mapping[str, str | None]) -> tuple[LoadEntry, ...]:
    """A load on a DOF follows it when it is renamed, and goes when it goes."""
    kept: list[LoadEntry] = []
    for load in loads:
        if isinstance(load, Payload | Force):
            kept.append(load)
        elif dof := renames.get(load.dof, load.dof):
            kept.append(replace(load, dof=dof))
    return tuple(kept)


def _rescaled(former: MassEntry | None, new: MassEntry) -> MassEntry:
    """A centre and an inertia, which only the file can state, outlast a change of the mass."""
    if not (former and former.kg and new.kg):
        return new
    inertia = former.inertia and tuple(tuple(one * new.kg / former.kg for one in row) for row in former.inertia)
    return replace(new, center=former.center, inertia=inertia)
