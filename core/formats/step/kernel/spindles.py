"""This module mends faces that are an arc revolved about its chord, and close in a point.

A circle that crosses the axis sweeps two sheets: a lemon, and an apple around it. The reader takes the two for one
surface without points, and makes such a face of both or of nothing. So each is given its own sheet alone.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from OCP.collections import HArray1_StepGeom_TrimmingSelect
from OCP.StepGeom import (
    StepGeom_Circle,
    StepGeom_DegenerateToroidalSurface,
    StepGeom_RectangularTrimmedSurface,
    StepGeom_SurfaceOfRevolution,
    StepGeom_TrimmedCurve,
    StepGeom_TrimmingPreference,
    StepGeom_TrimmingSelect,
)
from OCP.StepShape import StepShape_EdgeLoop, StepShape_FaceSurface, StepShape_VertexLoop

from ....model.geometry import Floats, unit
from .entities import NO_NAME, Entity, Model, entities_of, made_point, point_of, ratios_of

_SAME = 1e-5  # of the circle's radius
_Z = (0.0, 0.0, 1.0)


def trim_spindles(model: Model, full_turn: Callable[[], float]) -> None:
    """`full_turn` says what that is in the file's unit of angles."""
    surfaces = set(entities_of(model, StepGeom_DegenerateToroidalSurface))
    revolved = entities_of(model, StepGeom_SurfaceOfRevolution)
    surfaces |= {surface for surface in revolved if isinstance(surface.SweptCurve(), StepGeom_Circle)}
    for face in entities_of(model, StepShape_FaceSurface) if surfaces else ():
        if (surface := face.FaceGeometry()) in surfaces:
            with suppress(AttributeError):  # a damaged file has None for some entities, and gets its warning
                if isinstance(surface, StepGeom_SurfaceOfRevolution):
                    _trim_revolution(face, surface)
                else:
                    _trim_torus(face, surface, full_turn)


def _trim_torus(face: Entity, torus: Entity, full_turn: Callable[[], float]) -> None:
    """The reader is right about one whose point lies on an edge."""
    points = [loop for loop in _loops(face) if isinstance(loop, StepShape_VertexLoop)]
    if not points or not 0 < torus.MajorRadius() < torus.MinorRadius():
        return
    turn = full_turn()
    tip = math.acos(-torus.MajorRadius() / torus.MinorRadius()) / math.tau * turn
    span = (-tip, tip) if torus.SelectOuter() else (tip, turn - tip)
    sheet = StepGeom_RectangularTrimmedSurface()
    sheet.Init(NO_NAME, torus, 0.0, turn, *span, True, True)
    face.SetFaceGeometry(sheet)
    if len(points) == face.NbBounds():
        face.SetBounds(None)


def _trim_revolution(face: Entity, surface: Entity) -> None:
    circle, line = surface.SweptCurve(), surface.AxisPosition()
    frame, radius, axis = circle.Position().Axis2Placement3d(), circle.Radius(), unit(ratios_of(line.Axis(), _Z))
    centre, normal, base = point_of(frame.Location()), unit(ratios_of(frame.Axis(), _Z)), point_of(line.Location())
    foot = base + axis * ((centre - base) @ axis)
    offset = math.dist(centre, foot)
    is_in_plane = max(abs(normal @ axis) * radius, abs(normal @ (centre - foot))) < _SAME * radius
    if not is_in_plane or not _SAME < offset / radius < 1 - _SAME:
        return
    outward, rise = (centre - foot) / offset, math.sqrt(radius**2 - offset**2)
    edges = list(_edges(face))
    corners = np.reshape([point_of(end.VertexGeometry()) for edge in edges for end in _ends(edge)], (-1, 3)) - foot
    heights, reaches = corners @ axis, np.linalg.norm(np.cross(corners, axis), axis=1)
    is_tip = reaches < _SAME * radius
    has_seam_to_tip = len(set(edges)) < len(edges) and is_tip.any()
    if not (has_seam_to_tip or any(isinstance(loop, StepShape_VertexLoop) for loop in _loops(face))):
        return
    rises_outside = np.cross(normal, outward) @ axis > 0  # the circle's own sense, on the apple
    if is_tip.all():  # the face is a whole sheet, and only on the right one does it face outward
        is_apple = rises_outside == face.SameSense()
    else:
        misses = np.abs(np.hypot(reaches[:, None] - [offset, -offset], heights[:, None]) - radius).sum(axis=0)
        is_apple = misses[0] < misses[1]
    start = axis * rise * (-1 if is_apple == rises_outside else 1)
    arc, sheet = StepGeom_TrimmedCurve(), StepGeom_SurfaceOfRevolution()
    by_points = StepGeom_TrimmingPreference.StepGeom_tpCartesian
    arc.Init(NO_NAME, circle, _trim_at(foot + start), _trim_at(foot - start), True, by_points)
    sheet.Init(NO_NAME, arc, line)
    face.SetFaceGeometry(sheet)


def _loops(face: Entity) -> list[Entity]:
    return [face.BoundsValue(index).Bound() for index in range(1, face.NbBounds() + 1)]


def _edges(face: Entity) -> Iterator[Entity]:
    for loop in _loops(face):
        if isinstance(loop, StepShape_EdgeLoop):
            yield from (loop.EdgeListValue(index).EdgeElement() for index in range(1, loop.NbEdgeList() + 1))


def _ends(edge: Entity) -> tuple[Entity, Entity]:
    return edge.EdgeStart(), edge.EdgeEnd()


def _trim_at(point: Floats) -> Any:
    trims, trim = HArray1_StepGeom_TrimmingSelect(1, 1), StepGeom_TrimmingSelect()
    trim.SetValue(made_point(point))
    trims.SetValue(1, trim)
    return trims
