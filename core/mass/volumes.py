"""Each leaf's volume, centre and spread come from the exact solids, or else from a closed mesh."""

from contextlib import closing
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...base.progress import Progress
from ..document import Document
from ..formats.step import cache
from ..formats.step.loading import shapes_key
from ..measuring.workers import GeometryWorkers
from ..model.assembly import Assembly
from ..model.creases import area_vectors
from ..model.geometry import Bools, Floats
from ..model.mesh import DEFAULT_TOLERANCE, Mesh
from ..model.welding import weld
from .inertia import MassMoments, spread_of

# A mesh's row: whether it is exact (NaN until it has been measured), its volume, its centre and its spread.
_EXACT, _VOLUME, _CENTER, _SPREAD, _WIDTH = 0, 1, slice(2, 5), slice(5, 14), 14
_FLAT = 1e-9  # of the cube of its size: a sheet with a face on each side is closed, and still holds nothing


class Volumes(NamedTuple):
    mass_moments: MassMoments  # in mm³, in the world as written; zero for a leaf that encloses nothing
    is_exact: Bools


_known: WeakKeyDictionary[Assembly, Volumes] = WeakKeyDictionary()


def are_volumes_known(document: Document) -> bool:
    """Say whether weighing would take no time."""
    return document.assembly in _known


def leaf_volumes(document: Document, progress: Progress) -> Volumes:
    """The first answer for a model may take seconds. It is kept, in memory and in the cache."""
    assembly = document.assembly
    if assembly not in _known:
        rows = _mesh_rows(document, progress)[assembly.mesh_of]
        volumes_mm3 = rows[:, _VOLUME] * np.abs(np.linalg.det(assembly.placements))
        local = MassMoments(volumes_mm3, rows[:, _CENTER], rows[:, _SPREAD].reshape(-1, 3, 3))
        _known[assembly] = Volumes(local.moved(assembly.placements), rows[:, _EXACT] == 1)
    return _known[assembly]


def skin_of(assembly: Assembly, leaf: int) -> MassMoments:
    """Return a leaf as a thin sheet, in mm²."""
    mesh, matrix = assembly.meshes[assembly.mesh_of[leaf]], assembly.placements[leaf]
    points = mesh.positions @ matrix[:3, :3].T + matrix[:3, 3]
    areas_mm2 = np.linalg.norm(area_vectors(points, mesh.triangles), axis=1) / 2
    return _of_simplices(areas_mm2, points[mesh.triangles]).merged()


def _mesh_rows(document: Document, progress: Progress) -> Floats:
    assembly = document.assembly
    key = shapes_key(document.content_hash, assembly.external_hashes)
    entry = cache.shapes_path(key, f"volumes-{len(assembly.meshes)}")  # bodies add rows
    kept = cache.fetch_arrays(entry) if document.shapes else None
    rows = kept["rows"] if kept else np.full((len(assembly.meshes), _WIDTH), np.nan)
    lacking = [part for part in np.unique(assembly.mesh_of).tolist() if np.isnan(rows[part, _EXACT])]
    with closing(GeometryWorkers(document.shapes)) as workers:
        for done, part in enumerate(lacking):
            progress.report("Weighing the parts", done, len(lacking))
            solids = workers.ask(True, "solid_moments", (part,), progress) if document.shapes else None
            lump = _of_solids(solids) if solids else _enclosed_by(assembly.meshes[part])
            rows[part] = [bool(solids), *lump.amounts, *lump.centers_mm[0], *lump.spreads_mm2[0].ravel()]
    if lacking and document.shapes:
        cache.store_arrays(entry, {"rows": rows})
    return rows


def _of_solids(solids: list[tuple[float, Floats, Floats]]) -> MassMoments:
    """A solid that is inside out has a negative volume, and a negative tensor too."""
    volumes_mm3, centers, _ = map(np.array, zip(*solids, strict=True))
    spreads = np.array([spread_of(tensor, volume) for volume, _, tensor in solids])
    return MassMoments(np.abs(volumes_mm3), centers, spreads).merged()


def _enclosed_by(mesh: Mesh) -> MassMoments:
    middle = mesh.box.mean(axis=0)
    if len(mesh.triangles) and (solid := weld(mesh, DEFAULT_TOLERANCE.chord)).is_closed:
        corners = (solid.positions - middle)[solid.triangles]
        tetrahedra = np.concatenate([corners, np.zeros((len(corners), 1, 3))], axis=1) + middle
        whole = _of_simplices(np.linalg.det(corners) / 6, tetrahedra).merged()
        if abs(whole.amounts[0]) > _FLAT * np.ptp(mesh.box, axis=0).max() ** 3:
            return whole._replace(amounts=np.abs(whole.amounts))
    return MassMoments.at_points(np.zeros(1), middle)


def _of_simplices(amounts: Floats, corners: Floats) -> MassMoments:
    """Return even triangles or tetrahedra, by their (n, 3 or 4, 3) corners."""
    count, centers = corners.shape[1], corners.mean(axis=1)
    offsets = corners - centers[:, None]
    return MassMoments(amounts, centers, offsets.transpose(0, 2, 1) @ offsets / (count * (count + 1)))
