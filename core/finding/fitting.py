"""A fit tells what each face of a mesh is, from its points and its true normals.

The kernel's own description would need a worker, and would miss the cylinders that exporters write as splines.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..model.creases import area_vectors
from ..model.geometry import Floats, Ints, unit
from ..model.mesh import Mesh

_FLAT = 1e-6  # the variance of the normals
_TRUE = 0.01  # how far a face may stray from its fit, as a share of its size
_DRAFT = 0.15  # the sine of the steepest cone that still serves as a pin or a hole
_PITCHES = (0.004, 0.12)  # a thread's advance in a radian, over its radius


class Form(IntEnum):
    OTHER = 0
    PLANE = 1
    CYLINDER = 2
    SPHERE = 3
    THREAD = 4


class Faces(NamedTuple):
    """Each array has a row for each face, but for the last two."""

    forms: Ints
    areas: Floats
    centroids: Floats
    origins: Floats  # a point of the axis, or a sphere's centre
    directions: Floats  # the axis, or a plane's outward normal
    radii: Floats  # negative where the face is hollow
    of_triangle: Ints
    of_vertex: Ints


def fit_faces(mesh: Mesh) -> Faces:
    count = len(mesh.face_starts) - 1
    of_triangle, of_vertex = np.repeat(np.arange(count), np.diff(mesh.face_starts)), np.zeros(len(mesh.positions), int)
    of_vertex[mesh.triangles] = of_triangle[:, None]
    points, normals = mesh.positions.astype(float), unit(mesh.normals)
    thirds = np.repeat(np.linalg.norm(area_vectors(points, mesh.triangles), axis=1) / 6, 3)
    weights = np.bincount(mesh.triangles.ravel(), thirds, len(points))
    areas = np.bincount(of_vertex, weights, count).astype(float)
    weights = weights / np.maximum(areas, 1e-30)[of_vertex]

    def mean(values: Floats) -> Floats:
        columns = values.reshape(len(points), -1).T * weights
        return np.array([np.bincount(of_vertex, one, count) for one in columns], float).T.reshape(
            count, *values.shape[1:]
        )

    centroids, mean_normals = mean(points), mean(normals)
    points, turns = points - centroids[of_vertex], normals - mean_normals[of_vertex]
    sizes = np.sqrt(mean(_dot(points, points))).clip(min=1e-9)
    spreads, ways = np.linalg.eigh(mean(turns[:, :, None] * turns[:, None]))

    # On a sphere p = c + r n, and on a cylinder too when it is seen along its axis.
    radii = mean(_dot(points, turns)) / spreads.sum(axis=1).clip(min=_FLAT)
    strays = points - radii[of_vertex, None] * turns
    is_sphere = (np.sqrt(mean(_dot(strays, strays))) < _TRUE * sizes) & (spreads[:, 0] > _FLAT)
    is_sphere &= spreads[:, 1] > 10 * _FLAT
    origins = -radii[:, None] * mean_normals

    axes, on_axes, pitches, misses = _screw_axes(points / sizes[of_vertex, None], normals, mean)
    is_extruded = np.abs(_dot(mean_normals, ways[:, :, 0])) + np.sqrt(np.abs(spreads[:, 0])) < _TRUE / 5
    is_sphere &= ~is_extruded
    axes[is_extruded] = ways[is_extruded, :, 0]
    on_axes = np.where(is_extruded[:, None], origins, on_axes * sizes[:, None])
    outward = points - on_axes[of_vertex]
    outward -= _dot(outward, axes[of_vertex])[:, None] * axes[of_vertex]
    distances = np.linalg.norm(outward, axis=1)
    reach, facing = mean(distances).clip(min=1e-9), mean(_dot(unit(outward), normals))
    wobble = np.sqrt(mean((distances - reach[of_vertex]) ** 2)) / reach
    is_cylinder = np.where(is_extruded, wobble < _TRUE / 3, misses < _TRUE / 3) & (facing**2 > 1 - _DRAFT**2)
    advance = np.abs(pitches) * sizes / reach
    is_thread = ~is_extruded & (misses < 3 * _TRUE) & (_PITCHES[0] < advance) & (advance < _PITCHES[1])
    is_thread &= (np.abs(facing) > 0.2) & (wobble < 0.2)

    is_plane = spreads.sum(axis=1) < _FLAT
    tests = [areas == 0, is_plane, is_sphere, is_cylinder, is_thread]
    forms = np.select(tests, [Form.OTHER, Form.PLANE, Form.SPHERE, Form.CYLINDER, Form.THREAD], Form.OTHER)
    return Faces(
        forms,
        areas,
        centroids,
        centroids + np.where(is_sphere[:, None], origins, on_axes),
        np.where(is_plane[:, None], unit(mean_normals), axes),
        np.where(is_sphere, radii, reach * np.sign(facing)),
        of_triangle,
        of_vertex,
    )


def _screw_axes(
    points: Floats, normals: Floats, mean: Callable[[Floats], Floats]
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the direction, a point, the pitch and the miss of the screw motion that slides each face along itself.

    Its velocity d × p + m is across every normal, so it makes the mean of (d · (p × n) + m · n)² least.
    """
    moments = np.cross(points, normals)
    mixed = mean(normals[:, :, None] * moments[:, None])
    to_shift = -np.linalg.pinv(mean(normals[:, :, None] * normals[:, None]), 1e-7, hermitian=True) @ mixed
    squares, ways = np.linalg.eigh(mean(moments[:, :, None] * moments[:, None]) + mixed.transpose(0, 2, 1) @ to_shift)
    axes = ways[:, :, 0].copy()
    shifts = np.einsum("fij,fj->fi", to_shift, axes)
    # A narrow strip fits many motions about as well, and so has no axis of its own.
    misses = np.where(squares[:, 1] > 30 * np.abs(squares[:, 0]) + 1e-8, np.sqrt(np.abs(squares[:, 0])), np.inf)
    return axes, np.cross(axes, shifts), _dot(axes, shifts), misses


def _dot(one: Floats, other: Floats) -> Floats:
    return np.einsum("ni,ni->n", one, other)
