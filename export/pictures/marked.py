"""A marked still has what the window has drawn on the model: the selection, a clash, measurements and the like."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image

from ...base.progress import Progress
from ...core.model.geometry import Floats
from ...core.opening import Model, model_path, opened
from ...viewer.backend import HelperMesh
from ..common import as_asked, leaves_named
from .arguments import Flags, read_jobs
from .plan import plan_jobs
from .resolving import resolve_job


@dataclass(frozen=True, eq=False)
class ScreenMarks:
    """Parts go by reference, since the window and an export may split a model into different leaves."""

    parts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by the name of a flag of `LeafMarks`
    helpers: tuple[HelperMesh, ...] = ()
    ink: bytes = b""  # a PNG of what is painted over the view. It has the picture's height, and shares its centre
    reference_box: Floats | None = None  # where the floor and the grid have stayed, if the model has moved since


def save_marked(model: Model, out: Path, *, marks: ScreenMarks, progress: Progress, **flags: Any) -> dict[str, Any]:
    """`flags` are those of `snapshot`."""
    from .rendering import PictureRenderer, save_png

    (plan,) = plan_jobs(read_jobs(str(model_path(model)), str(out), None, Flags(**flags)))
    with opened(model, progress, plan.tolerance) as document:
        resolved = resolve_job(as_asked(document, None, *marks.parts.values()), plan)
        flagged = {name: leaves_named(resolved.document, parts) for name, parts in marks.parts.items()}
        resolved = replace(resolved, marks=replace(resolved.marks, **flagged))
        with PictureRenderer(resolved, plan, plan.pictures[0]) as renderer:
            renderer.scene.helpers, renderer.scene.reference_box = marks.helpers, marks.reference_box
            renderer.fit(renderer.scene.points, renderer.scene.exact_box, [resolved.frame.shot])
            image = renderer.draw(resolved.frame)
    if marks.ink:
        ink, layer = Image.open(BytesIO(marks.ink)).convert("RGBA"), Image.new("RGBA", image.size)
        ink = ink.resize((round(ink.width * image.height / ink.height), image.height), Image.Resampling.LANCZOS)
        layer.paste(ink, ((image.width - ink.width) // 2, 0))
        image = Image.alpha_composite(image, layer)
    save_png(image, plan.pictures[0])
    return {"warnings": resolved.warnings}
