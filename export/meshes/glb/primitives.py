"""A glTF mesh has a primitive for each colour of a part, and one of lines for its loose curves."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ....core.model.geometry import Floats, Ints, groups, unit
from ....core.model.mesh import Mesh
from . import space
from .container import INDICES, VERTICES, Container
from .materials import MaterialTable
from .morphing import MorphTarget

_LINES = 1
_SHORT_INDICES = 65535  # the value itself is reserved


class MeshTable:
    """glTF binds materials to a mesh, so a part in two colours is two meshes, but they share their arrays."""

    def __init__(self, container: Container, materials: MaterialTable) -> None:
        self._container, self._materials = container, materials
        self._primitives: dict[Mesh, list[tuple[int, dict[str, Any]]]] = {}
        self._known: dict[tuple, int] = {}

    def index(self, leaf: int, name: str, mesh: Mesh, targets: Sequence[MorphTarget] = ()) -> int:
        if mesh not in self._primitives:
            pieces = [(slot, mesh.triangles[members]) for slot, members in groups(mesh.triangle_slots)]
            pieces += [(0, mesh.curves)] if len(mesh.curves) else []
            self._primitives[mesh] = [(slot, self._primitive(mesh, cells, targets)) for slot, cells in pieces]
        primitives = [one | {"material": self._materials.index(leaf, slot)} for slot, one in self._primitives[mesh]]
        key = (mesh, *(primitive["material"] for primitive in primitives))
        if key not in self._known:
            weights = {"weights": [0] * len(targets)} if targets else {}
            self._known[key] = self._container.add("meshes", {"name": name, "primitives": primitives} | weights)
        return self._known[key]

    def _primitive(self, mesh: Mesh, cells: Ints, targets: Sequence[MorphTarget]) -> dict[str, Any]:
        used, indices = np.unique(cells.ravel(), return_inverse=True)
        is_lines = cells.shape[1] == 2
        positions = mesh.positions[used]
        normals = None if is_lines else _unit_normals(mesh.normals[used], positions, indices.reshape(-1, 3))
        indices = indices.astype("<u2" if len(used) <= _SHORT_INDICES else "<u4")
        primitive: dict[str, Any] = {
            "attributes": self._attributes(positions, normals),
            "indices": self._container.accessor(indices, INDICES),
        }
        if is_lines:
            primitive["mode"] = _LINES
        if targets:
            primitive["targets"] = [
                self._attributes(one.positions[used], None if is_lines or one.normals is None else one.normals[used])
                for one in targets
            ]
        return primitive

    def _attributes(self, positions: Floats, normals: Floats | None) -> dict[str, int]:
        attributes = {"POSITION": self._container.accessor(space.points(positions), VERTICES, bounded=True)}
        if normals is not None:
            attributes["NORMAL"] = self._container.accessor(space.directions(normals), VERTICES)
        return attributes


def _unit_normals(normals: Floats, positions: Floats, triangles: Ints) -> Floats:
    """glTF forbids a zero normal, which a surface may have at a tip. There the triangles' own stand in."""
    normals = unit(normals)
    if (missing := ~normals.any(axis=1)).any():
        corners = positions[triangles].astype(float)
        sums = np.zeros_like(normals)
        np.add.at(sums, triangles, np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None])
        sums[~sums.any(axis=1)] = (0, 0, 1)
        normals[missing] = unit(sums[missing])
    return normals
