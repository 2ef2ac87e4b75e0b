"""Small scenes for the clash tests."""

from dataclasses import replace

import numpy as np

from stepmotion.base.issues import Place
from stepmotion.core.attaching import with_mech
from stepmotion.core.checks.clash.frames import CheckedFrames
from stepmotion.core.checks.clash.running import ClashOptions, find_interference
from stepmotion.core.model.geometry import rotation
from stepmotion.sidecar.mech.reading import mech_from

from .glb_builder import GlbBuilder, as_gltf
from .made_steps import Body
from .solids import box


def scene(folder, **solids):
    """A GLB document with a named part for each (positions, triangles), in mm."""
    glb = GlbBuilder(folder / "scene.glb")
    for name, (positions, triangles) in solids.items():
        glb.part(glb.primitive(as_gltf(positions), np.ravel(triangles)), name=name)
    return glb.open()


def together(*solids):
    starts = np.cumsum([0, *(len(positions) for positions, _ in solids)])
    return np.vstack([one[0] for one in solids]), np.vstack(
        [one[1] + at for one, at in zip(solids, starts, strict=False)]
    )


def sheet(*corners):
    return np.array(corners, float), np.array([[0, 1, 2], [0, 2, 3]])


def move(shift=(0, 0, 0), degrees=0.0, axis=(0, 0, 1)):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation(axis, degrees), shift
    return matrix


def moved(document, **matrices):
    """Return the frame in which these parts have these motions."""
    frame = document.frame()
    delta = frame.delta.copy()
    for name, matrix in matrices.items():
        delta[document.find(name).leaf_range] = matrix
    return replace(frame, delta=delta)


def motion_of(frames):
    return CheckedFrames(lambda number: frames[number], list(range(len(frames))), "mm", "x")


def check(document, *frames, **options):
    return find_interference(document, motion_of(frames or [document.frame()]), ClashOptions(**options))


def ranges(found):
    pairs = found.to_json()["pairs"]
    return {(pair["a"], pair["b"]): [one["frames"] for one in pair["ranges"]] for pair in pairs}


def round_body(step, radius, height, bore=0):
    """A cylinder or a tube for a `made_steps.Step`, standing on the origin."""

    def rim(radius, z):
        vertex = step.add(f"VERTEX_POINT('',{step.point((radius, 0, z))})")
        circle = step.add(f"CIRCLE('',{step.axes((0, 0, z))},{float(radius)})")
        return step.add(f"EDGE_CURVE('',{vertex},{vertex},{circle},.T.)")

    def face(surface, sense, *rims):
        edges = [step.add(f"ORIENTED_EDGE('',*,*,{edge},.{way}.)") for edge, way in rims]
        loops = [step.add(f"EDGE_LOOP('',({edge}))") for edge in edges]
        bounds = ",".join(step.add(f"FACE_BOUND('',{loop},.T.)") for loop in loops)
        return step.add(f"ADVANCED_FACE('',({bounds}),{step.add(surface)},.{sense}.)")

    def wall(radius):
        return f"CYLINDRICAL_SURFACE('',{step.axes()},{float(radius)})"

    low, high = rim(radius, 0), rim(radius, height)
    faces, bottom, top = [face(wall(radius), "T", (low, "T"), (high, "F"))], [(low, "F")], [(high, "T")]
    if bore:
        low, high = rim(bore, 0), rim(bore, height)
        faces.append(face(wall(bore), "F", (low, "F"), (high, "T")))
        bottom, top = [*bottom, (low, "T")], [*top, (high, "F")]
    faces += [face(f"PLANE('',{step.axes()})", "F", *bottom), face(f"PLANE('',{step.axes((0, 0, height))})", "T", *top)]
    shell = step.add(f"CLOSED_SHELL('',({','.join(faces)}))")
    return Body(step.add(f"MANIFOLD_SOLID_BREP('',{shell})"), tuple(faces))


def rigged(folder, solids, mates, **keys):
    """A `scene` with a mechanism file. Each part that is no mate's child stays still."""
    mates = [mate | {end: f"#{mate[end]}" for end in ("parent", "child")} for mate in mates]
    return with_mech(scene(folder, **solids), mech_from({"version": 1, "mates": mates} | keys, Place()))


def cube_at(centre, size):
    return box(np.subtract(centre, size / 2), np.add(centre, size / 2))
