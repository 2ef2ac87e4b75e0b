"""The kinematics and materials that an author declares are checked as far as they can be without the model.

Unlike a sidecar, a declaration is taken whole or refused. Its shorthands are spelt out, and then the sidecar's own
reader checks it, so nothing is written that would not be read.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any, get_args

from ..base.issues import Place, UserError
from ..base.typed_json import convert, inside, keys_of, unknown_keys
from ..base.wording import quote, suggest
from .findings import refusing
from .kinematics import read_kinematics
from .model import MateKind, Material, Sidecar
from .writing import Json, material_entry

INVALID = "declaration.invalid"

_MATE_KEYS = ("name", "kind", "parent", "child", "axis", "origin", "direction", "limits", "parentId", "childId")
_AXIS_REMEDY = 'Give "axis" as a face or an edge, such as "#pin.f2", or give both "origin" and "direction".'
_PENDING_AXIS = {"origin": [0, 0, 0], "dir": [0, 0, 1]}


@dataclass(frozen=True, slots=True)
class Declaration:
    kinematics: Sidecar  # its mates may lack ids
    selectors: Mapping[str, str]  # by mate, the face or edge that is to replace its axis


@dataclass(frozen=True, slots=True)
class Assignment:
    targets: tuple[str, ...]
    material: str
    place: Place


def read_declaration(value: object, place: Place) -> Declaration:
    """Take `{mates, couplings, poses}` in authored or resolved form, or a whole sidecar that has it."""
    if isinstance(value, Mapping) and "schemaVersion" in value and "kinematics" in value:
        value, place = value["kinematics"], inside(place, "kinematics")
    block = _closed(value, ("mates", "couplings", "poses"), place)
    entries = convert(block.get("mates", []), list[Any], INVALID, inside(place, "mates"))
    if not entries:
        raise UserError(INVALID, "The kinematics have no mates.", 'List at least one under "mates".', place)
    refusals, mates, selectors = refusing(), [], {}
    for index, entry in enumerate(entries):
        name = entry.get("name") if isinstance(entry, Mapping) else None
        with refusals.entry(subject=f"The mate {quote(name)}" if name else "A mate"):
            mates.append(mate := _spelt_out(entry, inside(inside(place, "mates"), index)))
            if isinstance(mate.get("axis"), str):
                selectors[mate["name"]], mate["axis"] = mate["axis"], _PENDING_AXIS
    couplings = convert(block.get("couplings", []), list[Any], INVALID, inside(place, "couplings"))
    poses = convert(block.get("poses", {}), dict[str, Any], INVALID, inside(place, "poses"))
    section = {"mates": mates, "couplings": [_coupling(entry) for entry in couplings], "poses": as_numbers(poses)}
    mates, couplings, poses = read_kinematics(section, place, refusals)
    return Declaration(Sidecar(place.file, tuple(mates), tuple(couplings), poses), selectors)


def read_materials(value: object, place: Place) -> tuple[dict[str, Json], list[Assignment]]:
    """Return the definitions as a sidecar has them, and the assignments in the author's order."""
    block = _exactly(value, ("definitions", "assignments"), place)
    at = inside(place, "definitions")
    definitions: dict[str, Json] = {}
    for key, entry in convert(block["definitions"], dict[str, Any], INVALID, at).items():
        if not key.strip() or key.strip() in definitions:
            raise UserError(INVALID, f"The material id {quote(key)} is blank or repeated.", "Rename it.", at)
        definitions[key.strip()] = _material(key, entry, inside(at, key))
    if not definitions:
        raise UserError(INVALID, "No material is defined.", 'Write "definitions": {"steel": {"metalness": 1}}.', at)
    at = inside(place, "assignments")
    entries = convert(block["assignments"], list[Any], INVALID, at)
    return definitions, [_assignment(entry, definitions, inside(at, index)) for index, entry in enumerate(entries)]


def _spelt_out(value: object, place: Place) -> Json:
    mate = {key: item for key, item in _closed(value, _MATE_KEYS, place).items() if item is not None}
    name, kind = (_text(mate, key, place) for key in ("name", "kind"))
    if kind not in get_args(MateKind):
        remedy = suggest(kind, get_args(MateKind))
        raise UserError("mate.kind", f"Its kind {quote(kind)} is unknown.", remedy, inside(place, "kind"))
    mate |= {"name": name, "kind": kind}
    for end in ("parent", "child"):
        mate[end] = _reference(_text(mate, end, place), inside(place, end))
    motion = {key: mate.pop(key) for key in ("axis", "origin", "direction", "limits") if key in mate}
    if kind == "fastened":
        if stray := next((key for key, item in motion.items() if item != {}), None):
            message = f"A fastened mate does not move, so it takes no {stray}."
            raise UserError(INVALID, message, "Remove it, or choose another kind.", inside(place, stray))
        return mate
    limits = as_numbers(motion.pop("limits", None))
    if limits is None or (kind == "cylindrical" and not isinstance(limits, dict)):
        form = '{"turn": [low, high], "travel": [low, high]}' if kind == "cylindrical" else "[low, high]"
        message = "It has no limits." if limits is None else "It has two motions, and each has limits of its own."
        raise UserError("mate.limits", message, f'Write "limits": {form}.', inside(place, "limits"))
    return mate | {"axis": _axis(motion, inside(place, "axis")), "limits": limits}


