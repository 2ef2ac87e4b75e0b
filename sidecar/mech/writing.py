"""A mechanism file is written in its one canonical form, so that saving what was loaded changes no byte."""

import json
from pathlib import Path
from typing import Any

import msgspec

from ...base import files
from .model import GEARING_TAG, MechFile
from .reading import mech_path

_LONGEST_INTEGER = 1e16  # from here on, Python spells a float with an exponent


def write_mech(model_path: files.PathLike, mech: MechFile) -> Path:
    """Save `mech` beside a model, atomically, and return the file's path."""
    path = mech_path(Path(model_path))
    files.write_bytes(path, mech_text(mech).encode())
    return path


def mech_text(mech: MechFile) -> str:
    return _text(mech_content(mech), "") + "\n"


def mech_content(mech: MechFile) -> dict[str, Any]:
    """Return the file as JSON values."""
    content = msgspec.to_builtins(mech)
    content = {key: value for key, value in content.items() if value != () or key == "ground"}
    for key in content.keys() & {"couplings", "loads"}:
        content[key] = [{"name": entry["name"]} | entry for entry in content[key]]
    for entry in content.get("couplings", ()):
        if entry["kind"] == GEARING_TAG:
            del entry["kind"]
    return content


def _text(value: Any, indent: str) -> str:
    """Do as `json.dumps(indent=2)` does, but keep a list of numbers or names on one line, and write 720.0 as 720."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        rows = (f"{inner}{_text(key, inner)}: {_text(item, inner)}" for key, item in value.items())
        return "{\n" + ",\n".join(rows) + f"\n{indent}}}"
    if isinstance(value, list | tuple):
        if any(isinstance(item, dict | list | tuple) for item in value):
            return "[\n" + ",\n".join(inner + _text(item, inner) for item in value) + f"\n{indent}]"
        return "[" + ", ".join(_text(item, inner) for item in value) + "]"
    if isinstance(value, float) and value.is_integer() and abs(value) < _LONGEST_INTEGER:
        return str(int(value))
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
