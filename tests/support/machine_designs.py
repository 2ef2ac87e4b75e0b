"""Small machines with no joints, for Find Joints. `python -m support.machine_designs FOLDER [NAME…]` writes them."""

import math
import sys
from pathlib import Path

from support.shop import as_bodies, ball, bar, box, hexagon, loft, post, prism, rod, teeth, write

X, Y, Z = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def drilled(solid, places, radius=2, low=-50, high=50):
    for x, y in places:
        solid -= post(x, y, low, high, radius)
    return solid


def bolt(name, x, y, low, high):
    return {
        f"{name} screw": post(x, y, low - 5, high + 1, 2) + hexagon(x, y, high + 1, high + 4, 4),
        f"{name} washer": post(x, y, high, high + 1, 4.5) - post(x, y, high, high + 1, 2.15),
        f"{name} nut": hexagon(x, y, low - 3, low, 4) - post(x, y, low - 3, low, 1.7),
    }


def bolted_arm():
    """The bracket is on two bolts, the lever on one, and the tip on a hole alone. A label merely lies on the lever."""
    holes = [(20, 10), (20, 40)]
    return {
        "plate": drilled(box((0, 0, -8), (100, 50, 0)), holes, 2.2),
        "bracket": drilled(box((10, 0, 0), (150, 50, 4)), [*holes, (130, 25)], 2.2),
        "arm": {"lever": bar((130, 25), (200, 60), 4, 8), "label": box((160, 40, 8), (166, 44, 9))},
        "tip": bar((200, 60), (250, 60), 8, 12),
        "fixings": bolt("first", *holes[0], -8, 4) | bolt("second", *holes[1], -8, 4) | bolt("pivot", 130, 25, 0, 8),
    }


def four_bar():
    """The coupler leans by a degree, and the rocker's faces are splines."""
    a, b, c, d = (0, 0), (10, 20), (80, 50), (90, 0)
    return {
        "frame": drilled(box((-15, -15, -10), (105, 15, 0)), [a, d]),
        "crank": bar(a, b, 0, 4),
        "coupler": bar(b, c, 4.2, 8).turned((70, 30, 0), 1, (*b, 4)),
        "rocker": bar(d, c, 0, 4).as_splines(),
    }


def truss():
    a, b, c = (0, 0), (90, 0), (40, 60)
    return {
        "chord": bar(a, b, 0, 4),
        "strut": bar(b, c, 4, 8),
        "tie": bar(a, c, 8, 12) + (post(*a, 4, 8, 5) - post(*a, 4, 8, 2)),
    }


def locked_loop():
    """Four hinges on skew axes, which nothing lets slide far enough to matter."""
    corners = [(0, 0, 0), (80, 0, 0), (90, 60, 20), (0, 70, -10)]
    axes = [Z, Y, X, (0.6, 0, 0.8)]

    def eye(index, low, high, radius):
        return rod(
            *(tuple(c + t * a for c, a in zip(corners[index], axes[index], strict=True)) for t in (low, high)), radius
        )

    def middle(index, at):
        return tuple(c + at * a for c, a in zip(corners[index], axes[index], strict=True))

    links = {}
    for one in range(4):
        other = (one + 1) % 4
        solid = eye(one, 0, 10, 7) + eye(other, -10, 0, 7) + rod(middle(one, 5), middle(other, -5), 1.5)
        links[f"link {one + 1}"] = solid - eye(one, -1, 11, 3) - eye(other, -11, 1, 3)
    return links


