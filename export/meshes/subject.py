"""What a request takes from its document. Making one checks every name in the request against the model."""

from dataclasses import dataclass

import numpy as np

from ...base.issues import UserError
from ...base.wording import listing
from ...core.document import Document
from ...core.model.assembly import Assembly
from ...core.model.geometry import Bools
from ...core.motion.playing import with_drive
from ..common import accept, leaves_named
from ..span import Span, plan_span
from .request import MeshRequest

_MOST_NAMED = 6


@dataclass(frozen=True, eq=False)
class Subject:
    document: Document
    request: MeshRequest
    shown: Bools  # the leaves that the request does not hide
    span: Span | None
    warnings: list[str]  # the writers add to it

    def warn_of(self, leaves: Bools, text: str) -> None:
        """Add a warning if any leaf is flagged. Their names take the place of `{}`."""
        if leaves.any():
            self.warnings.append(text.format(names(self.document.assembly, leaves)))


def choose_subject(document: Document, request: MeshRequest) -> Subject:
    warnings = accept(document, request.kinematics)
    document = with_drive(document, request.drives, request.kinematics, request.duration_s)
    shown = ~leaves_named(document, request.hide)
    if not shown.any():
        raise UserError("mesh.empty", "Every part is hidden, so there is nothing to export.", "Hide fewer parts.")
    if request.format == "glb":
        if not (shown & document.assembly.has_geometry).any():
            raise UserError("mesh.empty", "The parts to export have no geometry.", "Choose other parts.")
    elif not (shown & has_faces(document.assembly)).any():
        message = f"The parts to export have no faces, and {request.format.upper()} files hold only triangles."
        raise UserError("mesh.empty", message, "Export a GLB, which holds curves too.")
    bake, span = request.bake, None
    if bake:
        span = plan_span(document.clip(bake.clip), bake.fps, bake.start, bake.seconds)
        warnings += span.warnings
    return Subject(document, request, shown, span, warnings)


def has_faces(assembly: Assembly) -> Bools:
    return np.array([len(mesh.triangles) > 0 for mesh in assembly.meshes])[assembly.mesh_of]


def names(assembly: Assembly, leaves: Bools) -> str:
    flagged = (assembly.leaves[leaf] for leaf in np.flatnonzero(leaves))
    return listing((f"{leaf.name} (#{leaf.id})" for leaf in flagged), _MOST_NAMED)
