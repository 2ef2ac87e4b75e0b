"""Slicers want parts welded, and standing where the pose puts them."""

from collections.abc import Iterator

import numpy as np

from ...base.issues import UserError
from ...base.progress import Progress
from ...core.frames.posed import world_matrices
from ...core.model.welding import Solid, weld
from .resolving import ResolvedRequest, has_faces


def placed_solids(resolved: ResolvedRequest, progress: Progress) -> Iterator[tuple[int, Solid]]:
    """Yield each leaf that has faces with its solid, then warn of what a slicer will miss."""
    assembly, request = resolved.document.assembly, resolved.request
    matrices = world_matrices(assembly, resolved.document.frame(request.kinematics))
    leaves = np.flatnonzero(resolved.shown & has_faces(assembly)).tolist()
    welded: dict[int, Solid] = {}
    is_open = np.zeros(len(matrices), bool)
    for done, leaf in enumerate(leaves):
        progress.report("Writing parts", done, len(leaves))
        index = int(assembly.mesh_of[leaf])
        if index not in welded:
            welded[index] = weld(assembly.meshes[index], request.tolerance.chord)
        is_open[leaf] = not welded[index].is_closed
        if len(welded[index].triangles):
            yield leaf, welded[index].placed(matrices[leaf])
    if not any(len(solid.triangles) for solid in welded.values()):
        raise UserError("mesh.empty", "The faces of the parts to export have no area.", "Choose other parts.")
    has_curves = np.array([len(mesh.curves) > 0 for mesh in assembly.meshes])[assembly.mesh_of]
    kind = request.format.upper()
    resolved.warn_of(resolved.shown & has_curves, f"{kind} holds no curves, so those of {{}} are left out. A GLB does.")
    resolved.warn_of(is_open, "The surface of {} is not closed, so a slicer may not print it.")
