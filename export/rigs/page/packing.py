"""A page's data is packed into one compressed text. `resources/page/unpacking.js` is the other half."""

import base64
import json
import struct
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Rounded:
    """A table of numbers is stored as whole steps. The page gets it as one flat array, row after row."""

    rows: ArrayLike
    step: float = 1.0


def pack(data: dict[str, Any]) -> str:
    """Return base 64 of the deflated whole: the length of the JSON, the JSON, and then each `Rounded` table."""
    tables = bytearray()

    def store(value: object) -> object:
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        assert isinstance(value, Rounded)
        steps = np.round(np.asarray(value.rows) / value.step).astype(np.int64)
        # Neighbours are alike, so the changes down each column are small, and their high bytes deflate to nothing.
        changes = np.diff(steps, axis=0, prepend=0).T.ravel()
        folded = (changes << 1) ^ (changes >> 63)
        planes = -(-int(folded.max(initial=0)).bit_length() // 8)
        entry = {"table": [len(tables), len(steps), steps.size, planes, value.step]}
        for plane in range(planes):
            tables.extend((folded >> 8 * plane).astype(np.uint8).tobytes())
        return entry

    text = json.dumps(data, default=store, separators=(",", ":"), allow_nan=False).encode()
    return base64.b64encode(zlib.compress(struct.pack("<I", len(text)) + text + tables)).decode()
