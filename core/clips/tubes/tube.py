"""A tube is one leaf's mesh, measured once against its rest path, and laid along another path in each frame."""

from dataclasses import replace

import numpy as np

from ...model.geometry import Floats, Ints, apply, unit
from ...model.mesh import Mesh
from .paths import Paths
from .projection import project
from .refinement import refine
from .spec import TubeFault, TubeSpec
from .vectors import dot, norm

_LEAST_ROOM = 1e-6  # the rounding of a float32 mesh
_TIGHTEST = 0.95  # how far towards the centre of a bend the surface may go
_WIDEST_STATION_MM = 0.25


class Tube:
    """Vertices that lie close together along the path share one frame, their station's.

    Each goes on straight from its station, which errs as much as a facet as long as the station is wide.
    """

    def __init__(self, mesh: Mesh, placement: Floats, spec: TubeSpec) -> None:
        self.rest_key = spec.rest_key
        path = Paths([spec.rest], "rest")
        self.length_mm = float(path.lengths_mm[0])
        mesh = _placed(mesh, placement)
        if spec.max_segment_mm < self.length_mm:
            mesh = refine(mesh, project(path, mesh.positions.T).fractions * (self.length_mm / spec.max_segment_mm))
        fractions, axes, offsets, room = project(path, np.ascontiguousarray(mesh.positions.T))
        if room.min() <= _LEAST_ROOM:
            cause = f"it reaches the centre of the bend {fractions[room.argmin()] * self.length_mm:.4g} mm along rest"
            raise TubeFault(cause, "Make rest the centreline of the part as it is in the STEP file.")
        normals = np.einsum("kin,ni->kn", axes, mesh.normals)
        normals[2] *= room

        order = np.argsort(fractions, kind="stable")
        self.rest = _reordered(mesh, order)
        fractions = fractions[order]
        self._offsets = offsets.take(order, axis=1).astype(np.float32)
        self._normals = normals.take(order, axis=1).astype(np.float32)
        s = fractions * self.length_mm
        self.coordinates = np.column_stack([s, *self._offsets[:2]]).astype(np.float32)

        radius_mm = norm(offsets[:2]).max()
        width_mm = max(1e-3, min(_WIDEST_STATION_MM, spec.max_segment_mm / 4, radius_mm / 2))
        # What sticks out past an end has a station of its own, or its length would magnify the error.
        places = np.round(s / width_mm) + (fractions == 1) - (fractions == 0)
        _, firsts, self._counts = np.unique(places, return_index=True, return_counts=True)
        self.stations = (fractions[firsts] + fractions[firsts + self._counts - 1]) / 2  # fractions of the length
        self._past_station = (fractions - np.repeat(self.stations, self._counts)).astype(np.float32)

    def bend(self, frames: Floats, length_mm: float) -> tuple[Floats, Floats]:
        """Return (v, 3) positions and normals. `frames` is the stacked `Frames` at the stations, in float32."""
        rows = np.repeat(frames, self._counts, axis=1)
        centres, axes, curvatures = rows[:3], rows[3:12].reshape(3, 3, -1), rows[12:]
        past_mm = self._past_station * length_mm
        offsets, room = _pinched(self._offsets, curvatures)
        offsets[2] += past_mm * room
        normals = self._normals.copy()
        normals[2] /= room * (length_mm / self.length_mm)
        normals[2] -= past_mm * dot(curvatures, normals[:2])
        normals /= np.maximum(norm(normals), 1e-30)
        return _interleaved(_combined(axes, offsets) + centres), _interleaved(_combined(axes, normals))


def carry(spec: TubeSpec, points: Floats) -> Floats:
    """Return where (k, 3) points as written now are. Each gets a frame of its own, so this is exact and slow."""
    projection = project(Paths([spec.rest], "rest"), np.asarray(points, float).T)
    frames = Paths([spec.path], "path", spec.twist_deg).frames(0, projection.fractions)
    offsets, _ = _pinched(projection.offsets, frames.curvatures)
    return (_combined(np.array([frames.normals, frames.binormals, frames.tangents]), offsets) + frames.centres).T


def _pinched(offsets: Floats, curvatures: Floats) -> tuple[Floats, Floats]:
    """Return a copy of the offsets that stays short of the centre of the bend, and the room that each has left."""
    inward = dot(curvatures, offsets[:2])
    offsets = offsets.copy()
    if inward.max(initial=0) > _TIGHTEST:
        offsets[:2] *= _TIGHTEST / np.maximum(inward, _TIGHTEST)
        inward = np.minimum(inward, _TIGHTEST)
    return offsets, 1 - inward


def _combined(axes: Floats, amounts: Floats) -> Floats:
    return np.einsum("kin,kn->in", axes, amounts)


def _interleaved(vectors: Floats) -> Floats:
    """Return (n, 3) in C order. Column by column is several times faster than copying the transpose."""
    rows = np.empty(vectors.shape[::-1], vectors.dtype)
    rows[:, 0], rows[:, 1], rows[:, 2] = vectors
    return rows


def _placed(mesh: Mesh, placement: Floats) -> Mesh:
    linear = placement[:3, :3]
    return replace(
        mesh,
        positions=apply(placement, mesh.positions),
        normals=unit(mesh.normals @ np.linalg.pinv(linear)),
        triangles=mesh.triangles[:, ::-1] if np.linalg.det(linear) < 0 else mesh.triangles,
    )


def _reordered(mesh: Mesh, order: Ints) -> Mesh:
    new_index = np.empty(len(order), np.int32)
    new_index[order] = np.arange(len(order))
    return replace(
        mesh,
        positions=mesh.positions[order].astype(np.float32),
        normals=mesh.normals[order].astype(np.float32),
        triangles=new_index[np.ascontiguousarray(mesh.triangles)],
        edges=new_index[mesh.edges],
        curves=new_index[mesh.curves],
    )
