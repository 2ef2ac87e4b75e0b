"""The memory that a scene of very many triangles takes, and the CPU time to build it. Linux only.

    python benchmarks/scenes.py MODEL [TRIANGLES]

The model is repeated side by side until it has that many triangles (50 million), and drawn once. Without a GPU, the
driver's buffers are in this process too, so the figure includes them.
"""

import math
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import psutil

from stepmotion.core import Frame, open_document
from stepmotion.core.model.appearance import own_appearance
from stepmotion.core.model.assembly import Assembly, Node, build_tree
from stepmotion.core.model.geometry import box_around, corners, identities
from stepmotion.viewer.offscreen import OffscreenView

SIZE_PX = (1440, 900)


def repeated(model: Assembly, times: int) -> Assembly:
    count, side = times * len(model.leaves), math.ceil(math.sqrt(times))
    shifts = identities(times)
    shifts[:, :2, 3] = np.column_stack(np.divmod(np.arange(times), side)) * np.ptp(box_around(model.boxes), axis=0)[:2]
    tree = build_tree([Node(-1, "", ""), *(Node(0, "", f"part {index}") for index in range(count))], "")
    placements = (shifts[:, None] @ model.placements).reshape(-1, 4, 4)
    return Assembly(tree, model.meshes, np.tile(model.mesh_of, times), placements, np.tile(model.colors, (times, 1)))


def used_mib() -> float:
    return psutil.Process().memory_full_info().uss / 2**20


def measure(assembly: Assembly) -> tuple[float, float]:
    """Return the MiB that drawing it adds to this process, and the CPU seconds that merging its meshes takes."""
    count = len(assembly.leaves)
    document: Any = SimpleNamespace(assembly=assembly, appearance=own_appearance(assembly, None), up="z")
    frame, before = Frame({}, identities(count), np.ones(count), np.ones(count, bool)), used_mib()
    with OffscreenView(document, frame, SIZE_PX, samples=0) as canvas:
        scene, started = canvas.scene, time.process_time()
        scene.build()
        build_s = time.process_time() - started
        scene.camera = scene.camera.fitted(lambda: [corners(scene.box)], SIZE_PX[0] / SIZE_PX[1], 0)
        canvas.draw()
        return used_mib() - before, build_s


def main(path: Path, triangles: float = 50e6) -> None:
    with open_document(path) as document:
        model = document.assembly
    one_part = Assembly(
        build_tree([Node(-1, "", "")], ""), model.meshes[:1], np.zeros(1, int), identities(1), model.colors[:1]
    )
    measure(one_part)  # loads the driver
    empty_mib, _ = measure(one_part)
    assembly = repeated(model, math.ceil(triangles / model.triangle_count))
    mib, build_s = measure(assembly)
    print("| Model | Parts | Triangles | MiB | CPU s to merge |\n|---|---|---|---|---|")
    sizes = f"{len(assembly.leaves):,} | {assembly.triangle_count:,}"
    print(f"| `{path.stem}` | {sizes} | {mib - empty_mib:,.0f} | {build_s:.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(float, sys.argv[2:]))
