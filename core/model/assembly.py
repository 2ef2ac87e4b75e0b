"""An assembly is a model as its file has it: the tree, where each leaf stands, and each distinct part's mesh."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...base import limits
from ...base.issues import Issue, UserError
from .geometry import Bools, Floats, Ints, diagonal_of, moved_boxes, stored_by_columns
from .mesh import Mesh


class Node(NamedTuple):
    """A node is one occurrence as a reader reports it. A list of them is depth first, and the first is the root."""

    parent: int  # -1 for the root
    label: str  # blank to use the id
    name: str  # blank if the file gives none
    is_body: bool = False


class PartBody(NamedTuple):
    """A body is one solid of a part that has several."""

    name: str  # blank if the file gives none
    volume_mm3: float
    face_stop: int  # its faces follow those of the body before it, and end short of this index
    is_hidden: bool


class FileMaterial(NamedTuple):
    """The model file says that a part is made of this material."""

    name: str  # blank if it gives only the density
    density: float  # kg/m³


@dataclass(eq=False, repr=False, slots=True)
class Occurrence:
    """An occurrence is one placed part (a leaf) or group."""

    id: str  # "o1.2.3"
    label: str  # what sidecars and clips call it
    name: str  # what people see
    is_body: bool  # a piece that the reader split off its parent, and no part in its own right
    parent: "Occurrence | None"
    children: tuple["Occurrence", ...] = ()
    leaf_range: range = range(0)  # its leaves, as indices into the per-leaf arrays
    is_part: bool = True  # whether people see it as one part: a leaf, or a group of nothing but its own bodies
    body_number: int = 0  # k for the solid `.bk` of its parent, which the file has as a leaf

    @property
    def whole(self) -> "Occurrence":
        """A numbered body gives the file's own leaf, and anything else gives itself."""
        return self.parent if self.body_number and self.parent else self

    @property
    def is_leaf(self) -> bool:
        return not self.children

    @property
    def leaves(self) -> tuple["Occurrence", ...]:
        return tuple(leaf for child in self.children for leaf in child.leaves) or (self,)

    @property
    def part(self) -> "Occurrence":
        """People see a body of a part as that part, and anything else as itself."""
        return self.parent.part if self.is_body and self.parent and self.parent.is_part else self

    @property
    def listed(self) -> "Occurrence":
        """The tree has a row for each part and each numbered body, but not for a part's other pieces."""
        return self if self.body_number else self.part

    def __repr__(self) -> str:
        return f"Occurrence({self.id!r}, {self.name!r})"


def nearest_of(occurrence: Occurrence | None, among: Container[Occurrence]) -> Occurrence | None:
    """Return the occurrence if it is among these, or else the innermost of them that it lies in."""
    while occurrence and occurrence not in among:
        occurrence = occurrence.parent
    return occurrence


def check_size(occurrence_count: int, depth: int) -> None:
    if occurrence_count > limits.OCCURRENCES:
        message = f"The model has more than the limit of {limits.OCCURRENCES:,} parts and groups."
        raise UserError("limit.occurrences", message, "Export its sub-assemblies as separate files.")
    if depth > limits.ASSEMBLY_DEPTH:
        message = f"The assembly is nested deeper than the limit of {limits.ASSEMBLY_DEPTH} levels."
        raise UserError("limit.depth", message, "Flatten it in the CAD system.")


def build_tree(nodes: Sequence[Node], root_name: str) -> tuple[Occurrence, ...]:
    """Number the nodes as cadgen does: the root is o1, and child k of X is X.k."""
    tree: list[Occurrence] = []
    children: list[list[Occurrence]] = [[] for _ in nodes]
    groups = {node.parent for node in nodes}
    leaf_count = 0
    for index, node in enumerate(nodes):
        parent = tree[node.parent] if node.parent >= 0 else None
        identifier = f"{parent.id}.{len(children[node.parent]) + 1}" if parent else "o1"
        occurrence = Occurrence(identifier, node.label or identifier, node.name, node.is_body, parent)
        if index not in groups:
            occurrence.leaf_range = range(leaf_count, leaf_count + 1)
            leaf_count += 1
        if parent:
            children[node.parent].append(occurrence)
        tree.append(occurrence)
    for occurrence, own in zip(reversed(tree), reversed(children), strict=True):
        if own:
            if len(own) == 1 and own[0].is_part and not own[0].name:
                own[0].is_body = True  # a nameless only child is just its parent's shape
            occurrence.children = tuple(own)
            occurrence.leaf_range = range(own[0].leaf_range.start, own[-1].leaf_range.stop)
            occurrence.is_part = all(child.is_body for child in own)
            occurrence.is_body &= occurrence.is_part
    for occurrence in tree:
        occurrence.name = occurrence.name or _made_up_name(occurrence, root_name)
    return tuple(tree)


def _made_up_name(occurrence: Occurrence, root_name: str) -> str:
    if occurrence.parent is None:
        return root_name
    if not occurrence.is_body:
        return f"Unnamed {occurrence.id}"
    return occurrence.parent.name if occurrence.parent.is_part else f"{occurrence.parent.name} (body)"


