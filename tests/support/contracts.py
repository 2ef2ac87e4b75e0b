"""Contracts and small models for the connection checks. The arm is 35 mm long and may miss by 0.5 mm."""

from math import cos, radians, sin

from stepmotion.core import check
from support.models import DATA

CASES = DATA / "connections"
SAG_MM = 35 * (1 - cos(radians(5)))  # of a 10° arc from its chord
CHORD_M = [[0.035 * cos(radians(5)), side * 0.035 * sin(radians(5)), 0] for side in (-1, 1)]

HEAD = "metersPerUnit = 0.001\ntimeCodesPerSecond = 1\nstartTimeCode = 0\nendTimeCode = 1"


def spot(path, x=0.0, y=0.0, z=0.0):
    return {"path": path, "local_point": [x, y, z]}


def distance(a, b, **others):
    return {"a": a, "b": b, "interval_s": [0, 1], "segments": 1, "max_gap_mm": 0.5} | others


def continuous(a, b, **others):
    return distance(a, b, claim="continuous", **others)


def full(kind, **parameters):
    return {"version": 1, "checks": [{"id": "it", "check": kind, "parameters": parameters}]}


def first(model, contract):
    """The JSON of the contract's first check."""
    return check(model, contract)["checks"][0]


def outcome(model, contract):
    result = first(model, contract)
    return result["status"], result["reason"] or (result["continuous"] or {}).get("reason")


def xform(name, *ops, inside="", order=None):
    """A prim with ops such as `double xformOp:rotateZ = 5`, outermost first."""
    names = order or [op.split()[1].partition(".")[0] for op in ops]
    listed = ", ".join(f'"{name}"' for name in names)
    return "\n".join([f'def Xform "{name}" {{', *ops, f"uniform token[] xformOpOrder = [{listed}]", inside, "}"])


def stage(folder, *prims, head=HEAD, name="scene.usda"):
    """A stage in mm that lasts a second, with the still prim /Still beside those given."""
    (folder / name).write_text("\n".join(["#usda 1.0", "(", head, ")", xform("Still"), *prims, ""]))
    return folder / name


def at(part, x=0.0, y=0.0, z=0.0):
    """A point of a STEP part, in the world as written."""
    return {"path": part if part == "world" else f"#{part}", "point": [x, y, z]}


def joint(name, parent, child, kind="revolute", origin=(0, 0, 0), towards=(0, 0, 1), **others):
    """A mate of a mechanism file."""
    ends = {"parent": parent if parent == "world" else f"#{parent}", "child": f"#{child}"}
    return {"name": name, "kind": kind, **ends, "axis": {"origin": list(origin), "dir": list(towards)}} | others
