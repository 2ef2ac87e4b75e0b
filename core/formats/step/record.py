"""A record is what the geometry worker makes of a file, in a form that both a pipe and the cache can carry."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from io import BytesIO
from pathlib import Path
from typing import IO, Any, Self
from zipfile import ZipFile

import msgspec
import numpy as np

from ....base.issues import Issue
from ...model.assembly import Assembly, FileMaterial, Node, PartBody, build_tree
from ...model.geometry import Floats, Ints
from ...model.mesh import Mesh

Show = Callable[[Assembly], object]  # is given a model whose parts are still arriving

_MESH_ARRAYS = tuple(field.name for field in fields(Mesh))


class RecordHeader(msgspec.Struct):
    """The header has all of a record but its arrays. Nothing in it depends on the file's name or folder."""

    nodes: list[Node]
    unit: str
    issues: list[Issue]
    external_hashes: dict[str, str | None]  # by the path that the file gives; None if it is missing
    extras: Any = None  # what an .xbf holds besides shapes
    bodies: dict[int, list[PartBody]] = msgspec.field(default_factory=dict)  # by mesh
    hidden_leaves: list[int] = msgspec.field(default_factory=list)
    materials: dict[int, FileMaterial] = msgspec.field(default_factory=dict)  # by mesh


@dataclass(frozen=True, eq=False)
class Record:
    facts: RecordHeader
    meshes: list[Mesh]
    mesh_of: Ints
    placements: Floats
    colors: Floats

    def assembly(self, path: Path) -> Assembly:
        facts = self.facts
        tree = build_tree(facts.nodes, path.stem)
        sources = tuple(path.parent / name for name in facts.external_hashes)
        geometry = (tuple(self.meshes), self.mesh_of, self.placements, self.colors)
        others = (sources, facts.external_hashes, facts.extras, facts.bodies, facts.hidden_leaves, facts.materials)
        return Assembly(tree, *geometry, facts.unit, tuple(facts.issues), *others)

    def save(self, file: IO[bytes]) -> None:
        columns = {name: [getattr(mesh, name) for mesh in self.meshes] for name in _MESH_ARRAYS}
        arrays = {name: np.concatenate(column) for name, column in columns.items()}
        arrays["lengths"] = np.array([[len(array) for array in column] for column in columns.values()])
        arrays["facts"] = np.frombuffer(json.dumps(msgspec.to_builtins(self.facts)).encode(), np.uint8)
        np.savez(
            file, allow_pickle=False, mesh_of=self.mesh_of, placements=self.placements, colors=self.colors, **arrays
        )

    @classmethod
    def load(cls, file: IO[bytes]) -> Self:
        saved = read_arrays(file)
        splits = np.cumsum(saved["lengths"], axis=1)[:, :-1]
        columns = [np.split(saved[name], at) for name, at in zip(_MESH_ARRAYS, splits, strict=True)]
        facts = msgspec.convert(json.loads(saved["facts"].tobytes()), RecordHeader, str_keys=True)
        meshes = [Mesh(*arrays) for arrays in zip(*columns, strict=True)]
        return cls(facts, meshes, saved["mesh_of"], saved["placements"], saved["colors"])


def read_arrays(file: IO[bytes]) -> dict[str, Any]:
    with ZipFile(file) as archive:  # reading a member whole checks its sum; numpy may stop short of the end
        return {Path(name).stem: np.load(BytesIO(archive.read(name))) for name in archive.namelist()}
