"""Khronos's sample models, against VTK's reader."""

import numpy as np
import pytest
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersGeometry import vtkCompositeDataGeometryFilter
from vtkmodules.vtkIOGeometry import vtkGLTFReader

from stepmotion.core import open_document
from support.glb_builder import corners
from support.models import REAL, needs_real_files

pytestmark = needs_real_files

FPS = 20


def vtk_points(path, times):
    reader = vtkGLTFReader()
    reader.SetFileName(str(path))
    reader.ApplyDeformationsToGeometryOn()
    reader.SetFrameRate(FPS)
    reader.UpdateInformation()
    reader.EnableAnimation(0)
    surface = vtkCompositeDataGeometryFilter()
    surface.SetInputConnection(reader.GetOutputPort())
    for time in times:
        surface.UpdateTimeStep(time)
        yield vtk_to_numpy(surface.GetOutput().GetPoints().GetData()).copy()


@pytest.mark.parametrize(
    ("name", "duration"), [("BoxAnimated", 3.70833), ("RiggedFigure", 1.25), ("AnimatedMorphCube", 4.2)]
)
def test_every_vertex_is_where_vtk_puts_it(name, duration):
    path = REAL / "glb" / f"{name}.glb"
    document = open_document(path)
    (clip,) = document.clips.values()
    assert clip.duration == pytest.approx(duration, abs=1e-4)
    assert not document.issues
    times = np.floor(FPS * duration * np.array([0.1, 0.3, 0.45, 0.6, 0.9])) / FPS
    played = []
    for time, expected in zip(times.tolist(), vtk_points(path, times), strict=True):
        points = np.vstack([corners(document, leaf, clip.id, time) for leaf in range(len(document.leaves))])
        distances = np.linalg.norm(points.reshape(-1, 1, 3) - expected, axis=2)
        assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 1e-5
        played.append(points)
    assert np.ptp(played, axis=0).max() > 0.1
