"""A figure is a pick's shape and place in one frame: exact if its part's table has it, and else fitted to the mesh."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..formats.step.features import Feature
from ..frames.frame import Frame
from ..model.assembly import Assembly
from ..model.geometry import Floats, rotation, unit
from .fitting import fit
from .picks import Pick

_ROUND = ("circle", "ellipse", "cylinder", "cone", "torus", "sphere")


@dataclass(frozen=True, eq=False)
class Figure:
    pick: Pick
    points: Floats  # of `pick.vertices`, in the world
    feature: Feature  # in the world. Its kind may also be "point" or "part"
    is_exact: bool  # its kind, place and radius
    has_exact_size: bool  # a spline has an exact length, though only a fit can say that it is a circle

    @property
    def spot(self) -> Floats:
        """The spot is where the figure was pointed at. A point is its own spot."""
        return self.feature.origin if self.pick.is_point else self.pick.weights @ self.points

    @property
    def is_round(self) -> bool:
        return self.feature.kind in _ROUND

    @property
    def is_arc(self) -> bool:
        is_circle = self.feature.kind == "circle" and not self.pick.is_point
        return is_circle and self.feature.size < 0.999 * 2 * np.pi * (self.feature.radius or 0)

    @property
    def title(self) -> str:
        kind = self.pick.kind if self.pick.is_point or self.feature.kind == "other" else self.feature.kind
        return "Arc" if self.is_arc else kind.capitalize()


def figure_of(pick: Pick, assembly: Assembly, frame: Frame, row: Any = None) -> Figure:
    """`row` is the pick's in its part's table of faces or of edges, if that is known."""
    points, matrix = pick.points(assembly, frame), exact_matrix(assembly, frame, pick.leaf)
    spot = pick.weights @ points
    if pick.kind == "part":
        return Figure(pick, points, Feature("part", spot, np.zeros(3), None, spot, 0.0), False, False)
    # A face that came as bare triangles has a row, with nothing in it.
    known = Feature.placed(row, matrix, not pick.is_on_edge) if row is not None and matrix is not None else None
    known = known if known and known.size else None
    is_exact = known is not None and known.kind != "other"
    feature = known if known and is_exact else fit(points, pick.cells)
    if known and not is_exact:
        feature = replace(feature, size=known.size, centroid=known.centroid)
    if not pick.is_point:
        return Figure(pick, points, feature, is_exact, known is not None)
    if pick.kind == "vertex":  # the mesh has it from the B-rep, to seven figures
        at, is_exact = _end_of(feature, spot) if is_exact else spot, known is not None
    elif pick.kind == "point":
        at, is_exact = (
            _onto(feature, spot) if is_exact else spot,
            is_exact and feature.kind in ("plane", "cylinder", "sphere"),
        )
    else:
        at = feature.origin if pick.kind == "centre" else feature.centroid
    return Figure(pick, points, Feature("point", at, np.zeros(3), None, at, 0.0), is_exact, is_exact)


def exact_matrix(assembly: Assembly, frame: Frame, leaf: int) -> Floats | None:
    """Return what takes a leaf's B-rep to the world, or None if the leaf is bent or stretched out of that shape."""
    matrix = frame.delta[leaf] @ assembly.placements[leaf]
    squares = matrix[:3, :3].T @ matrix[:3, :3]
    is_similar = squares[0, 0] > 0 and np.allclose(squares / squares[0, 0], np.eye(3), rtol=0, atol=1e-8)
    return matrix if is_similar and leaf not in frame.shapes else None


def _end_of(edge: Feature, near: Floats) -> Floats:
    if edge.kind == "line":
        ends = edge.centroid + np.outer((-0.5, 0.5), edge.size * edge.direction)
    elif edge.kind == "circle" and edge.radius:
        middle, half_deg = edge.radius * unit(edge.centroid - edge.origin), np.degrees(edge.size / edge.radius) / 2
        ends = edge.origin + np.array([rotation(edge.direction, turn) @ middle for turn in (-half_deg, half_deg)])
    else:
        return near
    misses = np.linalg.norm(ends - near, axis=1)
    return ends[misses.argmin()] if misses.min() < 1e-3 * edge.size else near


def _onto(face: Feature, near: Floats) -> Floats:
    offset = near - face.origin
    along = (offset @ face.direction) * face.direction
    if face.kind == "plane":
        return near - along
    return (
        face.origin + along + (face.radius or 0) * unit(offset - along) if face.kind in ("cylinder", "sphere") else near
    )
