"""This module finds the parts, points and DOFs that the masses and the loads of a mechanism file name."""

from collections.abc import Callable, Mapping
from functools import partial

from ...base.issues import UserError
from ...base.progress import Progress
from ...base.wording import quote
from ...sidecar.mech.loads import Force, Payload
from ...sidecar.mech.model import MechFile
from ..kinematics.dofs import Dof
from ..kinematics.load_case import LoadCase, PointLoad, StatedMass
from ..model.assembly import Occurrence
from .findings import MechFindings
from .selectors import Selectors


def load_case_of(
    mech: MechFile,
    selectors: Selectors,
    dofs: Mapping[str, Dof],
    require_dofs: Callable[[list[str], Mapping[str, Dof]], None],
    findings: MechFindings,
    progress: Progress,
) -> LoadCase:
    point_of = partial(selectors.point, progress=progress)

    def part_of(reference: str) -> Occurrence:
        return selectors.references.find(reference, advise=findings.advises)

    masses: dict[Occurrence, StatedMass] = {}
    for index, mass in enumerate(mech.masses):
        with findings.skipping("masses", index, "mass of", mass.part):
            if (part := part_of(mass.part)) in masses:
                message = f"An earlier entry, for {quote(masses[part].entry.part)}, is about the same part."
                raise UserError("mass.repeated", message, "Remove one of the two.")
            masses[part] = StatedMass(mass, part, None if mass.center is None else point_of(mass.center))
    at_points, on_dofs = [], []
    for index, load in enumerate(mech.loads):
        with findings.skipping("loads", index, "load", load.name):
            if isinstance(load, Payload | Force):
                at_points.append(PointLoad(load, part_of(load.part), point_of(load.point)))
            else:
                require_dofs([load.dof], dofs)
                if dofs[load.dof].is_coupling:
                    message = f"{quote(load.dof)} is a coupling, which has no parts of its own to act on."
                    raise UserError("wrong_dof_type", message, "Name one of the joints that it gears.")
                on_dofs.append(load)
    return LoadCase(tuple(masses.values()), tuple(at_points), tuple(on_dofs))
