"""A plan says what a format makes of a request, and what it cannot hold. No geometry is touched, so this is quick."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ....base.issues import UserError
from ....base.wording import listing
from ....sidecar.mech.loads import Damper, Friction, Spring
from ...meshes.resolving import ResolvedRequest
from .gearing import RobotGearing, gearing_of, rigid_couplings
from .links import Robot, RobotDof

_MOST_NAMED = 6
MJCF_CONSTRAINTS = ("coincident", "distance", "concentric", "planar")


class RobotPlan(NamedTuple):
    robot: Robot
    gearing: RobotGearing
    losses: list[str]


def plan_robot(resolved: ResolvedRequest) -> RobotPlan:
    request, document = resolved.request, resolved.document
    is_urdf = request.format == "urdf"
    if document.linkage.fault and not is_urdf:  # its welds would tear it apart
        raise UserError.of(document.linkage.fault)
    robot = Robot(document)
    freedoms = [freedom for link in (robot.tree if is_urdf else robot.links) for freedom in link.freedoms]
    gearing = gearing_of(robot, freedoms, rigid_couplings(document, request.rigid, request.free))
    losses = (_lost_in_urdf if is_urdf else _lost_in_mjcf)(robot, gearing, freedoms)
    return RobotPlan(
        robot, gearing, [text.format(listing(dict.fromkeys(of), _MOST_NAMED)) for text, of in losses if of]
    )


_Loss = tuple[str, list[str] | tuple[str, ...]]  # a warning, and the names that take the place of its `{}`


def _lost_in_urdf(robot: Robot, gearing: RobotGearing, freedoms: list[RobotDof]) -> Iterator[_Loss]:
    graph = robot.document.graph
    loops = [weld.name for weld in robot.welds]
    yield "URDF holds no closed loops, so they are cut open at {}, and their joints are free. MJCF holds them.", loops
    yield "URDF holds no constraints. Left out: {}.", [one.name for one in graph.constraints]
    summed = [follower.dof for follower, leads in gearing.followers.items() if len(leads) > 1]
    yield "In URDF a joint can mimic only one other, so these are free: {}. MJCF holds their gearing.", summed
    yield "In URDF a ball is three turns, to which its limits apply only roughly: {}.", _limited_balls(freedoms)
    yield from _lost_in_both("URDF", robot, gearing, freedoms, (Damper, Friction))


def _lost_in_mjcf(robot: Robot, gearing: RobotGearing, freedoms: list[RobotDof]) -> Iterator[_Loss]:
    others = [one.name for one in robot.document.graph.constraints if one.kind not in MJCF_CONSTRAINTS]
    yield "MJCF has no equality for an angle alone. Left out: {}. Use joints instead.", others
    yield "In MJCF a ball has one limit, on its whole angle, so these have their widest: {}.", _limited_balls(freedoms)
    yield from _lost_in_both("MJCF", robot, gearing, freedoms, (Spring, Damper, Friction))


def _lost_in_both(
    format: str, robot: Robot, gearing: RobotGearing, freedoms: list[RobotDof], kept_loads: tuple[type, ...]
) -> Iterator[_Loss]:
    yield f"{format} holds no cams, so the follower of {{}} moves by itself.", gearing.cams
    curved = [freedom.dof for freedom in freedoms if freedom.is_off_curve]
    yield f"{format} holds no curves, so what follows one is free to leave it: {{}}.", curved
    yield f"{format} cannot gear a ball or a place on a curve. Left out: {{}}.", gearing.others
    load_case, plain = robot.document.graph.load_case, {freedom.dof for freedom in freedoms if freedom.is_plain}
    loads = [one.name for one in load_case.on_dofs if not (isinstance(one, kept_loads) and one.dof in plain)]
    yield "These loads are left out: {}.", [*(one.entry.name for one in load_case.at_points), *loads]


def _limited_balls(freedoms: Iterable[RobotDof]) -> list[str]:
    return [freedom.ball for freedom in freedoms if freedom.ball and freedom.limits]
