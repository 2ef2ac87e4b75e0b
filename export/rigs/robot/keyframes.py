"""Keyframes are the presets in MuJoCo's own coordinates."""

from collections.abc import Iterator

import numpy as np

from ....base.wording import listing
from ....core.mass.inertia import M_PER_MM
from ....core.model.geometry import Floats, apply
from ...common import preset_poses
from ...meshes.glb.space import quaternions
from .links import Link, Robot, RobotDof
from .naming import Names
from .plan import RobotPlan

_SLACK = 1e-6  # by which values still count as the same


def joints_of(link: Link) -> list[RobotDof]:
    """In MuJoCo a ball is one joint, for which its last turn stands."""
    return list({freedom.ball or freedom.name: freedom for freedom in link.freedoms}.values())


def quaternion_of(rotation: Floats) -> Floats:
    return np.roll(quaternions(rotation), 1)


def keyframes(plan: RobotPlan, warnings: list[str]) -> list[tuple[str, Floats, list[float]]]:
    """Return each one's name, its `qpos`, and the targets with which the actuators keep the robot there."""
    robot, document, names, keys, torn = plan.robot, plan.robot.document, Names(), [], []
    joints = [freedom for link in _depth_first(robot) for freedom in joints_of(link)]
    poses = {names.unique(name): pose for name, pose in preset_poses(document, warnings).items()}
    if not np.allclose(document.kinematics.effective(document.start), robot.zero, rtol=0, atol=_SLACK):
        poses = {names.unique("start"): document.start, **poses}  # with its loops closed, or in its saved state
    for name, pose in poses.items() if joints else ():
        effective = document.kinematics.effective(pose)
        motions = robot.own_motions(effective)
        places = {freedom: _place(freedom, robot, effective, motions) for freedom in (*joints, *plan.gearing.drivers)}
        targets = [_target(driver, places[driver]) for driver in plan.gearing.drivers]
        keys.append((name, np.hstack([places[freedom] for freedom in joints]), targets))
        for follower, leads in plan.gearing.followers.items():
            if abs(places[follower] - sum(factor * places[lead] for lead, factor in leads.items())) > _SLACK:
                torn.append(name)
    if torn:
        presets = listing(dict.fromkeys(torn))
        warnings.append(f"The rigid gearing cannot hold these presets: {presets}. Leave their coupling free.")
    return keys


def _depth_first(robot: Robot) -> Iterator[Link]:
    """MuJoCo numbers the joints in this order."""
    children: dict[Link | None, list[Link]] = {link: [] for link in (None, *robot.links)}
    for link in reversed(robot.links):
        children[link.parent].append(link)
    waiting = children[None]
    while waiting:
        yield (link := waiting.pop())
        waiting += children[link]


def _place(freedom: RobotDof, robot: Robot, effective: Floats, own_motions: Floats) -> Floats:
    """Return the numbers of its joint in `qpos`."""
    motion = own_motions[freedom.element]
    if freedom.ball:
        quaternion = quaternion_of(motion[:3, :3])
        return np.copysign(1, quaternion[0]) * quaternion
    if freedom.is_off_curve:
        return np.array([freedom.axis @ (M_PER_MM * apply(motion, freedom.origin / M_PER_MM) - freedom.origin)])
    return np.array([robot.value_of(freedom, effective)])


def _target(driver: RobotDof, place: Floats) -> float:
    """An actuator on a ball holds one component of its rotation vector."""
    if not driver.ball:
        return float(place[0])
    half_angle = np.arctan2(np.linalg.norm(place[1:]), place[0])
    return float(2 * place[1:] @ driver.axis / np.sinc(half_angle / np.pi))
