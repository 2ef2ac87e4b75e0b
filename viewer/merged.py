"""All parts are drawn as instances of a few merged meshes, posed in the vertex shader from a texture.

A frame then costs the CPU the same for ten parts as for ten thousand.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from vtkmodules.vtkCommonCore import vtkCommand
from vtkmodules.vtkRenderingCore import vtkRenderer

from ..core.model.appearance import Appearance, parse_color
from ..core.model.assembly import Assembly
from ..core.model.geometry import Floats, box_around
from .backend import DynamicMesh, HelperMesh, RenderSettings
from .batches import Piece
from .ground import Ground, is_mirror
from .hatching import hatch_spacing_mm
from .paint import DrawColors
from .part_table import ROWS_A_LINE
from .rigid import InstanceBlock, RigidParts
from .shaded import ShadedActor, Uniforms, uniforms
from .sources import DynamicSource, HelperSource
from .studio import Studio

# What each role draws, and with which program. Lines blend over what is behind them, so they come after it.
_Roles = dict[str, tuple[tuple[Piece, ...], str]]
_FACES: tuple[Piece, ...] = ("solids", "surfaces")
_UNDER_GROUND: _Roles = {"OPAQUE": (_FACES, "surface"), "REFLECTION": (_FACES, "surface")}
_INTO_MAPS: _Roles = {"CASTER": (_FACES, "caster"), "SHADE": (_FACES, "shade")}
_OVER_GROUND: _Roles = {
    "EDGE": (("edges",), "line"),
    "OUTLINE": (("outlines",), "line"),
    "CURVE": (("curves",), "line"),
    "TRANSLUCENT": (_FACES, "surface"),
}


class _Layer(NamedTuple):
    role: str
    source: InstanceBlock | DynamicSource | HelperSource
    piece: Piece
    shaded: ShadedActor


class MergedParts:
    def __init__(self, renderer: vtkRenderer, assembly: Assembly, appearance: Appearance, chunks: int = 1) -> None:
        self._renderer = renderer
        self._centre = centre = box_around(assembly.boxes).mean(axis=0)
        self._rigid, self._dynamic = RigidParts(assembly, appearance, centre, chunks), DynamicSource(appearance, centre)
        self._helpers = HelperSource(centre)
        self._has_clearcoat = bool(appearance.finishes[:, 2].any())
        mapped, under, over = (
            [
                _Layer(role, source, piece, ShadedActor(program, centre, role == "TRANSLUCENT", source.first_rows))
                for role, (pieces, program) in roles.items()
                for source in (*self._rigid.blocks, self._dynamic, self._helpers)
                for piece in pieces
            ]
            for roles in (_INTO_MAPS, _UNDER_GROUND, _OVER_GROUND)
        )
        self._layers = mapped + under + over
        casters, shaded = ([layer.shaded for layer in mapped if layer.role == role] for role in _INTO_MAPS)
        self._studio = Studio(casters, shaded, centre, assembly.triangle_count)
        self._ground = Ground(centre)
        self._drawn = [self._ground.backdrop, *(layer.shaded for layer in under)]
        self._drawn += [*self._ground.actors, *(layer.shaded for layer in over)]
        for shaded in self._drawn:
            for actor in shaded.actors:
                renderer.AddActor(actor)
        self._maps = (*self._studio.maps, self._ground.shadow)
        self._observer = renderer.AddObserver(vtkCommand.StartEvent, self._draw_shadows)

    @property
    def refused(self) -> bool:
        return any(one.refused for one in (*self._drawn, *self._maps))

    @property
    def is_coarse(self) -> bool:
        return self._rigid.error_mm > 0

    def build(self) -> None:
        self._rigid.build()

    def pose(self, matrices: Floats, dynamic: Sequence[DynamicMesh]) -> None:
        self._rigid.pose(matrices)
        self._dynamic.pose(dynamic)
        self._forget_shadows()

    def paint(self, paint: DrawColors) -> None:
        self._rigid.paint(paint)
        self._dynamic.paint(paint)
        self._forget_shadows()

    def show_helpers(self, helpers: Sequence[HelperMesh]) -> None:
        self._helpers.show(helpers)
        self._forget_shadows()

    def prepare(self, view: RenderSettings) -> None:
        display = view.display
        style, edges = display.surfaces.style, display.edges
        wanted = {
            "CASTER": display.lighting.enabled,
            "SHADE": display.lighting.enabled and style == "shaded",
            "OPAQUE": style != "off",
            "REFLECTION": style in ("shaded", "flat") and is_mirror(view),
            "EDGE": edges.enabled,
            "OUTLINE": edges.enabled,
            "CURVE": True,
            "TRANSLUCENT": style in ("shaded", "flat"),
        }
        switches = {"CLEARCOAT": self._has_clearcoat, "ON_TOP": edges.visibility == "all", "CUT": view.cut is not None}
        light = self._studio.light(view)
        defines = [f"ROWS_A_LINE {ROWS_A_LINE}", style.upper(), *filter(switches.get, switches), *light.defines]
        values = self._uniforms(view) | light.uniforms | self._ground.uniforms(view)
        hides_backs = view.cut is None and not view.is_within and not self._rigid.is_inside_out
        shades = {"shadeMap": self._studio.shades.texture} if display.lighting.enabled else {}
        lit_by = {"SHADE": light.textures, "OPAQUE": shades}
        self._rigid.choose_detail(view.error_mm, view.is_moving)
        for role, source, piece, shaded in self._layers:
            is_wanted = wanted[role] and (role != "TRANSLUCENT" or source.table.translucent[source.rows].any())
            if (data := source.data(piece) if is_wanted else None) is None:
                shaded.hide()
                continue
            textures = source.textures | lit_by.get(role, {})
            shaded.show(
                data, [*defines, *source.defines, role], textures, self.is_coarse and isinstance(source, InstanceBlock)
            )
            shaded.set_uniforms(values)
            shaded.look.SetBackfaceCulling(hides_backs and role in ("OPAQUE", "SHADE") and piece == "solids")
        self._ground.prepare(view, light, values)

    def remove(self) -> None:
        self._rigid.close()
        self._renderer.RemoveObserver(self._observer)
        for maps in self._maps:
            maps.release(self._renderer)
        for shaded in self._drawn:
            shaded.release(self._renderer)
            for actor in shaded.actors:
                self._renderer.RemoveActor(actor)

    def _draw_shadows(self, *_: object) -> None:
        for maps in self._maps:
            maps.draw(self._renderer, self._rigid.error_mm)

    def _forget_shadows(self) -> None:
        for maps in self._maps:
            maps.forget()

    def _uniforms(self, view: RenderSettings) -> Uniforms:
        camera, backdrop = view.camera, np.array(parse_color(view.display.backdrop))
        target, back = camera.target - self._centre, camera.axes[2]
        reach = np.linalg.norm(np.abs(view.box - camera.target).max(axis=0))
        cut = np.zeros(4) if view.cut is None else view.cut
        return uniforms(
            eye=[*(camera.eye - self._centre), 1] if camera.spread else [*back, 0],
            # A point even in an orthographic view, or a flat metal face would be one dead colour.
            glintEye=camera.eye - self._centre if camera.spread else target + 2.5 * reach * back,
            pixelSize=2 * (camera.spread or camera.half_height_mm) / view.size_px[1],
            viewport=view.size_px,
            lineWidth=view.line_width_px,
            backdrop=backdrop,
            hatchSpacing=hatch_spacing_mm(view),
            cut=[*cut[:3], cut[3] + cut[:3] @ self._centre],
        )
