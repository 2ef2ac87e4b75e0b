"""The arguments of `step build` are checked as far as they can be without the model."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...base import files, limits, typed_json
from ...base.issues import Place, UserError
from ...base.wording import quote
from ...sidecar import Animation
from ...sidecar.authored import INVALID, Assignment, Declaration, read_declaration, read_materials
from ...sidecar.reading import read_script
from ...sidecar.writing import Json
from ..common import writable_path

Declared = Mapping[str, Any] | files.PathLike | None  # the value, JSON text, or a JSON file

_OUT_SUFFIXES = (".step", ".stp")
_INLINE = re.compile(r"\s*((export|import|const|let|var|function|class|async)[\s{*]|//|/\*|[{\[]|\Z)|.*\n")


@dataclass(frozen=True, slots=True)
class Annotations:
    declaration: Declaration | None
    definitions: Mapping[str, Json]
    assignments: tuple[Assignment, ...]
    animation: Animation | None


def read_annotations(kinematics: Declared, materials: Declared, animation: files.PathLike | None) -> Annotations:
    declaration = None if kinematics is None else read_declaration(*_declared(kinematics, "--kinematics"))
    definitions, assignments = ({}, []) if materials is None else read_materials(*_declared(materials, "--materials"))
    return Annotations(declaration, definitions, tuple(assignments), None if animation is None else _script(animation))


def step_path(out: files.PathLike) -> Path:
    path = files.absolute(out)
    if files.is_folder(path):
        raise UserError(INVALID, f"{path} is a folder.", "Name a file that ends in .step or .stp.")
    if path.suffix.lower() not in _OUT_SUFFIXES:
        raise UserError(INVALID, f"{quote(path.name)} does not end in .step or .stp.", f"Name it {path.stem}.step.")
    return writable_path(path)


def is_inline(value: object) -> bool:
    """Say whether an argument is the thing itself, as a value, JSON or JavaScript, and not the name of a file."""
    if isinstance(value, str):
        return _INLINE.match(value) is not None and not files.is_file(value)
    return not isinstance(value, os.PathLike)


def _declared(value: Any, flag: str) -> tuple[Any, Place]:
    if is_inline(value):
        return typed_json.parse(value, Place(flag)) if isinstance(value, str) else value, Place(flag)
    path = files.absolute(value)
    if path.suffix.lower() != ".json" and not files.is_file(path):
        remedy = "Give the whole declaration, not a pose: inline, or in a .json file."
        raise UserError(INVALID, f"{flag} is {quote(str(value))}, which is neither JSON nor a file.", remedy)
    return typed_json.read(path), Place(path.name)


def _script(value: files.PathLike) -> Animation:
    if not isinstance(value, str | os.PathLike):
        raise UserError(INVALID, f"--animation cannot be {quote(value)}.", "Give a JavaScript file, or its text.")
    if is_inline(value):
        # As JSON, so that half a character is refused here and not when the sidecar is read.
        animation = Animation(typed_json.parse(json.dumps(value), Place("--animation")), Place("--animation"))
    else:
        files.check_readable(path := files.absolute(value), limits.JSON_BYTES)
        animation = read_script(path)
    if not (animation and animation.source.strip()):
        raise UserError(INVALID, "The animation has no source text.", "Write: export const clips = { … }.")
    return animation
