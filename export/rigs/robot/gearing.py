"""A robot's gearing says which freedoms follow others by a ratio, and which are left to drive."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ....base.issues import UserError
from ....base.wording import quote, suggest
from ....core.document import Document
from ....core.kinematics.relations import CamRelation, GearMesh
from ....core.kinematics.trains import GearTrains
from .links import Robot, RobotDof


@dataclass(frozen=True, eq=False)
class RobotGearing:
    """Every lead is free, so nothing follows a follower. One with no leads cannot move at all."""

    followers: Mapping[RobotDof, Mapping[RobotDof, float]]  # each is the sum of its leads, times these
    drivers: tuple[RobotDof, ...]
    cams: tuple[str, ...]  # these are lost,
    others: tuple[str, ...]  # and so are these, which tie a ball or a place on a curve


def is_usually_rigid(document: Document, coupling: str) -> bool:
    """A sidecar's coupling is real gearing, or else a handy slider. A preset that sets a member alone tells which."""
    members = {dof.name for dof in document.dofs.values() if coupling in dof.gears}
    return not any(value and name in members for pose in document.poses.values() for name, value in pose.items())


def rigid_couplings(document: Document, rigid: Iterable[str], free: Iterable[str]) -> list[str]:
    names, rigid, free = [one.name for one in document.graph.couplings], set(rigid), set(free)
    for name in sorted((rigid | free).difference(names)):
        remedy = suggest(name, names) or "Only a sidecar has such couplings. A mechanism file's gears are always rigid."
        raise UserError("robot.coupling", f"There is no coupling {quote(name)} that is a slider.", remedy)
    for name in sorted(rigid & free):
        raise UserError("robot.coupling", f"{quote(name)} is given to --rigid and to --free.", "Give it to one.")
    return [name for name in names if name in rigid or (name not in free and is_usually_rigid(document, name))]


def gearing_of(robot: Robot, freedoms: Iterable[RobotDof], rigid: list[str]) -> RobotGearing:
    """Only `freedoms` can be tied, since a format may leave out those that close loops."""
    document, graph, freedoms = robot.document, robot.document.graph, list(freedoms)
    plain = {freedom.dof: freedom for freedom in freedoms if freedom.is_plain}
    ties = [  # without its term, a ratio of zero holds its target still
        GearMesh(one.name, {dof: weight for dof, weight in one.weights.items() if weight})
        for one in graph.linear_relations
    ]
    for dof in document.dofs.values():
        if dof.gears and set(rigid) >= set(dof.gears):
            ties.append(GearMesh(next(iter(dof.gears)), {dof.name: -1.0, **dof.gears}))
    cams = [one for one in graph.relations if isinstance(one, CamRelation)]

    held = document.linkage.undriven((), (*graph.drivers, *rigid)).held
    wanted = [*held, *(cam.source if cam.target in held else cam.target for cam in cams)]
    # The least wanted are eliminated first, so a train stays whole where it runs through a DOF that is left out.
    trains = GearTrains(ties, [*(dof for dof in wanted if dof in plain), *plain])
    followers: dict[RobotDof, dict[RobotDof, float]] = defaultdict(dict)
    for train in (one for one in trains if one.lead in plain):
        for dof, factor in train.factors.items():
            if dof in plain and dof != train.lead:
                followers[plain[dof]][plain[train.lead]] = factor * plain[dof].scale / plain[train.lead].scale
    followers |= {plain[dof]: {} for dof in trains.locked if dof in plain}
    untied = {freedom.dof for freedom in freedoms if not freedom.is_plain}
    return RobotGearing(
        followers=dict(followers),
        drivers=tuple(one for one in freedoms if one.dof in wanted and one not in followers),
        cams=tuple(cam.name for cam in cams),
        others=tuple(dict.fromkeys(one.name for one in ties if untied.intersection(one.weights))),
    )
