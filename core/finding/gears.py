"""This module finds the rings of teeth on each part, and which of them mesh."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..checks.clash.broad import overlapping
from ..frames.slicing import Plane, cut_mesh
from ..kinematics.joints import JointAxis, axes_across
from ..model.geometry import unit
from ..rigging.teeth import count_teeth, winding
from .lines import about, are_parallel, off_line, placed
from .surfaces import FittedSurfaces
from .survey import Survey

_TEETH = range(6, 301)
_FEWEST_TRIANGLES = 100
_MOST_CUTS = 4
_SAME_PITCH = 0.2
_AROUND = np.linspace(0, 2 * np.pi, 720, endpoint=False)[:, None]


@dataclass(frozen=True, eq=False, slots=True)
class FoundGear:
    leaf: int
    axis: JointAxis  # its origin is half way across the teeth
    teeth: int
    is_ring: bool
    radius_mm: float  # half way up the teeth
    depth_mm: float
    width_mm: float


@dataclass(frozen=True, eq=False, slots=True)
class GearPair:
    a: FoundGear
    b: FoundGear

    @property
    def leaves(self) -> tuple[int, int]:
        return self.a.leaf, self.b.leaf


def find_gears(survey: Survey) -> list[FoundGear]:
    gears = []
    for _, leaves in survey.copies:
        for gear in _gears_on(survey.surfaces(leaves[0])):
            for leaf in leaves.tolist():
                sizes = {key: getattr(gear, key) * survey.scales[leaf] for key in ("radius_mm", "depth_mm", "width_mm")}
                gears.append(
                    replace(gear, leaf=leaf, axis=placed(gear.axis, survey.assembly.placements[leaf]), **sizes)
                )
    return gears


def pair_up(gears: list[FoundGear]) -> list[GearPair]:
    reach = np.array([[one.radius_mm + one.depth_mm + one.width_mm] for one in gears]).reshape(-1, 1)
    middles = np.reshape([one.axis.origin for one in gears], (-1, 3))
    near = overlapping(np.stack([middles - reach, middles + reach], axis=1)).tolist()
    pairs = (GearPair(*sorted((gears[one], gears[other]), key=lambda gear: gear.teeth)) for one, other in near)
    return list({frozenset(pair.leaves): pair for pair in pairs if _are_in_mesh(pair.a, pair.b)}.values())


def _are_in_mesh(small: FoundGear, large: FoundGear) -> bool:
    pitches = small.radius_mm / small.teeth, large.radius_mm / large.teeth
    if small.leaf == large.leaf or small.is_ring or abs(pitches[0] / pitches[1] - 1) > _SAME_PITCH:
        return False
    depth = (small.depth_mm + large.depth_mm) / 2
    if are_parallel(small.axis.direction, large.axis.direction):
        apart = float(off_line(large.axis, small.axis.origin))
        wanted = large.radius_mm + (-1 if large.is_ring else 1) * small.radius_mm
        beside = abs((small.axis.origin - large.axis.origin) @ large.axis.direction)
        is_level = beside < 0.48 * (small.width_mm + large.width_mm)
        return bool(is_level and apart > depth and abs(apart - wanted) < 0.8 * depth)
    # Bevel gears: the two circles of teeth touch.
    x, y = axes_across(small.axis.direction)
    across, heights = about(
        large.axis, small.axis.origin + small.radius_mm * (np.cos(_AROUND) * x + np.sin(_AROUND) * y)
    )
    miss = np.hypot(np.abs(across) - large.radius_mm, heights).min()
    return not large.is_ring and bool(miss < depth / 2 + (small.width_mm + large.width_mm) / 4)


def _gears_on(surfaces: FittedSurfaces) -> Iterator[FoundGear]:
    """Cut the part where it has flanks, which are faces that look round its axis, and count along each outline."""
    mesh, tried = surfaces.mesh, []
    for axis in surfaces.axes if len(mesh.triangles) >= _FEWEST_TRIANGLES else ():
        if any(are_parallel(one.direction, axis.direction) and off_line(one, axis.origin) < 0.5 for one in tried):
            continue
        tried.append(axis)
        plane, found = Plane(axis.origin, *axes_across(axis.direction)), set()
        for low, high in _bands_of_flanks(surfaces, axis):
            to_plane = plane.from_world.copy()
            to_plane[2, 3] -= low + 0.47 * (high - low)
            for outline in (loop @ (1, 1j) for loop in cut_mesh(mesh, to_plane).loops):
                is_ring, radii = winding(outline) < 0, np.abs(outline)
                teeth = count_teeth(outline, is_ring) if winding(outline) else None
                if teeth in _TEETH and teeth and (teeth, is_ring) not in found:
                    found.add((teeth, is_ring))
                    tips = radii.min() if is_ring else radii.max()
                    depth = min(float(np.ptp(radii)), 6 * tips / teeth)  # a sector's outline goes down to its hub
                    middle = JointAxis(axis.origin + (low + high) / 2 * axis.direction, axis.direction)
                    yield FoundGear(
                        -1, middle, teeth, is_ring, tips + depth / (2 if is_ring else -2), depth, high - low
                    )


def _bands_of_flanks(surfaces: FittedSurfaces, axis: JointAxis) -> list[tuple[float, float]]:
    """Return stretches of the axis along which many flanks stand at the same height and radius."""
    mesh, faces = surfaces.mesh, surfaces.faces
    offsets = mesh.positions - axis.origin
    across, heights = about(axis, mesh.positions.astype(float))
    is_flank = np.abs(np.einsum("ni,ni->n", unit(np.cross(axis.direction, offsets)), mesh.normals)) > 0.6
    flanks = np.unique(faces.of_vertex[is_flank])
    if len(flanks) < _TEETH.start:  # all the teeth may be one face
        is_toothed = len(flanks) and len(np.unique((np.angle(across[is_flank]) * 6).astype(int))) > 4 * _TEETH.start
        return [(heights[is_flank].min(), heights[is_flank].max())] if is_toothed else []
    across, middles = about(axis, faces.centroids[flanks])
    cell = 0.02 * float(np.abs(across).max()) + 1e-6
    keys = np.round(np.abs(across) / cell) * 10_000 + np.round(middles / cell)
    _, kinds, counts = np.unique(keys, return_inverse=True, return_counts=True)
    bands: list[tuple[float, float]] = []
    for kind in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= _TEETH.start)]:
        own = about(axis, surfaces.points_of(flanks[kinds == kind][:1]))[1]
        low, high = float(own.min()), float(own.max())
        if not any(start <= (low + high) / 2 <= stop and high - low < 1.2 * (stop - start) for start, stop in bands):
            bands.append((low, high))
    return sorted(bands, key=lambda band: band[0] - band[1])[:_MOST_CUTS]
