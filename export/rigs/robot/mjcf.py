"""A robot's MJCF file has its meshes in a folder beside it."""

from collections.abc import Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from ....base.progress import Progress
from ....core.mass.weighing import gravity_of
from ....sidecar import Material
from ...meshes.building import Written
from ...meshes.resolving import ResolvedRequest
from .equalities import Equalities
from .folder import MeshFiles, write_robot
from .keyframes import joints_of, keyframes, quaternion_of
from .links import Link, Robot, RobotDof
from .naming import add, identifier, xml_bytes
from .plan import RobotPlan, plan_robot
from .shapes import OBJ, PlacedMesh, place_meshes
from .tuning import STEP_S, STIFF, Servo, armatures, servos
from .weights import Weight, link_weights, resistance_of

_REMARK = "Metres, kilograms and radians. The parts collide with what you add, and not with each other."


def write_mjcf(resolved: ResolvedRequest, progress: Progress) -> Written:
    plan, out = plan_robot(resolved), resolved.request.out
    robot, stored = plan.robot, MeshFiles(out.with_name(f"{out.stem}_meshes"))
    resolved.warnings.extend(plan.losses)
    weights = link_weights(robot, resolved.warnings, progress)
    meshes = place_meshes(robot, resolved, OBJ, stored, progress)

    root = Element("mujoco", model=identifier(robot.document.path.stem, "robot"))
    _add_settings(root, robot, stored.folder.name)
    assets = add(root, "asset")
    for path in stored.contents:
        add(assets, "mesh", name=path.stem, file=path.name)
    for name, shine in dict(_shine(one.finish) for placed in meshes.values() for one in placed if one.finish).items():
        add(assets, "material", name=name, **shine)
    bodies: dict[Link | None, Element] = {None: add(root, "worldbody")}
    gains = servos(plan, weights, progress)
    extra_inertias = armatures(plan, weights, gains)
    for link in robot.links:
        bodies[link] = body = _add_body(bodies[link.parent], link, weights[link])
        for freedom in joints_of(link):
            _add_joint(body, freedom, link, robot, extra_inertias.get(freedom))
        for mesh in meshes[link]:
            _add_geom(body, mesh)
    Equalities(root, bodies, plan).add_all()
    _add_actuators_and_keys(root, plan, gains, resolved.warnings)
    root[:] = [section for section in root if len(section) or section.attrib]
    return Written(write_robot(stored, {out: xml_bytes(root, _REMARK)}, progress))


def _add_settings(root: Element, robot: Robot, mesh_folder: str) -> None:
    add(root, "compiler", angle="radian", meshdir=mesh_folder, autolimits="true", inertiafromgeom="false")
    gravity = robot.upright[:3, :3] @ gravity_of(robot.document)
    add(root, "option", timestep=STEP_S, integrator="implicitfast", gravity=gravity)
    add(add(root, "visual"), "headlight", ambient=[0.4] * 3, diffuse=[0.6] * 3)  # its own is too dim to see by
    defaults = add(root, "default")
    add(defaults, "joint", solreflimit=STIFF["solref"], solimplimit=STIFF["solimp"])
    add(defaults, "equality", **STIFF)
    add(defaults, "mesh", inertia="shell")  # which lets a flat one load
    add(defaults, "site", group=4)
    add(add(defaults, "default", **{"class": "visual"}), "geom", type="mesh", group=2, contype=0, conaffinity=0)
    # Hulls fill every bore, so parts that collided with each other would jam.
    add(add(defaults, "default", **{"class": "collision"}), "geom", type="mesh", group=3, contype=1, conaffinity=0)


def _add_body(parent: Element, link: Link, weight: Weight) -> Element:
    body = add(parent, "body", name=link.name, pos=link.parent and link.origin - link.parent.origin)
    entries = weight.tensor[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
    add(body, "inertial", pos=weight.center, mass=weight.kg, fullinertia=entries)
    return body


def _add_joint(body: Element, freedom: RobotDof, link: Link, robot: Robot, armature: float | None) -> None:
    position = None if np.array_equal(freedom.origin, link.origin) else freedom.origin - link.origin
    if freedom.ball:
        ends = [abs(end) for one in link.freedoms if one.ball == freedom.ball for end in one.limits or ()]
        own = {"name": freedom.ball, "type": "ball", "range": (0, max(ends)) if ends else None}
    else:
        kind = "hinge" if freedom.kind == "turn" else "slide"
        own = {"name": freedom.name, "type": kind, "axis": freedom.axis, "range": freedom.limits}
    resistance = zip(("stiffness", "springref", "damping", "frictionloss"), resistance_of(freedom, robot), strict=True)
    add(body, "joint", **own, pos=position, armature=armature, **{key: value for key, value in resistance if value})


def _shine(finish: Material) -> tuple[str, dict[str, float]]:
    """Return the name and the highlight of a material. MuJoCo's own renderer knows no metalness."""
    shininess = round(1 - finish.roughness, 2)
    specular = round(max(finish.metalness, finish.clearcoat, shininess / 2), 2)
    return f"finish_{specular:g}_{shininess:g}", {"specular": specular, "shininess": shininess}


def _add_geom(body: Element, mesh: PlacedMesh) -> None:
    look = {"class": "visual" if mesh.color else "collision", "mesh": Path(mesh.file).stem, "rgba": mesh.color}
    look["material"] = mesh.finish and _shine(mesh.finish)[0]
    add(body, "geom", name=mesh.name, **look, pos=mesh.position, quat=quaternion_of(mesh.rotation))


def _add_actuators_and_keys(
    root: Element, plan: RobotPlan, gains: Mapping[RobotDof, Servo], warnings: list[str]
) -> None:
    actuators, keys = add(root, "actuator"), add(root, "keyframe")
    for driver, (stiffness, damping, lag_s) in gains.items():
        joint = {"joint": driver.ball or driver.name, "gear": driver.axis if driver.ball else None}
        servo = {"kp": f"{stiffness:.4g}", "kv": f"{damping:.4g}", "timeconst": lag_s, "ctrlrange": driver.limits}
        add(actuators, "position", name=driver.name, **joint, **servo)
    for name, qpos, targets in keyframes(plan, warnings):
        lagged = [target for target, servo in zip(targets, gains.values(), strict=True) if servo.lag_s]
        add(keys, "key", name=name, qpos=qpos, ctrl=targets or None, act=lagged or None)
