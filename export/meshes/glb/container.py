"""The GLB file itself has lists of JSON objects, and one buffer in which no array is stored twice."""

import hashlib
import json
import struct
from collections import defaultdict
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ....base.issues import UserError
from ....base.limits import size_text
from ....base.progress import Progress

VERTICES, INDICES = 34962, 34963  # what a buffer view is bound as
_COMPONENT_TYPES = {"float32": 5126, "uint16": 5123, "uint32": 5125}
_MOST_BYTES = 2**32 - 1  # the header holds the length in 32 bits


class Container:
    def __init__(self) -> None:
        self.lists: dict[str, list[Any]] = defaultdict(list)  # "nodes", "meshes" and so on
        self._blocks: list[bytes] = []
        self._length = 0
        self._accessors: dict[tuple, int] = {}

    def add(self, kind: str, item: Any) -> int:
        self.lists[kind].append(item)
        return len(self.lists[kind]) - 1

    def accessor(self, values: NDArray[Any], target: int | None = None, bounded: bool = False) -> int:
        """Store scalars (n,) or vectors (n, k). Positions and key times must be `bounded`."""
        values = values.astype("<f4") if values.dtype.kind == "f" else values
        block = values.tobytes()
        key = (hashlib.sha256(block).digest(), values.shape, values.dtype.name, target, bounded)
        if key not in self._accessors:
            view = {"buffer": 0, "byteOffset": self._length, "byteLength": len(block)}
            accessor = {
                "bufferView": self.add("bufferViews", view | ({"target": target} if target else {})),
                "componentType": _COMPONENT_TYPES[values.dtype.name],
                "count": len(values),
                "type": "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}",
            }
            if bounded:
                rows = values.reshape(len(values), -1)
                accessor |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
            self._accessors[key] = self.add("accessors", accessor)
            self._blocks.append(block + bytes(-len(block) % 4))
            self._length += len(self._blocks[-1])
        return self._accessors[key]

    def write(self, path: Path, progress: Progress) -> None:
        head = {"asset": {"version": "2.0", "generator": "stepmotion"}, "scene": 0}
        content = head | self.lists | {"buffers": [{"byteLength": self._length}]}
        text = json.dumps(content, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        total = 28 + len(text) + self._length
        if total > _MOST_BYTES:
            message = f"The GLB would be {size_text(total)}, and the format ends at 4 GB."
            raise UserError("limit.glb_size", message, "Use a larger --mesh-tolerance, fewer seconds or a lower fps.")
        with path.open("wb") as file:
            file.write(struct.pack("<4sIII4s", b"glTF", 2, total, len(text), b"JSON") + text)
            file.write(struct.pack("<I4s", self._length, b"BIN\0"))
            for done, block in enumerate(self._blocks):
                if done % 100 == 0:
                    progress.report("Writing", done, len(self._blocks))
                file.write(block)
