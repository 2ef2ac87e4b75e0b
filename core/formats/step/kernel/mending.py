"""This module gets a right mesh of one part, meshing again what comes out wrong, and says what stays wrong."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ....model.geometry import Floats, Ints
from ....model.mesh import Mesh, Tolerance
from ...origins import origin_for
from ..parts import Flaws
from . import meshing
from .building import build_mesh
from .inspecting import Inspection
from .labels import Shape

_FINER = (2, 6)  # at each further try
_AREA_SHARE = 0.05
_NO_WIDTH = 1e-9  # of an outline's length


@dataclass(frozen=True, eq=False)
class _Attempt:
    inspection: Inspection
    flaws: Flaws
    suspects: list[int]  # the faces to mesh again

    @property
    def badness(self) -> tuple[int, float]:
        return len(self.flaws.unmeshed_areas) + len(self.flaws.misshapen), self.flaws.open_mm


def sound_mesh(shape: Shape, box: Floats, tolerance: Tolerance) -> tuple[Mesh, Flaws]:
    """Return a mesh without colours. `box` is the shape's rough one."""
    best = _Mesher(shape, box, tolerance).best_attempt()
    if not (is_turned := best.inspection.is_inside_out).any():
        return best.inspection.mesh, best.flaws
    return _turned(best.inspection.mesh, is_turned), replace(best.flaws, is_inside_out=True)


class _Mesher:
    def __init__(self, shape: Shape, box: Floats, tolerance: Tolerance) -> None:
        self._shape, self._faces, self._origin = shape, meshing.faces_of(shape), origin_for(box)
        self._chord, self._angle_rad = meshing.chord_mm(box, tolerance), tolerance.angle_rad
        self._stand_ins: dict[int, list[Shape]] = {}

    def best_attempt(self) -> _Attempt:
        if not all(map(meshing.is_meshed, self._faces)):
            meshing.triangulate(self._shape, self._chord, self._angle_rad)
        attempts = [self._attempt()]
        for fineness in _FINER:  # in place, so that the faces still meet side to side
            suspects = [self._faces[index] for index in attempts[-1].suspects]
            if not (suspects := list(filter(meshing.is_valid, suspects))):  # no fineness mends a broken face
                break
            meshing.refine(self._shape, suspects, self._chord, self._angle_rad, fineness)
            attempts.append(self._attempt())
            if attempts[-1].badness >= attempts[-2].badness:
                break
        if found := {index: right for index in attempts[-1].flaws.misshapen if (right := self._right_stand_ins(index))}:
            self._stand_ins |= found
            attempts.append(self._attempt())
        return min(attempts, key=lambda attempt: attempt.badness)

    def _attempt(self) -> _Attempt:
        for index, face in enumerate(self._faces):
            if index not in self._stand_ins and not meshing.is_meshed(face):
                self._stand_ins[index] = next(meshing.stand_ins(face, self._chord, self._angle_rad), [])
        mesh = build_mesh(self._shape, self._faces, self._stand_ins, self._origin, self._chord, self._angle_rad)
        inspection = Inspection(mesh, self._solid_of, self._chord)
        gaps_mm, areas = inspection.open_lengths, inspection.areas
        lost = [index for index, pieces in self._stand_ins.items() if not pieces]
        holes = tuple(area for index in lost if (area := self._hole(index, bool(gaps_mm.any()))) is not None)
        doubted = [*np.flatnonzero(inspection.is_folded | (gaps_mm > 0)).tolist(), *self._stand_ins]
        doubted = [index for index in set(doubted) - set(lost) if meshing.has_edges(self._faces[index])]
        misshapen = tuple(index for index in sorted(doubted) if not self._is_right(index, areas[index]))
        flaws = Flaws(holes, misshapen, 0.0 if holes else float(gaps_mm.sum()))
        suspects = misshapen or [index for index in doubted if flaws.open_mm and gaps_mm[index]]
        return _Attempt(inspection, flaws, [index for index in suspects if index not in self._stand_ins])

    def _hole(self, index: int, is_open: bool) -> float | None:
        """Return the area of a face that is missing, or None if it is a sliver narrower than the mesh's own error."""
        area, outline_mm = meshing.area_mm2(self._faces[index]), meshing.outline_mm(self._faces[index])
        if area > _NO_WIDTH * outline_mm**2:
            return area if area > self._chord * max(outline_mm / 2, self._chord) else None
        # A face that the kernel misread has no area either. Only the gap that it leaves tells the two apart.
        is_seen = is_open if self._solid_of[index] >= 0 else outline_mm > 8 * self._chord
        return 0.0 if is_seen or len(self._faces) == 1 else None

    def _is_right(self, index: int, area: float) -> bool:
        face = self._faces[index]
        exact, share = meshing.area_mm2(face), max(_AREA_SHARE, self._angle_rad**2 / 3)
        return abs(area - exact) <= share * exact + self._chord * meshing.outline_mm(face)

    def _right_stand_ins(self, index: int) -> list[Shape]:
        for pieces in meshing.stand_ins(self._faces[index], self._chord, self._angle_rad):
            if self._is_right(index, sum(map(meshing.meshed_area_mm2, pieces))):
                return pieces
        return []

    @cached_property
    def _solid_of(self) -> Ints:
        solid_of, numbers = np.full(len(self._faces), -1), meshing.shape_map(self._shape, meshing.FACE)
        solids = meshing.shape_map(self._shape, meshing.SOLID)
        for solid in range(solids.Extent()):
            own = meshing.shape_map(solids.FindKey(solid + 1), meshing.FACE)
            if own.Extent() == len(self._faces):
                return np.zeros(len(self._faces), int)
            solid_of[[numbers.FindIndex(own.FindKey(index + 1)) - 1 for index in range(own.Extent())]] = solid
        return solid_of


def _turned(mesh: Mesh, of_faces: np.ndarray) -> Mesh:
    triangles, normals = mesh.triangles.copy(), mesh.normals.copy()
    is_turned = np.repeat(of_faces, np.diff(mesh.face_starts))
    triangles[is_turned] = triangles[is_turned, ::-1]
    normals[np.unique(triangles[is_turned])] *= -1
    return replace(mesh, triangles=triangles, normals=normals)
