"""Exports turn requests into files. Each function takes its command's arguments and returns what `--json` prints."""

from typing import TYPE_CHECKING

from ..base.lazy import lazy_exports

if TYPE_CHECKING:
    from .annotating.building import annotate
    from .annotating.decorators import glb, step, stl, threemf
    from .meshes import build_3mf, build_glb, build_stl
    from .meshes.swept import build_swept
    from .multiblock import to_pyvista
    from .pictures.running import snapshot
    from .report.building import build_report
    from .rigs.building import build_html, build_mjcf, build_urdf

__all__ = [
    "annotate",
    "build_3mf",
    "build_glb",
    "build_html",
    "build_mjcf",
    "build_report",
    "build_stl",
    "build_swept",
    "build_urdf",
    "glb",
    "snapshot",
    "step",
    "stl",
    "threemf",
    "to_pyvista",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "annotate": ".annotating.building",
        **dict.fromkeys(("glb", "step", "stl", "threemf"), ".annotating.decorators"),
        "build_3mf": ".meshes",
        "build_glb": ".meshes",
        "build_report": ".report.building",
        **dict.fromkeys(("build_html", "build_mjcf", "build_urdf"), ".rigs.building"),
        "build_stl": ".meshes",
        "build_swept": ".meshes.swept",
        "snapshot": ".pictures.running",
        "to_pyvista": ".multiblock",
    },
)
