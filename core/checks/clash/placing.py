"""The clash tests need a frame as rigid parts, each with a collider and a rigid placement."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from ...document import Document
from ...frames.frame import Frame
from ...model.assembly import Assembly
from ...model.bodies import NO_MESH
from ...model.geometry import Bools, Floats, Ints, moved_boxes
from .broad import least_gaps, overlapping
from .collider import Collider
from .skin import MOST_ERROR, SkinFit

Answer = TypeVar("Answer")

_GENERATION = 50_000

Pair = tuple[int, int]  # two leaves, the earlier first

_RIGID = 2e-6  # a float32 rotation is off by less
_VANISHED = 1e-18  # a smaller determinant: the way that a GLB hides a node
_MOST_STRETCHED = 512  # colliders kept for scaled parts; a clip that scales one makes another in every frame


@dataclass(frozen=True, eq=False)
class PlacedParts:
    """The parts of one frame are held as arrays over the leaves."""

    frame: Frame
    placements: Floats  # (n, 4, 4) rigid, from a collider's coordinates to the world
    colliders: list[Collider]
    boxes: Floats  # (n, 2, 3) in a collider's coordinates
    radii: Floats  # (n,) about the centres of those
    is_hidden: Bools
    is_tested: Bools
    part_of: Ints  # the same number for the bodies of one part
    assembly: Assembly

    @cached_property
    def matrices(self) -> Floats:
        """The (n, 4, 4) matrices take each of `own_boxes` to the world, with any scale."""
        return self.frame.delta @ self.assembly.placements

    @property
    def own_boxes(self) -> Floats:
        return self.assembly.local_boxes

    @cached_property
    def world_boxes(self) -> Floats:
        return moved_boxes(self.placements, self.boxes)

    @cached_property
    def most_error_mm(self) -> float:
        """No pair has an `error_mm` above this."""
        return 2 * MOST_ERROR * float(np.linalg.norm(self.boxes[:, 1] - self.boxes[:, 0], axis=1).max())

    def near(self, within_mm: float = 0.0) -> Ints:
        """Return the (p, 2) pairs that may be no further apart than this."""
        leaves = np.flatnonzero(self.is_tested)
        pairs = leaves[overlapping(self.world_boxes[leaves] + [[-within_mm / 2], [within_mm / 2]])]
        pairs = pairs[~self.move_as_one(pairs, self.part_of)]  # such as a screw and the surface that marks its thread
        return pairs[self.least_gaps(pairs) <= within_mm]

    def move_as_one(self, pairs: Ints, group_of: Ints) -> Bools:
        """Flag the pairs that are in one group of leaves, unless a clip has taken it apart."""
        flags = group_of[pairs[:, 0]] == group_of[pairs[:, 1]]
        one, other = self.frame.delta[pairs[flags].T]
        flags[flags] = (np.abs(one - other) < 1e-9).all(axis=(1, 2))
        return flags

    def least_gaps(self, pairs: Ints) -> Floats:
        return least_gaps(self.relative(pairs), self.boxes[pairs], self.radii[pairs])

    def relative(self, pairs: Ints) -> Floats:
        """Return (p, 4, 4), to the coordinates of each pair's first part from its second's."""
        first, second = self.placements[pairs[:, 0]], self.placements[pairs[:, 1]]
        second[:, :3, 3] -= first[:, :3, 3]
        second[:, :3] = first[:, :3, :3].transpose(0, 2, 1) @ second[:, :3]
        return second

    def pairs_of(self, pairs: Ints) -> list["PlacedPair"]:
        relatives = self.relative(pairs)
        rounded = np.round(relatives[:, :3] * [1e10, 1e10, 1e10, 1e7]) + 0.0  # adding zero turns -0.0 into 0.0
        return [
            PlacedPair((one, other), self.colliders[one], self.colliders[other], relative, pose.tobytes())
            for (one, other), relative, pose in zip(pairs.tolist(), relatives, rounded, strict=True)
        ]

    def pair_of(self, pair: Pair) -> "PlacedPair":
        return self.pairs_of(np.array([pair]))[0]


@dataclass(frozen=True, eq=False, slots=True)
class PlacedPair:
    """A placed pair is two parts as they stand in one frame."""

    pair: Pair
    first: Collider
    second: Collider
    relative: Floats
    pose: bytes

    @property
    def key(self) -> tuple[Collider, Collider, bytes]:
        """The key is the same wherever two such parts stand like this, so that one test serves for all."""
        return self.first, self.second, self.pose

    @property
    def error_mm(self) -> float:
        """The meshing alone could explain this much of an overlap or a gap."""
        return self.first.skin.error_mm + self.second.skin.error_mm

    def overlaps(self, fit: SkinFit) -> bool:
        return self.first.overlaps(self.second, self.relative, fit)

    def surely_clashes(self) -> bool:
        return self.first.surely_overlaps(self.second, self.relative)

    def distance_mm(self, fit: SkinFit = SkinFit.AS_MESHED) -> float:
        return self.first.distance_mm(self.second, self.relative, fit)


@dataclass(frozen=True, eq=False)
class Instant:
    """An instant has the parts at one time or share of a motion, and what a search has learnt of them there."""

    at: float
    placed: PlacedParts
    rooms_mm: dict[Pair, float] = field(default_factory=dict)  # lower bounds, read or carried over from earlier
    faults: dict[Pair, bool] = field(default_factory=dict)  # of the pairs that were read


class PartPlacer:
    """A placer keeps an assembly's colliders from frame to frame."""

    def __init__(self, document: Document) -> None:
        assembly, has_true_normals = _as_tested(document), document.shapes is not None
        self._assembly = assembly
        distinct = [Collider(index, mesh, has_true_normals) for index, mesh in enumerate(assembly.meshes)]
        self._colliders = [distinct[index] for index in assembly.mesh_of.tolist()]
        self._radii = np.array([collider.radius_mm for collider in distinct])[assembly.mesh_of]
        self.has_faces: Bools = np.array([len(mesh.triangles) > 0 for mesh in assembly.meshes])[assembly.mesh_of]
        self.part_of: Ints = np.array([leaf.part.leaf_range.start for leaf in assembly.leaves])
        self._stretched: dict[tuple[int, bytes], Collider] = {}

    def place(self, frame: Frame) -> PlacedParts:
        placements = frame.delta @ self._assembly.placements
        linear = placements[:, :3, :3]
        determinants = np.einsum("ni,ni->n", linear[:, 0], np.cross(linear[:, 1], linear[:, 2]))
        is_hidden = ~frame.visible | ~(np.abs(determinants) > _VANISHED)
        is_tested = self.has_faces & ~is_hidden & ~self._assembly.hidden
        is_tested[list(frame.shapes)] = False
        is_skewed = np.abs(linear.transpose(0, 2, 1) @ linear - np.eye(3)).max(axis=(1, 2)) > _RIGID
        leaves = np.flatnonzero(is_tested & (is_skewed | (determinants < 0)))
        colliders, boxes, radii = self._colliders, self._assembly.local_boxes, self._radii
        if len(leaves):
            colliders, boxes, radii = colliders.copy(), boxes.copy(), radii.copy()
            placements[leaves, :3, :3], stretches = _split(linear[leaves])
            for leaf, stretch in zip(leaves.tolist(), stretches, strict=True):
                collider = colliders[leaf] = self._stretch(colliders[leaf], stretch)
                boxes[leaf], radii[leaf] = collider.mesh.box, collider.radius_mm
        return PlacedParts(
            frame, placements, colliders, boxes, radii, is_hidden, is_tested, self.part_of, self._assembly
        )

    def _stretch(self, plain: Collider, stretch: Floats) -> Collider:
        size = np.abs(stretch).max()
        key = (plain.index, (np.round(np.append(stretch / size, np.log(size)), 6) + 0.0).tobytes())
        collider = self._stretched[key] = self._stretched.pop(key, None) or plain.stretched(stretch)
        if len(self._stretched) > _MOST_STRETCHED + len(self._colliders):
            del self._stretched[next(iter(self._stretched))]
        return collider