def stage():
    """A carriage with two bushings on each of two rods, and on it a slide in a T-slot."""
    rails = [rod((0, y, 20), (300, y, 20), 4) for y in (20, 80)]
    parts = {"bed": box((0, 0, -10), (300, 100, 0)), "front rod": rails[0], "back rod": rails[1]}
    for name, x in (("left end", 0), ("right end", 285)):
        parts[name] = box((x, 0, 0), (x + 15, 100, 30)) - rails[0] - rails[1]
    carriage = box((100, 5, 8), (160, 95, 45)) - box((120, 0, 32), (140, 100, 40)) - box((125, 0, 40), (135, 100, 45))
    for y in (20, 80):
        carriage -= rod((100, y, 20), (160, y, 20), 7.5)
        for x in (100, 136):
            parts[f"bushing {x} {y}"] = rod((x, y, 20), (x + 24, y, 20), 7.5) - rod((x, y, 20), (x + 24, y, 20), 4)
    slide = box((120.1, 40, 32), (139.9, 65, 39.9)) + box((125.1, 40, 39.9), (134.9, 65, 60))
    return parts | {"carriage": carriage, "slide": slide}


def ram():
    """A hydraulic cylinder lifts a boom."""
    foot, head, pivot = (40, 0), (40, 120), (-40, 120)
    barrel = post(*foot, 0, 16, 9) + rod((40, 5, 8), (40, 70, 8), 7) - rod((40, 15, 8), (40, 70, 8), 4)
    piston = post(*head, 0, 16, 8) + rod((40, 45, 8), (40, 115, 8), 4)
    return {
        "frame": drilled(box((-60, -20, -12), (60, 20, 0)) + box((-60, 0, -12), (-20, 140, 0)), [foot, pivot], 3),
        "barrel": drilled(barrel, [foot], 3),
        "piston": drilled(piston, [head], 3),
        "boom": bar(pivot, head, 16, 22, 10, 3) + (post(*pivot, 0, 16, 8) - post(*pivot, 0, 16, 3)),
    }


def lamp():
    """A ball stud is pressed into the foot, and the shade has a socket for it."""
    return {
        "foot": box((-40, -40, -10), (40, 40, 0)) - post(0, 0, -10, 0, 3),
        "stud": post(0, 0, -10, 25, 3) + ball((0, 0, 30), 8),
        "shade": box((-12, -12, 27), (60, 12, 45)) - ball((0, 0, 30), 8.05),
    }


def cart():
    """Two wheels turn on stubs. A knob is keyed by a flat to a shaft, which turns in the body and carries a pointer."""
    body = box((0, -30, 0), (150, 30, 20)) + rod((30, -45, 10), (30, 45, 10), 4) - post(100, 0, 0, 20, 3.1)
    wheels = {
        name: rod((30, y, 10), (30, y + 10, 10), 28) - rod((30, y, 10), (30, y + 10, 10), 4)
        for name, y in (("left wheel", 32), ("right wheel", -42))
    }
    shaft = post(100, 0, -8, 28, 3) - box((102, -5, 21), (105, 5, 28)) - box((102, -5, -8), (105, 5, -1))
    ends = {"knob": box((85, -5, 22), (115, 5, 28)) - shaft, "pointer": box((92, -6, -8), (108, 40, -2)) - shaft}
    return {"body": body, "shaft": shaft} | wheels | ends


def gear_train():
    """Twelve teeth drive thirty, on whose hexagonal shaft fourteen drive twenty-eight."""
    places = [(0, 0), (42, 0), (84, 0)]
    shaft = hexagon(42, 0, 0, 16, 4) + post(42, 0, -10, 0, 3)
    return {
        "plate": drilled(box((-30, -40, -10), (120, 40, 0)), places, 3.05),
        "pinion": prism(teeth(12), 1, 7) + post(0, 0, -10, 1, 3),
        "layshaft": shaft,
        "wheel": prism(teeth(30), 1, 7).moved(42, 0, 0) - shaft,
        "second pinion": prism(teeth(14), 9, 15).moved(42, 0, 0) - shaft,
        "output": (prism(teeth(28), 9, 15) + post(0, 0, -10, 9, 3)).moved(84, 0, 0),
    }


def bevels():
    """Sixteen and twenty-four teeth on axes that cross at the origin, with no frame at all."""

    def cone(count, height):
        return loft(*([(x * share, y * share, height * share) for x, y in teeth(count)] for share in (0.75, 1.0)))

    return {"pinion": cone(16, 24), "crown": cone(24, 16).turned(Y, 90)}


