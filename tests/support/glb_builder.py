"""Makes small GLB files to read, sound or not. Everything here is in glTF's metres, Y up."""

import json
import struct

import numpy as np

from stepmotion.core import open_document
from stepmotion.core.frames.posed import drawn_mesh, world_matrices
from stepmotion.core.model.geometry import apply

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]

_COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class GlbBuilder:
    def __init__(self, path):
        self.path = path
        self.json = {"asset": {"version": "2.0"}, "buffers": [{}]}
        self.binary = b""

    def add(self, kind, **entry):
        self.json.setdefault(kind, []).append(entry)
        return len(self.json[kind]) - 1

    def view(self, content, **keys):
        index = self.add("bufferViews", buffer=0, byteOffset=len(self.binary), byteLength=len(content), **keys)
        self.binary += content + bytes(-len(content) % 4)
        return index

    def array(self, values, dtype="float32", **keys):
        values = np.asarray(values, dtype).reshape(len(values), -1)
        entry = {"componentType": _COMPONENTS[dtype], "count": len(values), "type": _TYPES[values.shape[1]]}
        return self.add("accessors", **({"bufferView": self.view(values.tobytes())} | entry | keys))

    def primitive(self, positions=TRIANGLE, indices=None, attributes=(), **keys):
        if indices is not None:
            keys["indices"] = self.array(indices, "uint16")
        return {"attributes": {"POSITION": self.array(positions), **dict(attributes)}, **keys}

    def part(self, *primitives, **node):
        """Add a node with a mesh of its own, which is one triangle unless primitives are given."""
        return self.add("nodes", mesh=self.add("meshes", primitives=list(primitives or [self.primitive()])), **node)

    def animate(self, node, path, times, values, interpolation="LINEAR", name="run", dtype="float32"):
        animations = self.json.setdefault("animations", [])
        if not animations or animations[-1]["name"] != name:
            self.add("animations", name=name, channels=[], samplers=[])
        output = self.array(np.ravel(values) if path == "weights" else values, dtype, normalized=dtype != "float32")
        samplers = animations[-1]["samplers"]
        animations[-1]["channels"].append({"sampler": len(samplers), "target": {"node": node, "path": path}})
        samplers.append({"input": self.array(times), "output": output, "interpolation": interpolation})

    def content(self):
        text = json.dumps(self.json).encode()
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.binary), len(text), b"JSON")
        return head + text + struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary

    def save(self):
        self.path.write_bytes(self.content())
        return self.path

    def open(self):
        return open_document(self.save())


def turn(axis, degrees):
    """A quaternion about a unit axis."""
    half = np.radians(degrees) / 2
    return [*(np.sin(half) * np.array(axis)).tolist(), float(np.cos(half))]


def as_gltf(points_mm):
    x, y, z = np.moveaxis(np.asarray(points_mm, float), -1, 0)
    return np.stack([x, z, -y], axis=-1) / 1000


def corners_mm(document, leaf=0, *clip_and_time):
    """(t, 3, 3): the corners of a leaf's triangles in the world, at rest or at a time of a clip."""
    frame = document.frame(None, *clip_and_time)
    mesh = drawn_mesh(document.assembly, frame, leaf)
    return apply(world_matrices(document.assembly, frame)[leaf], mesh.positions)[mesh.triangles]


def corners(document, leaf=0, *clip_and_time):
    """Like `corners_mm`, but back in the file's own coordinates."""
    return as_gltf(corners_mm(document, leaf, *clip_and_time))