def _split(linear: Floats) -> tuple[Floats, Floats]:
    """Return rotations, and stretches that stay the same however the part is turned."""
    turns, stretches = np.linalg.qr(linear)
    signs = np.sign(np.diagonal(stretches, axis1=1, axis2=2))
    signs[np.linalg.det(turns * signs[:, None]) < 0, 0] *= -1
    return turns * signs[:, None], stretches * signs[:, :, None]


def _as_tested(document: Document) -> Assembly:
    """A part that is split only for show is tested whole, as its first body, so the window and the commands agree."""
    assembly = document.assembly
    if whole_parts := [part for part in assembly.split_parts if part.id not in document.parts_in_bodies]:
        mesh_of = assembly.mesh_of.copy()
        for part in whole_parts:
            mesh_of[part.leaf_range] = len(assembly.meshes)
            mesh_of[part.leaf_range.start] = assembly.whole_mesh_of(part)
        assembly = replace(assembly, meshes=(*assembly.meshes, NO_MESH), mesh_of=mesh_of)
    return assembly


class Memo(Generic[Answer]):
    """A memo keeps an answer about two parts for as long as they stand the same way.

    An answer that goes unused for a whole generation of others is dropped.
    """

    def __init__(self, work_out: Callable[[PlacedPair], Answer]) -> None:
        self._work_out = work_out
        self._newer: dict[object, Answer] = {}
        self._older: dict[object, Answer] = {}

    def __call__(self, both: PlacedPair) -> Answer:
        key = both.key
        if key not in self._newer:
            if len(self._newer) >= _GENERATION:
                self._older, self._newer = self._newer, {}
            self._newer[key] = self._older[key] if key in self._older else self._work_out(both)
        return self._newer[key]
