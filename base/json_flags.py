"""A flag that takes JSON accepts the JSON itself, a .json file, or `name=value` pairs, which no shell mangles."""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from . import files, typed_json
from .issues import Place, UserError
from .wording import quote

JsonArgument = files.PathLike | Mapping[str, Any] | None

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
_WORDS: dict[str, Any] = {"true": True, "false": False, "null": None}
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_TO_ESCAPE = re.compile(r"""[,=\\"$`%!“”„\x00-\x1f]|\A[\s{\[]|\s\Z|\.(?=json\Z)""", re.IGNORECASE)


def read_flag(value: JsonArgument, flag: str, keys: Collection[str] | None = None, nested: bool = True) -> Any:
    """Return the JSON value that an argument gives, or the argument itself if it is only a name.

    `keys` are for a flag whose names are the user's own: text is then pairs only if it begins with one of them, and
    a file only if there is one. With `nested`, `a.b=1` is `{"a": {"b": 1}}`.
    """
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        return _parse(value, flag)
    if names_a_file(value) and (keys is None or files.is_file(str(value))):
        return typed_json.read(value)  # pyright: ignore[reportArgumentType]
    if isinstance(value, str) and value.startswith("'{"):
        remedy = "cmd.exe does not take single quotes. Give name=value pairs in double quotes, or a .json file."
        raise UserError("json.syntax", f"Not valid JSON: {quote(value)} is in quotes.", remedy, Place(flag))
    if isinstance(value, str) and "=" in value and (keys is None or re.split("[.=]", value)[0].strip() in keys):
        return _read_pairs(value, Place(flag), nested)
    return value


def names_a_file(value: object) -> bool:
    return isinstance(value, os.PathLike) or (isinstance(value, str) and value.lower().endswith(".json"))


def as_pairs(value: Mapping[str, Any]) -> str:
    """Spell an object as `read_flag` reads it, without a character that any shell acts on inside double quotes."""
    return ",".join(_pairs(value, "")) or "{}"


def _parse(text: str, flag: str) -> Any:
    try:
        return typed_json.parse(text, Place(flag))
    except UserError as error:
        if '"' in text or not re.match(r"\s*\{\s*\w+\s*:", text):
            raise
        remedy = "PowerShell and cmd.exe remove them. Give name=value pairs in double quotes, or a .json file."
        raise UserError("json.syntax", "Not valid JSON: its keys have no quotes.", remedy, error.issue.place) from None


def _read_pairs(text: str, place: Place, nested: bool) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for pair in re.split(r",(?=[^,]*=)", text):
        name, _, values = pair.partition("=")
        if not (name.strip() and values.strip()) or "=" in values or "," in name:
            remedy = "Put commas between pairs, as in a=1,b=2."
            raise UserError("json.syntax", f"{quote(pair)} is not NAME=VALUE.", remedy, place)
        *groups, key = (_unescaped(part.strip()) for part in (name.split(".") if nested else [name]))
        holder: Any = result
        for group in groups:
            holder = holder.setdefault(group, {}) if isinstance(holder, dict) else None
        if not isinstance(holder, dict) or key in holder:
            raise UserError("json.repeated_key", f"{quote(name.strip())} is given twice.", "Remove one.", place)
        items = [_value(item.strip()) for item in values.split(",") if item.strip()]
        holder[key] = items if "," in values else items[0]
    return typed_json.parse(json.dumps(result), place)  # for its limits on depth and text


def _value(text: str) -> Any:
    if _NUMBER.fullmatch(text):
        return int(text) if len(text) < 16 and text.lstrip("+-").isdigit() else float(text)
    return {} if text == "{}" else _WORDS.get(text.lower(), _unescaped(text))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)


def _pairs(value: Mapping[str, Any], prefix: str) -> Iterator[str]:
    for key, item in value.items():
        name = prefix + _TO_ESCAPE.sub(_escape, key)
        if isinstance(item, Mapping) and item:
            yield from _pairs(item, f"{name}.")
        elif isinstance(item, list | tuple):
            yield f"{name}={','.join(map(_spelt, item))}{',' * (len(item) < 2)}"
        else:
            yield f"{name}={_spelt(item)}"


def _spelt(value: object) -> str:
    if not isinstance(value, str):
        return json.dumps(value)
    text = _TO_ESCAPE.sub(_escape, value)
    return text if isinstance(_value(text), str) else re.sub(".", _escape, text, count=1)  # a clip may be called 1


def _escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"
