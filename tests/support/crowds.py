"""An assembly of many copies of a few rods, with every kind of copy that drawing treats apart."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from stepmotion.core.frames.frame import Frame
from stepmotion.core.model.appearance import own_appearance
from stepmotion.core.model.geometry import identities, screws, unit
from stepmotion.viewer.camera import Camera
from stepmotion.viewer.display import read_display
from stepmotion.viewer.offscreen import OffscreenView
from support.made_assemblies import assembly_of, rod

SIZE = (320, 240)


def crowd(sides=12, count=61, scale=1.0):
    """Each copy has its own colour and turn, and every third is mirrored. One rod has coloured ends; one is open."""
    plain, random = rod(14, 4, sides), np.random.default_rng(2)
    capped = replace(rod(9, 6, sides), face_slots=np.arange(3), palette=np.array([[1, 0, 0, 1], [0, 0, 1, 1.0]]))
    starts = plain.face_starts[:-1]
    cup = replace(plain, triangles=plain.triangles[: starts[-1]], face_starts=starts, face_slots=np.zeros(2, int))
    meshes = tuple(replace(mesh, positions=mesh.positions / np.float32(scale)) for mesh in (plain, capped, cup))
    placements = screws(
        unit(random.normal(size=(count, 3))), np.zeros((count, 3)), random.uniform(0, 360, count), np.zeros(count)
    )
    placements[::3, :3, 0] *= -1
    placements[:, :3, :3] *= scale
    placements[:, :2, 3] = 26 * np.column_stack(np.divmod(np.arange(count), 8))
    colors = np.column_stack([random.uniform(0, 0.7, (count, 3)), np.ones(count)])
    assembly = assembly_of([f"rod{index}" for index in range(count)], placements=placements)
    return replace(assembly, meshes=meshes, mesh_of=random.choice(3, count, p=[0.5, 0.3, 0.2]), colors=colors)


def view_of(assembly, display, camera=None):
    count = len(assembly.leaves)
    document = SimpleNamespace(assembly=assembly, appearance=own_appearance(assembly, ()), up="z")
    canvas = OffscreenView(document, Frame({}, identities(count), np.ones(count), np.ones(count, bool)), SIZE, 0)
    canvas.scene.display = read_display(display)
    canvas.scene.camera = (camera or Camera()).fitted(canvas.scene.points, SIZE[0] / SIZE[1], 0.05)
    return canvas
