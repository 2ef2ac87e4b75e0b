"""Writes the example `walker` into resources/examples: six of Theo Jansen's legs on one crankshaft."""

import cmath
import math
from typing import Any

from bundling import Product, bundle
from OCP.gp import gp_Ax1, gp_Dir, gp_Pnt, gp_Trsf, gp_Vec
from OCP.TopLoc import TopLoc_Location
from plates import belted, rod, shrunk, triangle, xyz
from solids import FRONT, placed, solid

CRANK_MM, PIVOT = 15, -38 - 7.8j
PHASES_DEG = (80, 200, 320)  # of the crank pins, from the front
STATION_MM = 30  # from each pair of legs to the next
# A leg lies in three layers. The one opposite is the same turned about Z, so it takes the three behind.
OUTER, MIDDLE, INNER = (-8.8, -6.2), (-5.8, -3.2), (-2.8, -0.2)
WEB, BULKHEAD = (9.2, 12.6), 2.0  # the crank's webs, either side of a station; half a bulkhead's thickness
PIN_MM, BORE_MM = 1.6, 1.65

# Each link: its joints, its layer and its material. The two of three joints carry the pins.
LINKS = {
    "upper": ("AB", INNER, "steel"),
    "lower": ("AC", OUTER, "steel"),
    "hip": ("PBD", MIDDLE, "teal"),
    "thigh": ("PC", INNER, "steel"),
    "tendon": ("DE", OUTER, "steel"),
    "foot": ("CEF", MIDDLE, "orange"),
}
PINS = {"hip": {"B": (MIDDLE, INNER), "D": (OUTER, MIDDLE)}, "foot": {"C": (OUTER, INNER), "E": (OUTER, MIDDLE)}}
MATES = (  # name, parent, child, joint
    ("hip", "frame", "hip", "P"),
    ("thigh", "frame", "thigh", "P"),
    ("knee", "thigh", "foot", "C"),
    ("upper", "crankshaft", "upper", "A"),
    ("lower", "crankshaft", "lower", "A"),
    ("tendon", "hip", "tendon", "D"),
    ("upper_end", "hip", "upper", "B"),
    ("lower_end", "foot", "lower", "C"),
    ("heel", "foot", "tendon", "E"),
)


def meet(a: complex, from_a: float, b: complex, from_b: float) -> complex:
    """Return the point at these distances that is to the left of the line from a to b."""
    apart = abs(b - a)
    return a + (b - a) / apart * cmath.rect(
        from_a, math.acos((from_a**2 + apart**2 - from_b**2) / (2 * from_a * apart))
    )


def joints(crank_deg: float) -> dict[str, complex]:
    a = cmath.rect(CRANK_MM, math.radians(crank_deg))
    b, c = meet(PIVOT, 41.5, a, 50), meet(a, 61.9, PIVOT, 39.3)
    d = meet(PIVOT, 40.1, b, 55.8)
    e = meet(c, 36.7, d, 39.4)
    return {"A": a, "B": b, "C": c, "D": d, "E": e, "F": meet(c, 49, e, 65.7), "P": PIVOT}


def link(name: str) -> Product:
    """With its first joint at the origin and its second on X."""
    letters, (y0, y1), material = LINKS[name]
    first, second = (joints(0)[letter] for letter in letters[:2])
    at = {letter: (joints(0)[letter] - first) * abs(second - first) / (second - first) for letter in letters}
    corners = list(at.values())
    bores = [rod(at[letter], BORE_MM, y0 - 1, y1 + 1) for letter in letters if letter != "F"]
    if name not in PINS:
        eyes = [rod(corner, 3.8, y0, y1) for corner in corners]
        return Product(name, solid([belted([(corner, 2.1) for corner in corners], y0, y1), *eyes], bores), material)
    window = triangle(shrunk(corners, 4.5), 3, y0 - 1, y1 + 1)
    plate = Product(f"{name}_plate", solid([triangle(corners, 3.8, y0, y1)], [window, *bores]), material)
    group = Product(name).add(plate)
    for letter, (near, far) in PINS[name].items():
        group.add(Product(f"pin_{letter.lower()}", rod(at[letter], PIN_MM, near[0] - 0.15, far[1] + 0.15), "brass"))
    return group


def station_y(station: float) -> float:
    return (station - 1) * STATION_MM


