"""All snapshot jobs are checked, also against their models, before any is drawn."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from time import perf_counter
from typing import Any

from ...base import files
from ...base.issues import UserError
from ...base.json_flags import JsonArgument
from ...base.lazy import Preloader
from ...base.progress import Progress, Stage
from ...core.document import Document
from ...core.motion.drives import DriveRequest
from ...core.opening import DocumentState, Model, opened
from .arguments import Flags, JobSource, read_jobs
from .plan import Picture, PicturePlan, plan_jobs
from .resolving import ResolvedJob, list_parts, resolve_job


def snapshot(
    model: Model | None = None,
    out: files.PathLike | None = None,
    *,
    job: JobSource | None = None,
    mode: str | None = None,
    section: JsonArgument = None,
    camera: JsonArgument = None,
    display: JsonArgument = None,
    kinematics: JsonArgument = None,
    animation: JsonArgument = None,
    drive: DriveRequest | None = None,
    duration: float | None = None,
    time: float | None = None,
    video: JsonArgument = None,
    focus: str | Iterable[str] = (),
    hide: str | Iterable[str] = (),
    show: str | Iterable[str] = (),
    up: str | None = None,
    width: int | None = None,
    height: int | None = None,
    size_profile: str | None = None,
    view_labels: bool = False,
    debug: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Save a still, a section or a video of a model, or list its parts. It needs no display.

    The arguments are the flags of `stepmotion snapshot`; where a flag takes JSON, a dict will do.
    """
    started, progress = perf_counter(), progress or Progress()
    flags = Flags(
        *(mode, section, camera, display, kinematics, animation, time, video),
        *(focus, hide, width, height, size_profile, view_labels, debug, drive, duration, show, up),
    )
    is_open = isinstance(model, Document | DocumentState)
    given = model.path if is_open else model
    plans = plan_jobs(read_jobs(_text_of(given), _text_of(out), job, flags))
    if any(plan.job.mode == "view" for plan in plans):
        Preloader(".rendering", __package__).start()
    result: dict[str, Any] = {"ok": True, "files": [], "parts": [], "warnings": [], "timings": {}, "debug": []}
    with ExitStack() as stack:
        documents: dict[object, Document] = {}
        subjects = []
        for plan in plans:
            if (key := (plan.job.input, plan.tolerance)) not in documents:
                source = model if is_open and job is None else plan.job.input
                documents[key] = stack.enter_context(opened(source, progress, plan.tolerance))
            subjects.append(resolve_job(documents[key], plan))
        load_ms = _ms_since(started)
        for plan, resolved in zip(plans, subjects, strict=True):
            job_started = perf_counter()
            _run(plan, resolved, _within_time(plan, progress), result)
            if plan.job.debug:
                result["debug"].append({"input": plan.job.input, "load_ms": load_ms, "draw_ms": _ms_since(job_started)})
    result["warnings"] = list(dict.fromkeys(result["warnings"]))
    result["timings"] = {"job_count": len(plans), "total_ms": _ms_since(started)}
    return result


def check_snapshot(document: Document, out: files.PathLike, **flags: Any) -> list[str]:
    """Raise what `snapshot` would refuse and return what it would warn of, without drawing or running a clip."""
    (plan,) = plan_jobs(read_jobs(str(document.path), os.fspath(out), None, Flags(**flags)))
    return resolve_job(document, plan).warnings


def _run(plan: PicturePlan, resolved: ResolvedJob, progress: Progress, result: dict[str, Any]) -> None:
    if plan.job.mode == "list":
        result["parts"] += list_parts(resolved)
    for picture in plan.pictures:
        progress.report("Drawing")
        _save(resolved, plan, picture, progress)
        span = resolved.span
        result["files"].append(
            {
                "path": str(picture.path),
                "kind": picture.kind,
                "view": picture.framing.name if plan.job.mode == "view" else "",
                "input": plan.job.input,
                "tree": resolved.document.content_hash,
                "frames": span.frame_count if span else 0,
                "fps": span.fps if span else 0,
                "seconds": span.seconds if span else 0.0,
            }
        )
    result["warnings"] += resolved.warnings


def _save(resolved: ResolvedJob, plan: PicturePlan, picture: Picture, progress: Progress) -> None:
    # Imported here because VTK takes longer to load than a section or a list takes to make.
    if plan.job.mode == "section":
        from .section import save_section

        save_section(resolved, plan, picture)
    elif plan.job.video:
        from .rendering import save_video

        save_video(resolved, plan, picture, progress)
    else:
        from .rendering import save_still

        save_still(resolved, plan, picture)


def _within_time(plan: PicturePlan, progress: Progress) -> Progress:
    """Return a progress that also ends the job at its next step once `timeoutSeconds` has passed."""
    started, limit_s = perf_counter(), plan.job.timeout_seconds

    def report(stage: Stage) -> None:
        if limit_s is not None and perf_counter() - started > limit_s:
            raise UserError("job.timeout", f"The job ran past its {limit_s:g} s.", "Raise timeoutSeconds.")
        progress.report(stage.title, stage.done, stage.total)

    return Progress(report)


def _text_of(path: files.PathLike | None) -> str | None:
    return None if path is None else os.fspath(path)


def _ms_since(started: float) -> float:
    return round(1000 * (perf_counter() - started), 1)
