"""The first frame of a video as a PNG, framed as the video will be. It is the export dialog's preview."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ...base.progress import Progress
from ...core.opening import Model, model_path, opened
from .arguments import Flags, read_jobs
from .easel import Easel
from .plan import plan_jobs
from .span_framing import fit_to_span
from .stills import save_png
from .subject import choose_subject


def save_first_frame(model: Model, out: Path, *, progress: Progress, **flags: Any) -> dict[str, Any]:
    """`flags` are those of `snapshot` for the video."""
    (plan,) = plan_jobs(read_jobs(str(model_path(model)), str(out.with_suffix(".mp4")), None, Flags(**flags)))
    picture = replace(plan.pictures[0], path=out)
    with opened(model, progress, plan.tolerance) as document:
        subject = choose_subject(document, plan)
        with Easel(subject, plan, picture) as easel:
            fit_to_span(subject, easel, progress)
            save_png(easel.draw(subject.frame), picture)
    return {"warnings": subject.warnings}
