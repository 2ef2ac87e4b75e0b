"""Gear trains, as the keys of a mechanism file."""

import cmath
from math import pi

from support.linkages import ORIGIN, X, Y, entry, xyz


def mesh(a, b, of_a, of_b, internal=False):
    ends = {"name": f"{a}_{b}", "kind": "mesh", "a": f"#{a}", "b": f"#{b}"}
    return ends | {"teeth": [of_a, of_b]} | ({"internal": True} if internal else {})


def planetary():
    """A sun of 15 teeth, three planets of 12, and a fixed ring of 39."""
    planets = {f"planet{n}": xyz(cmath.rect(33.75, 2 * pi * n / 3)) for n in range(3)}
    mates = [entry("sun", "frame", "sun", ORIGIN), entry("carrier", "frame", "carrier", ORIGIN)]
    mates += [entry(name, "carrier", name, at) for name, at in planets.items()]
    mates.append({"name": "bolts", "kind": "fastened", "parent": "frame", "child": "ring"})
    meshes = [one for name in planets for one in (mesh("sun", name, 15, 12), mesh(name, "ring", 12, 39, True))]
    return {"mates": mates, "couplings": meshes}


def differential():
    """The left shaft is hinged on the frame at −X and the right one at +X. Both spiders' axes point outwards."""
    mates = [entry(name, "frame", name, (x, 0, 0), X) for name, x in (("left", -20), ("right", 20), ("cage", 35))]
    mates += [entry("upper", "cage", "upper", (0, 15, 0), Y), entry("lower", "cage", "lower", (0, -15, 0), (0, -1, 0))]
    meshes = [mesh(side, spider, 16, 10) for side in ("left", "right") for spider in ("upper", "lower")]
    return {"mates": mates, "couplings": meshes}
