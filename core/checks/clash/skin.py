"""A skin is a part's surface, with copies that are drawn back a little, so that parts which only touch come apart."""

from enum import Enum, auto
from functools import cached_property

import numpy as np

from ...model.creases import ShadedSurface, area_vectors, components
from ...model.geometry import Bools, Floats, Ints, unit
from ...model.mesh import DEFAULT_TOLERANCE, Mesh, enclosed_mm3
from ...model.welding import Solid, diagonal_mm, joined, lone_sides, weld
from .shifts import least_shifts
from .thickness import depths_mm, thinnest_mm

CONTACT_MM = 1e-4  # a thinner overlap is resting contact

_ROUNDING = 1e-7  # of a float32 coordinate
_LOOSENESS = 2e-5  # of a part's size: how far the edges of a typical file stray from its faces
_SAG_MARGIN = 1.5  # a triangle's middle sags up to 4/3 as much as its sides
_MOST_SAG = 0.003  # of a part's size; a larger estimate comes from a wild normal, as at a cone's tip
_SOUNDINGS, _THIN_SOUNDINGS = 64, 4  # the triangles that sag most, and how many of them make a wall thin
MOST_ERROR = _MOST_SAG + 2 * _LOOSENESS


class SkinFit(Enum):
    """A fit says how far a surface is drawn back."""

    AS_MESHED = auto()
    PAST_CONTACT = auto()  # surfaces that cross then overlap by more than resting contact, as meshed
    PAST_MESHING = auto()  # surfaces that cross then overlap by more than meshing can explain


