"""List mode: an entry for each leaf."""

from typing import Any

from ...core.frames.posed import drawn_mesh, world_matrices
from ...core.model.geometry import apply, box_around
from .subject import Subject


def list_parts(subject: Subject) -> list[dict[str, Any]]:
    assembly, frame, marks = subject.document.assembly, subject.frame, subject.marks
    matrices = world_matrices(assembly, frame)
    parts = []
    for index, leaf in enumerate(assembly.leaves):
        if any(flags is not None and flags[index] for flags in (marks.hidden, marks.ghosted)):
            continue
        mesh = drawn_mesh(assembly, frame, index)
        low, high = (box_around(apply(matrices[index], mesh.positions)).round(3) + 0.0).tolist()
        counts = {"triangleCount": len(mesh.triangles), "vertexCount": len(mesh.positions)}
        parts.append({"ref": f"#{leaf.id}", "name": leaf.label, **counts, "bounds": {"min": low, "max": high}})
    return parts
