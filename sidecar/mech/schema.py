"""This module makes the JSON Schema of the mechanism file. Run it to write the published copy again."""

import json
from typing import Any

import msgspec

from ...resources import FOLDER
from .model import Gearing, MechFile

PUBLISHED = FOLDER / "schemas" / "mech.schema.json"


def mech_schema() -> dict[str, Any]:
    generated = msgspec.json.schema(MechFile)
    definitions = generated["$defs"]
    top, gearing = definitions.pop(MechFile.__name__), definitions[Gearing.__name__]
    del gearing["properties"]["kind"], top["properties"]["couplings"]["items"]["discriminator"]
    gearing["required"].remove("kind")
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.loads(json.dumps(dialect | top | {"title": "stepmotion mechanism file", "$defs": definitions}))


if __name__ == "__main__":
    PUBLISHED.write_bytes(json.dumps(mech_schema(), indent=2, ensure_ascii=False).encode() + b"\n")
