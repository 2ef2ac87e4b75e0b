"""Planning checks everything about a job that needs no model, so that a bad request is refused before any work."""

import os
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from ...base import files
from ...base.issues import UserError
from ...base.wording import quote, suggest
from ...core.model.mesh import DEFAULT_TOLERANCE, Tolerance
from ...core.model.upright import read_up
from ...viewer.display import Display, read_display
from ..common import writable_path
from .encoder import find_ffmpeg
from .framing import Framing, read_camera
from .job import SIZE_PROFILES, Job, Output

_SUFFIXES = {"view": (".png",), "section": (".png", ".svg"), "video": (".mp4", ".gif")}
_FASTEST_GIF_FPS = 50  # browsers stretch a shorter delay than 20 ms to 100 ms


@dataclass(frozen=True, eq=False)
class Picture:
    path: Path
    size_px: tuple[int, int]
    framing: Framing
    caption: str  # blank for none
    follows_clip: bool  # no camera was given, so a timeline's own is used

    @property
    def kind(self) -> str:
        return self.path.suffix.lower()[1:]


@dataclass(frozen=True, eq=False)
class PicturePlan:
    job: Job
    display: Display
    tolerance: Tolerance
    pictures: tuple[Picture, ...]
    warnings: list[str]


def plan_jobs(jobs: list[Job]) -> list[PicturePlan]:
    plans = [_plan(job, f"_j{number}" if len(jobs) > 1 else "") for number, job in enumerate(jobs, 1)]
    paths = [picture.path for plan in plans for picture in plan.pictures]
    if twice := next((path for index, path in enumerate(paths) if path in paths[:index]), None):
        raise _refusal(f"Two outputs would both be written to {twice}.", "Give each a name of its own.")
    return plans


def _plan(job: Job, job_tag: str) -> PicturePlan:
    display = read_display(job.display)
    _check_combination(job, display)
    if job.output.size_profile not in SIZE_PROFILES:
        profile = job.output.size_profile
        raise _refusal(f"There is no size profile {quote(profile)}.", suggest(profile, SIZE_PROFILES))
    read_camera(job.camera)
    read_up(job.up or "z")
    outputs = () if job.mode == "list" else job.outputs
    tags = [f"{job_tag}_{number}" if len(outputs) > 1 else job_tag for number in range(1, len(outputs) + 1)]
    pictures = tuple(_picture(job, output, tag) for output, tag in zip(outputs, tags, strict=True))
    asked = job.quality.tessellation
    tolerance = Tolerance(
        asked.chord_tolerance or DEFAULT_TOLERANCE.chord, asked.angle_tolerance or DEFAULT_TOLERANCE.angle_rad
    )
    warnings = []
    if job.video and job.video.fps > _FASTEST_GIF_FPS and pictures[0].kind == "gif":
        cause = f"Browsers play a GIF slowly above {_FASTEST_GIF_FPS} fps"
        warnings.append(f"{cause}, so it is written at that rate and not at {job.video.fps}. An MP4 can be faster.")
        job = replace(job, video=replace(job.video, fps=_FASTEST_GIF_FPS))
    return PicturePlan(job, display, tolerance, pictures, warnings)


def _check_combination(job: Job, display: Display) -> None:
    if job.joint_values is not None:
        raise _refusal("jointValues is for robot descriptions.", "Pose a STEP model with kinematics.")
    if job.mode != "list" and not job.outputs:
        raise _refusal("No output file was given.", "Name one, such as picture.png.")
    if job.section is not None and job.mode != "section":
        raise _refusal("A section plane was given outside section mode.", "Add --mode section, or use display.clip.")
    if display.lighting.enabled and job.mode != "view":
        raise _refusal(f"Studio lighting does not apply to {job.mode} mode.", "Leave out the render display.")
    if job.selection.focus and job.selection.hide:
        raise _refusal("Focus and hide cannot be used in one job.", "Give one of them.")
    if job.video is None:
        return
    if job.mode != "view":
        raise _refusal(f"A video cannot be made in {job.mode} mode.", "Leave out --mode.")
    if job.animation is None:
        raise _refusal("A video needs a clip.", "Name one with --animation, or give --drive.")
    if job.animation.time:
        raise _refusal("A video takes no time.", 'Give "start" in the video settings.')
    if len(job.outputs) != 1:
        raise _refusal("A video job has exactly one output.", "Make a job for each video.")


def _picture(job: Job, output: Output, tag: str) -> Picture:
    allowed = _SUFFIXES["video" if job.video else job.mode]
    path = files.absolute(output.path)
    if output.path.endswith(("/", os.sep)) or files.is_folder(path):
        path /= f"{Path(job.input).stem}{tag}_{datetime.now(UTC):%Y%m%dT%H%M%SZ}{allowed[0]}"
    suffix = path.suffix.lower()
    if suffix not in allowed:
        hint = " For a video, add --animation CLIP --video fps=30." if suffix in _SUFFIXES["video"] else ""
        raise _refusal(f"Cannot write {quote(path.name)}.", f"End the name in {' or '.join(allowed)}.{hint}")
    if job.video and not job.video.loop and suffix == ".mp4":
        raise _refusal("An MP4 file cannot say that it plays only once.", 'Leave out "loop", or write a GIF.')
    width, height = SIZE_PROFILES[job.output.size_profile]
    width, height = output.width or width, output.height or height
    if job.video:
        find_ffmpeg()
        width, height = (max(2, side - side % 2) for side in (width, height))  # H.264 needs even sides
    framing = read_camera(camera := job.camera if output.camera is None else output.camera)
    caption = (output.view_label or output.label or framing.name).upper() if job.output.view_labels else ""
    writable_path(path := Path(os.path.normpath(path)))
    return Picture(path, (width, height), framing, caption, camera is None)


def _refusal(message: str, remedy: str) -> UserError:
    return UserError("job.invalid", message, remedy)
