"""numpy arrays become VTK data, without copies."""

import numpy as np
from numpy.typing import ArrayLike
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import VTK_TYPE_INT32, vtkDataArray, vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkImageData, vtkPolyData
from vtkmodules.vtkRenderingOpenGL2 import vtkOpenGLTexture

from ..core.model.geometry import Floats, Ints


def _float_array(values: ArrayLike, name: str = "") -> vtkDataArray:
    array = numpy_to_vtk(np.ascontiguousarray(values, np.float32))
    array.SetName(name)
    return array


def polydata(positions: Floats, cells: Ints, **point_arrays: ArrayLike | None) -> vtkPolyData:
    """`cells` is (n, 3) for triangles or (n, 2) for lines."""
    points = vtkPoints()
    points.SetData(_float_array(positions))
    cell_array = vtkCellArray()
    indices = np.ascontiguousarray(cells, np.int32).ravel()
    cell_array.SetData(cells.shape[1], numpy_to_vtk(indices, deep=True, array_type=VTK_TYPE_INT32))
    data = vtkPolyData()
    data.SetPoints(points)
    (data.SetPolys if cells.shape[1] == 3 else data.SetLines)(cell_array)
    for name, values in point_arrays.items():
        if values is not None:
            data.GetPointData().AddArray(_float_array(values, name))
    data.GetPointData().SetActiveNormals("normals")
    return data


class FloatTexture:
    """Shaders read this texture texel by texel. Write to `texels`, then call `changed`."""

    def __init__(self, height: int, width: int, channels: int = 4) -> None:
        self.texels = np.zeros((height, width, channels), np.float32)
        self._image = vtkImageData()
        self._image.SetDimensions(width, height, 1)
        self._image.GetPointData().SetScalars(numpy_to_vtk(self.texels.reshape(-1, channels)))
        self.texture = vtkOpenGLTexture()
        self.texture.SetColorModeToDirectScalars()
        self.texture.SetWrap(vtkOpenGLTexture.ClampToEdge)
        self.texture.SetInputData(self._image)

    def changed(self) -> None:
        self._image.Modified()