@dataclass(frozen=True, eq=False)
class Assembly:
    occurrences: tuple[Occurrence, ...]  # depth first
    meshes: tuple[Mesh, ...]
    mesh_of: Ints  # (n,) for each leaf, its index in `meshes`
    placements: Floats  # (n, 4, 4) from a mesh's coordinates to the world, as written
    colors: Floats  # (n, 4) sRGB and alpha; NaN where the file gives no colour
    unit: str = "mm"  # the file's own; every number here is in mm
    issues: tuple[Issue, ...] = ()
    external_files: tuple[Path, ...] = ()  # other files that the model refers to, present or not
    external_hashes: Mapping[str, str | None] = field(default_factory=dict)  # of those, by the path that it gives
    extras: Any = None  # what an .xbf holds besides shapes
    bodies: Mapping[int, Sequence[PartBody]] = field(default_factory=dict)  # by mesh, for those of several solids
    hidden_leaves: Sequence[int] = ()  # those that the file marks invisible
    materials: Mapping[int, FileMaterial] = field(default_factory=dict)  # by mesh, for those that have one
    unsplit: "Assembly | None" = None  # the file's own, if parts of this one have been split into their bodies
    key: object = field(default_factory=object)  # a copy that only has other meshes keeps it

    def is_same_model(self, other: "Assembly | None") -> bool:
        """Say whether the other has these very occurrences, so that undo, selections and measurements carry over."""
        return other is not None and other.key is self.key

    @cached_property
    def leaves(self) -> tuple[Occurrence, ...]:
        return tuple(occurrence for occurrence in self.occurrences if occurrence.is_leaf)

    @property
    def whole(self) -> "Assembly":
        return self.unsplit or self

    @property
    def is_one_part(self) -> bool:
        return self.leaves[0].part is self.leaves[-1].part

    @cached_property
    def split_parts(self) -> tuple[Occurrence, ...]:
        return tuple(leaf.whole for leaf in self.leaves if leaf.body_number == 1) if self.unsplit else ()

    @cached_property
    def hidden(self) -> Bools:
        return np.isin(np.arange(len(self.mesh_of)), self.hidden_leaves)

    def whole_mesh_of(self, part: Occurrence) -> int:
        """Return the index of the mesh that a leaf has, or lies in, before it is split. Faces are numbered in that."""
        return int(self.whole.mesh_of[self.whole.by_id[part.whole.id].leaf_range.start])

    def bodies_of(self, part: Occurrence) -> Sequence[PartBody]:
        """Return the bodies of one of the file's leaves, whether it has been split or not."""
        return self.bodies.get(self.whole_mesh_of(part), ())

    @cached_property
    def by_id(self) -> dict[str, Occurrence]:
        return {occurrence.id: occurrence for occurrence in self.occurrences}

    @cached_property
    def local_boxes(self) -> Floats:
        """The (n, 2, 3) boxes are each in the coordinates of its leaf's mesh."""
        return stored_by_columns(np.array([mesh.box for mesh in self.meshes])[self.mesh_of])

    @cached_property
    def own_frames(self) -> Floats:
        """The (n, 4, 4) frames place each leaf as the file does, which knows nothing of `Mesh.origin`."""
        frames, origins = self.placements.copy(), np.array([mesh.origin for mesh in self.meshes])[self.mesh_of]
        frames[:, :3, 3] -= np.einsum("nij,nj->ni", frames[:, :3, :3], origins)
        return frames

    @cached_property
    def boxes(self) -> Floats:
        """The (n, 2, 3) boxes are around each leaf in the world, as written."""
        return moved_boxes(self.placements, self.local_boxes)

    @cached_property
    def size_mm(self) -> float:
        """The size is the diagonal of the box around the model as written."""
        return diagonal_of(self.boxes)

    @cached_property
    def volumes_mm3(self) -> Floats:
        """The (n,) volumes of the leaves are rough."""
        scales = np.abs(np.linalg.det(self.placements[:, :3, :3]))
        return np.array([mesh.volume_mm3 for mesh in self.meshes])[self.mesh_of] * scales

    @cached_property
    def has_geometry(self) -> Bools:
        return np.array([len(mesh.positions) > 0 for mesh in self.meshes])[self.mesh_of]

    @cached_property
    def triangle_count(self) -> int:
        return int(np.array([len(mesh.triangles) for mesh in self.meshes])[self.mesh_of].sum())

    def mask(self, occurrences: Iterable[Occurrence]) -> Bools:
        """Return (n,) flags on the leaves of these occurrences."""
        flags = np.zeros(len(self.mesh_of), bool)
        for occurrence in occurrences:
            flags[occurrence.leaf_range.start : occurrence.leaf_range.stop] = True
        return flags

    def cover(self, flags: Bools) -> list[Occurrence]:
        """Return the fewest occurrences whose leaves are exactly the flagged ones."""
        found, waiting = [], [self.occurrences[0]]
        while waiting:
            occurrence = waiting.pop()
            own = flags[occurrence.leaf_range.start : occurrence.leaf_range.stop]
            if own.all():
                found.append(occurrence)
            elif own.any():
                waiting += reversed(occurrence.children)
        return found
