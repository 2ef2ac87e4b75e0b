"""The `kinematics` section is read entry by entry. Whether its parts exist is checked later, against the model."""

from collections.abc import Collection, Iterator
from typing import Any, get_args

from msgspec import Struct, field

from ..base.issues import Issue, Place, Severity, UserError
from ..base.typed_json import Finite, convert, finite, inside, keys_of
from ..base.wording import quote, suggest
from .findings import ALL_KINEMATICS, INVALID, Findings, entries_in
from .model import Axis, Coupling, Limits, Lost, Mate, MateKind

_DEFAULT_LIMITS = (0.0, 1.0)
_SHORTEST_DIRECTION = 1e-12
# cadgen ignores unknown keys in this section, so files that work there may have them.
_UNKNOWN_KEY = Severity.WARNING

Poses = dict[str, dict[str, float]]
_Names = Collection[str]


class _MateEntry(Struct, rename="camel"):
    name: str
    kind: str
    parent: str = ""
    child: str = ""
    parent_id: str | None = None
    child_id: str | None = None
    axis: Any = None
    limits: Any = field(default_factory=dict)


class _CouplingEntry(Struct):
    name: str
    gears: dict[str, Any]
    limits: Any = _DEFAULT_LIMITS


def read_kinematics(section: object, place: Place, findings: Findings) -> tuple[list[Mate], list[Coupling], Poses]:
    block = findings.as_object(section, ("mates", "couplings", "poses"), place, _UNKNOWN_KEY)
    names: set[str] = set()
    mates: list[Mate] = []
    for entry, at, name in _entries(block, "mates", place, findings):
        lost: list[Lost] = [] if name in names else [("dof", name + end) for end in ("", ".turn", ".travel")]
        with findings.entry(*lost, subject=_subject("mate", name), parts=_child_of(entry)):
            mates.append(_read_mate(entry, at, names, findings))
            names.add(name)
    dofs = dict.fromkeys(dof for mate in mates for dof in mate.limits)
    couplings: list[Coupling] = []
    for entry, at, name in _entries(block, "couplings", place, findings):
        lost = [] if name in names else [("dof", name)]
        with findings.entry(*lost, subject=_subject("coupling", name)):
            couplings.append(_read_coupling(entry, at, names, dofs, findings))
            names.add(name)
    dofs |= dict.fromkeys(coupling.name for coupling in couplings)
    poses: Poses = {}
    at = inside(place, "poses")
    with findings.entry(("pose", "")):
        for name, entry in entries_in(block.get("poses"), dict[str, Any], at).items():
            with findings.entry(("pose", name), subject=_subject("pose", name)):
                poses[name] = _numbers_by_dof(entry, dofs, inside(at, name), ("pose", name), findings)
    return mates, couplings, poses


def _entries(block: dict[str, Any], key: str, place: Place, findings: Findings) -> Iterator[tuple[Any, Place, str]]:
    entries = []
    with findings.entry(*ALL_KINEMATICS):
        entries = entries_in(block.get(key), list[Any], inside(place, key))
    for index, entry in enumerate(entries):
        name = entry.get("name") if isinstance(entry, dict) else None
        yield entry, inside(inside(place, key), index), name if isinstance(name, str) else ""


def _subject(kind: str, name: str) -> str:
    return f"The {kind} {quote(name)}" if name else f"A {kind}"


def _child_of(entry: object) -> tuple[str, ...]:
    child_id = entry.get("childId") if isinstance(entry, dict) else None
    return (child_id,) if isinstance(child_id, str) else ()


def _read_mate(value: object, place: Place, taken: _Names, findings: Findings) -> Mate:
    entry = convert(findings.as_object(value, keys_of(_MateEntry), place, _UNKNOWN_KEY), _MateEntry, INVALID, place)
    _check_name(entry.name, taken, place)
    kinds: tuple[MateKind, ...] = get_args(MateKind)
    if entry.kind not in kinds:
        message = f"Its kind {quote(entry.kind)} is unknown."
        raise UserError("mate.kind", message, suggest(entry.kind, kinds), inside(place, "kind"))
    for key, reference in (("parent", entry.parent_id or entry.parent), ("child", entry.child_id or entry.child)):
        if not reference:
            raise UserError(INVALID, f"It has no {key}.", f'Give "{key}Id", or "{key}" as "#label".', place)
    axis, limits = None, {}
    if entry.kind != "fastened":
        axis = _read_axis(entry.axis, inside(place, "axis"), findings)
        limits = _read_mate_limits(entry, inside(place, "limits"), findings)
    return Mate(entry.name, entry.kind, entry.parent, entry.child, entry.parent_id, entry.child_id, axis, limits, place)


