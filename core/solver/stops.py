"""A stop says in words why a move ended early."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from ...base.issues import Issue, Place
from ...base.lengths import LengthUnit, joined, phrase
from ...base.wording import listing
from ..kinematics.dofs import Dof

if TYPE_CHECKING:
    from .continuation import Termination
    from .misses import Miss

Status = Literal["ok", "limit", "dead_centre", "unreachable", "not_assembled"]


@dataclass(frozen=True, slots=True)
class Stop:
    status: Status
    dof: str | None  # the one on its limit, or else the first driver
    at: float | None  # the first driver's last good value
    values: Mapping[str, float]  # the whole pose there
    joints: tuple[str, ...]  # the mate on its limit, or those that a dead centre frees
    cause: str
    remedy: str
    is_change_point: bool = False  # a dead centre that it could carry straight on through

    @property
    def message(self) -> str:
        return joined([self.cause, self.remedy])

    @property
    def issue(self) -> Issue:
        return Issue.error(self.status, self.cause, self.remedy, Place(subject=self.dof or ""))

    def to_json(self) -> dict[str, Any]:
        place = {"dof": self.dof, "at": self.at, "values": dict(self.values)}
        return place | {"joints": list(self.joints), "changePoint": self.is_change_point, "message": self.message}


def explain(
    termination: "Termination",
    dofs: Sequence[Dof],
    values: Mapping[str, float],
    first: tuple[str, float],
    drivers: Sequence[Dof],
    miss: "Miss | None",
) -> Stop:
    """`first` is the request's first driver with its value, and `drivers` are those that met the trouble."""
    involved = [dofs[value] for value in termination.values if value < len(dofs)]
    joints = tuple(dict.fromkeys(dof.name.partition(".")[0] for dof in involved if not dof.is_coupling))
    where = phrase(lambda unit: listing(f"{dof.name} = {_amount(values, dof, unit)}" for dof in drivers))
    if termination.status == "limit":
        (dof,) = involved
        cause = phrase(lambda unit: f"{dof.name} stops at its limit, {_amount(values, dof, unit)}")
        cause = joined([cause, "."] if dof in drivers else [cause, ", with ", where, "."], "")
        remedy = phrase(lambda unit: f"Its limits are {' to '.join(dof.figure(end, unit) for end in dof.limits)}.")
        return Stop("limit", dof.name, first[1], values, joints, cause, remedy)
    stuck = phrase(lambda unit: f"The mechanism cannot go on from {unit.say(where)}:")
    freed = f"from there, {listing(joints) or 'a free body'} could go either way"
    if termination.is_change_point:
        cause = joined([where, f"is a dead centre, at a change point: {freed}."])
        remedy = 'To carry straight on, as a coupling rod does, put "changePoints": "straight" in the mechanism file.'
    elif termination.status == "dead_centre":
        cause = joined([where, f"is a dead centre: {freed}."])
        others = [dof.name for dof in involved if not dof.name.endswith((".rx", ".ry", ".rz"))]
        remedy = f"Drive {' or '.join(others[:3]) or 'another joint'} instead."
    elif miss and not miss.is_tolerated:
        cause = joined([stuck, "it is rigid there.", miss.cause])
        joints, remedy = miss.joints, miss.remedy
    elif len(drivers) > 1:
        cause = joined([stuck, "the drivers disagree, or it is rigid."])
        remedy = "Drive fewer joints; `stepmotion mobility` says how many it needs."
    else:
        cause = joined([stuck, "it is rigid there."])
        remedy = "Check the axes; `stepmotion mobility` counts its freedoms."
    return Stop(termination.status, *first, values, joints, cause, remedy, termination.is_change_point)


def _amount(values: Mapping[str, float], dof: Dof, unit: LengthUnit) -> str:
    return dof.text(round(values[dof.name], 4), unit)
