"""A robot has a mesh for each colour of each distinct part, and that part's convex hull, all in metres."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from manifold3d import Manifold

from ....base.progress import Progress
from ....core.mass.inertia import M_PER_MM
from ....core.model.creases import area_vectors
from ....core.model.geometry import Floats, Ints, groups, unit
from ....core.model.mesh import Mesh
from ....sidecar import Material
from ...meshes.resolving import ResolvedRequest, export_colors, has_faces
from ...meshes.stl import stl_in_metres
from .folder import MeshFiles
from .links import Link, Robot
from .naming import Names

_MOST_TRIANGLES = 200_000  # in an STL that MuJoCo reads
_LEAST_AREA_MM2 = 1e-6
_LEAST_VOLUME_MM3 = 1e-4  # MuJoCo refuses smaller ones
_THINNEST = 1e-5  # of a hull's size


class Surface(NamedTuple):
    positions: Floats
    normals: Floats
    triangles: Ints


class PlacedMesh(NamedTuple):
    name: str  # the part's own, made unique
    file: str
    position: Floats  # in its link's frame
    rotation: Floats
    color: tuple[float, ...] | None  # None for a hull
    finish: Material | None = None  # of a part that has a material


class SurfaceFormat(NamedTuple):
    suffix: str
    write: Callable[[Surface], bytes]


def _obj(surface: Surface) -> bytes:
    text = io.BytesIO()
    np.savetxt(text, surface.positions + 0.0, "v %.7g %.7g %.7g")
    np.savetxt(text, surface.normals.round(3) + 0.0, "vn %g %g %g")
    np.savetxt(text, np.repeat(surface.triangles + 1, 2, axis=1), "f %d//%d %d//%d %d//%d")
    return text.getvalue()


STL = SurfaceFormat(".stl", lambda surface: stl_in_metres(surface.positions[surface.triangles]))
OBJ = SurfaceFormat(".obj", _obj)


def place_meshes(
    robot: Robot, resolved: ResolvedRequest, visuals: SurfaceFormat, stored: MeshFiles, progress: Progress
) -> dict[Link, list[PlacedMesh]]:
    document, assembly = robot.document, robot.document.assembly
    colors, placements = export_colors(document).round(4), robot.leaves_at_zero @ assembly.placements
    leaves, has_hull = np.flatnonzero(resolved.shown & has_faces(assembly)).tolist(), np.zeros(len(placements), bool)
    files: dict[tuple[int, bytes], list[tuple[int | None, str]]] = {}  # each with its colour slot
    placed, parts, names = defaultdict(list), Names(), Names()
    for done, leaf in enumerate(leaves):
        progress.report("Making meshes", done, len(leaves))
        name, link, mesh = assembly.leaves[leaf].name, robot.links[robot.link_of_leaf[leaf]], assembly.mesh_of[leaf]
        rotation, distortion = _split(placements[leaf, :3, :3])
        if (key := (mesh, distortion.tobytes())) not in files:
            surfaces = _surfaces(assembly.meshes[mesh], distortion)
            files[key] = [(slot, stored.add(name, visuals.suffix, visuals.write(one))) for slot, one in surfaces]
            if hull := _hull(assembly.meshes[mesh], distortion):
                files[key].append((None, stored.add(name, STL.suffix, STL.write(hull), "_hull")))
        position, name = M_PER_MM * placements[leaf, :3, 3] - link.origin, parts.unique(name)
        for slot, file in files[key]:
            color = None if slot is None else tuple(colors[document.appearance.first_row[leaf] + slot].tolist())
            finish = document.appearance.materials[leaf] if color and document.appearance.material_ids[leaf] else None
            own = names.unique(name + "_hull" * (not color))
            placed[link].append(PlacedMesh(own, file, position, rotation, color, finish))
            has_hull[leaf] |= slot is None
    resolved.warn_of(resolved.shown & has_faces(assembly) & ~has_hull, "Nothing collides with {}: too flat or small.")
    curves = resolved.shown & assembly.has_geometry & ~has_faces(assembly)
    resolved.warn_of(curves, "A robot model holds no curves, so {} cannot be seen in it.")
    return placed


def _split(linear: Floats) -> tuple[Floats, Floats]:
    """Return a rotation, and the mirror or stretch that comes before it. No simulator places a mesh with one."""
    left, _, right = np.linalg.svd(linear)
    rotation = left @ right
    rotation[:, 0] *= np.sign(np.linalg.det(rotation))
    return rotation, (rotation.T @ linear).round(8) + 0.0


def _surfaces(mesh: Mesh, distortion: Floats) -> Iterator[tuple[int, Surface]]:
    positions, normals = mesh.positions @ distortion.T, unit(mesh.normals @ np.linalg.pinv(distortion))
    triangles = mesh.triangles[:, ::-1] if np.linalg.det(distortion) < 0 else mesh.triangles
    areas = np.linalg.norm(area_vectors(positions, triangles), axis=1) / 2
    for slot, members in groups(mesh.triangle_slots):
        for chosen in np.array_split(members, -(-len(members) // _MOST_TRIANGLES)):
            if areas[chosen].sum() > _LEAST_AREA_MM2:
                used, own = np.unique(triangles[chosen], return_inverse=True)
                yield slot, _with_four_vertices(Surface(M_PER_MM * positions[used], normals[used], own.reshape(-1, 3)))


def _with_four_vertices(surface: Surface) -> Surface:
    """MuJoCo refuses a lone triangle, so that is split about its middle."""
    if len(surface.positions) > 3:
        return surface
    positions, normals = (np.vstack([rows, rows.mean(axis=0)]) for rows in surface[:2])
    corners = surface.triangles[0]
    return Surface(positions, normals, np.column_stack([corners, np.roll(corners, -1), [3, 3, 3]]))


def _hull(mesh: Mesh, distortion: Floats) -> Surface | None:
    points = mesh.positions[np.unique(mesh.triangles)] @ distortion.T
    hull = Manifold.hull_points(points)
    if hull.volume() < max(_LEAST_VOLUME_MM3, _THINNEST * hull.surface_area() * np.ptp(points, axis=0).max()):
        return None
    closed = hull.to_mesh64()
    return Surface(M_PER_MM * np.array(closed.vert_properties[:, :3]), np.zeros((0, 3)), np.array(closed.tri_verts))
