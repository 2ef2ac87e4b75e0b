"""The masses and the loads of a mechanism file are put into words here."""

import math
from collections.abc import Mapping

from ...base.lengths import LengthUnit
from ...base.wording import figure, mass
from ...sidecar.mech.loads import Damper, Effort, Force, Friction, LoadEntry, MassEntry, Payload, Spring
from ...sidecar.mech.materials import MATERIALS, material_key
from ..kinematics.dofs import Dof


def statement_of(entry: MassEntry) -> str:
    if key := material_key(entry.material or ""):
        return f"{MATERIALS[key].title}, {figure(MATERIALS[key].density)} kg/m³"
    return f"{figure(entry.density or 0)} kg/m³" if entry.kg is None else mass(entry.kg)


def size_of(load: Payload | Force) -> str:
    return mass(load.kg) if isinstance(load, Payload) else f"{figure(math.hypot(*load.force))} N"


def effort_unit(dof: Dof | None) -> str:
    return "N" if dof and dof.unit == "mm" else "N m"


def description_of(load: LoadEntry, dofs: Mapping[str, Dof], lengths: LengthUnit) -> str:
    if isinstance(load, Payload | Force):
        return f"{size_of(load)} on {load.part.removeprefix('#')}"
    dof = dofs.get(load.dof)
    effort, (size, unit) = effort_unit(dof), (dof.size_in(lengths), dof.suffix_in(lengths)) if dof else (1.0, "°")
    match load:
        case Spring():
            rest = f"{figure(load.rest / size)}{unit}"
            return f"{figure(load.rate * size)} {effort} for each {unit.strip()} of {load.dof} from {rest}"
        case Damper():
            return f"{figure(load.rate * size)} {effort} for each {unit.strip()}/s of {load.dof}"
        case Effort() | Friction():
            return f"{figure(load.effort)} {effort} on {load.dof}"
