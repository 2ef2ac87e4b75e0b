"""Section mode: a flat drawing of the cut through the posed model."""

from ...base import files
from ...core.posed import exact_box
from .plan import Picture, Plan
from .section_drawing import Drawing, draft
from .section_png import section_png
from .section_svg import section_svg
from .subject import Subject


def save_section(subject: Subject, plan: Plan, picture: Picture) -> None:
    drawing = draft(subject, plan, picture)
    if not drawing.pieces:
        subject.warnings.append(_missed(subject, drawing))
    if picture.kind == "svg":
        files.write_bytes(picture.path, section_svg(drawing))
    else:
        with files.replacing(picture.path) as partial:
            section_png(drawing, subject, plan.job.output.render_scale).save(partial, "PNG", compress_level=3)


def _missed(subject: Subject, drawing: Drawing) -> str:
    cause = f"The section plane {drawing.position} misses the model, so the picture is empty."
    if not subject.shown.any():
        return f"{cause} No part is visible."
    axis = drawing.cut_axis
    low, high = exact_box(subject.document.assembly, subject.frame, subject.shown)[:, axis].round(3) + 0.0
    return f"{cause} What is shown reaches from {'XYZ'[axis]} = {low:g} to {high:g} mm."
