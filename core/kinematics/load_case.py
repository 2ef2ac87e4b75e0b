"""A load case has the masses and the loads of a mechanism file, with their parts and points found in the model."""

from typing import NamedTuple

from ...sidecar.mech.loads import DofLoad, Force, MassEntry, Payload
from ..model.assembly import Occurrence
from ..model.geometry import Floats


class StatedMass(NamedTuple):
    entry: MassEntry
    part: Occurrence
    center_mm: Floats | None  # in the world, as written


class PointLoad(NamedTuple):
    entry: Payload | Force
    part: Occurrence
    point_mm: Floats  # in the world, as written


class LoadCase(NamedTuple):
    masses: tuple[StatedMass, ...] = ()
    at_points: tuple[PointLoad, ...] = ()
    on_dofs: tuple[DofLoad, ...] = ()
