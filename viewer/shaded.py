"""A shaded actor draws with our own shaders from resources/shaders."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from vtkmodules.vtkCommonCore import vtkCommand
from vtkmodules.vtkCommonDataModel import vtkPolyData
from vtkmodules.vtkRenderingCore import vtkRenderer
from vtkmodules.vtkRenderingOpenGL2 import vtkOpenGLActor, vtkOpenGLPolyDataMapper, vtkOpenGLProperty, vtkOpenGLTexture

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
    """Each point array of the actor's data, such as `partRow`, becomes the vertex attribute of that name.

    It has one VTK actor for each instance. They share a mapper, and so its buffers, and differ only in `firstRow`.
    """

    def __init__(
        self, program: str, centre: Floats, translucent: bool = False, first_rows: Sequence[int] = (0,)
    ) -> None:
        self._program = program
        self._mappers: dict[bool, vtkOpenGLPolyDataMapper] = {}  # for true and coarse data, so that both stay uploaded
        self._data: vtkPolyData | None = None
        self._defines: tuple[str, ...] | None = None
        self._textures: Mapping[str, vtkOpenGLTexture] = {}
        self._uniforms: Uniforms = {}
        self._compiled = [True]
        self.is_shown = False
        self.look = vtkOpenGLProperty()
        self.look.LightingOff()
        self.actors = [vtkOpenGLActor() for _ in first_rows]
        for actor, first_row in zip(self.actors, first_rows, strict=True):
            actor.SetProperty(self.look)
            actor.SetPosition(*centre)
            actor.VisibilityOff()
            actor.UseBoundsOff()  # VTK knows only the bounds before posing
            actor.SetForceTranslucent(translucent)
            actor.SetForceOpaque(not translucent)
            actor.GetShaderProperty().GetVertexCustomUniforms().SetUniformf("firstRow", first_row)

    @property
    def refused(self) -> bool:
        """After a render, this says whether the driver would not compile the shaders."""
        return self.is_shown and not self._compiled[0]

    def show(
        self,
        data: vtkPolyData,
        defines: Iterable[str],
        textures: Mapping[str, vtkOpenGLTexture],
        is_coarse: bool = False,
    ) -> None:
        self._set_shown(True)
        if data is not self._data:
            self._set_data(data, is_coarse)
        if (defines := tuple(defines)) != self._defines:
            self._set_defines(defines)
        if textures != self._textures:
            self._textures = textures
            self.look.RemoveAllTextures()
            for name, texture in textures.items():
                self.look.SetTexture(name, texture)

    def hide(self) -> None:
        self._set_shown(False)

    def set_uniforms(self, values: Uniforms) -> None:
        if not (changed := {name: numbers for name, numbers in values.items() if self._uniforms.get(name) != numbers}):
            return
        self._uniforms |= changed
        for actor in self.actors:
            shaders = actor.GetShaderProperty()
            stages = [shaders.GetVertexCustomUniforms(), shaders.GetFragmentCustomUniforms()]
            stages += [shaders.GetGeometryCustomUniforms()] if self._program == "line" else []
            for stage, (name, numbers) in product(stages, changed.items()):
                getattr(stage, _SETTERS[len(numbers)])(name, numbers if len(numbers) > 1 else numbers[0])

    def release(self, renderer: vtkRenderer) -> None:
        """Let go of all that the driver holds for it."""
        for owner in (*self._mappers.values(), self.look):
            owner.ReleaseGraphicsResources(renderer.GetRenderWindow())

    def _set_shown(self, is_shown: bool) -> None:
        if is_shown != self.is_shown:
            self.is_shown = is_shown
            for actor in self.actors:
                actor.SetVisibility(is_shown)

    def _set_data(self, data: vtkPolyData, is_coarse: bool) -> None:
        self._data = data
        mapper = self._mappers[is_coarse] = self._mappers.get(is_coarse) or self._new_mapper()
        for actor in self.actors:
            actor.SetMapper(mapper)
        if mapper.GetInput() is not data:
            mapper.SetInputData(data)
            mapper.RemoveAllVertexAttributeMappings()
            for index in range(data.GetPointData().GetNumberOfArrays()):
                name = data.GetPointData().GetArrayName(index)
                mapper.MapDataArrayToVertexAttribute(name, name, 0, -1)

    def _new_mapper(self) -> vtkOpenGLPolyDataMapper:
        mapper, compiled = vtkOpenGLPolyDataMapper(static=True, scalar_visibility=False), self._compiled
        mapper.SetVBOShiftScaleMethod(0)
        # VTK begins every draw, but offers a program only if the driver accepted it.
        mapper.AddObserver(vtkCommand.UpdateShaderEvent, lambda *_: compiled.__setitem__(0, True))
        return mapper

    def _set_defines(self, defines: tuple[str, ...]) -> None:
        self._defines = defines
        self._compiled[0] = False
        header = "//VTK::System::Dec\n" + "".join(f"#define {define}\n" for define in defines)

        def source(stage: str) -> str:
            return shader_source(f"{self._program}.{stage}").replace("//VTK::System::Dec\n", header)

        for actor in self.actors:
            shaders = actor.GetShaderProperty()
            shaders.SetVertexShaderCode(source("vert"))
            shaders.SetFragmentShaderCode(source("frag"))
            if self._program == "line":
                shaders.SetGeometryShaderCode(source("geom"))
