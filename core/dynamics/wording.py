"""The masses and the loads of a mechanism file, in words."""

import math
from collections.abc import Mapping

from ...base.wording import figure, mass
from ...sidecar.mech.loads import Damper, Effort, Force, Friction, LoadEntry, MassEntry, Payload, Spring
from ...sidecar.mech.materials import MATERIALS, material_key
from ..kinematics.dofs import UNIT_SUFFIXES, Dof


def statement_of(entry: MassEntry) -> str:
    if key := material_key(entry.material or ""):
        return f"{MATERIALS[key].title}, {figure(MATERIALS[key].density)} kg/m³"
    return f"{figure(entry.density or 0)} kg/m³" if entry.kg is None else mass(entry.kg)


def size_of(load: Payload | Force) -> str:
    return mass(load.kg) if isinstance(load, Payload) else f"{figure(math.hypot(*load.force))} N"


def effort_unit(dof: Dof | None) -> str:
    return "N" if dof and dof.unit == "mm" else "N m"


def description_of(load: LoadEntry, dofs: Mapping[str, Dof]) -> str:
    if isinstance(load, Payload | Force):
        return f"{size_of(load)} on {load.part.removeprefix('#')}"
    dof = dofs.get(load.dof)
    effort, unit = effort_unit(dof), UNIT_SUFFIXES[dof.unit if dof else "deg"]
    match load:
        case Spring():
            return f"{figure(load.rate)} {effort} for each {unit.strip()} of {load.dof} from {figure(load.rest)}{unit}"
        case Damper():
            return f"{figure(load.rate)} {effort} for each {unit.strip()}/s of {load.dof}"
        case Effort() | Friction():
            return f"{figure(load.effort)} {effort} on {load.dof}"