class PartSkin:
    """A shell is a connected piece of the surface. A closed one has an inside; an open one has only two sides."""

    def __init__(self, mesh: Mesh, has_true_normals: bool) -> None:
        self._mesh, self._has_true_normals = mesh, has_true_normals
        places = joined(mesh)
        self._kept = (places != np.roll(places, 1, axis=1)).all(axis=1)
        used, triangles = np.unique(places[self._kept], return_inverse=True)
        self.positions: Floats = mesh.positions[used].astype(float)
        self.triangles: Ints = triangles.reshape(-1, 3)
        self._rim = lone_sides(self.triangles)
        self._shells = components(len(used), self.triangles[:, :2].ravel(), self.triangles[:, 1:].ravel())
        has_rim = len(self._rim[0]) > 0 and not self._welded.is_closed
        self._is_open: Bools = np.isin(self._shells, self._shells[self._rim[0]]) & has_rim  # of each vertex

    @property
    def is_closed(self) -> bool:
        return not self._is_open.any()

    @cached_property
    def closed_triangles(self) -> Ints:
        return self.triangles[~self._is_open[self.triangles[:, 0]]]

    @cached_property
    def probes(self) -> Ints:
        """The probes are one vertex of each shell."""
        return np.unique(self._shells)

    @cached_property
    def solid(self) -> Solid:
        """The solid is made of the closed shells, facing outward."""
        solid = Solid(self.positions, self.closed_triangles, np.zeros(len(self.closed_triangles), int))
        solid = self._welded if self.is_closed and len(self._rim[0]) else solid
        return solid if self._signed_volume >= 0 else Solid(solid.positions, solid.triangles[:, ::-1], solid.slots)

    @cached_property
    def wall_mm(self) -> float:
        """The wall is the mean thickness, which is all of a plate's and a third of a cube's."""
        area = np.linalg.norm(area_vectors(self.positions, self.triangles), axis=1).sum() / 2
        return float(2 * abs(self._signed_volume) / area) if area else 0.0

    @cached_property
    def thinnest_mm(self) -> float:
        solid = self.solid
        return thinnest_mm(solid.positions[solid.triangles].astype(float)) if self.wall_mm and self.is_closed else 0.0

    @cached_property
    def sag_mm(self) -> float:
        """The mesh may be this far from the true surface, on either side."""
        return float(np.abs(self._sags).max(initial=0))

    @cached_property
    def outsets_mm(self) -> Floats:
        """The true part may stand out this far from each triangle. A sheet has no inside, so either side counts."""
        if not self._has_true_normals:  # in a mesh file, the mesh is the part
            return np.zeros(len(self.triangles))
        sags = -self._sags if self.is_closed else np.abs(self._sags)
        return sags.max(axis=1, initial=0) + self._floor_mm(SkinFit.PAST_MESHING)

    @cached_property
    def outset_mm(self) -> float:
        return float(self.outsets_mm.max(initial=0))

    @cached_property
    def is_thinner_than_facets(self) -> bool:
        """If a curved wall is thinner than its facets sag, the mesh lies beside the solid, not within it."""
        if not (self._has_true_normals and self.is_closed and self.sag_mm):
            return False
        sags, corners = np.abs(self._sags).max(axis=1), self.positions[self.triangles]
        chosen = np.argsort(-sags)[:_SOUNDINGS]
        depths = depths_mm(corners if self._signed_volume >= 0 else corners[:, ::-1], chosen)
        return bool((depths < sags[chosen]).sum() >= _THIN_SOUNDINGS)

    @cached_property
    def error_mm(self) -> float:
        return self.sag_mm + self._floor_mm(SkinFit.PAST_MESHING)

    def drawn_back(self, fit: SkinFit) -> list[Floats]:
        """Return the vertices, moved inward. Open shells may rest on either side, so they give two sets."""
        if fit == SkinFit.AS_MESHED:
            return [self.positions]
        behind = self.positions - self._shifts(fit, 1)
        if self.is_closed:
            return [behind]
        return [behind, np.where(self._is_open[:, None], self.positions - self._shifts(fit, -1), behind)]

    def _floor_mm(self, fit: SkinFit) -> float:
        contact_mm = 0.45 * CONTACT_MM + _ROUNDING * float(np.abs(self._mesh.box).max())
        return contact_mm + (_LOOSENESS * diagonal_mm(self._mesh) if fit == SkinFit.PAST_MESHING else 0)

    def _shifts(self, fit: SkinFit, side: int) -> Floats:
        """Only a hollow face needs more than the floor: the chords of a bulging one lie inside the part already."""
        depths = np.full(len(self.triangles), self._floor_mm(fit))
        if fit == SkinFit.PAST_MESHING:
            depths += np.maximum(side * self._sags, 0).max(axis=1)
        starts, ends, owners = (column[self._is_open[self._rim[0]]] for column in self._rim)
        facets = area_vectors(self.positions, self.triangles[owners])
        across = unit(np.cross(self.positions[ends] - self.positions[starts], facets))
        rim_depths = np.full(2 * len(starts), self.error_mm if fit == SkinFit.PAST_MESHING else self._floor_mm(fit))
        return least_shifts(
            len(self.positions),
            np.concatenate([self.triangles.ravel(), starts, ends]),
            np.vstack([side * self.normals.reshape(-1, 3), across, across]),
            np.concatenate([np.repeat(depths, 3), rim_depths]),
        )

    @cached_property
    def _welded(self) -> Solid:
        return weld(self._mesh, DEFAULT_TOLERANCE.chord)

    @cached_property
    def _signed_volume(self) -> float:
        return enclosed_mm3(self.positions - self._mesh.box.mean(axis=0), self.closed_triangles)

    @cached_property
    def normals(self) -> Floats:
        """The (t, 3, 3) normals face outward at each corner. A mesh file's own are for shading, and may be wrong."""
        if self._has_true_normals:
            normals = unit(self._mesh.normals)[self._mesh.triangles[self._kept]]
        else:
            normals = ShadedSurface(self.positions, self.triangles).smooth_normals()[1].reshape(-1, 3, 3)
        return -normals if self._signed_volume < 0 else normals

    @cached_property
    def _sags(self) -> Floats:
        """The (t, 6) sags say how far each side stands proud of the true surface, as judged from each of its ends."""
        corners = self.positions[self.triangles]
        rises = [np.einsum("tki,tki->tk", self.normals, np.roll(corners, by, axis=1) - corners) for by in (1, 2)]
        most_mm = _MOST_SAG * diagonal_mm(self._mesh)
        return np.clip(_SAG_MARGIN * np.hstack(rises) / 4, -most_mm, most_mm)
