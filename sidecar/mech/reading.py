"""Unlike a sidecar, a mechanism file is read whole or not at all: half a loop would move wrongly."""

from dataclasses import replace
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, cast

import msgspec

from ...base import files, typed_json
from ...base.issues import Place, UserError
from ...base.typed_json import convert, convert_closed, inside
from ...base.wording import quote
from .checking import BAD_FILE, check_law, check_mech
from .laws import Law
from .model import GEARING_TAG, MechFile

SUFFIX = ".mech.json"


def mech_path(model_path: Path) -> Path:
    return model_path.with_name(model_path.name + SUFFIX)


def read_mech(model_path: files.PathLike) -> MechFile | None:
    """Return the mechanism file beside a model, or None if there is none. A broken one raises `bad_file`."""
    path = mech_path(Path(model_path))
    if not files.exists(path):
        return None
    place = Place(path.name)
    try:
        return mech_from(typed_json.read(path), place)
    except UserError as error:
        where = replace(error.issue.place, file=path.name)
        raise UserError.of(replace(error.issue, code=BAD_FILE, place=where)) from None


def mech_from(value: object, place: Place) -> MechFile:
    """Check the content of a file, given as JSON values."""
    content = convert(value, dict[str, Any], BAD_FILE, place)
    if (version := content.get("version")) != 1:
        stated = "has no version" if version is None else f"is of version {quote(version)}"
        remedy = 'Write "version": 1, as a number. This release reads no other.'
        raise UserError(BAD_FILE, f"The mechanism file {stated}.", remedy, inside(place, "version"))
    content = content | {"version": 1}  # it may be spelt 1.0
    if isinstance(couplings := content.get("couplings"), list | tuple):
        content["couplings"] = [_with_kind(entry) for entry in couplings]
    try:
        mech = convert_closed(content, MechFile, BAD_FILE, place)
    except UserError as error:
        raise _with_named_keys(error, content, place) from None
    check_mech(mech, place)
    return mech


def law_from(value: object, place: Place) -> Law:
    law = convert_closed(value, cast(type[Law], Law), BAD_FILE, place)
    check_law(law, place)
    return law


def _with_named_keys(error: UserError, content: dict[str, Any], place: Place) -> UserError:
    """msgspec writes `[...]` for a key of the user's own. Find it by trying each entry of that object alone."""
    head, is_unnamed, _ = error.issue.place.key.partition("[...]")
    steps = head.split(".")
    if not is_unnamed or steps[0] not in ("limits", "points", "poses", "state"):
        return error
    named = error.issue.place.key
    while "[...]" in named:
        for key, item in reduce(getitem, steps, content).items():
            alone = reduce(lambda inner, step: {step: inner}, reversed([*steps, key]), item)
            if _is_refused({"version": 1} | alone):
                named, steps = named.replace("[...]", f".{key}", 1), [*steps, key]
                break
        else:
            break
    return UserError.of(replace(error.issue, place=replace(place, key=named)))


def _is_refused(content: dict[str, Any]) -> bool:
    try:
        msgspec.convert(content, MechFile)
    except msgspec.ValidationError:
        return True
    return False


def _with_kind(entry: object) -> object:
    return {"kind": GEARING_TAG} | entry if isinstance(entry, dict) and "gears" in entry else entry
