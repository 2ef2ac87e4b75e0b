"""The size, volume and area of some parts are found first from their meshes, and then exactly."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...base.progress import Progress
from ..document import Document
from ..formats.step import cache
from ..formats.step.loading import shapes_key
from ..frames.frame import Frame
from ..frames.posed import world_points
from ..model.creases import area_vectors
from ..model.geometry import Bools, Floats, apply, box_around, moved_boxes
from ..model.mesh import DEFAULT_TOLERANCE, Mesh, enclosed_mm3
from ..model.welding import weld
from .workers import GeometryWorkers

# A part's row: whether it is exact (NaN until that has been tried), volume, area and the corners of its box.
_EXACT, _VOLUME, _AREA, _BOX, _WIDTH = 0, 1, 2, slice(3, 9), 9
_SAME = 1e-8


@dataclass(frozen=True, eq=False)
class Bulk:
    size_mm: Floats  # (3,)
    volume_mm3: float | None  # of the closed ones; None if none is
    area_mm2: float
    open_count: int  # of leaves that are surfaces, and so hold no volume
    has_exact_size: bool
    is_exact: bool
    is_final: bool  # or else the kernel has more to say


class BulkGauge:
    """A gauge measures the parts of one document. One thread at a time may ask."""

    def __init__(self, document: Document) -> None:
        self._document, self._assembly = document, document.assembly
        self.workers = GeometryWorkers(document.shapes)
        self._meshed: dict[int, tuple[float, float]] = {}
        self._rows: Floats | None = None

    def bulk(self, leaves: Bools, frame: Frame, own_axes: bool, progress: Progress, ask_kernel: bool = False) -> Bulk:
        """The size is along the world's axes in the frame, or with `own_axes` along the first leaf's, as written."""
        assembly, leaves = self._assembly, leaves & self._assembly.has_geometry
        parts, placements = assembly.mesh_of[leaves], assembly.placements[leaves]
        if ask_kernel:
            self._ask_kernel(np.unique(parts).tolist(), progress)
        rows, linear = self._known()[parts], placements[:, :3, :3]
        scales = np.abs(np.linalg.det(linear)) ** (1 / 3)
        is_similar = np.isclose(linear.transpose(0, 2, 1) @ linear, scales[:, None, None] ** 2 * np.eye(3), atol=_SAME)
        is_similar = np.asarray(is_similar.all(axis=(1, 2)))
        is_exact = (rows[:, _EXACT] == 1) & is_similar
        for index in np.flatnonzero(~is_exact).tolist():
            progress.raise_if_cancelled()
            rows[index, [_VOLUME, _AREA]] = self._of_mesh(int(parts[index]))
            if not is_similar[index]:
                mesh = assembly.meshes[parts[index]]
                rows[index, _AREA] = _area(apply(placements[index], mesh.positions), mesh) / (scales[index] ** 2 or 1)
        volumes = rows[:, _VOLUME] * scales**3
        is_open = np.isnan(volumes)
        size_mm, has_exact_size = self._size(leaves, frame, own_axes, rows[:, _BOX] if is_exact.all() else None)
        return Bulk(
            size_mm=size_mm,
            volume_mm3=None if is_open.all() else float(np.nansum(volumes)),
            area_mm2=float(rows[:, _AREA] @ scales**2),
            open_count=int((is_open & (rows[:, _AREA] > 0)).sum()),
            has_exact_size=has_exact_size,
            is_exact=bool(is_exact.all()),
            is_final=not np.isnan(rows[:, _EXACT]).any(),
        )

    def _size(self, leaves: Bools, frame: Frame, own_axes: bool, boxes: Floats | None) -> tuple[Floats, bool]:
        assembly = self._assembly
        if not leaves.any():
            return np.zeros(3), True
        if own_axes:
            left, _, right = np.linalg.svd(assembly.placements[leaves.argmax(), :3, :3])
            turn = np.eye(4)
            turn[:3, :3] = (left @ right).T
            frame = Frame({}, np.broadcast_to(turn, frame.delta.shape), frame.opacity, frame.visible)
        matrices = frame.delta[leaves] @ assembly.placements[leaves]
        is_square = ((np.abs(matrices[:, :3, :3]) > _SAME).sum(axis=2) == 1).all()  # so a box stays a box
        if boxes is not None and is_square and not leaves[list(frame.shapes)].any():
            return np.ptp(box_around(moved_boxes(matrices, boxes.reshape(-1, 2, 3))), axis=0), True
        return np.ptp(box_around(np.array([*map(box_around, world_points(assembly, frame, leaves))])), axis=0), False

    def _of_mesh(self, part: int) -> tuple[float, float]:
        if part not in self._meshed:
            mesh, volume_mm3 = self._assembly.meshes[part], np.nan
            if len(mesh.triangles) and (solid := weld(mesh, DEFAULT_TOLERANCE.chord)).is_closed:
                volume_mm3 = abs(enclosed_mm3(solid.positions - mesh.box.mean(axis=0), solid.triangles))
            self._meshed[part] = volume_mm3, _area(mesh.positions.astype(float), mesh)
        return self._meshed[part]

    def _known(self) -> Floats:
        if self._rows is None:
            kept = cache.fetch_arrays(self._entry()) if self._document.shapes else None
            blank = np.full((len(self._assembly.meshes), _WIDTH), np.nan if self._document.shapes else 0.0)
            self._rows = kept["rows"] if kept else blank
        assert self._rows is not None
        return self._rows

    def _ask_kernel(self, parts: list[int], progress: Progress) -> None:
        rows = self._known()
        if lacking := [part for part in parts if np.isnan(rows[part, _EXACT])]:
            for part in lacking:
                progress.raise_if_cancelled()
                found = self.workers.ask(True, "bulk", (part,), progress)
                rows[part] = [1, *found] if found else 0
            cache.store_arrays(self._entry(), {"rows": rows})

    def _entry(self) -> Path:
        key = shapes_key(self._document.content_hash, self._assembly.external_hashes)
        return cache.shapes_path(key, f"bulk-{len(self._assembly.meshes)}")  # bodies add rows


def _area(points: Floats, mesh: Mesh) -> float:
    return float(np.linalg.norm(area_vectors(points, mesh.triangles), axis=1).sum()) / 2
