"""A survey has the surfaces of every part, where the model has them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ...base.progress import Progress
from ..kinematics.joints import JointAxis
from ..model.assembly import Assembly
from ..model.geometry import Floats, Ints, apply, diagonal_of, groups, unit
from .lines import placed
from .naming import known_as
from .surfaces import BALL, ROUND, FittedSurfaces, Turned

_MOST_SOLES, _MOST_POINTS = 40, 60
_FEET = 0.03  # of the model's size


class Survey:
    """A survey covers the leaves that have faces and are not hidden, or those of them that are asked for."""

    def __init__(self, assembly: Assembly, progress: Progress, among: Ints | None = None) -> None:
        self.assembly, self.volumes_mm3 = assembly, assembly.volumes_mm3
        is_shown = np.array([len(mesh.triangles) > 0 for mesh in assembly.meshes])[assembly.mesh_of] & ~assembly.hidden
        self.leaves: Ints = np.flatnonzero(is_shown) if among is None else among[is_shown[among]]
        self.size_mm = diagonal_of(assembly.boxes[is_shown])
        self.copies = [(part, self.leaves[own]) for part, own in groups(assembly.mesh_of[self.leaves])]
        self._surfaces: dict[int, FittedSurfaces] = {}
        for done, (part, _) in enumerate(self.copies):
            progress.report("Reading the parts' shapes", done, len(self.copies))
            self._surfaces[part] = surfaces = FittedSurfaces(assembly.meshes[part])
            _ = surfaces.rounds, surfaces.turned
        self.rounds, self.leaf_of_round = self._placed(lambda own: own.rounds, ROUND)
        self.balls, self.leaf_of_ball = self._placed(lambda own: own.balls, BALL)

    def surfaces(self, leaf: int) -> FittedSurfaces:
        return self._surfaces[int(self.assembly.mesh_of[leaf])]

    @cached_property
    def scales(self) -> Floats:
        return np.abs(np.linalg.det(self.assembly.placements[:, :3, :3])) ** (1 / 3)

    @cached_property
    def turned(self) -> dict[int, Turned]:
        """These leaves look the same however they are turned about their own axis, or nearly."""
        found = {}
        for leaf in self.leaves.tolist():
            if own := self.surfaces(leaf).turned:
                axis, scale = placed(own.axis, self.assembly.placements[leaf]), float(self.scales[leaf])
                found[leaf] = Turned(axis, own.radius_mm * scale, own.length_mm * scale)
        return found

    @cached_property
    def soles_mm2(self) -> Floats:
        """This is each leaf's largest flat that the whole model could stand on."""
        placements, flats, samples = self.assembly.placements, [], []
        for part, leaves in self.copies:
            own = self._surfaces[part]
            points = own.mesh.positions[:: len(own.mesh.positions) // _MOST_POINTS + 1]
            samples += [apply(placement, points) for placement in placements[leaves]]
            for face in own.flats[np.argsort(-own.faces.areas[own.flats])[:3]].tolist():
                flats += [(own.faces.areas[face], leaf, face) for leaf in leaves.tolist()]
        soles, points = np.zeros(len(placements)), np.vstack(samples)
        for area, leaf, face in sorted(flats, reverse=True)[:_MOST_SOLES]:
            faces = self.surfaces(leaf).faces
            sole = placed(JointAxis(faces.centroids[face], faces.directions[face]), placements[leaf])
            if (points @ sole.direction).max() < sole.origin @ sole.direction + _FEET * self.size_mm:
                soles[leaf] = max(soles[leaf], area)
        return soles

    @cached_property
    def _rounds_of_leaves(self) -> dict[int, Ints]:
        return dict(groups(self.leaf_of_round))

    @cached_property
    def line_of_round(self) -> Ints:
        """Rounds have the same number if they are on one axis of one leaf."""
        lines = self.rounds["line"]
        return np.unique(self.leaf_of_round * (lines.max(initial=0) + 1) + lines, return_inverse=True)[1]

    def rounds_of(self, leaf: int) -> Ints:
        return self._rounds_of_leaves.get(leaf, np.zeros(0, int))

    def axis_of(self, rounds: int | Ints) -> JointAxis:
        return JointAxis(self.rounds["middle"][rounds], self.rounds["direction"][rounds])

    def name_of(self, leaf: int) -> str:
        return known_as(self.assembly.leaves[leaf].listed)

    def _placed(self, table_of: Callable[[FittedSurfaces], np.ndarray], dtype: np.dtype) -> tuple[np.ndarray, Ints]:
        tables = [np.tile(table_of(self._surfaces[part]), len(leaves)) for part, leaves in self.copies]
        owners = [np.repeat(leaves, len(table_of(self._surfaces[part]))) for part, leaves in self.copies]
        rows, leaves = np.concatenate([np.zeros(0, dtype), *tables]), np.concatenate([np.zeros(0, int), *owners])
        turns = self.assembly.placements[leaves, :3, :3]
        rows["middle"] = np.einsum("nij,nj->ni", turns, rows["middle"]) + self.assembly.placements[leaves, :3, 3]
        rows["radius"] *= self.scales[leaves]
        if dtype is ROUND:
            rows["direction"] = unit(np.einsum("nij,nj->ni", turns, rows["direction"]))
            rows["length"] *= self.scales[leaves]
        return rows, leaves
