"""The `appearance` section holds named materials, or schema 8's channels per occurrence."""

from typing import Any

from ..base.issues import Issue, Place, UserError
from ..base.typed_json import convert, inside, keys_of
from ..base.wording import quote
from .findings import INVALID, Findings, entries_in
from .model import Material


def read_appearance(section: object, place: Place, findings: Findings) -> tuple[dict[str, Material], dict[str, str]]:
    """Return the materials by id, and the material id of each leaf that has one."""
    if isinstance(section, dict) and section.keys() == {"occurrences"}:
        at = inside(place, "occurrences")
        materials = _read_materials(entries_in(section["occurrences"], dict[str, Any], at), at, findings, named=False)
        return materials, {leaf: leaf for leaf in materials}
    block = findings.as_object(section, ("materials", "assignments"), place)
    at = inside(place, "materials")
    declared = entries_in(block.get("materials"), dict[str, Any], at)
    materials = _read_materials(declared, at, findings, named=True)
    faulty = {name.strip() for name in declared} - materials.keys()
    assignments = {}
    at = inside(place, "assignments")
    for leaf, value in entries_in(block.get("assignments"), dict[str, Any], at).items():
        with findings.entry(parts=(leaf.strip(),)):
            name = convert(value, str, INVALID, inside(at, leaf)).strip()
            if name in materials:
                assignments[leaf.strip()] = name
            elif name not in faulty:
                remedy = findings.suggest(name, materials) or 'Declare it under "materials".'
                raise UserError("material.unknown", f"There is no material {quote(name)}.", remedy, inside(at, leaf))
    return materials, assignments


def _read_materials(entries: dict[str, Any], place: Place, findings: Findings, *, named: bool) -> dict[str, Material]:
    materials = {}
    for key, entry in entries.items():
        at = inside(place, key)
        with findings.entry(subject=f"The material {quote(key)}"):
            fields = findings.as_object(entry, keys_of(Material), at)
            name = convert(fields.get("name", ""), str, "material.invalid", inside(at, "name")).strip()
            materials[key.strip()] = convert(fields | {"name": name or key}, Material, "material.invalid", at)
            if named and not name:
                message = f"The material {quote(key)} has no name, so its id is used."
                findings.add(Issue.warning("material.unnamed", message, 'Give it a "name"; cadgen needs one.', at))
    return materials
