"""An actor that draws with our own shaders from resources/shaders."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from vtkmodules.vtkCommonCore import vtkCommand
from vtkmodules.vtkCommonDataModel import vtkPolyData
from vtkmodules.vtkRenderingOpenGL2 import vtkOpenGLActor, vtkOpenGLPolyDataMapper, vtkOpenGLTexture

from .. import resources
from ..core.model.geometry import Floats

Uniforms = dict[str, list[float]]

_SETTERS = {1: "SetUniformf", 2: "SetUniform2f", 3: "SetUniform3f", 4: "SetUniform4f", 9: "SetUniformMatrix3x3"}


def uniforms(**values: ArrayLike) -> Uniforms:
    return {name: np.asarray(value, float).T.ravel().tolist() for name, value in values.items()}  # by columns


@cache
def shader_source(name: str) -> str:
    text = resources.read_text(f"shaders/{name}")
    return re.sub(r"^#include (\S+)$", lambda match: shader_source(match[1]), text, flags=re.MULTILINE)


class ShadedActor:
    """Each point array of its data, such as `partRow`, becomes the vertex attribute of that name."""

    def __init__(self, program: str, centre: Floats, translucent: bool = False) -> None:
        self._program = program
        self._data: vtkPolyData | None = None
        self._defines: tuple[str, ...] | None = None
        self._textures: Mapping[str, vtkOpenGLTexture] = {}
        self._uniforms: Uniforms = {}
        self._compiled = compiled = [True]
        self.mapper = vtkOpenGLPolyDataMapper(static=True, scalar_visibility=False)
        self.mapper.SetVBOShiftScaleMethod(0)
        # VTK begins every draw, but offers a program only if the driver accepted it.
        self.mapper.AddObserver(vtkCommand.UpdateShaderEvent, lambda *_: compiled.__setitem__(0, True))
        self.actor = vtkOpenGLActor(mapper=self.mapper, visibility=False, position=tuple(centre))
        self.actor.UseBoundsOff()  # VTK knows only the bounds before posing
        self.actor.GetProperty().LightingOff()
        self.actor.SetForceTranslucent(translucent)
        self.actor.SetForceOpaque(not translucent)

    @property
    def is_shown(self) -> bool:
        return bool(self.actor.GetVisibility())

    @property
    def refused(self) -> bool:
        """After a render, this says whether the driver would not compile the shaders."""
        return self.is_shown and not self._compiled[0]

    def show(self, data: vtkPolyData, defines: Iterable[str], textures: Mapping[str, vtkOpenGLTexture]) -> None:
        self.actor.VisibilityOn()
        if data is not self._data:
            self._set_data(data)
        if (defines := tuple(defines)) != self._defines:
            self._set_defines(defines)
        if textures != self._textures:
            self._textures = textures
            self.actor.GetProperty().RemoveAllTextures()
            for name, texture in textures.items():
                self.actor.GetProperty().SetTexture(name, texture)

    def hide(self) -> None:
        self.actor.VisibilityOff()

    def set_uniforms(self, values: Uniforms) -> None:
        shaders = self.actor.GetShaderProperty()
        stages = [shaders.GetVertexCustomUniforms(), shaders.GetFragmentCustomUniforms()]
        stages += [shaders.GetGeometryCustomUniforms()] if self._program == "line" else []
        for name, numbers in values.items():
            if self._uniforms.get(name) != numbers:
                self._uniforms[name] = numbers
                for stage in stages:
                    getattr(stage, _SETTERS[len(numbers)])(name, numbers if len(numbers) > 1 else numbers[0])

    def _set_data(self, data: vtkPolyData) -> None:
        self._data = data
        self.mapper.SetInputData(data)
        self.mapper.RemoveAllVertexAttributeMappings()
        for index in range(data.GetPointData().GetNumberOfArrays()):
            name = data.GetPointData().GetArrayName(index)
            self.mapper.MapDataArrayToVertexAttribute(name, name, 0, -1)

    def _set_defines(self, defines: tuple[str, ...]) -> None:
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
