"""Classic linkages, built in code on a model that is only a row of named parts and needs no CAD kernel."""

import cmath
from math import cos, radians, sin, sqrt
from pathlib import Path

import numpy as np

from stepmotion.base.issues import Place
from stepmotion.core import Document, Mechanism
from stepmotion.core.attaching import with_mech
from stepmotion.core.kinematics.graph import JointGraph
from stepmotion.core.model.appearance import resolve_appearance
from stepmotion.core.model.references import References
from stepmotion.core.solver.linkage import Linkage
from stepmotion.sidecar import Sidecar
from stepmotion.sidecar.mech.reading import mech_from
from support.made_assemblies import assembly_of

X, Y, Z = (1, 0, 0), (0, 1, 0), (0, 0, 1)
ORIGIN = (0, 0, 0)
FOUR_BAR = (
    ("crank", "frame", "crank"),
    ("knee", "crank", "rod"),
    ("elbow", "rod", "rocker"),
    ("rocker", "frame", "rocker"),
)


def parts(*labels, path=Path("nowhere/made.step"), assembly=None):
    """A document whose parts are all a rod along +X. A group is (label, children)."""
    assembly = assembly or assembly_of(labels)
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


def from_file(mates, **keys):
    """Many mates at once, as in a file. The first one's parent is the ground."""
    labels = list(dict.fromkeys(mate[end] for mate in mates for end in ("parent", "child")))
    mates = [mate | {end: f"#{mate[end]}" for end in ("parent", "child")} for mate in mates]
    content = {"version": 1, "ground": [f"#{labels[0]}"], "mates": mates} | keys
    return Mechanism(with_mech(parts(*labels), mech_from(content, Place())))


def entry(name, parent, child, origin, direction=Z, kind="revolute"):
    axis = {"origin": np.array(origin, float).tolist(), "dir": np.array(direction, float).tolist()}
    return {"name": name, "kind": kind, "parent": parent, "child": child, "axis": axis}


def tilted_four_bar(tilt_deg, hinge="elbow", size=1):
    hinges = zip(FOUR_BAR, (0, 15, meet(15, 40, 45, 30), 45), strict=True)
    tilted = (sin(radians(tilt_deg)), 0, cos(radians(tilt_deg)))
    return from_file([entry(*ends, xyz(size * at), tilted if ends[0] == hinge else Z) for ends, at in hinges])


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


def cranks(*pivots, drawn_at=60, error=0j, **keys):
    """Cranks c0, c1, … of 20 mm carry one plate. The last one's pin is off by `error`."""
    pins = [pivot + cmath.rect(20, radians(drawn_at)) for pivot in pivots]
    pins[-1] += error
    mates = [entry(f"c{n}", "frame", f"crank{n}", xyz(pivot)) for n, pivot in enumerate(pivots)]
    return from_file(mates + [entry(f"p{n}", f"crank{n}", "plate", xyz(pin)) for n, pin in enumerate(pins)], **keys)


def scissor(stages, **keys):
    """Lazy tongs whose stages are 100 mm wide and 40 mm high. The arms `up` rise to the right, and `down` fall."""
    mates = [entry("pivot", "base", "up0", ORIGIN), entry("foot", "shoe", "down0", (100, 0, 0))]
    mates.append(entry("slide", "base", "shoe", (100, 0, 0), X, "slider"))
    for n in range(stages):
        mates.append(entry(f"middle{n}", f"up{n}", f"down{n}", (50, 40 * n + 20, 0)))
        if n:
            mates.append(entry(f"left{n}", f"down{n - 1}", f"up{n}", (0, 40 * n, 0)))
            mates.append(entry(f"right{n}", f"up{n - 1}", f"down{n}", (100, 40 * n, 0)))
    top = {"part": f"#down{stages - 1}", "point": [0, 40 * stages, 0]}
    return from_file(mates, points={"top": top}, **keys)


def gear_train(count):
    """Wheels g0, g1, … in a row, with 20 and 30 teeth by turns."""
    meshes = [
        {
            "name": f"mesh{n}",
            "kind": "gear",
            "from": f"g{n - 1}",
            "to": f"g{n}",
            "teeth": [20, 30][:: 1 if n % 2 else -1],
        }
        for n in range(1, count)
    ]
    return from_file([entry(f"g{n}", "base", f"wheel{n}", (25 * n, 0, 0)) for n in range(count)], couplings=meshes)


def four_bars(count):
    """So many crank-rockers stand round one crank."""
    mates = [entry("crank", "frame", "crank", ORIGIN)]
    for n in range(count):
        pivot = cmath.rect(45, 2.4 * n)
        mates.append(entry(f"knee{n}", "crank", f"coupler{n}", (15, 0, 0)))
        mates.append(entry(f"elbow{n}", f"coupler{n}", f"rocker{n}", xyz(meet(15, 40, pivot, 30))))
        mates.append(entry(f"rocker{n}", "frame", f"rocker{n}", xyz(pivot)))
    return from_file(mates)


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
