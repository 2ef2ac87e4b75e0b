"""Writes the example `desk-arm` into resources/examples: the tutorial's model, with no joints and no colours.

Two parallelograms keep its hand level. Each pin is tight in one part, and has play in the others.
"""

import cmath
import math

from bundling import Product, bundle_bare
from OCP.TopoDS import TopoDS_Shape as Solid
from plates import belted, rod, shrunk, triangle, xyz
from solids import box, placed, slab, solid, upright

SHOULDER, ELBOW, WRIST = 72j, -20 + 192j, 120 + 204j
BACK, FORE = -42 + 24j, 30 + 34j  # from a joint of the arm to the end of a level rod
PIN_MM, BORE_MM = 4.0, 4.2
SMALL_PIN_MM, SMALL_BORE_MM = 2.5, 2.7
CHEEK_Y, ROD_Y = (-19, -13), (-24, -20)


def through(centre: complex, radius: float) -> Solid:
    return rod(centre, radius, -40, 40)


def window(start: complex, end: complex, radius: float) -> Solid:
    return belted([(start + 0.24 * (end - start), radius), (start + 0.72 * (end - start), 0.8 * radius)], -40, 40)


def base() -> Solid:
    feet = [upright(3, -1, 9).Moved(placed(0, [x, y, 0])) for x in (-58, 58) for y in (-46, 46)]
    return solid([box((-70, -58, 0), (70, 58, 8)), upright(38, 8, 24)], [upright(12.5, 6, 25), *feet])


def turret() -> Solid:
    feet = [(-20 + 30j, 3), (20 + 30j, 3)]
    near, far = belted([*feet, (SHOULDER, 17), (SHOULDER + BACK, 8)], *CHEEK_Y), belted([*feet, (SHOULDER, 17)], 13, 19)
    bores = [through(SHOULDER, PIN_MM), through(SHOULDER + BACK, SMALL_PIN_MM)]
    return solid([upright(34, 25, 33), upright(12, 8, 25), near, far], bores)


def upper_arm() -> Solid:
    fork = belted([(ELBOW, 30), (ELBOW + 1, 30)], -7, 7)
    bores = [through(SHOULDER, BORE_MM), through(ELBOW, PIN_MM)]
    return solid([belted([(SHOULDER, 16), (ELBOW, 13)], -12, 12)], [fork, window(SHOULDER, ELBOW - 12j, 7), *bores])


def forearm() -> Solid:
    bores = [through(ELBOW, BORE_MM), through(WRIST, BORE_MM)]
    return solid([belted([(ELBOW, 13), (WRIST, 10)], -6, 6)], [window(ELBOW, WRIST, 5.5), *bores])


def bell_crank() -> Solid:
    corners = [ELBOW, ELBOW + FORE, ELBOW + BACK]
    bores = [through(ELBOW, BORE_MM), through(ELBOW + FORE, SMALL_PIN_MM), through(ELBOW + BACK, SMALL_PIN_MM)]
    return solid([triangle(corners, 8, *CHEEK_Y)], [triangle(shrunk(corners, 9), 2, -40, 40), *bores])


def level_rod(start: complex, end: complex) -> Solid:
    return solid([belted([(start, 6), (end, 6)], *ROD_Y)], [through(at, SMALL_BORE_MM) for at in (start, end)])


def hand() -> Solid:
    heel = WRIST + 12 - 30j
    near = belted([(WRIST, 10), (heel, 8), (WRIST + FORE, 7)], CHEEK_Y[0], -7)
    far, palm = belted([(WRIST, 10), (heel, 8)], 7, 13), box((heel.real - 12, -19, 164), (heel.real + 12, 13, 174))
    return solid([near, far, palm], [through(WRIST, PIN_MM), through(WRIST + FORE, SMALL_PIN_MM)])


def magnet() -> Solid:
    return solid([upright(5, 150, 164), upright(15, 138, 150)], []).Moved(placed(0, [WRIST.real + 12, -3, 0]))


def pins() -> Product:
    group, nuts = Product("pins"), {}
    small = {"rear": (SHOULDER + BACK, ELBOW + BACK), "front": (ELBOW + FORE,)}
    places = [("shoulder", SHOULDER, PIN_MM, -19.5, 19), ("elbow", ELBOW, PIN_MM, -19.5, 12)]
    places += [("wrist", WRIST, PIN_MM, -19, 13), ("hand", WRIST + FORE, SMALL_PIN_MM, -24.5, -7)]
    places += [
        (f"{name} {k}", at, SMALL_PIN_MM, -24.5, -13) for name, own in small.items() for k, at in enumerate(own, 1)
    ]
    for name, centre, radius, near, far in places:
        head = rod(centre, 1.7 * radius, near - 0.6 * radius, near)
        group.add(Product(f"{name} pin", solid([head, rod(centre, radius, near, far + radius)], [])))
        if radius == PIN_MM:
            corners = [cmath.rect(1.8 * radius, k * math.tau / 6) for k in range(6)]
            nut = solid([slab([(one.real, one.imag) for one in corners], 0, 3.2)], [through(0j, radius)])
            group.add(nuts.setdefault(radius, Product("nut", nut)), f"{name} nut", placed(0, xyz(centre, far)))
    return group


def main() -> None:
    root = Product("desk-arm")
    parts = {"base": base(), "turret": turret(), "upper arm": upper_arm(), "forearm": forearm(), "hand": hand()}
    parts |= {"magnet": magnet(), "bell crank": bell_crank(), "rear rod": level_rod(SHOULDER + BACK, ELBOW + BACK)}
    for name, shape in (parts | {"front rod": level_rod(ELBOW + FORE, WRIST + FORE)}).items():
        root.add(Product(name, shape))
    bundle_bare(root.add(pins()), "28:14")


if __name__ == "__main__":
    main()
