"""A posed model can be given to pyvista, for notebooks and analysis."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyvista

from ..base.json_flags import JsonArgument
from ..base.progress import Progress
from ..core.frames.posed import drawn_mesh, world_matrices
from ..core.model.geometry import Floats, apply, unit
from ..core.model.mesh import Mesh
from ..core.opening import Model, opened
from .common import as_asked, hidden_leaves, pose_argument, refuse_stale


def to_pyvista(
    model: Model,
    *,
    kinematics: JsonArgument = None,
    animation: str | None = None,
    time: float | None = None,
    hide: str | Iterable[str] = (),
    show: str | Iterable[str] = (),
    progress: Progress | None = None,
) -> pyvista.MultiBlock:
    """Return a `PolyData` for each leaf that shows, where the pose and the clip put it, in mm.

    A block is named as its leaf is, with ` #id` added if another leaf has that name. It has the cell array `rgba`,
    the point array `Normals`, and `id` and `name` in its `user_dict`.
    """
    with opened(model, progress) as whole:
        refuse_stale(whole)
        document = as_asked(whole, None, hide, show)
        assembly, appearance = document.assembly, document.appearance
        frame = document.frame(pose_argument(kinematics), animation, time)
        shown = frame.visible & assembly.has_geometry & ~hidden_leaves(document, hide, show)
    matrices, uses = world_matrices(assembly, frame), Counter(leaf.name for leaf in assembly.leaves)
    blocks = pyvista.MultiBlock()
    for index in np.flatnonzero(shown).tolist():
        leaf, colors = assembly.leaves[index], appearance.colors[slice(*appearance.first_row[index : index + 2])]
        block = _block(drawn_mesh(assembly, frame, index), matrices[index], colors * (1, 1, 1, frame.opacity[index]))
        block.user_dict = {"id": leaf.id, "name": leaf.name}  # field data takes only ASCII
        blocks.append(block, leaf.name if uses[leaf.name] == 1 else f"{leaf.name} #{leaf.id}")
    return blocks


def _block(mesh: Mesh, matrix: Floats, colors: Floats) -> pyvista.PolyData:
    """Return a leaf's triangles or, if it has none, its curves. Filters such as `volume` refuse a mixture."""
    points, linear = apply(matrix, mesh.positions), matrix[:3, :3]
    rgba = np.rint(255 * colors).astype(np.uint8)
    if len(mesh.triangles):
        triangles = mesh.triangles[:, ::-1] if np.linalg.det(linear) < 0 else mesh.triangles  # a mirror turns them over
        block = pyvista.PolyData.from_regular_faces(points, triangles.copy())
        block.point_data.active_normals = unit(mesh.normals @ np.linalg.pinv(linear))
        block.cell_data["rgba"] = rgba[mesh.triangle_slots]
    else:
        block = pyvista.PolyData(points, lines=pyvista.CellArray.from_regular_cells(mesh.curves.copy()))
        block.cell_data["rgba"] = rgba[np.zeros(len(mesh.curves), int)]
    return block
