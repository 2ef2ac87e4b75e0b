"""A section is written in the format of its file's name."""

from ....base import files
from ....core.frames.posed import exact_box
from ..plan import Picture, PicturePlan
from ..resolving import ResolvedJob
from .drawing import Drawing, draft
from .png import section_png
from .svg import section_svg


def save_section(resolved: ResolvedJob, plan: PicturePlan, picture: Picture) -> None:
    drawing = draft(resolved, plan, picture)
    if not drawing.pieces:
        resolved.warnings.append(_missed(resolved, drawing))
    if picture.kind == "svg":
        files.write_bytes(picture.path, section_svg(drawing))
    else:
        with files.replacing(picture.path) as partial:
            section_png(drawing, resolved, plan.job.output.render_scale).save(partial, "PNG", compress_level=3)


def _missed(resolved: ResolvedJob, drawing: Drawing) -> str:
    cause = f"The section plane {drawing.position} misses the model, so the picture is empty."
    if not resolved.shown.any():
        return f"{cause} No part is visible."
    axis = drawing.cut_axis
    low, high = exact_box(resolved.document.assembly, resolved.frame, resolved.shown)[:, axis].round(3) + 0.0
    if low <= drawing.section.offset <= high:
        return f"{cause} It passes between the faces of what is shown, or only touches them."
    return f"{cause} What is shown reaches from {'XYZ'[axis]} = {low:g} to {high:g} mm."
