"""Facings are flat faces of two parts that lie against each other. They stop some motions, and guide others."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.progress import Progress
from ..checks.clash.broad import overlapping
from ..kinematics.joints import JointAxis, axes_across
from ..model.geometry import Floats, Ints, apply, moved_boxes, unit
from .lines import PARALLEL
from .survey import Survey

_WIDEST_GAP_MM, _DEEPEST_MM = 0.55, 0.3
_LEAST_MM2 = 0.3
_GRID = (np.indices((10, 10)).reshape(2, -1).T + np.array([0.47, 0.53])) / 10
_TRIAL_RAD = 0.14
_PLAY_MM = 0.1


class Facing(NamedTuple):
    leaves: tuple[int, int]
    faces: tuple[int, int]
    normal: Floats  # from the first to the second
    points: Floats  # (k, 3) at which they lie against each other
    area_mm2: float
    gap_mm: float

    def reversed(self) -> "Facing":
        return self._replace(leaves=self.leaves[::-1], faces=self.faces[::-1], normal=-self.normal)


def stops_turn(facings: list[Facing], axis: JointAxis) -> bool:
    """Say whether a small turn would be stopped both ways. All the facings lead from the same side to the other."""
    forward = backward = False
    for one in facings:
        if abs(one.normal @ axis.direction) < 0.99:
            closing_mm = (one.points - axis.origin) @ np.cross(one.normal, axis.direction) * _TRIAL_RAD
            forward |= bool(closing_mm.max() > one.gap_mm + _PLAY_MM)
            backward |= bool(-closing_mm.min() > one.gap_mm + _PLAY_MM)
    return forward and backward


def ways_stopped(facings: list[Facing], direction: Floats) -> int:
    """Count the ways along a direction, of the two, in which a flat is in the way."""
    along = np.array([one.normal @ direction for one in facings])
    return int((along > 0.1).any()) + int((along < -0.1).any())


def find_facings(survey: Survey, progress: Progress) -> list[Facing]:
    """The same two faces in the same place relative to each other are compared once."""
    assembly, found = survey.assembly, []
    known: dict[tuple[int, int, bytes], list[Facing]] = {}
    boxes = assembly.boxes[survey.leaves] + np.array([[-1], [1]]) * _WIDEST_GAP_MM / 2
    pairs = survey.leaves[overlapping(boxes)]
    relative = np.linalg.inv(assembly.placements[pairs[:, 0]]) @ assembly.placements[pairs[:, 1]]
    for done, ((one, other), to_one) in enumerate(zip(pairs.tolist(), relative, strict=True)):
        if done % 200 == 0:
            progress.report("Finding where parts meet", done, len(pairs))
        key = (int(assembly.mesh_of[one]), int(assembly.mesh_of[other]), (to_one.round(4) + 0.0).tobytes())
        if key not in known:
            known[key] = list(_between(survey, one, other, to_one))
        placement = assembly.placements[one]
        for own in known[key]:
            normal, points = unit(placement[:3, :3] @ own.normal), apply(placement, own.points)
            found.append(own._replace(leaves=(one, other), normal=normal, points=points))
    return found


def _between(survey: Survey, one: int, other: int, to_one: Floats) -> Iterator[Facing]:
    """Yield them in the first's coordinates."""
    ours, theirs = survey.surfaces(one), survey.surfaces(other)
    if not (len(ours.flats) and len(theirs.flats)):
        return
    our_boxes = ours.face_boxes[ours.flats]
    their_boxes = moved_boxes(np.broadcast_to(to_one, (len(theirs.flats), 4, 4)), theirs.face_boxes[theirs.flats])
    near_ours = _meeting(our_boxes, moved_boxes(to_one[None], theirs.mesh.box[None]))
    near_theirs = _meeting(their_boxes, ours.mesh.box[None])
    our_faces, their_faces = ours.flats[near_ours], theirs.flats[near_theirs]
    normals = ours.faces.directions[our_faces]
    rows, columns = np.nonzero(normals @ unit(theirs.faces.directions[their_faces] @ to_one[:3, :3].T).T < -PARALLEL)
    near = _meeting(our_boxes[near_ours[rows]], their_boxes[near_theirs[columns]])
    for our_face, their_face in zip(our_faces[rows[near]].tolist(), their_faces[columns[near]].tolist(), strict=True):
        normal, origin = ours.faces.directions[our_face], ours.faces.centroids[our_face]
        corners = apply(to_one, theirs.triangles_of(their_face)) - origin
        heights = corners @ normal
        if heights.min() > _WIDEST_GAP_MM or heights.max() < -_DEEPEST_MM:
            continue
        own_corners = ours.triangles_of(our_face) - origin
        across = _axes_along_edges(min(own_corners, corners, key=len), normal)
        points, area = _shared(own_corners @ across.T, corners @ across.T)
        if area > _LEAST_MM2:
            gap = float(max(heights.min(), 0))
            yield Facing((one, other), (our_face, their_face), normal, origin + points @ across, area, gap)


def _meeting(boxes: Floats, others: Floats) -> Ints:
    is_apart = (boxes[:, 0] > others[:, 1] + _WIDEST_GAP_MM) | (others[:, 0] > boxes[:, 1] + _WIDEST_GAP_MM)
    return np.flatnonzero(~is_apart.any(axis=1))


def _axes_along_edges(triangles: Floats, normal: Floats) -> Floats:
    """Return (2, 3) axes of a plane, in which a long thin face has a thin box."""
    sides = triangles[0] - triangles[0, [1, 2, 0]]
    side = sides[np.argsort((sides**2).sum(axis=1))[1]]
    side = side - (side @ normal) * normal
    if (length := np.linalg.norm(side)) < 1e-9:
        return np.array(axes_across(normal))
    return np.array([side, np.cross(normal, side)]) / length


def _shared(ours: Floats, theirs: Floats) -> tuple[Floats, float]:
    """Return points that lie in both of two sets of (t, 3, 2) triangles, and the area that they stand for."""
    low = np.maximum(ours.min(axis=(0, 1)), theirs.min(axis=(0, 1)))
    span = np.minimum(ours.max(axis=(0, 1)), theirs.max(axis=(0, 1))) - low
    if span.min() < 0.05:
        return _GRID[:0], 0.0
    points = low + _GRID * span
    for triangles in sorted((ours, theirs), key=len):
        triangles = triangles[((triangles.min(axis=1) < low + span) & (triangles.max(axis=1) > low)).all(axis=1)]
        sides = np.roll(triangles, -1, axis=1) - triangles
        outward = sides[..., ::-1] * (1, -1)
        beside = outward @ points.T - (outward * triangles).sum(axis=2, keepdims=True)
        points = points[((beside > 0).all(axis=1) | (beside < 0).all(axis=1)).any(axis=0)]
    return points, float(span.prod()) * len(points) / len(_GRID)
