"""Reads the `appearance` section: named materials, or schema 8's channels per occurrence."""

from typing import Any

from ..base.issues import Place, UserError
from ..base.typed_json import convert, inside, keys_of
from ..base.wording import quote, suggest
from .findings import INVALID, Findings
from .model import Material


def read_appearance(section: object, place: Place, findings: Findings) -> tuple[dict[str, Material], dict[str, str]]:
    """Return the materials by id, and the material id of each leaf that has one."""
    if isinstance(section, dict) and section.keys() == {"occurrences"}:
        materials = _read_materials(section["occurrences"], inside(place, "occurrences"), findings)
        return materials, {leaf: leaf for leaf in materials}
    block = findings.as_object(section, ("materials", "assignments"), place)
    declared = block.get("materials", {})
    materials = _read_materials(declared, inside(place, "materials"), findings)
    faulty = {name.strip() for name in declared} - materials.keys()
    assignments = {}
    at = inside(place, "assignments")
    for leaf, value in convert(block.get("assignments", {}), dict[str, Any], INVALID, at).items():
        with findings.entry(parts=(leaf.strip(),)):
            name = convert(value, str, INVALID, inside(at, leaf)).strip()
            if name in materials:
                assignments[leaf.strip()] = name
            elif name not in faulty:
                remedy = (len(findings.issues) < 50 and suggest(name, materials)) or 'Declare it under "materials".'
                raise UserError("material.unknown", f"There is no material {quote(name)}.", remedy, inside(at, leaf))
    return materials, assignments


def _read_materials(value: object, place: Place, findings: Findings) -> dict[str, Material]:
    materials = {}
    for key, entry in convert(value, dict[str, Any], INVALID, place).items():
        with findings.entry(subject=f"The material {quote(key)}"):
            fields = {"name": key} | findings.as_object(entry, keys_of(Material), inside(place, key))
            if isinstance(fields["name"], str):
                fields["name"] = fields["name"].strip() or key
            materials[key.strip()] = convert(fields, Material, "material.invalid", inside(place, key))
    return materials
