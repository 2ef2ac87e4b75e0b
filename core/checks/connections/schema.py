"""`python -m stepmotion.core.checks.connections.schema` rewrites the published JSON Schema of contracts."""

import json
from typing import Any

import msgspec

from .... import resources
from ....base import files
from .contract import KINDS, Position, Spot

PUBLISHED = resources.FOLDER / "schemas" / "connections.schema.json"


def contract_schema() -> dict[str, Any]:
    references, definitions = msgspec.json.schema_components(KINDS.values())
    for kind in (*KINDS.values(), Spot, Position):
        rules = [{"oneOf": [_gives(key) for key in pair]} for pair in kind.needs]
        rules += [{"not": {"allOf": [_gives(key) for key in pair]}} for pair in kind.may]
        definitions[kind.__name__]["allOf"] = rules
    address = {"$schema": {"type": "string"}}
    definitions["ShortForm"] = definitions["Distance"] | {"title": "ShortForm"}
    definitions["ShortForm"]["properties"] = address | definitions["Distance"]["properties"]
    check = _closed(
        {
            "id": {"type": "string", "minLength": 1},
            "check": {"enum": list(KINDS)},
            "required": {"type": "boolean", "default": True, "description": "False makes the check advisory."},
            "parameters": {"type": "object"},
        },
        ["id", "check", "parameters"],
    )
    check["allOf"] = [
        {"if": {"properties": {"check": {"const": name}}}, "then": {"properties": {"parameters": reference}}}
        for name, reference in zip(KINDS, references, strict=True)
    ]
    checks = {"type": "array", "items": check, "contains": {"properties": {"required": {"const": True}}}}
    definitions["FullForm"] = _closed(address | {"version": {"const": 1}, "checks": checks}, ["version", "checks"])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A contract for stepmotion check",
        "if": {"anyOf": [{"required": ["version"]}, {"required": ["checks"]}]},
        "then": {"$ref": "#/$defs/FullForm"},
        "else": {"$ref": "#/$defs/ShortForm"},
        "$defs": definitions,
    }


def _gives(key: str) -> dict[str, Any]:
    return {"required": [key], "properties": {key: {"not": {"type": "null"}}}}


def _closed(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


if __name__ == "__main__":
    files.write_bytes(PUBLISHED, json.dumps(contract_schema(), indent=1).encode() + b"\n")
