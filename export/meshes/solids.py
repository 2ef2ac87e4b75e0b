"""Parts as slicers want them: welded, and standing where the pose puts them."""

from collections.abc import Iterator

import numpy as np

from ...base.issues import UserError
from ...base.progress import Progress
from ...core.frames.posed import world_matrices
from ...core.model.welding import Solid, weld
from .subject import Subject, has_faces


def placed_solids(subject: Subject, progress: Progress) -> Iterator[tuple[int, Solid]]:
    """Yield each leaf that has faces with its solid, then warn of what a slicer will miss."""
    assembly, request = subject.document.assembly, subject.request
    matrices = world_matrices(assembly, subject.document.frame(request.kinematics))
    leaves = np.flatnonzero(subject.shown & has_faces(assembly)).tolist()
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
    subject.warn_of(subject.shown & has_curves, f"{kind} holds no curves, so those of {{}} are left out. A GLB does.")
    subject.warn_of(is_open, "The surface of {} is not closed, so a slicer may not print it.")
