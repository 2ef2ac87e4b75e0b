"""A still with what the window has drawn on the model: the red of a clash, measurements and traces."""

from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image

from ...base.progress import Progress
from ...core.opening import Model, model_path, opened
from ...viewer.backend import HelperMesh
from ..common import as_asked, leaves_named
from .arguments import Flags, read_jobs
from .plan import plan_jobs
from .resolving import resolve_job


@dataclass(frozen=True, eq=False)
class ScreenMarks:
    """Parts go by reference, since the window and an export may split a model into different leaves."""

    alarmed: tuple[str, ...] = ()
    see_through: tuple[str, ...] = ()
    helpers: tuple[HelperMesh, ...] = ()
    ink: bytes = b""  # a PNG of what is painted over the view. It has the picture's height, and shares its centre


def save_marked(model: Model, out: Path, *, marks: ScreenMarks, progress: Progress, **flags: Any) -> dict[str, Any]:
    """`flags` are those of `snapshot`."""
    from .rendering import PictureRenderer, save_png

    (plan,) = plan_jobs(read_jobs(str(model_path(model)), str(out), None, Flags(**flags)))
    with opened(model, progress, plan.tolerance) as document:
        resolved = resolve_job(as_asked(document, None, marks.alarmed, marks.see_through), plan)
        alarmed, see_through = (
            leaves_named(resolved.document, parts) if parts else None for parts in (marks.alarmed, marks.see_through)
        )
        resolved = replace(resolved, marks=replace(resolved.marks, alarmed=alarmed, see_through=see_through))
        with PictureRenderer(resolved, plan, plan.pictures[0]) as renderer:
            renderer.scene.helpers = marks.helpers
            renderer.fit(renderer.scene.points, renderer.scene.exact_box, [resolved.frame.shot])
            image = renderer.draw(resolved.frame)
    if marks.ink:
        ink, layer = Image.open(BytesIO(marks.ink)).convert("RGBA"), Image.new("RGBA", image.size)
        ink = ink.resize((round(ink.width * image.height / ink.height), image.height), Image.Resampling.LANCZOS)
        layer.paste(ink, ((image.width - ink.width) // 2, 0))
        image = Image.alpha_composite(image, layer)
    save_png(image, plan.pictures[0])
    return {"warnings": resolved.warnings}