def _axis(given: Json, place: Place) -> Json | str:
    """`given` holds whichever of axis, origin and direction the mate has."""
    if "axis" in given and len(given) > 1:
        raise UserError("mate.axis", 'It has both "axis" and "origin" or "direction".', _AXIS_REMEDY, place)
    axis = given.get("axis", given)
    if isinstance(axis, str):
        return _reference(axis, place)
    if not isinstance(axis, Mapping):
        raise UserError("mate.axis", f"{quote(axis)} is not an axis.", _AXIS_REMEDY, place)
    axis = as_numbers(_closed(axis, ("origin", "dir", "direction"), place))
    if axis.keys() not in ({"origin", "dir"}, {"origin", "direction"}):
        message = "Its axis needs one origin and one direction." if axis else "It has no axis."
        raise UserError("mate.axis", message, _AXIS_REMEDY, place)
    return {"origin": axis["origin"], "dir": axis.get("dir", axis.get("direction"))}


def _coupling(entry: object) -> object:
    if not isinstance(entry, Mapping):
        return entry
    given = {key: item for key, item in entry.items() if (key, item) != ("limits", None)}
    coupling = given | {key: as_numbers(given[key]) for key in ("gears", "limits") if key in given}
    return coupling | ({"name": name.strip()} if isinstance(name := coupling.get("name"), str) else {})


def _material(key: str, value: object, place: Place) -> Json:
    entry = {"name": key} | _closed(value, keys_of(Material), place)
    material = convert(entry | {"name": _text(entry, "name", place)}, Material, "material.invalid", place)
    if not material.name:
        raise UserError("material.invalid", "Its name is blank.", "Leave the name out to use the id.", place)
    return material_entry(material, entry)


def _assignment(value: object, definitions: Mapping[str, Json], place: Place) -> Assignment:
    entry = _exactly(value, ("targets", "material"), place)
    material, at = _text(entry, "material", place), inside(place, "targets")
    if material not in definitions:
        message = f"There is no material {quote(material)}."
        raise UserError("material.unknown", message, suggest(material, definitions), inside(place, "material"))
    targets = convert(entry["targets"], list[str], INVALID, at)
    if not targets:
        raise UserError(INVALID, "The assignment has no targets.", 'Write "targets": ["#label"].', at)
    return Assignment(tuple(_reference(text, inside(at, index)) for index, text in enumerate(targets)), material, at)


def _reference(text: str, place: Place) -> str:
    text = text.strip()
    if not text.startswith("#") or not text[1:].strip():
        remedy = f"Write {quote('#' + text)}." if text.strip("#") else "Write '#' and then a label or an id."
        raise UserError(INVALID, f"{quote(text)} is not a reference to a part.", remedy, place)
    return text


def _text(entry: Json, key: str, place: Place) -> str:
    if key not in entry:
        raise UserError(INVALID, f"It has no {key}.", f'Give "{key}".', place)
    return convert(entry[key], str, INVALID, inside(place, key)).strip()


def _closed(value: object, known: Iterable[str], place: Place) -> Json:
    entry = convert(value, dict[str, Any], INVALID, place)
    if unknown := unknown_keys(entry, known, INVALID, place):
        raise UserError.of(unknown[0])
    return entry


def _exactly(value: object, keys: tuple[str, str], place: Place) -> Json:
    entry = _closed(value, keys, place)
    if missing := [key for key in keys if key not in entry]:
        raise UserError(INVALID, f"Missing key {quote(missing[0])}.", 'Give both "{}" and "{}".'.format(*keys), place)
    return entry


def as_numbers(value: Any, depth: int = 3) -> Any:
    """Make floats of numeric text, and lists of Python's tuples, arrays and vectors. The rest is left to be refused."""
    if isinstance(value, str | Real) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            return float(value)
    elif depth and isinstance(value, Mapping):
        return {key: as_numbers(item, depth - 1) for key, item in value.items()}
    elif depth and isinstance(value, Iterable) and not isinstance(value, bytes | set):
        return [as_numbers(item, depth - 1) for item in value]
    return value
