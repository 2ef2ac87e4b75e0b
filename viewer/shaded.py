"""An actor that draws a batch with our own shaders from resources/shaders."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from vtkmodules.vtkCommonDataModel import vtkPolyData
from vtkmodules.vtkRenderingOpenGL2 import vtkOpenGLActor, vtkOpenGLPolyDataMapper, vtkOpenGLTexture

from .. import resources

Uniforms = Mapping[str, ArrayLike]


@cache
def shader_source(name: str) -> str:
    text = resources.read_text(f"shaders/{name}")
    return re.sub(r"^#include (\S+)$", lambda match: shader_source(match[1]), text, flags=re.MULTILINE)


class ShadedActor:
    """Each point array of the data, such as `partRow`, becomes the vertex attribute of its name."""

    def __init__(self, data: vtkPolyData, program: str, translucent: bool = False) -> None:
        self.data = data
        self._program = program
        self._defines: tuple[str, ...] | None = None
        self._compiled = [True]
        mapper = vtkOpenGLPolyDataMapper()
        mapper.SetInputData(data)
        mapper.StaticOn()
        mapper.ScalarVisibilityOff()
        mapper.SetVBOShiftScaleMethod(0)
        for index in range(data.GetPointData().GetNumberOfArrays()):
            name = data.GetPointData().GetArrayName(index)
            mapper.MapDataArrayToVertexAttribute(name, name, 0, -1)
        self.actor = vtkOpenGLActor()
        self.actor.SetMapper(mapper)
        self.actor.UseBoundsOff()  # VTK knows only the bounds before posing
        self.actor.GetProperty().LightingOff()
        self.actor.SetForceTranslucent(translucent)
        self.actor.SetForceOpaque(not translucent)
        # VTK begins every draw, but offers a program only if the driver accepted it.
        compiled = self._compiled
        mapper.AddObserver("UpdateShaderEvent", lambda *_: compiled.__setitem__(0, True))

    @property
    def refused(self) -> bool:
        """After a render: whether the driver would not compile the shaders."""
        return bool(self.actor.GetVisibility()) and not self._compiled[0]

    def set_texture(self, name: str, texture: vtkOpenGLTexture) -> None:
        self.actor.GetProperty().SetTexture(name, texture)

    def set_defines(self, defines: Iterable[str]) -> None:
        if (defines := tuple(defines)) == self._defines:
            return
        self._defines = defines
        self._compiled[0] = False
        header = "//VTK::System::Dec\n" + "".join(f"#define {define}\n" for define in defines)

        def source(stage: str) -> str:
            return shader_source(f"{self._program}.{stage}").replace("//VTK::System::Dec\n", header)

        shaders = self.actor.GetShaderProperty()
        shaders.SetVertexShaderCode(source("vert"))
        shaders.SetFragmentShaderCode(source("frag"))
        if self._program == "line":
            shaders.SetGeometryShaderCode(source("geom"))

    def set_uniforms(self, uniforms: Uniforms) -> None:
        shaders = self.actor.GetShaderProperty()
        stages = [shaders.GetVertexCustomUniforms(), shaders.GetFragmentCustomUniforms()]
        stages += [shaders.GetGeometryCustomUniforms()] if self._program == "line" else []
        for name, value in uniforms.items():
            numbers = np.asarray(value, float).T.ravel().tolist()  # OpenGL's matrices go by columns
            setter = _SETTERS[len(numbers)]
            for stage in stages:
                getattr(stage, setter)(name, numbers if len(numbers) > 1 else numbers[0])


_SETTERS = {
    1: "SetUniformf",
    2: "SetUniform2f",
    3: "SetUniform3f",
    4: "SetUniform4f",
    9: "SetUniformMatrix3x3",
    16: "SetUniformMatrix4x4",
}
