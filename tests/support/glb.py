"""A little GLB player, written from the glTF specification. It shares no code with the product, so it can judge it."""

import json
import struct

import numpy as np

_COMPONENTS = {5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
_AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
# A model's point (x, y, z) is (x, z, -y) / 1000 in the file.
_TO_MODEL = np.array([[1000, 0, 0, 0], [0, 0, -1000, 0], [0, 1000, 0, 0], [0, 0, 0, 1.0]])


class Glb:
    """Parts go by their occurrence ids. A `time` of None means the static values, as before any animation plays."""

    def __init__(self, path):
        self.path = path
        content = path.read_bytes()
        magic, version, total, length, kind = struct.unpack_from("<4sIII4s", content)
        assert (magic, version, total, kind) == (b"glTF", 2, len(content), b"JSON")
        self.json = json.loads(content[20 : 20 + length])
        self._buffer = content[28 + length :]
        self.nodes = self.json["nodes"]
        self.parent_of = {child: index for index, node in enumerate(self.nodes) for child in node.get("children", [])}
        self.parts = {node["extras"]["cadOccurrenceId"]: i for i, node in enumerate(self.nodes) if "mesh" in node}
        self.channels = {}  # by node and property: the times, and a row of values for each
        for animation in self.json.get("animations", []):
            for channel in animation["channels"]:
                sampler = animation["samplers"][channel["sampler"]]
                assert sampler["interpolation"] == "LINEAR"
                times = self.array(sampler["input"]).ravel()
                values = self.array(sampler["output"]).reshape(len(times), -1)
                self.channels[channel["target"]["node"], channel["target"]["path"]] = times, values

    def array(self, index):
        accessor = self.json["accessors"][index]
        start, width = self.json["bufferViews"][accessor["bufferView"]]["byteOffset"], _WIDTHS[accessor["type"]]
        values = np.frombuffer(self._buffer, _COMPONENTS[accessor["componentType"]], accessor["count"] * width, start)
        return values.reshape(-1, width).astype(float if values.dtype.kind == "f" else int)

    def node(self, part):
        return self.nodes[self.parts[part]]

    def primitives(self, part):
        return self.json["meshes"][self.node(part)["mesh"]]["primitives"]

    def materials(self, part):
        return [self.json["materials"][primitive["material"]] for primitive in self.primitives(part)]

    def lineage(self, part):
        """The indices of the nodes from the part's own up to the root."""
        indices = [self.parts[part]]
        while indices[-1] in self.parent_of:
            indices.append(self.parent_of[indices[-1]])
        return indices

    def animated(self, part):
        """The properties that have a channel on the part's node or above it, sorted."""
        return sorted(path for node, path in self.channels if node in self.lineage(part))

    def matrix(self, part, time=None):
        """From the part's own coordinates to the world, both in the model's millimetres and axes."""
        world = np.eye(4)
        for index in self.lineage(part):
            translation, rotation, scale = (self._value(index, path, time) for path in _AT_REST)
            local = np.eye(4)
            local[:3, :3], local[:3, 3] = _rotation_matrix(rotation) * scale, translation
            world = local @ world
        return _TO_MODEL @ world @ np.linalg.inv(_TO_MODEL)

    def corners(self, part, time=None):
        """(t, 3, 3): the corners of the part's triangles in the model's world, with morph targets blended in."""
        matrix = self.matrix(part, time) @ _TO_MODEL
        return self._at_corners(part, "POSITION", time) @ matrix[:3, :3].T + matrix[:3, 3]

    def normals(self, part, time=None):
        """(t, 3, 3): the unit normals at those corners."""
        normals = self._at_corners(part, "NORMAL", time) @ np.linalg.inv((self.matrix(part, time) @ _TO_MODEL)[:3, :3])
        return normals / np.linalg.norm(normals, axis=-1, keepdims=True)

    def _at_corners(self, part, attribute, time):
        is_morphing = time is not None and (self.parts[part], "weights") in self.channels
        weights = self._value(self.parts[part], "weights", time) if is_morphing else []
        pieces = []
        for primitive in self.primitives(part):
            if primitive.get("mode", 4) == 4:
                values = self.array(primitive["attributes"][attribute])
                for target in np.flatnonzero(weights):
                    if attribute in primitive["targets"][target]:
                        values += weights[target] * self.array(primitive["targets"][target][attribute])
                pieces.append(values[self.array(primitive["indices"]).reshape(-1, 3)])
        return np.concatenate(pieces)

    def _value(self, index, path, time):
        if time is None or (index, path) not in self.channels:
            return np.array(self.nodes[index].get(path, _AT_REST[path]), float)
        times, values = self.channels[index, path]
        key = np.clip(np.searchsorted(times, time), 1, len(times) - 1)
        share = np.clip((time - times[key - 1]) / (times[key] - times[key - 1]), 0, 1)
        before, after = values[key - 1], values[key]
        return _slerp(before, after, share) if path == "rotation" else before + share * (after - before)


def _slerp(before, after, share):
    after = after if before @ after >= 0 else -after
    angle = 2 * np.arctan2(np.linalg.norm(after - before), np.linalg.norm(after + before))
    return before if angle == 0 else np.sin((1 - share) * angle) * before + np.sin(share * angle) * after


def _rotation_matrix(quaternion):
    x, y, z, w = quaternion / np.linalg.norm(quaternion)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross
