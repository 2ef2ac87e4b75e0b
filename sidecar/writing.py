"""A sidecar's entries become JSON values, and the file is written as cadgen 0.7.15 writes it."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import msgspec

from ..base import limits
from ..base.issues import UserError
from .model import Coupling, Mate, Material

Json = dict[str, Any]

_SCHEMA = 9


def sidecar_bytes(model_hash: str, sections: Mapping[str, Json | None]) -> bytes | None:
    """Return the file's content, or None if there is nothing to declare."""
    declared = {key: section for key, section in sections.items() if section}
    if not declared:
        return None
    content = {"schemaVersion": _SCHEMA, "documentHash": model_hash, **declared}
    encoded = json.dumps(content, sort_keys=True, allow_nan=False).encode()
    if len(encoded) > limits.JSON_BYTES:
        message = f"The sidecar would pass the limit of {limits.size_text(limits.JSON_BYTES)}."
        raise UserError("limit.file_size", message, "Declare less, or shorten the script.")
    return encoded


def kinematics_section(
    mates: Iterable[Mate], couplings: Iterable[Coupling], poses: Mapping[str, Mapping[str, float]]
) -> Json | None:
    section = {
        "mates": [_mate(mate) for mate in mates],
        "couplings": [{"name": one.name, "gears": dict(one.gears), "limits": list(one.limits)} for one in couplings],
        "poses": {name: dict(values) for name, values in poses.items()},
    }
    return {key: entries for key, entries in section.items() if entries} if section["mates"] else None


def material_entry(material: Material, stated: Collection[str] = ()) -> Json:
    """Defaults are left out, but for the keys that the author `stated`."""
    defaults = msgspec.to_builtins(Material(""))
    entry = {
        key: value
        for key, value in msgspec.to_builtins(material).items()
        if value is not None and (key in stated or value != defaults[key])
    }
    return entry | ({"baseColor": material.base_color.upper()} if material.base_color else {})


def animation_section(source: str) -> Json:
    return {"language": "javascript", "source": source}


def _mate(mate: Mate) -> Json:
    return {
        "name": mate.name,
        "kind": mate.kind,
        "parent": mate.parent,
        "parentId": mate.parent_id,
        "child": mate.child,
        "childId": mate.child_id,
        "axis": {"origin": list(mate.axis.origin), "dir": list(mate.axis.dir)} if mate.axis else {},
        "limits": {dof.partition(".")[2] or "value": list(pair) for dof, pair in mate.limits.items()},
    }
