"""This list puts everything that can be edited or deleted into words."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...base.lengths import MM, LengthUnit
from ...base.wording import figure, listing
from ...sidecar.mech.kinds import JOINT_KINDS
from ...sidecar.mech.loads import Force, Payload
from ...sidecar.mech.model import EMPTY, Gearing, MeshEntry
from ..document import Document
from ..dynamics.wording import description_of, statement_of
from ..model.assembly import Occurrence
from .draft import Draft
from .entries import Section, dofs_of, in_effect, inherited, names_in, part_of
from .joining import remove_mate
from .load_case import without_load
from .looks import without_look


class Item(NamedTuple):
    section: Section
    name: str
    kind: str
    detail: str
    parts: tuple[Occurrence, ...]
    is_inherited: bool  # from the sidecar
    dofs: tuple[str, ...] = ()  # those that it brings
    has_curve: bool = False


def items_of(document: Document, lengths: LengthUnit = MM) -> Iterator[Item]:
    mech, base = in_effect(document), inherited(document, document.mech or EMPTY)
    theirs = names_in(base)

    def parts(reference: str) -> tuple[Occurrence, ...]:
        return tuple(filter(None, [part_of(reference, document.references)]))

    def named(reference: str) -> str:
        return next((part.name for part in parts(reference)), reference.removeprefix("#"))

    for mate in sorted(mech.mates, key=lambda mate: mate.kind == "fastened"):
        detail, dofs = f"{named(mate.child)} on {named(mate.parent)}", tuple(dofs_of(mate).values())
        kind = JOINT_KINDS[mate.kind]
        yield Item("mates", mate.name, kind.title, detail, parts(mate.child), mate.name in theirs, dofs, kind.has_curve)
    for one in mech.constraints:
        detail = f"{named(one.child)} and {named(one.parent)}"
        yield Item("constraints", one.name, one.kind, detail, parts(one.child), False)
    for one in mech.couplings:
        if isinstance(one, Gearing):
            yield Item(
                "couplings", one.name, "coupling", f"moves {listing(one.gears)}", (), one.name in theirs, (one.name,)
            )
        elif isinstance(one, MeshEntry):
            (a, b), how = map(figure, one.teeth), "inside" if one.internal else "with"
            detail = f"{named(one.a)} ({a} teeth) meshes {how} {named(one.b)} ({b})"
            yield Item("couplings", one.name, "mesh", detail, (*parts(one.a), *parts(one.b)), False)
        else:
            yield Item(
                "couplings", one.name, type(one).__name__.lower(), f"{one.target} follows {one.source}", (), False
            )
    for name, point in mech.points.items():
        yield Item("points", name, "point", f"on {named(point.part)}", parts(point.part), False)
    for load in mech.loads:
        on = parts(load.part) if isinstance(load, Payload | Force) else ()
        detail = description_of(load, document.dofs, lengths)
        yield Item("loads", load.name, type(load).__name__.lower(), detail, on, False)
    for one in mech.masses:
        yield Item("masses", one.part.removeprefix("#"), "mass", statement_of(one), parts(one.part), False)
    for one in mech.looks:
        detail = ", ".join(filter(None, (one.color, one.finish)))
        yield Item("looks", one.part.removeprefix("#"), "look", detail, parts(one.part), False)
    own_poses = (document.mech or EMPTY).poses
    for name, values in mech.poses.items():
        yield Item("poses", name, "preset", pose_in_words(document, values, lengths), (), name not in own_poses)


def pose_in_words(document: Document, values: Mapping[str, float], lengths: LengthUnit) -> str:
    dofs = document.dofs
    return listing(
        f"{name} = {dofs[name].figure(value, lengths) if name in dofs else figure(value)}"
        for name, value in values.items()
    )


def without(document: Document, items: list[Item]) -> Document:
    """Return the model without these, and without whatever needs them."""
    draft = Draft(document)
    for item in items:
        if item.section == "mates":
            remove_mate(draft, item.name)
        elif item.section in ("masses", "loads"):
            draft.mech = without_load(draft.mech, item.section, item.name)
        elif item.section == "looks":
            draft.mech = without_look(draft.mech, item.name)
        else:
            draft.remove(item.section, item.name)
    draft.drop_parted_meshes()
    return draft.finish()
