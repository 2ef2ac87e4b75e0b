"""What a job shows of its document. Making one checks every name in the job against the model."""

from dataclasses import dataclass
from functools import cached_property

from ...base.issues import UserError
from ...core.document import Document
from ...core.frames.frame import Frame
from ...core.kinematics.dofs import Pose
from ...core.model.geometry import Bools
from ...core.motion.playing import with_drive
from ...viewer.paint import Marks
from ..common import accept, leaves_named
from ..span import Span, plan_span
from .job import Job
from .plan import Plan


@dataclass(frozen=True, eq=False)
class Subject:
    document: Document
    job: Job
    marks: Marks
    span: Span | None
    warnings: list[str]

    @cached_property
    def pose(self) -> Pose:
        return self.document.resolve_pose(self.job.kinematics)[0]

    @cached_property
    def frame(self) -> Frame:
        """Of a still, or the first of a video."""
        if self.job.animation is None:
            return self.document.frame(self.pose)
        return self.frame_at(self.span.start_s if self.span else self.job.animation.time or 0.0)

    @property
    def shown(self) -> Bools:
        shown = self.frame.visible & self.document.assembly.has_geometry
        return shown if self.marks.hidden is None else shown & ~self.marks.hidden

    def frame_at(self, time_s: float) -> Frame:
        assert self.job.animation
        return self.document.frame(self.pose, self.job.animation.clip, time_s)


def choose_subject(document: Document, plan: Plan) -> Subject:
    job = plan.job
    warnings = accept(document, job.kinematics) + plan.warnings
    document = with_drive(document, job.drive, job.kinematics, job.duration)
    focus, hide = job.selection.focus, job.selection.hide
    marks = Marks(
        hidden=leaves_named(document, hide) if hide else None,
        ghosted=~leaves_named(document, focus) if focus else None,
    )
    if marks.hidden is not None and marks.hidden.all():
        raise UserError("job.invalid", "Every part is hidden, so there is nothing to show.", "Hide fewer parts.")
    clip, span = job.animation and document.clip(job.animation.clip), None
    if job.video and clip:
        span = plan_span(clip, job.video.fps, job.video.start, job.video.seconds)
        warnings += span.warnings
    return Subject(document, job, marks, span, warnings)
