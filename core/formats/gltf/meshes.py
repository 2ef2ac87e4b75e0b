"""One glTF mesh becomes one part: its primitives end to end, with what bends them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....sidecar import Material
from ...model.geometry import Floats, Ints
from ..meshfiles.parts import NO_COLOR, Coloring, MeshPart, gather_colors, make_part
from .materials import MaterialReader
from .primitives import Primitive

_Look = tuple[tuple[float, ...], Material | None]  # sRGB and alpha, and the finish


@dataclass(frozen=True, eq=False)
class DeformablePart:
    """The arrays are over the vertices of the part's mesh."""

    part: MeshPart
    materials: tuple[Material | None, ...]  # for each colour slot
    has_normals: bool  # in the file; otherwise they are ours, and no morph target says how they turn
    shifts: Floats  # (targets, v, 3)
    turns: Floats  # (targets, v, 3)
    joints: Ints  # (v, k)
    joint_weights: Floats  # (v, k), summing to 1


def join_primitives(primitives: Sequence[Primitive], materials: MaterialReader) -> DeformablePart:
    triangles, segments, rows = [np.zeros((0, 3), int)], [np.zeros((0, 2), int)], [np.zeros(0, int)]
    looks: dict[_Look, int] = {}
    first = 0
    for primitive in primitives:
        own, of_cell = _looks(primitive, materials)
        numbers = np.array([looks.setdefault(look, len(looks)) for look in own])
        if primitive.cells.shape[1] == 3:
            triangles.append(primitive.cells + first)
            rows.append(numbers[of_cell])
        else:
            segments.append(primitive.cells + first)
        first += len(primitive.positions)

    part = make_part(
        np.vstack([primitive.positions for primitive in primitives]),
        np.vstack(triangles),
        Coloring(np.array([color for color, _ in looks]), np.concatenate(rows)),
        np.vstack([primitive.normals for primitive in primitives]),
        np.vstack(segments),
    )
    finishes = [material for _, material in looks]
    weights = _stacked([primitive.joint_weights for primitive in primitives])[part.sources].clip(0, 1)
    weights[~weights.any(axis=1), :1] = 1
    return DeformablePart(
        part=part,
        materials=tuple(finishes[row] for row in part.slot_rows),
        has_normals=all(primitive.normals.any() for primitive in primitives if primitive.cells.shape[1] == 3),
        shifts=np.hstack([primitive.shifts for primitive in primitives]).take(part.sources, axis=1),
        turns=np.hstack([primitive.turns for primitive in primitives]).take(part.sources, axis=1),
        joints=np.where(weights > 0, _stacked([primitive.joints for primitive in primitives])[part.sources], 0),
        joint_weights=weights / weights.sum(axis=1, keepdims=True),
    )


def _looks(primitive: Primitive, materials: MaterialReader) -> tuple[list[_Look], Ints]:
    """Return its distinct looks, and which of them each of its cells has."""
    paint, alike = materials.paint(primitive.material), np.zeros(len(primitive.cells), int)
    if primitive.tints is not None:
        coloring = gather_colors(paint.colors(primitive.tints[primitive.cells].mean(axis=1)))
    elif paint.material:
        coloring = Coloring(paint.colors(np.ones((1, 4))), alike)
    else:
        return [(NO_COLOR, None)], alike
    return [(tuple(color), paint.material) for color in coloring.colors.tolist()], coloring.of_triangle


def _stacked(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Stack rows, filling the shorter ones with zeros."""
    width = max(array.shape[1] for array in arrays)
    return np.vstack(
        [one if one.shape[1] == width else np.pad(one, ((0, 0), (0, width - one.shape[1]))) for one in arrays]
    )
