"""A contract is read in any of its forms. Any fault refuses the whole of it."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from ....base import files, typed_json
from ....base.issues import Place, UserError
from ....base.typed_json import convert, convert_closed, inside
from ....base.wording import quote, suggest
from ...formats.usd import USD_SUFFIXES
from ...model.geometry import unit
from ...opening import MODEL_SUFFIXES
from .contract import INVALID, KINDS, AngleAxis, Clock, ContractEntry, Parameters, RequestedCheck, Scheduled, Text
from .schedules import SAME_TIME_S

# A file, or the JSON value that it would hold.
ContractSource = files.PathLike | Mapping[str, Any]

SHORT_FORM_ID = "connection"

# scene-acceptance's packs and checks, with our kind and what that implies.
_FOREIGN: dict[tuple[str, str], tuple[str, dict[str, str]]] = {
    ("motion.connection", "distance"): ("distance", {}),
    ("motion.continuous", "connection"): ("distance", {"claim": "continuous"}),
    ("motion.timing", "clock"): ("clock", {}),
    ("motion.timing", "positions"): ("positions", {}),
}


class _FullForm(Struct):
    version: Literal[1]
    checks: list[Any]


class _CheckEntry(Struct):
    id: Text
    check: str
    parameters: dict[str, Any]
    required: bool = True


class _ForeignEntry(Struct):
    id: Text
    pack: str
    check: str
    parameters: dict[str, Any] = {}
    required: bool = True


class _ForeignForm(Struct):
    checks: list[_ForeignEntry]


def read_contract(source: ContractSource) -> list[RequestedCheck]:
    if isinstance(source, Mapping):
        value, place = source, Place("contract")
    else:
        path = files.absolute(source)
        place = Place(path.name)
        if path.suffix.lower() in (*MODEL_SUFFIXES, *USD_SUFFIXES):
            raise UserError(INVALID, f"{path.name} is a model, not a contract.", "Give the model first.")
        value = typed_json.read(path)
    entries = {key: item for key, item in convert(value, dict[str, Any], INVALID, place).items() if key != "$schema"}
    listed = inside(place, "checks")
    if "packs" in entries:
        foreign = convert(entries, _ForeignForm, INVALID, place).checks
        checks = [_foreign_check(entry, inside(listed, index)) for index, entry in enumerate(foreign)]
    elif "checks" in entries or "version" in entries:
        if entries.get("version") != 1 or entries["version"] is True:
            message = f"Its version is {quote(entries['version'])}." if "version" in entries else "It has no version."
            raise UserError(INVALID, message, 'Write "version": 1.', inside(place, "version"))
        own = convert_closed(entries | {"version": 1}, _FullForm, INVALID, place).checks
        checks = [_own_check(entry, inside(listed, index)) for index, entry in enumerate(own)]
    else:
        checks = [_check(SHORT_FORM_ID, "distance", True, entries, place)]
    _check_together(checks, listed)
    return checks


def _own_check(value: object, place: Place) -> RequestedCheck:
    entry = convert_closed(value, _CheckEntry, INVALID, place)
    if entry.check not in KINDS:
        message = f"There is no check {quote(entry.check)}."
        raise UserError(INVALID, message, suggest(entry.check, KINDS), inside(place, "check"))
    return _check(entry.id, entry.check, entry.required, entry.parameters, inside(place, "parameters"))


def _foreign_check(entry: _ForeignEntry, place: Place) -> RequestedCheck:
    if (entry.pack, entry.check) not in _FOREIGN:
        return RequestedCheck(entry.id, f"{entry.pack}/{entry.check}", entry.required, None, place)
    kind, implied = _FOREIGN[entry.pack, entry.check]
    return _check(entry.id, kind, entry.required, entry.parameters | implied, inside(place, "parameters"))


def _check(name: str, kind: str, required: bool, value: dict[str, Any], place: Place) -> RequestedCheck:
    whole = {key: _whole(value[key]) for key in ("segments", "animation") if key in value}
    parameters = convert_closed(value | whole, KINDS[kind], INVALID, place)
    _check_entry(parameters, place)
    _check_motion(parameters, place)
    if isinstance(parameters, Scheduled):
        _check_schedule(parameters, place)
    return RequestedCheck(name, kind, required, parameters, place)


def _whole(value: object) -> object:
    """To JSON Schema, and to the scripts that write contracts, 64.0 is an integer."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _check_together(checks: list[RequestedCheck], place: Place) -> None:
    seen = set()
    for index, check in enumerate(checks):
        if check.id in seen:
            message = f"The id {quote(check.id)} is used twice."
            raise UserError(INVALID, message, "Give each check an id of its own.", inside(place, index))
        seen.add(check.id)
    if not any(check.required for check in checks):
        message = "No check is required, so any model would be accepted."
        raise UserError(INVALID, message, 'Give at least one check with "required": true.', place)


