"""One XCAF part becomes a `Mesh` with the colours of its faces, and its exact shape is kept."""

from dataclasses import replace

import numpy as np
from OCP.XCAFDoc import XCAFDoc_ShapeTool

from ....model.mesh import Tolerance
from ..outline import Color
from ..parts import Part
from . import meshing
from .breps import write_shape
from .labels import Label, Shape, color_on, sub_shapes_of
from .mending import sound_mesh
from .meshing import FACE
from .solids import SolidNames, bodies_of
from .visibility import hides_all_solids


def make_part(product: Label, tolerance: Tolerance, solid_names: SolidNames | None) -> Part:
    """Without `solid_names`, it is not divided into bodies."""
    shape = XCAFDoc_ShapeTool.GetShape_s(product)
    box = meshing.rough_box(shape)
    brep = write_shape(shape, box)
    mesh, flaws = sound_mesh(shape, box, tolerance)
    body_color, colors = _face_colors(product, shape, len(mesh.face_slots))
    palette = {color: slot for slot, color in enumerate(dict.fromkeys(filter(None, colors)), 1)}
    slots = np.array([palette[color] if color else 0 for color in colors], np.int32)
    mesh = replace(mesh, face_slots=slots, palette=np.reshape(list(palette), (-1, 4)))
    bodies = bodies_of(product, solid_names) if solid_names else []
    return Part(mesh, brep, body_color, flaws, bodies, hides_all_solids(product))


def _face_colors(product: Label, shape: Shape, face_count: int) -> tuple[Color | None, list[Color | None]]:
    """Return the colour shared by all bodies, if any, and each face's colour where it is another."""
    faces = meshing.shape_map(shape, FACE)
    styled = [(XCAFDoc_ShapeTool.GetShape_s(label), color_on(label)) for label in sub_shapes_of(product)]
    styled = [(sub_shape, color) for sub_shape, color in styled if color and not sub_shape.IsNull()]
    of_bodies: list[Color | None] = [None] * face_count
    of_faces: list[Color | None] = [None] * face_count
    for sub_shape, color in sorted(styled, key=lambda item: item[0].ShapeType().value):  # the smaller shape wins
        table = of_faces if sub_shape.ShapeType() == FACE else of_bodies
        for face in meshing.faces_of(sub_shape):
            if index := faces.FindIndex(face):
                table[index - 1] = color
    if len(set(of_bodies)) == 1:
        return of_bodies[0], of_faces
    return None, [face or body for face, body in zip(of_faces, of_bodies, strict=True)]
