"""Centre lines go where a draughtsman puts them: along bores and shafts, across circles, and through a balanced cut."""

from collections.abc import Iterator, Mapping
from functools import reduce

import numpy as np

from ....core.frames.frame import Frame
from ....core.frames.posed import drawn_mesh, world_matrices
from ....core.frames.slicing import Cut, Plane, box_of
from ....core.model.assembly import Assembly
from ....core.model.geometry import Floats, apply, groups, unit
from ....core.model.mesh import Mesh

_OVERHANG = 0.02  # of the cut's size: how far a line runs past what it marks
_SAME = 0.002  # of the cut's size: lines closer than this are one line
_LEAST_RADIUS = 0.006  # of the cut's size; a smaller feature would vanish under its lines
_LEAST_CIRCLE_POINTS = 10
_ROUNDNESS = 0.04  # how far a circle's radius may vary, as a share of it


def find_centre_lines(assembly: Assembly, frame: Frame, plane: Plane, cuts: Mapping[int, Cut]) -> Floats:
    """Return (k, 2, 2) segments in the plane's axes."""
    if not cuts:
        return np.zeros((0, 2, 2))
    box = box_of(cuts.values())
    size_mm = float(np.ptp(box, axis=0).max())
    least_mm, matrices = _LEAST_RADIUS * size_mm, plane.from_world @ world_matrices(assembly, frame)
    lines = list(_balance_lines([line for cut in cuts.values() for line in cut.outlines], box, _SAME * size_mm))
    for leaf, cut in cuts.items():
        lines += _axes_in_plane(drawn_mesh(assembly, frame, leaf), matrices[leaf], least_mm)
        lines += (line for loop in cut.loops for line in _cross_if_round(loop, least_mm))
    return _joined(np.reshape(lines, (-1, 2, 2)), size_mm)


def _balance_lines(outlines: list[Floats], box: Floats, within_mm: float) -> Iterator[Floats]:
    """Yield each middle line of the box on which the outlines would balance."""
    starts, ends = np.vstack([line[:-1] for line in outlines]), np.vstack([line[1:] for line in outlines])
    centroid = np.average((starts + ends) / 2, axis=0, weights=np.linalg.norm(ends - starts, axis=1))
    middle = box.mean(axis=0)
    for axis in np.flatnonzero((np.abs(centroid - middle) < within_mm) & (box[1] - box[0] > within_mm)):
        yield np.where(np.arange(2) == axis, middle, box)


def _cross_if_round(loop: Floats, least_mm: float) -> Iterator[Floats]:
    if len(loop) < _LEAST_CIRCLE_POINTS:
        return
    near = loop - loop[0]
    centre = np.linalg.lstsq(np.column_stack([2 * near, np.ones(len(near))]), (near**2).sum(axis=1))[0][:2]
    # The middles of the sides tell a circle from a rectangle with small round corners.
    radii = np.linalg.norm(np.vstack([near, (near + np.roll(near, 1, axis=0)) / 2]) - centre, axis=1)
    if np.ptp(radii) < _ROUNDNESS * radii.mean() and radii.max() > least_mm:
        yield from (loop[0] + centre + np.array([-arm, arm]) for arm in radii.max() * np.eye(2))


def _axes_in_plane(mesh: Mesh, to_plane: Floats, least_mm: float) -> Iterator[Floats]:
    """Yield the axis of each turned face that the plane halves.

    Every normal of a turned face passes through its axis, so those of such a face all meet the plane in one line.
    """
    faces = np.zeros(len(mesh.positions), int)
    faces[mesh.triangles] = np.repeat(np.arange(len(mesh.face_slots)), np.diff(mesh.face_starts))[:, None]
    points, normals = apply(to_plane, mesh.positions), unit(mesh.normals @ to_plane[:3, :3].T)
    rising = np.abs(normals[:, 2])
    heights = points[:, 2]
    # A face qualifies if it reaches the plane, stands upright on it, and arches well away from it.
    needs = heights < least_mm / 10, heights > -least_mm / 10, rising < 0.3, (rising > 0.6) & (abs(heights) > least_mm)
    chosen = np.flatnonzero(np.isin(faces, reduce(np.intersect1d, (faces[need] for need in needs))))
    for _, members in groups(faces[chosen]):
        own = chosen[members]
        steep = own[rising[own] > 0.3]
        hits = points[steep, :2] - normals[steep, :2] * (heights[steep] / normals[steep, 2])[:, None]
        middle, radius = hits.mean(axis=0), np.abs(heights[own]).max()
        along, across = np.linalg.eigh(np.cov(hits.T, bias=True))[1].T[::-1]
        is_line = np.ptp(hits @ across) < _ROUNDNESS * radius < np.ptp(hits @ along)
        if is_line and len(steep) > 4:  # the corners of a small patch fall in line by chance
            reach = (points[own, :2] - middle) @ along
            yield middle + np.outer([reach.min(), reach.max()], along)


def _joined(lines: Floats, size_mm: float) -> Floats:
    """Lengthen the lines by the overhang, and make one of those that then run into each other."""
    joined = []
    lines = lines[np.argsort(-np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1), kind="stable")]
    while len(lines):
        origin, along = lines[0, 0], unit(lines[0, 1] - lines[0, 0])
        is_in_line = np.abs((lines - origin) @ [-along[1], along[0]]).max(axis=1) < _SAME * size_mm
        spans = np.sort((lines[is_in_line] - origin) @ along, axis=1) + _OVERHANG * size_mm * np.array([-1, 1])
        starts, ends = np.sort(spans, axis=0).T
        is_gap = starts[1:] > ends[:-1]
        runs = np.column_stack([starts[np.append(True, is_gap)], ends[np.append(is_gap, True)]])
        joined += list(origin + runs[:, :, None] * along)
        lines = lines[~is_in_line]
    return np.reshape(joined, (-1, 2, 2))
