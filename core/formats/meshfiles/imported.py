"""The readers of mesh files share their result, and some refusals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ....base import limits
from ....base.issues import Issue, UserError
from ....sidecar.model import Lost
from ...clips.protocol import Clip
from ...model.appearance import SlotMaterials
from ...model.assembly import Assembly, Node, build_tree
from ...model.geometry import Floats
from ..origins import mesh_placements
from .parts import MeshPart

FARTHEST_MM = 1e12  # squares and products of lengths must still fit in float32
GET_AGAIN = "Export it again, or get a whole copy."


@dataclass(frozen=True, eq=False)
class Imported:
    assembly: Assembly
    materials: SlotMaterials | None = None
    clips: Sequence[Clip] = ()
    lost: Mapping[Lost, Issue] = field(default_factory=dict)


def assemble(
    nodes: Sequence[Node], name: str, parts: Sequence[MeshPart], placements: Floats, unit: str, issues: Sequence[Issue]
) -> Assembly:
    """`parts` has one for each leaf of `nodes`; the same object twice is one mesh in two places."""
    index_of = {part: index for index, part in enumerate(dict.fromkeys(parts))}
    mesh_of = np.array([index_of[part] for part in parts])
    meshes, colors = tuple(part.mesh for part in index_of), np.array([part.color for part in index_of])[mesh_of]
    placements = mesh_placements(placements, meshes, mesh_of)
    assembly = Assembly(build_tree(nodes, name), meshes, mesh_of, placements, colors, unit, tuple(issues))
    check_reach(assembly.boxes)
    return assembly


def check_reach(lengths_mm: Floats) -> None:
    if not np.abs(lengths_mm).max(initial=0) <= FARTHEST_MM:
        message = f"A coordinate is not a number, or lies more than {FARTHEST_MM:g} mm from the origin."
        raise UserError("mesh.out_of_range", message, "Check the model's scale and export it again.")


def check_unpacked(size_bytes: int) -> None:
    if size_bytes > limits.MODEL_BYTES:
        message = f"Unpacked, the model would pass the limit of {limits.size_text(limits.MODEL_BYTES)}."
        raise UserError("limit.file_size", message, "Split it, or export it with a coarser mesh.")


def nothing_to_show() -> UserError:
    return UserError("mesh.empty", "The file has no triangles or lines.", "Export it again with its parts shown.")
