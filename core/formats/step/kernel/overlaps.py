"""These calls find exact booleans and distances between two placed parts of one model."""

from collections.abc import Callable
from functools import cache, wraps
from itertools import product
from typing import Any

import numpy as np
from OCP.Bnd import Bnd_Box
from OCP.BRepAlgoAPI import BRepAlgoAPI_Common
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepBuilderAPI import BRepBuilderAPI_GTransform, BRepBuilderAPI_Transform
from OCP.BRepExtrema import BRepExtrema_DistShapeShape
from OCP.BRepGProp import BRepGProp
from OCP.collections import List_TopoDS_Shape
from OCP.gp import gp_GTrsf, gp_Mat, gp_Trsf
from OCP.GProp import GProp_GProps
from OCP.TopAbs import TopAbs_ShapeEnum
from OCP.TopLoc import TopLoc_Location

from ....model.geometry import Floats
from .breps import read_shapes
from .labels import Shape
from .meshing import FACE, area_mm2, compound_of, shape_map

Part = tuple[int, Floats]  # its index among the assembly's meshes, and a 3 × 3 scale or mirror

_FUZZ_MM = 1e-5  # faces this close count as one, which is well within resting contact
_PRECISION = 1e-8  # of a volume; without one, the kernel can be 1 % off on splines

loaded_shapes: list[Shape] = []


def load(brep: bytes) -> None:
    loaded_shapes[:] = read_shapes(brep)


def or_none(job: Callable[..., Any]) -> Callable[..., Any]:
    """The kernel's exceptions have no common base."""

    @wraps(job)
    def guarded(*arguments: Any) -> Any:
        try:
            return job(*arguments)
        except Exception as error:
            if not type(error).__module__.startswith("OCP"):
                raise
            return None

    return guarded


@or_none
def common(first: Part, second: Part, relative: Floats) -> tuple[float, ...] | None:
    """Return the volume that both fill, and the mean thickness of its thickest piece.

    There are no figures if either is no solid. None is a boolean that failed.
    """
    ours, theirs = (pieces_of(shape, TopAbs_ShapeEnum.TopAbs_SOLID) for shape in _placed(first, second, relative))
    if not (ours and theirs):
        return ()
    volume_mm3 = thickness_mm = 0.0
    # Solid by solid, since a boolean refuses a part whose own solids touch.
    for (one, box), (other, other_box) in product(_boxed(ours), _boxed(theirs)):
        if box.IsOut(other_box):
            continue
        if (shared := _common(one, other)) is None:
            return None
        for piece in pieces_of(shared, TopAbs_ShapeEnum.TopAbs_SOLID):
            own_mm3 = solid_volume_mm3(piece)
            volume_mm3 += own_mm3
            thickness_mm = max(thickness_mm, 2 * own_mm3 / (area_mm2(piece) or np.inf))
    return volume_mm3, thickness_mm


@or_none
def distance(first: Part, second: Part, relative: Floats) -> float | None:
    extrema = BRepExtrema_DistShapeShape(*map(faces_alone, _placed(first, second, relative)))
    return extrema.Value() if extrema.IsDone() else None


def _placed(first: Part, second: Part, relative: Floats) -> tuple[Shape, Shape]:
    ours, theirs = (_stretched(index, tuple(stretch.ravel().tolist())) for index, stretch in (first, second))
    motion = kernel_transform(relative[:3])
    motion.SetScaleFactor(1.0)  # rounding leaves it a hair off, which a location refuses
    return ours, theirs.Moved(TopLoc_Location(motion))


@cache
def _stretched(index: int, numbers: tuple[float, ...]) -> Shape:
    stretch = np.reshape(numbers, (3, 3))
    if (stretch == np.eye(3)).all():
        return loaded_shapes[index]
    squares = stretch.T @ stretch
    if np.allclose(squares / squares[0, 0], np.eye(3), rtol=0, atol=1e-9):  # a cylinder then stays a cylinder
        return BRepBuilderAPI_Transform(
            loaded_shapes[index], kernel_transform(np.c_[stretch, np.zeros(3)]), True
        ).Shape()
    general = gp_GTrsf()
    general.SetVectorialPart(gp_Mat(*numbers))
    return BRepBuilderAPI_GTransform(loaded_shapes[index], general, True).Shape()


def kernel_transform(rows: Floats) -> Any:
    transform = gp_Trsf()
    transform.SetValues(*rows.ravel().tolist())
    return transform


def pieces_of(shape: Shape, kind: Any) -> list[Shape]:
    found = shape_map(shape, kind)
    return [found.FindKey(index) for index in range(1, found.Extent() + 1)]


def faces_alone(shape: Shape) -> Shape:
    """A construction line is no material."""
    return compound_of(pieces_of(shape, FACE))


def _boxed(solids: list[Shape]) -> list[tuple[Shape, Any]]:
    boxes = [Bnd_Box() for _ in solids]
    for solid, box in zip(solids, boxes, strict=True):
        BRepBndLib.Add_s(solid, box, False)
    return list(zip(solids, boxes, strict=True))


def _common(one: Shape, other: Shape) -> Shape | None:
    boolean, arguments, tools = BRepAlgoAPI_Common(), List_TopoDS_Shape(), List_TopoDS_Shape()
    arguments.Append(one)
    tools.Append(other)
    boolean.SetArguments(arguments)
    boolean.SetTools(tools)
    boolean.SetFuzzyValue(_FUZZ_MM)
    boolean.SetNonDestructive(True)  # the parts serve for the next question too
    boolean.SetToFillHistory(False)
    boolean.SetUseOBB(True)
    boolean.Build()
    return boolean.Shape() if boolean.IsDone() else None


def solid_volume_mm3(solid: Shape) -> float:
    properties = GProp_GProps()
    BRepGProp.VolumeProperties_s(solid, properties, _PRECISION)
    return abs(properties.Mass())
