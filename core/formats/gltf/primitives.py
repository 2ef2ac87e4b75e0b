"""One glTF primitive becomes triangles or lines, with the vertices that they use, in millimetres with Z up."""

from dataclasses import dataclass
from itertools import count, takewhile

import numpy as np

from ...model.geometry import Floats, Ints, unit
from ..meshfiles.imported import check_reach
from . import schema, space
from .accessors import Accessors
from .draco import decompress

POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _TRIANGLE_STRIP, _TRIANGLE_FAN = range(7)
_JOINT_LIMIT = 1 << 16
_NUMBERS_A_VERTEX, _NUMBERS_A_TARGET = 12, 6


@dataclass(frozen=True, eq=False)
class Primitive:
    cells: Ints  # (c, 3) triangles or (c, 2) segments
    material: int | None
    positions: Floats  # (v, 3)
    normals: Floats  # (v, 3), zero if the file has none
    tints: Floats | None  # (v, 4) linear vertex colours
    shifts: Floats  # (targets, v, 3) of the positions
    turns: Floats  # (targets, v, 3) of the normals
    joints: Ints  # (v, 4 × sets), which may be no sets
    joint_weights: Floats  # the same shape


def is_drawn(accessors: Accessors, primitive: schema.PrimitiveEntry) -> bool:
    """Points are not drawn, nor is a primitive that lacks positions, as when an unknown extension holds them."""
    if primitive.mode == POINTS or "POSITION" not in primitive.attributes:
        return False
    positions = accessors.declared(primitive.attributes["POSITION"])
    sources = (positions.buffer_view, positions.sparse, primitive.extensions.draco)
    return positions.count > 0 and any(source is not None for source in sources)


def unpacked_numbers(accessors: Accessors, primitive: schema.PrimitiveEntry, targets: int) -> int:
    """Return about how many numbers `read_primitive` would make, without reading any."""
    vertices = accessors.declared(primitive.attributes["POSITION"]).count
    corners = vertices if primitive.indices is None else accessors.declared(primitive.indices).count
    per_vertex = _NUMBERS_A_VERTEX + _NUMBERS_A_TARGET * targets + 4 * len(primitive.attributes)
    return min(vertices, corners) * per_vertex + corners * (1 if primitive.mode == _TRIANGLES else 3)


def read_primitive(accessors: Accessors, primitive: schema.PrimitiveEntry, targets: int) -> Primitive:
    """`targets` is how many morph targets its mesh has."""
    is_compressed = decompress(accessors, primitive)
    attributes = primitive.attributes
    total = len(accessors.floats(attributes["POSITION"], "VEC3"))
    indices = np.arange(total) if primitive.indices is None else accessors.integers(primitive.indices, "SCALAR", total)
    cells = _cells(indices.ravel(), _TRIANGLES if is_compressed else primitive.mode)  # Draco undoes strips
    used, renumbered = np.unique(cells, return_inverse=True)

    def of_used(values: np.ndarray, index: int) -> np.ndarray:
        if len(values) != total:
            cause = f"an attribute has {len(values):,} values for {total:,} vertices"
            raise accessors.glb.damaged(cause, f"accessors[{index}]")
        return values[used]

    def floats(index: int, *types: str) -> Floats:
        return of_used(accessors.floats(index, *types), index)

    def vectors(source: dict[str, int], name: str) -> Floats:
        return floats(source[name], "VEC3") if name in source else np.zeros((len(used), 3), np.float32)

    deltas = np.zeros((2, targets, len(used), 3), np.float32)
    for number, target in enumerate(primitive.targets):
        deltas[:, number] = vectors(target, "POSITION"), vectors(target, "NORMAL")
    tints = None
    if "COLOR_0" in attributes:
        given, tints = floats(attributes["COLOR_0"], "VEC3", "VEC4"), np.ones((len(used), 4))
        tints[:, : given.shape[1]] = given
    joints, joint_weights = [np.zeros((len(used), 0), int)], [np.zeros((len(used), 0), np.float32)]
    for number in takewhile(lambda number: {f"JOINTS_{number}", f"WEIGHTS_{number}"} <= attributes.keys(), count()):
        index = attributes[f"JOINTS_{number}"]
        joints.append(of_used(accessors.integers(index, "VEC4", _JOINT_LIMIT), index))
        joint_weights.append(floats(attributes[f"WEIGHTS_{number}"], "VEC4"))

    positions, shifts = space.points(vectors(attributes, "POSITION")), space.points(deltas[0])
    check_reach(positions)
    check_reach(shifts)
    return Primitive(
        cells=renumbered.reshape(cells.shape),
        material=primitive.material,
        positions=positions,
        normals=unit(space.directions(vectors(attributes, "NORMAL"))),
        tints=tints,
        shifts=shifts,
        turns=space.directions(deltas[1]),
        joints=np.hstack(joints),
        joint_weights=np.hstack(joint_weights),
    )


def _cells(indices: Ints, mode: int) -> Ints:
    if mode in (_LINES, _TRIANGLES):
        size = 2 if mode == _LINES else 3
        return indices[: len(indices) // size * size].reshape(-1, size)
    if mode in (_LINE_LOOP, _LINE_STRIP):
        path = np.append(indices, indices[:1]) if mode == _LINE_LOOP else indices
        return np.column_stack([path[:-1], path[1:]])
    each = np.arange(len(indices) - 2)
    if mode == _TRIANGLE_FAN:
        return indices[np.column_stack([each + 1, each + 2, 0 * each])]
    triangles = indices[np.column_stack([each, each + 1 + each % 2, each + 2 - each % 2])]
    return triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]  # strips are joined by empty ones
