"""Resolving a job against its document checks every name in it. The parts that it shows can then be listed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...base.issues import UserError
from ...core.attaching import with_bodies
from ...core.document import Document
from ...core.frames.frame import Frame
from ...core.frames.posed import drawn_mesh, world_matrices
from ...core.kinematics.dofs import Pose
from ...core.model.bodies import parts_with_bodies
from ...core.model.geometry import Bools, apply, box_around
from ...core.motion.playing import with_drive
from ...core.timelines.timeline import is_exploding
from ...viewer.dyeing import dyes_of
from ...viewer.paint import LeafMarks
from ..common import accept, as_asked, hidden_leaves, leaves_named
from ..span import ClipSpan, plan_span
from .job import Job
from .plan import PicturePlan


@dataclass(frozen=True, eq=False)
class ResolvedJob:
    document: Document
    job: Job
    marks: LeafMarks
    span: ClipSpan | None
    warnings: list[str]

    @cached_property
    def pose(self) -> Pose:
        return self.document.resolve_pose(self.job.kinematics)[0]

    @cached_property
    def frame(self) -> Frame:
        """This is a still's frame, or the first of a video."""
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


def resolve_job(document: Document, plan: PicturePlan) -> ResolvedJob:
    job = plan.job
    warnings = accept(document, job.kinematics) + plan.warnings
    focus, hide, show, exploded = job.selection.focus, job.selection.hide, job.selection.show, plan.display.exploded
    explodes = exploded.enabled or (job.animation and is_exploding(document.clips.get(job.animation.clip)))
    surfaces = plan.display.surfaces
    if (explodes and exploded.bodies) or (
        document.assembly.is_one_part and (explodes or surfaces.color_mode == "by-part")
    ):
        document = with_bodies(document, parts_with_bodies(document.assembly))
    document = with_drive(as_asked(document, job.up, focus, hide, show), job.drive, job.kinematics, job.duration)
    hidden = hidden_leaves(document, hide, show)
    marks = LeafMarks(
        hidden=hidden if hidden.any() else None,
        ghosted=~leaves_named(document, focus) if focus else None,
        dyes=dyes_of(document, surfaces),
    )
    if surfaces.color_mode == "by-link" and marks.dyes is None:
        warnings.append("The model has no joints that move, so it is not coloured by link.")
    if marks.hidden is not None and marks.hidden.all():
        raise UserError("job.invalid", "Every part is hidden, so there is nothing to show.", "Hide fewer parts.")
    clip, span = job.animation and document.clip(job.animation.clip), None
    if job.video and clip:
        span = plan_span(clip, job.video.fps, job.video.start, job.video.seconds)
        warnings += span.warnings
    return ResolvedJob(document, job, marks, span, warnings)


def list_parts(resolved: ResolvedJob) -> list[dict[str, Any]]:
    assembly, frame, marks = resolved.document.assembly, resolved.frame, resolved.marks
    matrices = world_matrices(assembly, frame)
    parts = []
    for index, leaf in enumerate(assembly.leaves):
        if any(flags is not None and flags[index] for flags in (marks.hidden, marks.ghosted)):
            continue
        mesh = drawn_mesh(assembly, frame, index)
        low, high = (box_around(apply(matrices[index], mesh.positions)).round(3) + 0.0).tolist()
        counts = {"triangleCount": len(mesh.triangles), "vertexCount": len(mesh.positions)}
        name = leaf.name if leaf.body_number else leaf.label
        parts.append({"ref": f"#{leaf.id}", "name": name, **counts, "bounds": {"min": low, "max": high}})
    return parts
