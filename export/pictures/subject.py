"""What a job shows of its document. Making one checks every name in the job against the model."""

from dataclasses import dataclass

from ...base.issues import UserError
from ...core.document import Document
from ...core.frame import Frame
from ...core.geometry import Bools
from ...viewer.paint import Marks
from ..common import accept, leaves_named
from ..span import Span, plan_span
from .job import Job


@dataclass(frozen=True, eq=False)
class Subject:
    document: Document
    job: Job
    frame: Frame  # of a still, or the first of a video
    marks: Marks
    span: Span | None
    warnings: list[str]

    @property
    def shown(self) -> Bools:
        shown = self.frame.visible & self.document.assembly.has_geometry
        return shown if self.marks.hidden is None else shown & ~self.marks.hidden

    def frame_at(self, time_s: float) -> Frame:
        assert self.job.animation
        return self.document.frame(self.job.kinematics, self.job.animation.clip, time_s)


def choose_subject(document: Document, job: Job) -> Subject:
    warnings = accept(document, job.kinematics)
    focus, hide = job.selection.focus, job.selection.hide
    marks = Marks(
        hidden=leaves_named(document, hide) if hide else None,
        ghosted=~leaves_named(document, focus) if focus else None,
    )
    if marks.hidden is not None and marks.hidden.all():
        raise UserError("job.invalid", "Every part is hidden, so there is nothing to show.", "Hide fewer parts.")
    clip, time_s, span = job.animation and job.animation.clip, job.animation and job.animation.time, None
    if job.video and clip is not None:
        span = plan_span(document.clip(clip), job.video.fps, job.video.start, job.video.seconds)
        time_s = span.start_s
        warnings += span.warnings
    return Subject(document, job, document.frame(job.kinematics, clip, time_s), marks, span, warnings)
