"""A binary STL is one list of triangles, in millimetres with Z up."""

import struct
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ...base.progress import Progress
from ...core.model.geometry import Floats, unit
from .resolving import ResolvedRequest
from .solids import placed_solids

_HEADER = b"stepmotion binary STL, millimetres".ljust(80)  # readers take one that opens with "solid" for text
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])


def write_stl(resolved: ResolvedRequest, path: Path, progress: Progress) -> None:
    write_facets((solid.positions[solid.triangles] for _, solid in placed_solids(resolved, progress)), path)


def write_facets(pieces: Iterable[Floats], path: Path) -> None:
    """Each piece is the (t, 3, 3) corners of its triangles."""
    with path.open("wb") as file:
        file.write(_HEADER + bytes(4))
        count = 0
        for corners in pieces:
            file.write(_facets(corners))
            count += len(corners)
        file.seek(len(_HEADER))
        file.write(struct.pack("<I", count))


def stl_in_metres(corners: Floats) -> bytes:
    """Return a whole file for a simulator, from (t, 3, 3) corners that are in metres."""
    return b"stepmotion binary STL, metres".ljust(len(_HEADER)) + struct.pack("<I", len(corners)) + _facets(corners)


def _facets(corners: Floats) -> bytes:
    facets = np.zeros(len(corners), _FACET)
    facets["corners"] = corners
    facets["normal"] = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    return facets.tobytes()
