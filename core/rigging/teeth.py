"""The teeth of two wheels are counted on sections through their meshes, so that a user need not."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..frames.slicing import Plane, cut_mesh
from ..kinematics.joints import axes_across
from ..model.geometry import Floats, apply
from ..resolving.carriers import Carriers, Wheel, are_parallel
from ..resolving.meshing import teeth_near

_LEVELS = (0.5, 0.27, 0.73)  # across the width at which the wheels meet
_DEPTHS = (0.4, 0.1, 0.03)  # from the tips to the far side of the outline; a sector's goes down to its hub
_FEWEST_TEETH = 5
_EVEN = 0.05  # of the pitch
_SHALLOWEST = 1.5  # depth × teeth / radius, which is 4.5 for standard teeth and 0.8 for a hexagon


class ToothCount(NamedTuple):
    number: int | None  # None where none are modelled
    is_ring: bool


def teeth_of(wheel: Wheel, other: Wheel, carriers: Carriers) -> ToothCount:
    """Look at `wheel` where it meets `other`. It is a ring if the other's axis is in its bore."""
    plane, is_ring = Plane(wheel.axis.origin, *axes_across(wheel.axis.direction)), False
    x, y, _ = apply(plane.from_world, other.axis.origin)
    for outlines in _sections(wheel, other, plane, carriers):
        bores = [one for one in outlines if winding(one) < 0 and winding(one - complex(x, y)) < 0]
        is_bored = bool(bores and are_parallel(wheel.axis, other.axis))
        is_ring |= is_bored
        outline = bores[0] if is_bored else max(outlines, key=lambda one: np.abs(one).max())
        if count := count_teeth(outline, is_bored):
            return ToothCount(count, is_bored)
    return ToothCount(None, is_ring)


def _sections(wheel: Wheel, other: Wheel, plane: Plane, carriers: Carriers) -> Iterator[list[np.ndarray]]:
    """Yield the wheel's outlines at a few heights, as complex numbers about its axis."""
    assembly = carriers.graph.assembly
    near = [apply(plane.from_world, teeth_near(*pair, carriers))[:, 2] for pair in ((wheel, other), (other, wheel))]
    # A wide pinion has no vertex near a narrow wheel, whose own then say where they meet.
    heights = min((one for one in near if len(one) and np.ptp(one)), key=np.ptp, default=None)
    if heights is None:
        return
    heights = near[0] if len(near[0]) and not are_parallel(wheel.axis, other.axis) else heights
    for level in _LEVELS:
        to_plane = plane.from_world @ carriers.placed(wheel.part)
        to_plane[2, 3] -= heights.min() + level * np.ptp(heights)
        cuts = [
            cut_mesh(assembly.meshes[assembly.mesh_of[leaf]], to_plane @ assembly.placements[leaf])
            for leaf in carriers.leaves(wheel)
        ]
        if outlines := [loop @ (1, 1j) for cut in cuts for loop in cut.loops]:
            yield outlines


def winding(outline: np.ndarray) -> int:
    return round(np.angle(np.roll(outline, -1) * outline.conj()).sum() / (2 * np.pi))


def count_teeth(outline: np.ndarray, is_bore: bool) -> int | None:
    """Return how many teeth would fill a turn, from the angles at which the outline rises through a circle."""
    radii: Floats = np.abs(outline)
    tips, far = (radii.min(), radii.max()) if is_bore else (radii.max(), radii.min())
    following, next_radii = np.roll(outline, -1), np.roll(radii, -1)
    for depth in _DEPTHS:
        level = tips + depth * (far - tips)
        rises = (radii < level) & (next_radii >= level)
        if rises.sum() < _FEWEST_TEETH:
            continue
        shares = (level - radii[rises]) / (next_radii - radii)[rises]
        angles = np.sort(np.angle(outline[rises] + shares * (following - outline)[rises]))
        pitches = np.diff(angles, append=angles[0] + 2 * np.pi)
        even = pitches[np.abs(pitches - np.median(pitches)) < _EVEN * np.median(pitches)]
        if len(even) >= 0.75 * len(pitches):
            count = round(2 * np.pi / even.mean())
            return count if abs(far - tips) * count > _SHALLOWEST * tips else None
    return None
