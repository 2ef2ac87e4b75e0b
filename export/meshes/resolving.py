"""Resolving a request against its document checks every name in it, and finds the colours to export."""

from dataclasses import dataclass, replace

import numpy as np

from ...base.issues import UserError
from ...base.wording import listing
from ...core.document import Document
from ...core.model.appearance import parse_color
from ...core.model.assembly import Assembly
from ...core.model.geometry import Bools, Floats
from ...core.motion.playing import with_drive
from ..common import accept, as_asked, hidden_leaves
from ..span import ClipSpan, plan_span
from .request import RIG_FORMATS, MeshRequest

_UNCOLORED = "#D4D4D8"  # cadgen's, so that a part with no colour looks the same in either tool's file
_MOST_NAMED = 6


@dataclass(frozen=True, eq=False)
class ResolvedRequest:
    document: Document
    request: MeshRequest
    shown: Bools  # the leaves that the request does not hide
    span: ClipSpan | None
    warnings: list[str]  # the writers add to it

    def warn_of(self, leaves: Bools, text: str) -> None:
        """Add a warning if any leaf is flagged. Their names take the place of `{}`."""
        if leaves.any():
            self.warnings.append(text.format(names(self.document.assembly, leaves)))


def resolve_request(document: Document, request: MeshRequest) -> ResolvedRequest:
    warnings = accept(document, request.kinematics)
    if request.format in RIG_FORMATS:
        document.require_sound_mech()  # or else the joints would be missing
    document = as_asked(document, request.up, request.hide, request.show)
    own_clips = document.clips if request.format == "html" else {}  # a page plays them beside the sweep
    document = with_drive(document, request.drives, request.kinematics, request.duration_s)
    document = replace(document, clips={**own_clips, **document.clips})
    shown = ~hidden_leaves(document, request.hide, request.show)
    if not shown.any():
        raise UserError("mesh.empty", "Every part is hidden, so there is nothing to export.", "Hide fewer parts.")
    if request.format in ("glb", "html"):
        if not (shown & document.assembly.has_geometry).any():
            raise UserError("mesh.empty", "The parts to export have no geometry.", "Choose other parts.")
    elif not (shown & has_faces(document.assembly)).any():
        message = f"The parts to export have no faces, and {request.format.upper()} files hold only triangles."
        raise UserError("mesh.empty", message, "Export a GLB, which holds curves too.")
    bake, span = request.bake, None
    if bake and request.format == "glb":
        span = plan_span(document.clip(bake.clip), bake.fps, bake.start, bake.seconds)
        warnings += span.warnings
    elif bake:
        document.clip(bake.clip)  # which refuses a name that is no clip's
    return ResolvedRequest(document, request, shown, span, warnings)


def has_faces(assembly: Assembly) -> Bools:
    return np.array([len(mesh.triangles) > 0 for mesh in assembly.meshes])[assembly.mesh_of]


def names(assembly: Assembly, leaves: Bools) -> str:
    flagged = (assembly.leaves[leaf] for leaf in np.flatnonzero(leaves))
    return listing((f"{leaf.name} (#{leaf.id})" for leaf in flagged), _MOST_NAMED)


def export_colors(document: Document) -> Floats:
    """Return `Appearance.colors` with the sRGB channels in whole 255ths."""
    appearance = document.appearance
    colors = appearance.colors.copy()
    unpainted = np.array([material.base_color is None for material in appearance.materials])
    uncolored = unpainted & np.isnan(document.assembly.colors[:, 0])
    colors[appearance.first_row[:-1][uncolored], :3] = parse_color(_UNCOLORED)
    colors[:, :3] = np.round(colors[:, :3] * 255) / 255
    return colors