def _check_entry(entry: ContractEntry, place: Place) -> None:
    for pair in (*entry.needs, *entry.may):
        given = sum(getattr(entry, key) is not None for key in pair)
        if given == 2:
            raise UserError(INVALID, f"Both {pair[0]!r} and {pair[1]!r} are given.", "Keep one.", place)
        if not given and pair in entry.needs:
            raise UserError(INVALID, f"Missing key {pair[0]!r} or {pair[1]!r}.", "Add one of them.", place)
    for key in entry.__struct_fields__:
        match getattr(entry, key):
            case AngleAxis() as axis:
                _check_axis(axis, inside(place, key))
            case ContractEntry() as inner:
                _check_entry(inner, inside(place, key))
            case (ContractEntry(), *_) as inners:
                for index, inner in enumerate(inners):
                    _check_entry(inner, inside(inside(place, key), index))
            case (start, end) if key == "interval_s" and end - start < SAME_TIME_S:
                message = f"The interval runs from {start:g} s to {end:g} s."
                raise UserError(INVALID, message, "Give a start that is before the end.", inside(place, key))


def _check_axis(axis: AngleAxis, place: Place) -> None:
    if not any(axis.dir):
        raise UserError(INVALID, "The axis has no direction.", "Give one such as [0, 0, 1].", inside(place, "dir"))
    if np.linalg.norm(np.cross(unit(axis.dir), unit(axis.zero))) < 1e-9:
        message = "'zero' does not point away from the axis, so no angle can be counted from it."
        raise UserError(INVALID, message, "Give a direction that is square to 'dir'.", inside(place, "zero"))


def _check_motion(parameters: Parameters, place: Place) -> None:
    if parameters.drive and parameters.clip_name is not None:
        raise UserError(INVALID, "Both a clip and 'drive' are given.", "Keep one.", place)
    if not parameters.drive and parameters.duration_s is not None and not isinstance(parameters, Clock):
        remedy = "Remove it; 'interval_s' says which times are checked."
        raise UserError(INVALID, "'duration_s' is the length of a 'drive', and there is none.", remedy, place)


def _check_schedule(parameters: Scheduled, place: Place) -> None:
    times_s, (start, end) = parameters.times_s, parameters.interval_s
    if (parameters.schedule == "explicit") != (times_s is not None):
        raise UserError(INVALID, "'times_s' and the schedule 'explicit' go together.", "Give both or neither.", place)
    if times_s and any(later <= earlier for earlier, later in pairwise(times_s)):
        remedy = "Sort them, and give each once."
        raise UserError(INVALID, "The times do not increase.", remedy, inside(place, "times_s"))
    if times_s and (times_s[0] < start - SAME_TIME_S or times_s[-1] > end + SAME_TIME_S):
        message = f"The times are not all inside the interval, {start:g} s to {end:g} s."
        raise UserError(INVALID, message, "Remove those outside, or widen 'interval_s'.", inside(place, "times_s"))
