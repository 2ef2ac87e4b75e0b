"""Mechanisms with every kind of joint, and their exports. They are built in memory, so no file can be opened anew."""

import cmath
from dataclasses import replace
from math import cos, pi, sin

import numpy as np

from stepmotion.base.progress import Progress
from stepmotion.export.meshes.request import read_request
from stepmotion.export.meshes.resolving import resolve_request
from stepmotion.export.rigs.page.writing import write_page
from stepmotion.export.rigs.robot.mjcf import write_mjcf
from stepmotion.export.rigs.robot.urdf import write_urdf
from support import gear_trains, linkages
from support.linkages import ORIGIN, X, Z, entry, from_file, hinged, mechanism_of, xyz

_WRITERS = {"html": write_page, "urdf": write_urdf, "mjcf": write_mjcf}
_HELIX = [{"spline": [(20 * cos(at), 20 * sin(at), 4 * at) for at in np.linspace(-pi, 3 * pi, 25).tolist()]}]
_ARC = [{"arc": [xyz(cmath.rect(20, angle)) for angle in (-2, 0, 2)]}]
_LINE = [{"line": [(20, -30, 0), (20, 40, 0)]}]


def export(format, document, out, **options):
    """Return the warnings, but for that of the density, which every made model has."""
    resolved = resolve_request(document, read_request(format, document, out, **options))
    _WRITERS[format](resolved, Progress())
    return [text for text in resolved.warnings if not text.startswith(("No density", "There is no exact solid"))]


def every_joint(is_reversed=False):
    """One chain of them all. Some have to pull their child into place, which turns all that comes after."""
    random = np.random.default_rng(3)
    plain = ["revolute", "slider", "fastened", "cylindrical", "screw", "spherical", "planar"]
    curved = [("slot", _LINE), ("slot", _ARC), ("track", _LINE), ("track", _HELIX), ("pointOnCurve", _HELIX)]
    kinds = [*((kind, None) for kind in plain), *curved]
    mechanism = mechanism_of(*(f"part{number}" for number in range(len(kinds) + 1)))
    for number, (kind, curve) in enumerate(kinds):
        ends = [f"part{number}", f"part{number + 1}"][:: -1 if is_reversed else 1]
        axis, options = (20 * random.normal(size=3), random.normal(size=3)), {"pitch": 8} if kind == "screw" else {}
        if curve:
            axis, options = ((20, 0, 0), Z), {"curve": curve, "curve_on": ["parent", "child"][number % 2]}
        elif kind in ("slider", "fastened", "planar"):
            options["child_axis"] = (20 * random.normal(size=3), random.normal(size=3))
        mechanism.add_mate(f"{kind}{number}", kind, *ends, axis, **options)
    return mechanism


def free_body():
    mechanism = mechanism_of("base", "hull", "flap")
    return mechanism.add_mate("flap", "revolute", "hull", "flap", ((5, 6, 7), (1, 2, 3)))


def spatial_loop():
    """A crank and a skew screw are joined by a rod with a ball at one end and a cross at the other."""
    mechanism = mechanism_of("table", "crank", "rod", "cross", "rocker")
    mechanism.add_mate("crank", "revolute", "table", "crank", (ORIGIN, Z))
    mechanism.add_mate("ball", "spherical", "rod", "crank", (12, 0, 0))
    mechanism.add_mate("yaw", "revolute", "rod", "cross", ((50, 20, 30), (0, 0.5, 1)))
    mechanism.add_mate("pitch", "revolute", "cross", "rocker", ((50, 20, 30), (-1, 2, 0)))
    return mechanism.add_mate("rocker", "screw", "table", "rocker", ((55, 0, 0), (0.2, 1, 0.1)), pitch=20)


def five_bar():
    """One loop with two drivers."""
    hinges = [("left", "frame", "a", 0), ("right", "frame", "b", 30), ("knee", "a", "c", -10 + 20j)]
    return hinged(*hinges, ("elbow", "b", "d", 40 + 20j), ("tip", "c", "d", 15 + 50j)).set_drivers("left", "right")


def scotch_yoke():
    mates = [entry("crank", "frame", "crank", ORIGIN), entry("slide", "frame", "yoke", ORIGIN, X, "slider")]
    return from_file([*mates, entry("slot", "yoke", "crank", (20, 0, 0), Z, "slot") | {"curve": _LINE}])


def tied_rocker():
    """A four-bar whose coupler is only a distance, and which is drawn a little open."""
    mechanism = hinged(("crank", "frame", "crank", 0), ("rocker", "frame", "rocker", 45))
    tip = xyz(linkages.meet(15, 40, 45, 30))
    return mechanism.add_constraint("coupler", "distance", "crank", "rocker", (15, 0, 0), child_axis=tip, value=41)


def constrained_door():
    """A rough door is held on a frame that turns, by an axis and a face, and a knob on that by a point."""
    mechanism, axis = mechanism_of("base", "frame", "door", "knob"), np.array([1, 2, 2]) / 3
    mechanism.add_mate("frame", "revolute", "base", "frame", (ORIGIN, Z))
    mechanism.add_constraint("pin", "concentric", "frame", "door", ((9, 0, 0), axis), child_axis=((8, 1, 0), Z))
    mechanism.add_constraint("face", "planar", "frame", "door", (X, axis), child_axis=(Z, (0, 0, -1)), value=2)
    return mechanism.add_constraint("stud", "coincident", "door", "knob", (30, 0, 0), child_axis=(31, 0, 0))


def spinning_ball():
    mechanism = mechanism_of("base", "shaft").add_mate("hinge", "revolute", "base", "shaft", (ORIGIN, Z))
    return mechanism.add_mate("ball", "spherical", "base", "shaft", (0, 0, 30))


def rack():
    mates = [entry("pinion", "frame", "pinion", ORIGIN), entry("rack", "frame", "rack", ORIGIN, X, "slider")]
    return from_file(mates).add_coupling("drive", "rack", "pinion", "rack", radius=12)


MECHANISMS = {
    "every joint": every_joint,
    "every joint reversed": lambda: every_joint(is_reversed=True),
    "free body": free_body,
    "four-bar": linkages.four_bar,
    "five-bar": five_bar,
    "spatial loop": spatial_loop,
    "scotch yoke": scotch_yoke,
    "tied rocker": tied_rocker,
    "stewart": linkages.stewart,
    "rack": rack,
    "planetary": lambda: from_file(**gear_trains.planetary()),
    "differential": lambda: from_file(**gear_trains.differential()),
}


def with_random_presets(document, count=3):
    """Each has every slider somewhere that the mechanism reaches."""
    random, poses = np.random.default_rng(1), {}
    sliders = [document.dofs[name] for name in document.linkage.undriven().held]
    while len(poses) < count:
        values = {dof.name: dof.clamp(random.uniform(-1, 1) * (70 if dof.unit == "deg" else 12)) for dof in sliders}
        if not document.linkage.move(document.linkage.home, values).stop:
            poses[f"pose {len(poses)}"] = values
    return replace(document, linkage=type(document.linkage)(replace(document.graph, poses=poses)))
