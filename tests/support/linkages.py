"""Classic linkages, built in code on a model that is only a row of named parts and needs no CAD kernel."""

import cmath
from math import cos, radians, sin, sqrt
from pathlib import Path

import numpy as np

from stepmotion.core import Document, Mechanism
from stepmotion.core.kinematics.graph import JointGraph
from stepmotion.core.model.appearance import resolve_appearance
from stepmotion.core.model.references import References
from stepmotion.core.solver.linkage import Linkage
from stepmotion.sidecar import Sidecar
from support.made_assemblies import assembly_of

X, Y, Z = (1, 0, 0), (0, 1, 0), (0, 0, 1)
ORIGIN = (0, 0, 0)


def parts(*labels, path=Path("nowhere/made.step")):
    """A document whose parts are all a rod along +X. A group is (label, children)."""
    assembly = assembly_of(labels)
    appearance = resolve_appearance(assembly, Sidecar())[0]
    return Document(path, "0" * 64, assembly, References(assembly), appearance, Linkage(JointGraph(assembly)), {}, ())


def mechanism_of(*labels, **options):
    """The first part is the ground."""
    return Mechanism(parts(*labels, **options)).ground(labels[0])


def hinged(*hinges, **options):
    """Each hinge is (name, parent, child, x + y·j), about +Z."""
    mechanism = mechanism_of(*dict.fromkeys(part for hinge in hinges for part in hinge[1:3]), **options)
    for name, parent, child, at in hinges:
        mechanism.add_mate(name, "revolute", parent, child, (xyz(at), Z))
    return mechanism


def xyz(point):
    return (point.real, point.imag, 0)


def meet(a, from_a, b, from_b):
    """The point at these distances that is to the left of the line from a to b."""
    apart = abs(b - a)
    along = (from_a**2 - from_b**2 + apart**2) / (2 * apart)
    return a + (b - a) / apart * complex(along, sqrt(max(from_a**2 - along**2, 0)))


def four_bar(crank=15, coupler=40, rocker=30, frame=45, drawn_at=0, **options):
    knee = cmath.rect(crank, radians(drawn_at))
    return hinged(
        ("crank", "frame", "crank", 0),
        ("knee", "crank", "coupler", knee),
        ("elbow", "coupler", "rocker", meet(knee, coupler, frame, rocker)),
        ("rocker", "frame", "rocker", frame),
        **options,
    ).set_drivers("crank")


def slider_crank(drawn_at=90, limits=None, **options):
    pin = cmath.rect(5, radians(drawn_at))
    wrist = pin.real + sqrt(20**2 - pin.imag**2)
    hinges = ("crank", "base", "crank", 0), ("knee", "crank", "rod", pin), ("wrist", "rod", "piston", wrist)
    return hinged(*hinges, **options).add_mate("slide", "slider", "base", "piston", (xyz(wrist), X), limits=limits)


def gears(**options):
    mechanism = hinged(("a", "base", "pinion", 0), ("b", "base", "wheel", 30), **options)
    return mechanism.add_coupling("mesh", "gear", "a", "b", teeth=(20, 40))


def jansen():
    a, p = 15, -38 - 7.8j
    b, c = meet(p, 41.5, a, 50), meet(a, 61.9, p, 39.3)
    d = meet(p, 40.1, b, 55.8)
    e = meet(c, 36.7, d, 39.4)
    return hinged(
        *[("crank", "frame", "crank", 0), ("a1", "crank", "AB", a), ("a2", "crank", "AC", a), ("b", "AB", "PBD", b)],
        *[("p1", "frame", "PBD", p), ("p2", "frame", "PC", p), ("c1", "AC", "PC", c), ("c2", "PC", "CEF", c)],
        *[("d", "PBD", "DE", d), ("e", "DE", "CEF", e)],
    ).add_point("foot", "CEF", xyz(meet(c, 49, e, 65.7)))


def peaucellier():
    pin, tip = 40, 52.5
    up = meet(0, 50, pin, 20)
    down = up.conjugate()
    return hinged(
        *[("crank", "frame", "crank", 20), ("o1", "frame", "arm1", 0), ("o2", "frame", "arm2", 0)],
        *[("i1", "crank", "inner1", pin), ("i2", "crank", "inner2", pin)],
        *[("u1", "arm1", "inner1", up), ("u2", "arm1", "outer1", up)],
        *[("d1", "arm2", "inner2", down), ("d2", "arm2", "outer2", down), ("tip", "outer1", "outer2", tip)],
    ).add_point("tip", "outer1", xyz(tip))


def ring(*axes):
    """Hinges h1, h2, … in a chain from the ground back to the ground."""
    links = ["ground", *(f"link{number}" for number in range(1, len(axes)))]
    mechanism = mechanism_of(*links)
    for number, axis in enumerate(axes, 1):
        mechanism.add_mate(f"h{number}", "revolute", links[number - 1], links[number % len(axes)], axis)
    return mechanism


def bennett(decimals=15, second_y=50):
    root = sqrt(3)
    axes = [
        (ORIGIN, Z),
        ((0, second_y, 0), (1, 0, root)),
        ((-75, 0, 25 * root), (-root, 2 * root, 1)),
        ((-100, 0, 0), Y),
    ]
    return ring(*np.round(axes, decimals))


def cardan():
    output = (cos(radians(30)), sin(radians(30)), 0)
    return ring((ORIGIN, X), (ORIGIN, Z), (ORIGIN, np.cross(Z, output)), (ORIGIN, np.negative(output)))


def sarrus():
    mechanism = mechanism_of("base", "a1", "a2", "b1", "b2", "top")
    for side, turn in (("a", np.eye(3)), ("b", np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]))):
        chain = ["base", f"{side}1", f"{side}2", "top"]
        for number, at in enumerate([(0, 30, 0), (0, 30 + 20 * sqrt(3), 20), (0, 30, 40)]):
            mechanism.add_mate(f"{side}_{number}", "revolute", *chain[number : number + 2], (turn @ at, turn @ X))
    return mechanism.add_point("top", "top", (0, 0, 40))


def stewart():
    mechanism = mechanism_of("base", "top", *(f"{part}{leg}" for leg in range(6) for part in ("tube", "rod")))
    for leg, (low, high) in enumerate(zip((-15, 15, 105, 135, 225, 255), (-45, 45, 75, 165, 195, 285), strict=True)):
        foot, head = (
            np.array(xyz(cmath.rect(100, radians(low)))),
            np.add(xyz(cmath.rect(60, radians(high))), (0, 0, 100)),
        )
        mechanism.add_mate(f"foot{leg}", "spherical", "base", f"tube{leg}", foot)
        mechanism.add_mate(f"leg{leg}", "slider", f"tube{leg}", f"rod{leg}", (foot, head - foot))
        mechanism.add_mate(f"head{leg}", "spherical", f"rod{leg}", "top", head)
    return mechanism.add_point("centre", "top", (0, 0, 100))


def cam(law, follower=None, travel=X, limits=None, **options):
    mechanism = mechanism_of("base", "cam", "follower", **options).add_mate(
        "cam", "revolute", "base", "cam", (ORIGIN, Z)
    )
    mechanism.add_mate("lift", "slider", "base", "follower", (ORIGIN, travel), limits=limits)
    return mechanism.add_coupling("lobe", "cam", "cam", "lift", law=law, follower=follower)


def column(report, *path):
    """The values at one path of keys in every frame of a sweep's report."""
    rows = report["frames"]
    for key in path:
        rows = [row[key] for row in rows]
    return np.array(rows)


def counts(mechanism):
    report = mechanism.mobility()
    return report["grubler"], report["measured"]
