"""This module writes a robot's URDF. `package.py` has the files around it."""

import math
from xml.etree.ElementTree import Element

import numpy as np

from ....base.progress import Progress
from ....core.mass.inertia import M_PER_MM
from ....core.model.appearance import color_text
from ....core.model.geometry import Floats, box_around
from ...meshes.building import Written
from ...meshes.resolving import ResolvedRequest
from .folder import MeshFiles, write_robot
from .links import Link, RobotDof
from .naming import Names, add, xml_bytes
from .package import Package
from .plan import RobotPlan, plan_robot
from .shapes import STL, PlacedMesh, place_meshes
from .weights import TOKEN, Weight, link_weights, resistance_of

EFFORT, VELOCITY = 1000, 10  # URDF must have these, and a model has neither
_ENDLESS_SIZES = 2  # how far a slider with no limits goes each way
_REMARK = (
    f"Metres, kilograms and radians. Every effort ({EFFORT}) and velocity ({VELOCITY}) is a placeholder, "
    "and so are the limits of a slider that has none in the model."
)


def write_urdf(resolved: ResolvedRequest, progress: Progress) -> Written:
    plan, package = plan_robot(resolved), Package(resolved.request.out)
    robot, stored = plan.robot, MeshFiles(package.folder / "meshes")
    resolved.warnings.extend(plan.losses)
    weights = link_weights(robot, resolved.warnings, progress)
    meshes = place_meshes(robot, resolved, STL, stored, progress)
    box = M_PER_MM * box_around(robot.document.assembly.boxes) @ robot.upright[:3, :3].T
    size = float(np.linalg.norm(box[1] - box[0]))

    root = Element("robot", name=package.robot)
    add(add(root, "mujoco"), "compiler", meshdir="../meshes", strippath="true", fusestatic="false")
    for color in dict.fromkeys(one.color for placed in meshes.values() for one in placed if one.color):
        add(add(root, "material", name=_material(color)), "color", rgba=color)
    names = Names(link.name for link in robot.links)
    for link in robot.tree:
        _add_joints(root, link, plan, names, _ENDLESS_SIZES * size)
        element = _add_link(root, link.name, weights[link])
        for mesh in meshes[link]:
            _add_mesh(element, mesh, f"package://{package.name}/meshes/{mesh.file}")
    others = package.missing_files(box.mean(axis=0), size, resolved.warnings)
    paths = write_robot(stored, {**others, package.urdf: xml_bytes(root, _REMARK)}, progress)
    return Written([*paths, *package.scaffolding])


def _add_joints(root: Element, link: Link, plan: RobotPlan, names: Names, reach: float) -> None:
    """A URDF joint has one freedom, so those of a joint that has several are joined by links with no parts."""
    if link.parent is None:
        return
    parent, origin = link.parent.name, link.parent.origin
    for freedom in link.freedoms:
        child = link.name if freedom is link.freedoms[-1] else names.unique(f"{freedom.name}_frame")
        leads = plan.gearing.followers.get(freedom)
        limits = (0, 0) if leads == {} else freedom.limits or ((-reach, reach) if freedom.kind == "shift" else None)
        kind = "prismatic" if freedom.kind == "shift" else "revolute" if limits else "continuous"
        joint = add(root, "joint", name=freedom.name, type=kind)
        add(joint, "parent", link=parent)
        add(joint, "child", link=child)
        add(joint, "origin", xyz=freedom.origin - origin, rpy=(0, 0, 0))
        add(joint, "axis", xyz=freedom.axis)
        add(joint, "limit", lower=limits and limits[0], upper=limits and limits[1], effort=EFFORT, velocity=VELOCITY)
        _add_dynamics(joint, freedom, plan)
        if child != link.name:
            _add_link(root, child, TOKEN)
        parent, origin = child, freedom.origin


def _add_dynamics(joint: Element, freedom: RobotDof, plan: RobotPlan) -> None:
    resistance = resistance_of(freedom, plan.robot)
    if resistance.damping or resistance.friction:
        add(joint, "dynamics", damping=resistance.damping, friction=resistance.friction)
    if len(leads := plan.gearing.followers.get(freedom, {})) == 1:
        ((lead, factor),) = leads.items()
        add(joint, "mimic", joint=lead.name, multiplier=factor, offset=0)


def _add_link(root: Element, name: str, weight: Weight) -> Element:
    link = add(root, "link", name=name)
    inertial = add(link, "inertial")
    add(inertial, "origin", xyz=weight.center, rpy=(0, 0, 0))
    add(inertial, "mass", value=weight.kg)
    entries = {f"i{'xyz'[row]}{'xyz'[to]}": weight.tensor[row, to] for row in range(3) for to in range(row, 3)}
    add(inertial, "inertia", **entries)
    return link


def _add_mesh(link: Element, mesh: PlacedMesh, address: str) -> None:
    shape = add(link, "visual" if mesh.color else "collision", name=mesh.name)
    add(shape, "origin", xyz=mesh.position, rpy=_roll_pitch_yaw(mesh.rotation))
    add(add(shape, "geometry"), "mesh", filename=address)
    if mesh.color:
        add(add(shape, "material", name=_material(mesh.color)), "color", rgba=mesh.color)


def _material(color: tuple[float, ...]) -> str:
    return f"color_{color_text(color)[1:]}" + f"_{color[3]:g}" * (color[3] < 1)


def _roll_pitch_yaw(rotation: Floats) -> tuple[float, float, float]:
    """The roll is found once the yaw is undone, so that the two agree even where the pitch is a right angle."""
    (x, y, z), (_, y_of_x, z_of_x), (_, y_of_y, z_of_y) = rotation[:, 0], rotation[0], rotation[1]
    yaw = math.atan2(y, x) if math.hypot(x, y) > 1e-12 else 0.0
    sine, cosine = math.sin(yaw), math.cos(yaw)
    roll = math.atan2(sine * z_of_x - cosine * z_of_y, cosine * y_of_y - sine * y_of_x)
    return roll, math.atan2(-z, math.hypot(x, y)), yaw
