"""The `clip` group of a display puts a plane through the model, and caps on the solids that it opens."""

import re

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy

from ..core.frames.frame import Frame
from ..core.frames.slicing import Cut, Plane, cut_frame
from ..core.model.assembly import Assembly
from ..core.model.geometry import Bools, Floats, Ints, corners, unit
from ..core.model.mesh import Mesh
from ..core.model.shape import Shape
from .backend import DynamicMesh
from .camera import Camera
from .display import Clipping
from .hatching import across_hatch
from .polydata import polydata

_CAP_INSET = 2e-5  # of the reference box: a cap lies just on the kept side, so the cut spares it


def cutting_plane(clip: Clipping, reference_box: Floats) -> Plane:
    """What lies in front of the plane is cut away."""
    normal = unit(clip.normal) if clip.normal and any(clip.normal) else np.eye(3)["xyz".index(clip.axis)]
    share = next((one for one in (clip.offset, getattr(clip.offsets, clip.axis)) if one is not None), 0.5)
    origin = reference_box.mean(axis=0) + (share - 0.5) * np.ptp(corners(reference_box) @ normal) * normal
    right, up, _ = Camera(direction=-normal if clip.invert else normal).axes
    return Plane(origin if clip.point is None else np.array(clip.point), right, up)


def caps(assembly: Assembly, frame: Frame, plane: Plane, leaves: Bools, reference_box: Floats) -> list[DynamicMesh]:
    matrix = np.linalg.inv(plane.from_world)
    matrix[:3, 3] -= _CAP_INSET * np.linalg.norm(reference_box[1] - reference_box[0]) * matrix[:3, 2]
    cuts = cut_frame(assembly, frame, plane, leaves)
    return [
        DynamicMesh(leaf, _cap(cut), matrix, across_hatch(_part_number(assembly.leaves[leaf].part.id)))
        for leaf, cut in cuts.items()
        if cut.loops and not cut.in_front
    ]


def _part_number(identifier: str) -> int:
    """Siblings count up by one. A leaf's index would not do, since it changes when another part is split in bodies."""
    return sum(int(digits) * (1 + 2 * depth) for depth, digits in enumerate(re.findall(r"\d+", identifier)[::-1]))


def _cap(cut: Cut) -> Shape:
    points = np.pad(np.vstack(cut.loops), ((0, 0), (0, 1))).astype(np.float32)
    loops = np.split(np.arange(len(points)), np.cumsum([len(loop) for loop in cut.loops[:-1]], dtype=int))
    edges = np.vstack([np.column_stack([loop, np.roll(loop, -1)]) for loop in loops])
    triangles = _filled(points, edges)
    normals = np.tile(np.array([0, 0, 1], np.float32), (len(points), 1))
    mesh = Mesh(points, normals, triangles, np.array([0, len(triangles)]), np.array([cut.slot]), edges=edges)
    return Shape(mesh, points, normals)


def _filled(points: Floats, edges: Ints) -> Ints:
    # Imported here because most pictures have no cut, and the module is slow to load.
    from vtkmodules.vtkCommonDataModel import vtkCellArray
    from vtkmodules.vtkFiltersGeneral import vtkContourTriangulator

    triangles = vtkCellArray()
    vtkContourTriangulator.TriangulateContours(polydata(points, edges), 0, len(edges), triangles, (0, 0, 1))
    return vtk_to_numpy(triangles.GetConnectivityArray()).reshape(-1, 3).astype(np.int32)
