"""Writes the example `cam` into resources/examples: a disc cam, cut to its law, that lifts a roller follower."""

import cmath
import math

from bundling import Product, bundle
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge
from OCP.collections import HArray1_gp_Pnt
from OCP.GeomAPI import GeomAPI_Interpolate
from OCP.gp import gp_Pnt
from OCP.TopoDS import TopoDS_Shape as Solid
from plates import belted, extruded, rod, xyz
from solids import FRONT, box, solid, upright

from stepmotion.core import cam_law

PRIME_MM, ROLLER_MM, RISE_MM = 34, 8, 20
PLAY_MM = 0.01  # more than the spline's error, so that the roller never dips into the cam
FLOOR_Z, WALL_Y = -58, (14, 24)
GUIDE_Z = (72, 92)
LAW = {
    "kind": "segments",
    "segments": [
        {"kind": "cycloidal", "rise": RISE_MM, "span": 130},
        {"kind": "dwell", "span": 30},
        {"kind": "modifiedTrapezoid", "rise": -RISE_MM, "span": 110},
        {"kind": "dwell", "span": 90},
    ],
}


def cam() -> Solid:
    """The outline lies a roller's radius inside the path that the roller's centre takes around the cam."""
    law, angles = cam_law(LAW), range(0, 360, 2)
    points = HArray1_gp_Pnt(1, len(angles))
    for number, angle in enumerate(angles, 1):
        lift, slope, _ = law(angle)
        outward, reach = cmath.rect(1, math.radians(90 - angle)), PRIME_MM + lift
        normal = outward * complex(reach, math.degrees(slope))
        point = outward * reach - (ROLLER_MM + PLAY_MM) * normal / abs(normal)
        points.SetValue(number, gp_Pnt(point.real, -5, point.imag))
    outline = GeomAPI_Interpolate(points, True, 1e-7)
    outline.Perform()
    holes = [
        rod(cmath.rect(reach, math.radians(at)), size, -6, 6)
        for at, reach, size in ((-55, 28, 9), (-12, 25, 6), (-97, 24, 5.5))
    ]
    return solid([extruded([BRepBuilderAPI_MakeEdge(outline.Curve()).Edge()], 10)], [rod(0j, 6, -6, 6), *holes])


def stand() -> Solid:
    bed = box((-62, -34, FLOOR_Z - 8), (62, 44, FLOOR_Z))
    feet = [(complex(x, FLOOR_Z - 4), 3) for x in (-42, 42)]
    wall = belted([*feet, (1j * (GUIDE_Z[1] - 11), 13)], *WALL_Y)
    window = belted([(-9 + 27j, 4), (9 + 27j, 4), (56j, 6)], 0, 40)
    arch = belted([(-21 - 45j, 5), (21 - 45j, 5), (17 - 27j, 5), (-17 - 27j, 5)], 0, 40)
    guide = [box((-9, 0, GUIDE_Z[0] + 3), (9, WALL_Y[0], GUIDE_Z[1] - 5)), upright(11, *GUIDE_Z)]
    boss = rod(0j, 13, 8, WALL_Y[1] + 4)
    return solid([bed, wall, boss, *guide], [window, arch, rod(0j, 6.1, 0, 40), upright(5.1, 60, 100)])


def handle() -> Solid:
    grip = cmath.rect(34, math.radians(150))
    return solid(
        [belted([(0j, 11), (grip, 6)], -19, -13), rod(0j, 11, -13, -5)], [rod(0j, 6, -20, 0), rod(grip, 3, -20, 0)]
    )


def follower() -> Product:
    centre = 1j * PRIME_MM
    cheeks = belted([(centre, 6.5), (centre + 8j, 7.5)], -9, 9)
    gap = box((-20, -5.5, 0), (20, 5.5, PRIME_MM + ROLLER_MM + 2))
    stem = [upright(5, PRIME_MM + 12, GUIDE_Z[1] + 8), upright(15, GUIDE_Z[1] + 6, GUIDE_Z[1] + 11)]
    group = Product("follower").add(Product("stem", solid([cheeks, *stem], [gap, rod(centre, 2.5, -10, 10)]), "teal"))
    group.add(Product("roller", solid([rod(centre, ROLLER_MM, -5, 5)], [rod(centre, 2.55, -6, 6)]), "steel"))
    return group.add(Product("pin", rod(centre, 2.45, -10, 10), "brass"))


def main() -> None:
    grip = cmath.rect(34, math.radians(150))
    camshaft = Product("camshaft").add(Product("disc", cam(), "orange"))
    camshaft.add(Product("shaft", rod(0j, 5.95, -21, WALL_Y[1] + 6), "steel")).add(Product("arm", handle(), "brass"))
    camshaft.add(Product("grip", solid([rod(grip, 2.95, -20, -12), rod(grip, 5.5, -40, -19.2)], []), "iron"))
    root = Product("cam").add(Product("stand", stand(), "iron")).add(camshaft).add(follower())
    roller = xyz(1j * PRIME_MM, 0)
    turn = {"name": "cam", "kind": "revolute", "parent": "#stand", "child": "#camshaft"}
    lift = {"name": "lift", "kind": "slider", "parent": "#stand", "child": "#follower"}
    lobe = {"name": "lobe", "kind": "cam", "from": "cam", "to": "lift"}
    mechanism = {
        "ground": ["#stand"],
        "mates": [
            turn | {"axis": {"origin": [0, 0, 0], "dir": FRONT}},
            lift | {"axis": {"origin": roller, "dir": [0, 0, 1]}, "limits": [0, RISE_MM]},
        ],
        "couplings": [lobe | {"follower": {"point": roller, "radius": ROLLER_MM}, "law": LAW}],
        "drivers": ["cam"],
        "dof": 1,
        "points": {
            "roller": {"part": "#follower", "point": roller},
            "grip": {"part": "#grip", "point": xyz(grip, -40)},
        },
        "poses": {"rising": {"cam": 65}, "top": {"cam": 145}, "falling": {"cam": 215}},
    }
    bundle(root, mechanism, "28:14")


if __name__ == "__main__":
    main()