def _read_axis(value: object, place: Place, findings: Findings) -> Axis:
    remedy = 'Write "axis": {"origin": [0, 0, 0], "dir": [0, 0, 1]}, with your numbers.'
    if not isinstance(value, dict) or not value:
        raise UserError("mate.axis", "Its axis is not given in numbers.", remedy, place)
    axis = convert(findings.as_object(value, keys_of(Axis), place, _UNKNOWN_KEY), Axis, "mate.axis", place)
    if max(map(abs, axis.dir)) < _SHORTEST_DIRECTION:
        raise UserError("mate.axis", "Its axis has no direction.", remedy, inside(place, "dir"))
    return axis


def _read_mate_limits(entry: _MateEntry, place: Place, findings: Findings) -> dict[str, Limits]:
    if entry.kind == "cylindrical":
        pairs = findings.as_object(entry.limits, ("turn", "travel"), place, _UNKNOWN_KEY)
        return {
            f"{entry.name}.{key}": _read_limits(pairs.get(key, _DEFAULT_LIMITS), inside(place, key))
            for key in ("turn", "travel")
        }
    if isinstance(entry.limits, list):
        return {entry.name: _read_limits(entry.limits, place)}
    pairs = findings.as_object(entry.limits, ("value",), place, _UNKNOWN_KEY)
    if "value" not in pairs:
        raise UserError("mate.limits", "It has no limits.", 'Write "limits": {"value": [low, high]}.', place)
    return {entry.name: _read_limits(pairs["value"], inside(place, "value"))}


def _read_limits(value: object, place: Place) -> Limits:
    low, high = convert(value, tuple[Finite, Finite], "mate.limits", place)
    if low >= high:
        message = f"Its limits, {low:g} to {high:g}, leave no room."
        raise UserError("mate.limits", message, "Put the lower limit first.", place)
    return low, high


def _read_coupling(value: object, place: Place, taken: _Names, dofs: _Names, findings: Findings) -> Coupling:
    known = findings.as_object(value, keys_of(_CouplingEntry), place, _UNKNOWN_KEY)
    entry = convert(known, _CouplingEntry, INVALID, place)
    _check_name(entry.name, taken, place)
    if not entry.gears:
        raise UserError(INVALID, "It gears nothing.", 'Write "gears": {"mate name": ratio}.', inside(place, "gears"))
    limits = _read_limits(entry.limits, inside(place, "limits"))
    gears = _numbers_by_dof(entry.gears, dofs, inside(place, "gears"), ("dof", entry.name), findings)
    return Coupling(entry.name, gears, limits, place)


def _numbers_by_dof(value: object, dofs: _Names, place: Place, owner: Lost, findings: Findings) -> dict[str, float]:
    """Read a coupling's gears or a pose's values. A name that is no DOF is dropped, and the rest still work."""
    numbers = {}
    for dof, number in convert(value, dict[str, Any], INVALID, place).items():
        if dof in dofs:
            numbers[dof] = finite(number, INVALID, inside(place, dof))
        elif findings.is_full and owner in findings.lost:
            continue
        elif cause := findings.lost.get(("dof", dof)):
            findings.lost.setdefault(owner, cause)
        else:
            kind = "pose" if owner[0] == "pose" else "coupling"
            message = f"{_subject(kind, owner[1])} names {quote(dof)}, which is not a joint that it can move."
            remedy = findings.suggest(dof, dofs) or "Remove it, or add that mate."
            findings.add(Issue.error("dof.unknown", message, remedy, inside(place, dof)), owner)
    return numbers


def _check_name(name: str, taken: _Names, place: Place) -> None:
    if not name.strip() or "." in name:
        raise UserError("mate.name", "A name cannot be blank or hold a dot.", "Rename it.", inside(place, "name"))
    if name in taken:
        remedy = "Give each mate and coupling a name of its own."
        raise UserError("mate.name", "Its name is used twice.", remedy, inside(place, "name"))