def frame() -> Product:
    pivots = (PIVOT, -PIVOT.conjugate())
    arms = [belted([(0j, 8), (pivot, 5)], -BULKHEAD, BULKHEAD) for pivot in pivots]
    slots = [belted([(0.33 * pivot, 3), (0.78 * pivot, 1.9)], -3, 3) for pivot in pivots]
    bores = [rod(0j, 3.05, -3, 3), *(rod(pivot, BORE_MM, -3, 3) for pivot in pivots)]
    bulkhead = Product("bulkhead", solid(arms, slots + bores), "iron")
    axle = Product("axle", rod(0j, PIN_MM, station_y(-0.5) - 3, station_y(2.5) + 3), "brass")
    group = Product("frame")
    for index in range(4):
        group.add(bulkhead, location=placed(0, [0, station_y(index - 0.5), 0]))
    for pivot in pivots:
        group.add(axle, location=placed(0, xyz(pivot, 0)))
    return group


def crankshaft() -> Product:
    pieces = [rod(0j, 3, station_y(index - 1) + WEB[1], station_y(index) - WEB[1]) for index in range(4)]
    for station, phase in enumerate(PHASES_DEG):
        pin, y = joints(phase)["A"], station_y(station)
        pieces.append(rod(pin, PIN_MM, y - WEB[0], y + WEB[0]))
        pieces += [belted([(0j, 6), (pin, 4)], y + y0, y + y1) for y0, y1 in (WEB, (-WEB[1], -WEB[0]))]
    return Product("crankshaft", solid(pieces, []), "brass")


WALK = {
    "id": "walk",
    "label": "Set off, walk and stop",
    "loop": True,
    "keys": [
        {"time": 0, "values": {"crank": 0}, "camera": {"azimuth": 45, "elevation": 30}},
        {"time": 2, "values": {"crank": 180}, "ease": "through"},
        {"time": 3, "camera": {"azimuth": 8, "elevation": 8}},
        {"time": 4, "values": {"crank": 540}, "ease": "through"},
        {"time": 6, "values": {"crank": 720}, "camera": {"azimuth": 45, "elevation": 30}},
    ],
}


def main() -> None:
    root, links = Product("walker").add(frame()).add(crankshaft()), {name: link(name) for name in LINKS}
    axis = {"origin": [0, 0, 0], "dir": FRONT}
    mates: list[dict[str, Any]] = [
        {"name": "crank", "kind": "revolute", "parent": "#frame", "child": "#crankshaft", "axis": axis}
    ]
    points = {}
    for station, phase in enumerate(PHASES_DEG):
        for end, is_turned in (("front", False), ("rear", True)):
            name, y = f"{end}{station + 1}", station_y(station)
            at, leg = joints(180 - phase if is_turned else phase), Product(f"{name}_leg")
            for part, (letters, _, _) in LINKS.items():
                tilt_deg = math.degrees(cmath.phase(at[letters[1]] - at[letters[0]]))
                leg.add(links[part], f"{name}_{part}", placed(tilt_deg, [at[letters[0]].real, 0, at[letters[0]].imag]))
            motion = gp_Trsf()
            motion.SetRotation(gp_Ax1(gp_Pnt(), gp_Dir(0, 0, 1)), math.pi * is_turned)
            motion.SetTranslationPart(gp_Vec(0, y, 0))
            root.add(leg, location=TopLoc_Location(motion))

            world = {letter: -point.conjugate() if is_turned else point for letter, point in at.items()}
            y += sum(MIDDLE) / 2 * (-1 if is_turned else 1)
            for mate, parent, child, letter in MATES:
                ends = {"parent": f"#{name}_{parent}" if parent in LINKS else f"#{parent}", "child": f"#{name}_{child}"}
                axis = {"origin": xyz(world[letter], y), "dir": FRONT}
                mates.append({"name": f"{name}_{mate}", "kind": "revolute", **ends, "axis": axis})
            points[f"{name}_toe"] = {"part": f"#{name}_foot", "point": xyz(world["F"], y)}
    mechanism = {"ground": ["#frame"], "mates": mates, "drivers": ["crank"], "dof": 1, "points": points}
    bundle(root, mechanism | {"clips": [WALK]}, "24:16")


if __name__ == "__main__":
    main()
