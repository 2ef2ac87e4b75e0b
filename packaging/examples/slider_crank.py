"""Writes the example `slider-crank` into resources/examples: the model, the files beside it and its thumbnail."""

import math

from bundling import Product, bundle
from OCP.TopoDS import TopoDS_Shape as Solid
from solids import FRONT, barrel, box, disc, placed, slab, solid

# The shaft runs along Y through the origin and the piston along X. Angles are anticlockwise seen from the front.
CRANK_MM, ROD_MM, DRAWN_AT_DEG = 26, 104, 60
ROD_Y = -20
FLOOR_Z = -60

PIN = [CRANK_MM * math.cos(math.radians(DRAWN_AT_DEG)), ROD_Y, CRANK_MM * math.sin(math.radians(DRAWN_AT_DEG))]
WRIST = [PIN[0] + math.sqrt(ROD_MM**2 - PIN[2] ** 2), ROD_Y, 0]

SCRIPT = f"""
const CRANK = {CRANK_MM}, ROD = {ROD_MM}, DRAWN_AT = {DRAWN_AT_DEG}, FRONT = {FRONT}, DEGREE = Math.PI / 180;

function solve(turn) {{
  const angle = (DRAWN_AT + turn) * DEGREE, pin = [CRANK * Math.cos(angle), 0, CRANK * Math.sin(angle)];
  const tilt = -Math.asin(pin[2] / ROD);
  return {{ turn, pin, tilt: tilt / DEGREE, wrist: pin[0] + ROD * Math.cos(tilt) }};
}}
const REST = solve(0);

function place(m, {{ turn, pin, tilt, wrist }}) {{
  m.get("crank").rotate(FRONT, turn);
  m.get("flywheel").rotate(FRONT, turn);
  m.get("rod").rotate(FRONT, tilt - REST.tilt, REST.pin).translate(pin.map((x, i) => x - REST.pin[i]));
  m.get("piston").translate([wrist - REST.wrist, 0, 0]);
}}

export const clips = {{
  good: {{ label: "Good: solved in every frame", duration: 4, update: (t, m) => place(m, solve(90 * t)) }},
  broken: {{
    label: "Broken: blended between four poses",
    duration: 4,
    // Exact on every whole second. In between, the rod cuts across the circle and leaves the crank pin.
    update(t, m) {{
      const from = solve(90 * Math.floor(t)), to = solve(from.turn + 90);
      const mix = (a, b) => a + (b - a) * (t % 1);
      const pin = from.pin.map((x, i) => mix(x, to.pin[i]));
      place(m, {{ turn: 90 * t, pin, tilt: mix(from.tilt, to.tilt), wrist: mix(from.wrist, to.wrist) }});
    }},
  }},
}};
"""

MATERIAL_OF = {"frame": "iron", "crank": "brass", "flywheel": "red", "rod": "blue", "piston": "steel"}


def frame() -> Solid:
    bed = box((-46, -44, FLOOR_Z - 7), (176, 44, FLOOR_Z))
    pedestal = slab([(-30, FLOOR_Z), (30, FLOOR_Z), (12, 0), (-12, 0)], -2, 16)
    stand = slab([(98, FLOOR_Z), (160, FLOOR_Z), (150, -14), (108, -14)], ROD_Y - 9, ROD_Y + 9)
    fins = [barrel(27, x, x + 3, ROD_Y) for x in (146, 153, 160)]
    window = box((70, ROD_Y - 30, -9), (140, ROD_Y + 9, 30))
    added = [bed, pedestal, disc(14, -4, 18), stand, barrel(20, 80, 168, ROD_Y), *fins]
    return solid(added, [disc(6.1, -5, 19), barrel(16.2, 70, 162, ROD_Y), window])


def crank() -> Solid:
    web = slab([(0, -14), (CRANK_MM, -9), (CRANK_MM, 9), (0, 14)], -14, -6)
    weight = solid(
        [disc(32, -14, -6)], [slab([(0, -14), (-14, -40), (40, -40), (40, 40), (-14, 40), (0, 14)], -15, -5)]
    )
    return solid([web, weight, disc(9, -14, -6, CRANK_MM), disc(5, -27, -14, CRANK_MM), disc(6, -6, 40)], [])


def flywheel() -> Solid:
    rim = solid([disc(54, 21, 37)], [disc(45, 20, 38)])
    holes = [disc(12, 20, 38, 29 * math.cos(k * math.pi / 3), 29 * math.sin(k * math.pi / 3)) for k in range(6)]
    return solid([rim, disc(46, 26, 32), disc(12, 20, 38)], [disc(6, 19, 39), *holes])


def rod() -> Solid:
    shank = slab([(0, -6.5), (ROD_MM, -4), (ROD_MM, 4), (0, 6.5)], -3, 3)
    slot = slab([(18, -2.6), (ROD_MM - 22, -1.5), (ROD_MM - 22, 1.5), (18, 2.6)], -4, 4)
    eyes = [disc(11, -5, 5), disc(8, -5, 5, ROD_MM)]
    return solid([shank, *eyes], [slot, disc(5.1, -6, 6), disc(4.1, -6, 6, ROD_MM)])


def piston() -> Solid:
    grooves = [solid([barrel(17, x, x + 2)], [barrel(14.5, x, x + 2)]) for x in (15, 20)]
    flats = [box((-11, y, -17), (10, y + 6, 17)) for y in (-18, 12)]
    body = solid([barrel(16, -10, 26)], [box((-11, -5.5, -17), (10, 5.5, 17)), *flats, *grooves])
    return solid([body, disc(4, -14, 14)], [])


def assembly() -> Product:
    tilt_deg = -math.degrees(math.asin(PIN[2] / ROD_MM))
    parts = {
        "frame": (frame(), placed(0, [0, 0, 0])),
        "crank": (crank(), placed(DRAWN_AT_DEG, [0, 0, 0])),
        "flywheel": (flywheel(), placed(0, [0, 0, 0])),
        "rod": (rod(), placed(tilt_deg, PIN)),
        "piston": (piston(), placed(0, WRIST)),
    }
    root = Product("slider-crank")
    for name, (shape, location) in parts.items():
        root.add(Product(name, shape, MATERIAL_OF[name]), location=location)
    return root


def mate(name: str, parent: str, child: str, origin: list[float] | None) -> dict[str, object]:
    ids = {part: f"o1.{number}" for number, part in enumerate(MATERIAL_OF, 1)}
    ends = {"parent": f"#{parent}", "parentId": ids[parent], "child": f"#{child}", "childId": ids[child]}
    if origin is None:
        return {"name": name, "kind": "fastened", **ends}
    axis = {"origin": origin, "dir": FRONT}
    return {"name": name, "kind": "revolute", **ends, "axis": axis, "limits": {"value": [-720, 720]}}


def main() -> None:
    mates = [
        mate("crank", "frame", "crank", [0, 0, 0]),
        mate("key", "crank", "flywheel", None),
        mate("big_end", "crank", "rod", PIN),
        mate("small_end", "rod", "piston", WRIST),
    ]
    # A sidecar's mates are a tree. The cylinder closes the loop.
    stroke = {"name": "stroke", "kind": "slider", "parent": "#frame", "child": "#piston"}
    stroke["axis"] = {"origin": WRIST, "dir": [1, 0, 0]}
    mechanism = {"mates": [stroke], "limits": {"big_end": None}, "drivers": ["crank"], "dof": 1}
    animation = {"language": "javascript", "source": SCRIPT}
    bundle(assembly(), mechanism, "24:22", kinematics={"mates": mates}, animation=animation)


if __name__ == "__main__":
    main()
