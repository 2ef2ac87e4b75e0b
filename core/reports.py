"""What `stepmotion info` and `stepmotion pose` print, as plain JSON values."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..base.issues import Issue, Severity, UserError
from ..base.progress import Progress
from ..base.wording import quote
from .appearance import color_text
from .assembly import Assembly
from .document import Document, PoseRequest
from .frame import Frame
from .geometry import apply
from .opening import Model, opened
from .posed import exact_box

Probe = tuple[str, Sequence[float]]  # a part, and a world point of it as written


def info(model: Model, *, progress: Progress | None = None) -> dict[str, Any]:
    """Describe a model: its tree, parts, joints, clips and load-time issues."""
    with opened(model, progress) as document:
        assembly = document.assembly
        low, high = exact_box(assembly, document.frame(), assembly.has_geometry).tolist()
        return {
            "unit": assembly.unit,
            "bounds": {"min": low, "max": high},
            "triangles": assembly.triangle_count,
            "colors": _drawn_colors(assembly),
            "occurrences": [
                {"id": one.id, "label": one.label, "name": one.name, "leaf": one.is_leaf}
                for one in document.occurrences
            ],
            "parts": _parts(document),
            "dofs": [
                {"name": dof.name, "unit": dof.unit, "limits": list(dof.limits), "drivenBy": dof.driven_by}
                for dof in document.dofs.values()
            ],
            "poses": list(document.poses),
            "clips": [
                {"id": clip.id, "label": clip.label, "duration": clip.duration, "loop": clip.loop}
                for clip in document.clips.values()
            ],
            "issues": [issue.to_json() for issue in document.issues],
        }


def pose(
    model: Model,
    *,
    kinematics: PoseRequest = None,
    animation: str | None = None,
    time: float | None = None,
    probes: Iterable[Probe] = (),
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Say where every leaf is in a pose, with a clip on top of it at `time` seconds."""
    with opened(model, progress) as document:
        frame = document.frame(kinematics, animation, time)
        _, clamped = document.resolve_pose(kinematics)
        ids = [leaf.id for leaf in document.leaves]
        faults = [issue for issue in document.issues if issue.severity != Severity.NOTE]
        return {
            "values": dict(frame.values),
            "delta": dict(zip(ids, frame.delta.reshape(-1, 16).tolist(), strict=True)),
            "opacity": dict(zip(ids, frame.opacity.tolist(), strict=True)),
            "visible": dict(zip(ids, frame.visible.tolist(), strict=True)),
            "probes": [_probe(document, frame, *probe) for probe in probes],
            "warnings": [_warning(issue) for issue in (*clamped, *faults)],
        }


def _warning(issue: Issue) -> dict[str, str]:
    return {"code": issue.code, "subject": issue.place.key or str(issue.place), "message": issue.message}


def _probe(document: Document, frame: Frame, part: str, point: Sequence[float]) -> list[float]:
    leaves = document.find(part).leaf_range
    deltas = frame.delta[leaves.start : leaves.stop]
    points = np.tile(np.asarray(point, float), (len(leaves), 1))  # the point as each leaf bends it
    for leaf, shape in frame.shapes.items():
        if leaf in leaves and shape.carry:
            points[leaf - leaves.start] = shape.carry(np.array([point], float))[0]
    if not all(np.allclose(each, each[0], rtol=0, atol=1e-9) for each in (deltas, points)):
        raise UserError("probe.group", f"The parts of {quote(part)} do not move as one.", "Probe one of its leaves.")
    return apply(deltas[0], points[0]).tolist()


def _parts(document: Document) -> dict[str, Any]:
    assembly, appearance = document.assembly, document.appearance
    own_colors = appearance.colors[appearance.first_row[:-1]]
    in_file = ~np.isnan(assembly.colors[:, 0])
    return {
        leaf.id: {
            "placement": assembly.placements[index].ravel().tolist(),
            "color": color_text(own_colors[index])
            if in_file[index] or appearance.materials[index].base_color
            else None,
            "baseOpacity": round(float(own_colors[index, 3]), 6),
            "material": appearance.material_ids[index],
        }
        for index, leaf in enumerate(document.leaves)
    }


def _drawn_colors(assembly: Assembly) -> list[str]:
    slots = [np.unique(mesh.triangle_slots) for mesh in assembly.meshes]
    shows_own = np.array([0 in used for used in slots])[assembly.mesh_of] & ~np.isnan(assembly.colors[:, 0])
    of_faces = [mesh.palette[used[used > 0] - 1] for mesh, used in zip(assembly.meshes, slots, strict=True)]
    colors = np.unique(np.vstack([assembly.colors[shows_own], *of_faces]), axis=0)
    return sorted({color_text(color).lower() for color in colors})
