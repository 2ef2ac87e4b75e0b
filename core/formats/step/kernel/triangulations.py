"""A triangulation becomes arrays. The binding gives one node at a time, and the kernel's binary format all at once."""

import struct
from io import BytesIO
from typing import Any

import numpy as np
from OCP.BinTools import BinTools, BinTools_FormatVersion
from OCP.BRep import BRep_Builder
from OCP.TopoDS import TopoDS_Face

from ....model.geometry import Floats, Ints

_VERSION = BinTools_FormatVersion.BinTools_FormatVersion_VERSION_4  # the first with normals; its layout is fixed
_SECTION = b"Triangulations 1\n"
_HEAD = struct.Struct("<ii??d")  # nodes, triangles, whether the nodes have UV and normals, deflection


def arrays_of(triangulation: Any) -> tuple[Floats, Floats, Ints]:
    """Return its nodes, their normals, which it must have, and its triangles, which count nodes from 1."""
    face, stream = TopoDS_Face(), BytesIO()
    BRep_Builder().MakeFace(face, triangulation)
    BinTools.Write_s(face, stream, True, True, _VERSION)
    written = stream.getvalue()
    start = written.index(_SECTION) + len(_SECTION)
    node_count, triangle_count, has_uv, _, _ = _HEAD.unpack_from(written, start)
    positions = np.frombuffer(written, "<f8", 3 * node_count, start := start + _HEAD.size)
    triangles = np.frombuffer(written, "<i4", 3 * triangle_count, start := start + 8 * node_count * (3 + 2 * has_uv))
    normals = np.frombuffer(written, "<f4", 3 * node_count, start + triangles.nbytes).astype(float).reshape(-1, 3)
    lengths = np.sqrt(np.square(normals).sum(axis=1, keepdims=True))
    return positions.reshape(-1, 3).copy(), normals / lengths.clip(min=1e-300), triangles.reshape(-1, 3).astype(int)
