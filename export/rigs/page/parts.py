"""A page draws and lists this data: each distinct mesh once, where the leaves stand, their colours and the tree."""

from typing import Any

import numpy as np

from ....core.document import Document
from ....core.frames.exploding import Explosion
from ....core.model.appearance import color_text
from ....core.model.assembly import Assembly, Occurrence
from ....core.model.geometry import Bools, Floats, box_around, diagonal_of, groups
from ....core.model.mesh import Mesh
from ....core.model.upright import upright_turn
from ....core.model.welding import diagonal_mm
from ....viewer.display import Display
from ....viewer.paint import ink_colors
from .packing import Rounded

_NORMAL_STEP = 1 / 100
_POSITION_STEPS = 50_000  # along a mesh's diagonal


def parts_data(document: Document, shown: Bools) -> dict[str, Any]:
    """A leaf that is not shown keeps its number, and nothing of its name or its geometry."""
    assembly, appearance = document.assembly, document.appearance
    drawn = np.flatnonzero(shown & assembly.has_geometry)
    colors = appearance.colors
    inks = np.column_stack([ink_colors(colors, Display()), np.ones(len(colors))])
    explosion = Explosion(assembly)
    centres = np.einsum("nij,nj->ni", assembly.placements[:, :3], explosion.local_centres)
    to_scene = np.eye(4)
    to_scene[:3, :3] = upright_turn(document.up)
    to_scene[:3, 3] = -to_scene[:3, :3] @ box_around(assembly.boxes[drawn]).mean(axis=0)
    return {
        "size": size_mm(assembly),
        "toScene": matrix_rows(to_scene),
        "ids": [leaf.id for leaf in assembly.leaves],
        "meshes": [
            mesh_data(assembly.meshes[mesh]) | {"leaves": drawn[members]}
            for mesh, members in groups(assembly.mesh_of[drawn])
        ],
        "placements": matrix_rows(assembly.placements),
        "firstPaint": appearance.first_row,
        "paints": Rounded(np.hstack([colors, appearance.finishes, inks]), 1e-4),
        "tree": _branch(assembly.occurrences[0], document, shown),
        "explosion": {
            "centres": centres.round(6),
            "weights": explosion.weights[:, 0],
            "spans": explosion.spans.reshape(-1, 4),
            "levels": explosion.levels.tolist(),
            "stretches": explosion.stretches.round(9),
            "pushes": explosion.pushes.round(6),
        },
    }


def size_mm(assembly: Assembly) -> float:
    return diagonal_of(assembly.boxes[assembly.has_geometry]) or 1.0


def mesh_data(mesh: Mesh) -> dict[str, Any]:
    return {
        "positions": Rounded(mesh.positions, (diagonal_mm(mesh) or 1.0) / _POSITION_STEPS),
        "normals": Rounded(mesh.normals, _NORMAL_STEP),
        "slots": Rounded(mesh.vertex_slots),
        "triangles": Rounded(mesh.triangles),
        "lines": Rounded(np.vstack([mesh.edges, mesh.curves])),
        "edgeGap": mesh.edge_gap_mm if len(mesh.edges) else 0.0,
    }


def matrix_rows(matrices: Floats) -> Floats:
    """Return the 16 numbers of each, column after column, as three.js keeps them."""
    return np.swapaxes(matrices, -1, -2).reshape(*matrices.shape[:-2], 16).round(12) + 0.0


def _branch(occurrence: Occurrence, document: Document, shown: Bools) -> dict[str, Any]:
    first, stop = occurrence.leaf_range.start, occurrence.leaf_range.stop
    listed = (child for child in occurrence.children if child.listed is child and shown[child.leaf_range].any())
    branch = {"name": occurrence.name, "leaves": [first, stop]}
    if children := [_branch(child, document, shown) for child in listed]:
        return branch | {"children": children}
    return branch | {"color": color_text(document.appearance.colors[document.appearance.first_row[first]])}
