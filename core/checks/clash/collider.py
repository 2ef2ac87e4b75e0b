"""A collider tests two placed parts against each other, on their meshes."""

from functools import cached_property
from itertools import product

import numpy as np

from ...model.geometry import Bools, Floats, Ints, apply, unit
from ...model.mesh import DEFAULT_TOLERANCE, Mesh
from .skin import PartSkin, SkinFit
from .surface import CollisionSurface, moved_back


class Collider:
    """A collider stands for one distinct part.

    What a test needs is built when it is first needed. It is for one thread at a time.
    """

    def __init__(self, index: int, mesh: Mesh, has_true_normals: bool, stretch: Floats | None = None) -> None:
        self.index = index  # among the assembly's meshes
        self.stretch = np.eye(3) if stretch is None else stretch  # the scale or mirror that is built into `mesh`
        self.mesh, self._has_true_normals = mesh, has_true_normals
        self.radius_mm = float(np.linalg.norm(mesh.positions - mesh.box.mean(axis=0), axis=1).max(initial=0))
        self._surfaces: dict[SkinFit, list[CollisionSurface]] = {}

    @cached_property
    def skin(self) -> PartSkin:
        return PartSkin(self.mesh, self._has_true_normals)

    def stretched(self, stretch: Floats) -> "Collider":
        """FCL places a part only rigidly."""
        mesh = self.mesh
        triangles = mesh.triangles[:, ::-1] if np.linalg.det(stretch) < 0 else mesh.triangles
        positions, normals = mesh.positions @ stretch.T, unit(mesh.normals @ np.linalg.inv(stretch))
        stretched = Mesh(positions, normals, triangles, mesh.face_starts, mesh.face_slots)
        return Collider(self.index, stretched, self._has_true_normals, stretch)

    def prepare(self) -> None:
        """Build all that a live check may need."""
        self.surfaces(SkinFit.PAST_MESHING)
        self.surfaces(SkinFit.PAST_CONTACT)
        _ = self.skin.thinnest_mm, self.skin.is_thinner_than_facets

    def surfaces(self, fit: SkinFit) -> list[CollisionSurface]:
        if fit not in self._surfaces:
            skin = self.skin
            sides = skin.drawn_back(fit) if len(skin.triangles) else []
            self._surfaces[fit] = [
                CollisionSurface(side, skin.triangles, skin.closed_triangles, skin.probes) for side in sides
            ]
        return self._surfaces[fit]

    def overlaps(self, other: "Collider", relative: Floats, fit: SkinFit) -> bool:
        """`relative` is the rigid motion from the other's coordinates to ours."""
        sides = list(product(self.surfaces(fit), other.surfaces(fit)))
        return bool(sides) and all(ours.overlaps(theirs, relative) for ours, theirs in sides)

    def surely_overlaps(self, other: "Collider", relative: Floats) -> bool:
        """Say whether they overlap by more than meshing could explain.

        Near a knife edge a surface may be drawn back right out of its part, so a point must be shown to lie in both.
        """
        if not self.overlaps(other, relative, SkinFit.PAST_MESHING):
            return False
        if not (self.skin.is_closed and other.skin.is_closed):
            return self.overlaps(other, relative, SkinFit.PAST_CONTACT)
        (ours,), (theirs,) = self.surfaces(SkinFit.PAST_CONTACT), other.surfaces(SkinFit.PAST_CONTACT)
        (our_core,), (their_core,) = self.surfaces(SkinFit.PAST_MESHING), other.surfaces(SkinFit.PAST_MESHING)
        has_common_point = any(
            ours.interior.holds_any(point) and theirs.interior.holds_any(moved_back(relative, point))
            for points in our_core.common_points(their_core, relative)
            for point in points[:, None]
        )
        is_thin = has_common_point and (self.skin.is_thinner_than_facets or other.skin.is_thinner_than_facets)
        return self._cuts_through(other, relative) if is_thin else has_common_point

    def crossings(self, other: "Collider", relative: Floats, fit: SkinFit) -> Ints:
        """Return (k, 2): a triangle of our skin, and one of the other's that crosses it."""
        sides = product(self.surfaces(fit), other.surfaces(fit))
        return np.vstack([np.zeros((0, 2), int), *(ours.crossings(theirs, relative) for ours, theirs in sides)])

    def distance_mm(self, other: "Collider", relative: Floats, fit: SkinFit) -> float:
        """Return the distance between the surfaces, which is 0 if they cross."""
        sides = product(self.surfaces(fit), other.surfaces(fit))
        return next((ours.distance_mm(theirs, relative) for ours, theirs in sides), np.inf)

    def _cuts_through(self, other: "Collider", relative: Floats) -> bool:
        """The facets of a thin wall may cross those of a neighbour that it never meets. But they do so at a slant."""
        crossing = self.crossings(other, relative, SkinFit.PAST_CONTACT)
        ours = self.skin.positions[self.skin.triangles[crossing[:, 0]]]
        theirs = apply(relative, other.skin.positions[other.skin.triangles[crossing[:, 1]]])
        error_mm, is_cut = self.skin.error_mm + other.skin.error_mm, np.ones(len(crossing), bool)
        for skin, wall, cutter in ((self.skin, ours, theirs), (other.skin, theirs, ours)):
            if skin.is_thinner_than_facets:
                is_cut &= _pierces(cutter, wall, error_mm)
        return bool(is_cut.any()) or not len(crossing)


def _pierces(cutters: Floats, walls: Floats, by_mm: float) -> Bools:
    """Flag each of (k, 3, 3) triangles that meets its wall steeply, and stands out by so much on both sides."""
    ours, theirs = (unit(np.cross(one[:, 1] - one[:, 0], one[:, 2] - one[:, 0])) for one in (cutters, walls))
    heights = np.einsum("kci,ki->kc", cutters - walls[:, :1], theirs)
    is_steep = np.abs((ours * theirs).sum(axis=1)) < np.cos(2 * DEFAULT_TOLERANCE.angle_rad)
    return is_steep & (heights.max(axis=1) > by_mm) & (heights.min(axis=1) < -by_mm)