def bearing_block():
    """A crank turns in a ball bearing, which is drawn with its races and balls."""

    def ring(inner, outer):
        return post(0, 0, 0, 8, outer) - post(0, 0, 0, 8, inner)

    balls = {
        f"ball {k}": ball((10 * math.cos(k * math.tau / 7), 10 * math.sin(k * math.tau / 7), 4), 2) for k in range(7)
    }
    return {
        "block": box((-40, -40, 0), (40, 40, 8)) - post(0, 0, 0, 8, 14),
        "bearing": {"outer race": ring(12, 14), "inner race": ring(5, 8)} | balls,
        "crank": post(0, 0, 0, 12, 5) + box((-8, -8, 12), (70, 8, 16)),
    }


def flanged_pipes():
    """A bolt circle on a round flange is no servo's horn, and a dowel is no slider."""
    holes = [(20 * math.cos(k * math.tau / 6), 20 * math.sin(k * math.tau / 6)) for k in range(6)]
    half = drilled(post(0, 0, 0, 5, 26) + post(0, 0, 5, 60, 12) - post(0, 0, 0, 60, 9), holes)
    lug, dowel = box((11, -6, 30), (30, 6, 45)), rod((22, -20, 38), (22, 20, 38), 2)
    return {"upper": half + lug - dowel, "lower": half.turned(X, 180), "dowel": dowel}


def one_bolt():
    """The stay lies against a wall, so that it could not turn on its one bolt."""
    wall = box((0, 0, -6), (100, 60, 0)) + box((0, 31, 0), (100, 60, 20))
    parts = {"wall": drilled(wall, [(30, 25)]), "stay": drilled(box((10, 19, 0), (90, 31, 4)), [(30, 25)])}
    return parts | bolt("only", 30, 25, -6, 4)


def tie_rod():
    """Two rod ends are screwed into a tube. A rod end's eye is a ball joint."""
    parts = {"tube": rod((15, 0, 20), (85, 0, 20), 5) - rod((15, 0, 20), (85, 0, 20), 3)}
    frame = drilled(box((-20, -60, -10), (120, 20, 0)), [(0, -40), (100, -50)], 2.5)
    for name, x, way in (("near", 0, 1), ("far", 100, -1)):
        eye = post(x, 0, 17, 23, 9) + rod((x + 7 * way, 0, 20), (x + 35 * way, 0, 20), 3)
        parts |= {
            f"{name} end": eye - ball((x, 0, 20), 6),
            f"{name} ball": ball((x, 0, 20), 6) - post(x, 0, 0, 40, 2.5),
        }
    studs = {"near stud": post(0, 0, 0, 26, 2.5), "far stud": post(100, 0, 0, 26, 2.5)}
    return {
        "frame": frame,
        "lever": bar((100, -50), (100, 0), 0, 5, 7, 2.5),
        "crank": bar((0, -40), (0, 0), 0, 5, 7, 2.5),
        "link": parts,
    } | studs


def printed_hinge():
    """One part, of two bodies."""
    left = box((-40, 0, -2), (0, 10, 2)) + rod((0, 0, 0), (0, 10, 0), 4) + rod((0, 10, 0), (0, 20, 0), 2)
    right = box((0, 10.3, -2), (30, 20, 2)) + rod((0, 10.3, 0), (0, 20, 0), 4) - rod((0, 10, 0), (0, 20, 0), 2.2)
    return {"hinge": as_bodies(left, right)}


DESIGNS = (
    *(bolted_arm, four_bar, truss, locked_loop, stage, ram, lamp, cart, gear_train, bevels, bearing_block),
    *(flanged_pipes, one_bolt, tie_rod, printed_hinge),
)

if __name__ == "__main__":
    for design in (one for one in DESIGNS if one.__name__ in sys.argv[2:] or not sys.argv[2:]):
        write(Path(sys.argv[1], f"{design.__name__}.step"), design())
