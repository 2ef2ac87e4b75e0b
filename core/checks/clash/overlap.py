"""An overlap is the material that clashing parts share, as a mesh to look at."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....base.progress import Progress
from ...document import Document
from ...formats.meshfiles.parts import make_part
from ...frames.frame import Frame
from ...measuring.workers import GeometryWorkers
from ...model.geometry import apply
from ...model.mesh import Mesh
from .booleans import MESH_JOBS
from .placing import Pair, PartPlacer

_MOST_PAIRS = 200


@dataclass(frozen=True, eq=False)
class Overlap:
    mesh: Mesh  # in the world. Its edges are curves too, so that a sliver shows
    volumes_mm3: dict[Pair, float]  # of the meshes

    @property
    def volume_mm3(self) -> float:
        return sum(self.volumes_mm3.values())


class OverlapFinder:
    """The finder keeps its worker between questions. One thread at a time may ask, and any may close."""

    def __init__(self, document: Document) -> None:
        self._placer, self._workers = PartPlacer(document), GeometryWorkers(None, mesh_module=MESH_JOBS)

    def at(self, frame: Frame, pairs: Sequence[Pair], progress: Progress) -> Overlap | None:
        """Return None if the pairs share no volume, as open surfaces do not."""
        placed, positions, triangles, volumes_mm3 = self._placer.place(frame), [], [], {}
        chosen = np.array(pairs[:_MOST_PAIRS], int).reshape(-1, 2)
        chosen = chosen[placed.is_tested[chosen].all(axis=1)]
        for both in placed.pairs_of(chosen[placed.least_gaps(chosen) <= 0]):
            solids = both.first.skin.solid, both.second.skin.solid
            if not all(len(solid.triangles) for solid in solids):
                continue
            common = self._workers.ask(False, "common_solid", (*solids, both.relative), progress)
            if common and len(common[1]):
                triangles.append(common[1] + sum(map(len, positions)))
                positions.append(apply(placed.placements[both.pair[0]], common[0]))
                volumes_mm3[both.pair] = common[2]
        if not triangles:
            return None
        mesh = make_part(np.vstack(positions), np.vstack(triangles)).mesh
        return Overlap(replace(mesh, curves=mesh.edges), volumes_mm3)

    def close(self) -> None:
        self._workers.close()
