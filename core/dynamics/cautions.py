"""These warnings go with a study of loads."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ...base.issues import Issue, Place
from ...base.lengths import joined, phrase
from ...base.wording import figure, listing, quote
from ...sidecar.mech.loads import Friction
from ..kinematics.chain import GROUND
from ..kinematics.relations import CamRelation
from ..mass.weighing import Masses
from ..model.geometry import Floats
from ..motion.movements import Movement
from ..solver.freedom import Roles
from ..solver.groups import CoupledGroup
from .balance import Balance, Balancer
from .demands import AT_REST

_NEAR_RAD = math.radians(15)  # how far a follower may be from a dead centre that is worth a warning
_QUICK = 2  # a follower that is so many times as fast as its driver, in the solver's scaling, may be near one
_SMALL_MARGIN = 0.01
_SLIGHT_N = 1e-9


def cautions(masses: Masses, movement: Movement, balancer: Balancer, frames: Balance) -> Iterator[Issue]:
    """Each array of `frames` has a row for each frame. The gravest doubt comes first."""
    yield from (one for one in masses.document.joint_issues if one.place.key.startswith(("masses[", "loads[")))
    near_dead_centres = list(_dead_centres(movement, int(np.argmin(frames.margin))))
    yield from near_dead_centres
    if not near_dead_centres:  # which would be the cause of both
        yield from _idle(movement, frames.unbalanced)
        yield from _shared(movement, frames.efforts)
    yield from _lifting_off(movement, balancer, frames.couplings)
    yield from movement.issues
    yield from masses.doubts(masses.document.graph.body_of_leaf != GROUND)
    yield from _incomplete(balancer)
    yield from _friction_at_rest(movement)


def _when(movement: Movement, frame: int) -> str:
    return f" at {figure(round(float(movement.times_s[frame]), 3))} s" if len(movement) > 1 else ""


def _place(movement: Movement, frame: int, subject: str) -> Place:
    return Place(subject=subject, time_s=float(movement.times_s[frame]) if len(movement) > 1 else None)


def _dead_centres(movement: Movement, frame: int) -> Iterator[Issue]:
    linkage, values = movement.document.linkage, movement.at(frame).values
    for group, roles in linkage.roles_in_groups(linkage.driven_by(movement.motors), ()).items():
        for leader in [one for one in roles.leading if _is_near(group, roles, one, values)][:1]:
            dof = linkage.dofs[linkage.kinematics.names[leader]]
            cause = f"The mechanism is at or near a dead centre{_when(movement, frame)}, where {dof.name} = "
            value = phrase(partial(dof.text, round(float(values[leader]), 3)))
            effect = ". Loads have no bound there, and a small error in the model changes them greatly."
            message = joined([cause, value, effect], "")
            remedy = "Keep further from it, or drive another joint."
            yield Issue.warning("loads.dead_centre", message, remedy, _place(movement, frame, dof.name))


def _is_near(group: CoupledGroup, roles: Roles, leader: int, values: Floats) -> bool:
    """Near a dead centre a follower goes as the root of its driver, so it is q′² / q″ away from it."""
    system, curved = group.system(roles.leading, roles, values, values), group.equations.curved
    system = replace(system, velocity=(group.values == leader).astype(float))
    if system.solution(0.0, system.start).factors.margin < _SMALL_MARGIN:
        return bool(len(curved))
    slopes, bends = (np.abs(one[curved]) for one in system.derivatives(system.start))
    return bool(((slopes > _QUICK) & (slopes**2 < _NEAR_RAD * bends) & (slopes == slopes.max(initial=0))).any())


def _idle(movement: Movement, unbalanced: Floats) -> Iterator[Issue]:
    if not unbalanced.any():
        return
    document, frame = movement.document, int(unbalanced.max(axis=1).argmax())
    kinematics, graph = document.kinematics, document.graph
    values = kinematics.chain.values[np.flatnonzero(unbalanced.any(axis=0))].tolist()
    joints = dict.fromkeys(graph.joint_of[kinematics.names[one]].name for one in values if one < len(graph.dofs))
    loose = (graph.tree.floating[(one - len(graph.dofs)) // 6] for one in values if one >= len(graph.dofs))
    names = [*joints, *(graph.bodies.moving[body].name for body in dict.fromkeys(loose))]
    message = f"An idle freedom of {listing(names)} is loaded{_when(movement, frame)}, and no motor holds it. "
    message += "The real mechanism would not move as it is shown, so these loads are doubtful."
    remedy = "Take that freedom away with another kind of joint, or drive it."
    yield Issue.warning("loads.idle", message, remedy, _place(movement, frame, names[0]))


def _shared(movement: Movement, efforts: Floats) -> Iterator[Issue]:
    if names := [name for name, own in zip(movement.motors, efforts.T, strict=True) if np.isnan(own).any()]:
        message = f"The motors of {listing(names)} share a freedom, so what each one gives is undetermined."
        yield Issue.warning("loads.undetermined", message, "Drive one of them alone.", Place(subject=names[0]))


def _lifting_off(movement: Movement, balancer: Balancer, efforts: Floats) -> Iterator[Issue]:
    for (cam, *_), forces in zip(balancer.restraints.couplings, np.nan_to_num(efforts).T, strict=True):
        if isinstance(cam, CamRelation) and forces[frame := int(forces.argmin())] < -_SLIGHT_N:
            angle = figure(round(float(movement.of_dof(cam.source).values[frame]), 2))
            message = f"The follower of {quote(cam.name)} would lift off: at {cam.source} = {angle}°, "
            message += f"the cam would have to pull it with {figure(-float(forces[frame]))} N."
            remedy = "Add a spring or make it stiffer, or run slower. A grooved cam can pull."
            yield Issue.warning("loads.lift_off", message, remedy, _place(movement, frame, cam.name))


def _incomplete(balancer: Balancer) -> Iterator[Issue]:
    if lacking := balancer.incomplete:
        joints = dict.fromkeys(name for names in lacking.values() for name in names)
        names = listing(map(quote, lacking), 6)
        message = f"The forces in {listing(joints, 6)} are incomplete: they lack the contact force of {names}. "
        message += "The motors' efforts do not depend on that."
        remedy = 'For spur or bevel gears use a "mesh", and give a disc cam its "follower".'
        yield Issue.warning("loads.incomplete", message, remedy, Place(subject=next(iter(lacking))))


def _friction_at_rest(movement: Movement) -> Iterator[Issue]:
    loads = (one for one in movement.document.graph.load_case.on_dofs if isinstance(one, Friction) and one.effort)
    if names := [one.name for one in loads if np.abs(movement.of_dof(one.dof).velocities).max() <= AT_REST]:
        message = f"Friction could act either way at rest, so it is left out: {listing(map(quote, names))}."
        yield Issue.warning("loads.friction_at_rest", message, "Give the joint a rate.", Place(subject=names[0]))
