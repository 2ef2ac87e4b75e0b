"""Each coupling that has a kind in a mechanism file becomes a relation between two DOFs."""

import math
from collections.abc import Mapping

import numpy as np

from ...base.issues import UserError
from ...base.progress import Progress
from ...base.wording import quote
from ...sidecar.mech import laws, model
from ..kinematics.dofs import Dof
from ..kinematics.joints import Joint, axes_across
from ..kinematics.laws import LawFunctions, curve_of, periodic_spline
from ..kinematics.relations import CamRelation, FixedRatio
from ..kinematics.turning_points import of_spline, turning_points_of
from ..model.geometry import Floats, apply
from . import profiles
from .selectors import Selectors

_UNITS = {model.Gear: "deg", model.Belt: "deg", model.Screw: "mm", model.Rack: "mm", model.Cam: "mm"}  # of `to`
_QUANTITIES = {"deg": "an angle", "mm": "a length", "": "a coupling"}
_SQUARE = 1e-6


def check_units(entry: model.RelationEntry, dofs: Mapping[str, Dof]) -> None:
    target_unit = _UNITS.get(type(entry))
    for key, name, wanted in (("from", entry.source, target_unit and "deg"), ("to", entry.target, target_unit)):
        found = dofs[name].unit
        if not found or found != (wanted or found):
            needed = _QUANTITIES[wanted] if wanted else "a mate's DOF"
            message = f'Its "{key}", {quote(name)}, is {_QUANTITIES[found]}, where {needed} is needed.'
            raise UserError("wrong_dof_type", message, 'Name another DOF, or use the kind "ratio".')


def ratio_of(entry: model.RelationEntry) -> FixedRatio:
    match entry:
        case model.Gear():
            ratio = entry.teeth[0] / entry.teeth[1] * (1 if entry.internal else -1)
        case model.Belt():
            ratio = entry.radii[0] / entry.radii[1] * (-1 if entry.crossed else 1)
        case model.Screw():
            ratio = entry.pitch / 360
        case model.Rack():
            ratio = math.radians(entry.radius)
        case _:
            assert isinstance(entry, model.Ratio)
            ratio = entry.ratio
    return FixedRatio(entry.name, entry.source, entry.target, ratio)


def cam_of(
    entry: model.Cam, cam: Joint, slider: Joint, selectors: Selectors, functions: LawFunctions, progress: Progress
) -> CamRelation:
    names, law, follower = (entry.name, entry.source, entry.target), entry.law, entry.follower
    if follower is None:
        curve = curve_of(law, functions)
        return CamRelation(*names, curve, turning_points_of(law), curve(0.0).lift)
    pivot, axis = cam.axis
    if slider.guide:
        raise UserError("bad_profile", "The follower does not travel on a slider.", 'Give a law and no "follower".')
    travel = slider.elements[[dof.name for dof in slider.dofs].index(entry.target)].direction
    if cam.kind == "spherical" or abs(axis @ travel) > _SQUARE:
        message = "The follower does not travel square to the cam's axis."
        raise UserError("bad_profile", message, 'Correct the axes. A barrel cam needs a law and no "follower".')
    point = apply(_snap(slider), selectors.point(follower.point, progress)) - pivot
    reach, offset, height = (float(point @ way) for way in (travel, np.cross(travel, axis), axis))
    if isinstance(law, laws.Profile):
        outline = _outline(law, cam, selectors, progress)
        places = profiles.resting_places(outline, pivot, axis, travel, offset, follower.radius, law.samples)
        curve = periodic_spline(places)
        return CamRelation(*names, curve, of_spline(curve, len(places)), reach, reach, offset, height)
    if reach <= 0:
        message = "The follower's slider does not point away from the cam's pivot."
        raise UserError("bad_profile", message, "Reverse the slider's direction, or correct the follower's point.")
    curve = curve_of(law, functions)
    return CamRelation(*names, curve, turning_points_of(law), curve(0.0).lift, reach, offset, height)


def _outline(law: laws.Profile, cam: Joint, selectors: Selectors, progress: Progress) -> profiles.Outline:
    snap = _snap(cam)
    if law.circle:
        centre = apply(snap, selectors.point(law.circle.center, progress))
        return profiles.circle_outline(centre, law.circle.radius, *axes_across(cam.axis.direction))
    if law.points:
        return profiles.polygon_outline(apply(snap, [selectors.point(point, progress) for point in law.points]))
    points, tangents = selectors.outline(law.face or "", progress)
    return profiles.Outline(apply(snap, points), tangents @ snap[:3, :3].T)


def _snap(joint: Joint) -> Floats:
    return np.eye(4) if joint.snap is None else joint.snap
