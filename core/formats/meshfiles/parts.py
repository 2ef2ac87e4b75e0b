"""Bare triangles become a `Mesh`, with normals, feature edges, and a slot for each colour."""

from dataclasses import dataclass, replace

import numpy as np

from ...model.creases import ShadedSurface
from ...model.geometry import Floats, Ints, box_around
from ...model.mesh import Mesh
from ..origins import origin_for

NO_COLOR = (np.nan,) * 4
MOST_COLORS = 256  # of one mesh, since each takes a row of the appearance table at each placement


@dataclass(frozen=True, eq=False)
class Coloring:
    """A colouring lists the distinct colours, and which of them each triangle has."""

    colors: Floats  # (k, 4) sRGB and alpha; at most one row is NO_COLOR
    of_triangle: Ints  # (t,)


@dataclass(frozen=True, eq=False)
class MeshPart:
    mesh: Mesh
    color: Floats  # (4,) its own, which is slot 0
    sources: Ints  # (v,) the given vertex that each of the mesh's is a copy of
    slot_rows: Ints  # the row of the `Coloring` that each slot shows


def make_part(
    positions: Floats,
    triangles: Ints,
    coloring: Coloring | None = None,
    normals: Floats | None = None,
    curves: Ints | None = None,
) -> MeshPart:
    """`normals` are of unit length. Where there are none, or one is zero, they are worked out from the triangles."""
    coloring = coloring or Coloring(np.array([NO_COLOR]), np.zeros(len(triangles), int))
    slot_rows = _own_color_first(coloring)
    slots = np.argsort(slot_rows)[coloring.of_triangle]
    order = np.argsort(slots, kind="stable")
    triangles, slots = triangles[order].astype(np.int64), slots[order]

    surface, corners = ShadedSurface(positions, triangles), triangles.ravel()
    corner_normals = np.zeros((len(corners), 3)) if normals is None else normals[corners]
    fans = np.zeros(len(corners), int)
    if (is_missing := ~corner_normals.any(axis=1)).any():
        smooth_fans, smooth_normals = surface.smooth_normals()
        fans[is_missing], corner_normals[is_missing] = smooth_fans[is_missing] + 1, smooth_normals[is_missing]
    firsts, vertex_of = _distinct(corners, fans)
    if len(slot_rows) > 1:
        firsts, vertex_of = _distinct(vertex_of, np.repeat(slots, 3))
    on_curves, curve_ends = np.unique(np.zeros(0, int) if curves is None else curves, return_inverse=True)

    sources = np.concatenate([corners[firsts], on_curves])
    face_slots, face_starts = np.unique(slots, return_index=True)
    mesh = Mesh(
        positions=positions[sources].astype(np.float32),
        normals=np.vstack([corner_normals[firsts], np.zeros((len(on_curves), 3))], dtype=np.float32),
        triangles=vertex_of.reshape(-1, 3).astype(np.int32),
        face_starts=np.append(face_starts, len(slots)),
        face_slots=face_slots,
        palette=coloring.colors[slot_rows[1:]],
        edges=vertex_of[surface.feature_sides(corner_normals)].astype(np.int32),
        curves=(curve_ends.reshape(-1, 2) + len(firsts)).astype(np.int32),
    )
    return MeshPart(mesh, coloring.colors[slot_rows[0]], sources, slot_rows)


def make_exact_part(positions: Floats, triangles: Ints, coloring: Coloring | None) -> MeshPart:
    """Do as `make_part` does, for a file whose coordinates may have more digits than a mesh keeps."""
    origin = origin_for(box_around(positions))
    part = make_part(positions - origin if origin.any() else positions, triangles, coloring)
    return replace(part, mesh=replace(part.mesh, origin=origin))


def gather_colors(colors: Floats) -> Coloring:
    """Take (t, 4) colours of triangles. Where there are too many, those that are close become their mean."""
    is_plain = np.isnan(colors[:, 0])
    channels = np.rint(255 * np.nan_to_num(colors).clip(0, 1)).astype(np.int64)
    rows = np.zeros(len(colors), int)
    for dropped_bits in range(8):
        keys = np.where(is_plain, -1, (channels >> dropped_bits) @ (1 << 8 * np.arange(4)))
        distinct, rows = np.unique(keys, return_inverse=True)
        if len(distinct) <= MOST_COLORS:
            break
    sums = np.column_stack([np.bincount(rows, channel) for channel in colors.T])
    return Coloring(sums / np.bincount(rows)[:, None], rows)


def _own_color_first(coloring: Coloring) -> Ints:
    """A part's own colour is its commonest, or none if some of its triangles have none."""
    uses = np.bincount(coloring.of_triangle, minlength=len(coloring.colors))
    return np.lexsort((-uses, ~np.isnan(coloring.colors[:, 0])))


def _distinct(major: Ints, minor: Ints) -> tuple[Ints, Ints]:
    """Return where each distinct pair first stands, and the number of every pair among those."""
    _, firsts, numbers = np.unique(major * (minor.max(initial=0) + 1) + minor, return_index=True, return_inverse=True)
    return firsts, numbers
