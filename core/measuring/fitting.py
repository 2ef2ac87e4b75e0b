"""A fit tells a line, circle, plane, cylinder or sphere from the vertices that lie on it."""

import numpy as np

from ..formats.step.features import Feature
from ..model.creases import area_vectors
from ..model.geometry import Floats, Ints, unit

_SLACK = 2e-4  # of the piece's size
_ROUNDING = 4e-7  # of its distance from the origin, since meshes are float32
_FEWEST_ON_A_CIRCLE = 4  # any three points lie on one
_NOWHERE = np.zeros(3)


def fit(points: Floats, cells: Ints) -> Feature:
    """`cells` are segments or triangles. Where no simple shape fits, the kind is "other"."""
    corners = points[cells]
    slack_mm = _SLACK * float(np.linalg.norm(np.ptp(points, axis=0))) + _ROUNDING * float(np.abs(points).max())
    is_edge = cells.shape[1] == 2
    vectors = corners[:, 1] - corners[:, 0] if is_edge else area_vectors(points, cells) / 2
    sizes = np.linalg.norm(vectors, axis=1)
    size = float(sizes.sum())
    centroid = sizes @ corners.mean(axis=1) / size if size else points.mean(axis=0)
    offsets = points - centroid
    axes = _principal_axes(offsets)
    thickness = np.abs(offsets @ axes.T).max(axis=0)
    if is_edge and thickness[1] <= slack_mm:
        return Feature("line", centroid, axes[0], None, centroid, size)
    if not is_edge and thickness[2] <= slack_mm:
        return Feature("plane", centroid, axes[2] * (np.sign(vectors.sum(axis=0) @ axes[2]) or 1), None, centroid, size)
    if is_edge:
        if thickness[2] <= slack_mm and (found := _round(offsets, axes[:2], slack_mm)):
            arc_mm = float(2 * found[1] * np.arcsin(np.minimum(sizes / (2 * found[1]), 1)).sum())
            return Feature("circle", centroid + found[0], axes[2], found[1], centroid, arc_mm)
    else:
        for across in _ways_across(corners, vectors):
            if found := _round(offsets, across, slack_mm):
                return Feature("cylinder", centroid + found[0], np.cross(*across), found[1], centroid, size)
        # Any two circles about one axis lie on a sphere, so a cone would pass for one.
        if (found := _round(offsets, np.eye(3), slack_mm)) and not _is_cone(vectors):
            return Feature("sphere", centroid + found[0], _NOWHERE, found[1], centroid, size)
    return Feature("other", centroid, _NOWHERE, None, centroid, size)


def _principal_axes(vectors: Floats) -> Floats:
    """Return rows, from the way that the vectors run most to the way that they run least."""
    return np.linalg.eigh(vectors.T @ vectors)[1].T[::-1]


def _ways_across(corners: Floats, facets: Floats) -> list[Floats]:
    """A cylinder's axis is the way that no facet faces. Where facets are askew, a side along it gives it better."""
    axes = _principal_axes(facets)
    sides = unit((corners - np.roll(corners, 1, axis=1)).reshape(-1, 3))
    along = sides[np.abs(sides @ axes[2]).argmax()]
    return [_principal_axes(along[None])[1:], axes[:2]]


def _is_cone(facets: Floats) -> bool:
    """A cone's normals all make one angle with its axis, so they end in one plane."""
    normals = unit(facets[facets.any(axis=1)])
    normals = normals - normals.mean(axis=0)
    return bool(np.abs(normals @ _principal_axes(normals)[2]).max() < 0.01)


def _round(offsets: Floats, axes: Floats, slack_mm: float) -> tuple[Floats, float] | None:
    """Return the centre and radius of the circle (two axes) or sphere (three) that the points lie on, if any."""
    flat = offsets @ axes.T
    if len(np.unique((flat / (4 * slack_mm)).round(), axis=0)) < _FEWEST_ON_A_CIRCLE:
        return None
    centre = np.linalg.lstsq(np.column_stack([2 * flat, np.ones(len(flat))]), (flat**2).sum(axis=1))[0][:-1]
    radii = np.linalg.norm(flat - centre, axis=1)
    return (centre @ axes, float(radii.mean())) if np.ptp(radii) <= 2 * slack_mm else None
