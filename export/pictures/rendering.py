"""View mode draws a still, a video from a camera that is fitted once or keyed, or a video's first frame."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from manifold3d import Manifold
from PIL import Image

from ...base import files, limits
from ...base.issues import UserError
from ...base.progress import Progress
from ...core.clips.protocol import Shot
from ...core.frames.frame import Frame
from ...core.frames.posed import world_matrices
from ...core.model.appearance import parse_color
from ...core.model.geometry import Floats, corners
from ...core.opening import Model, model_path, opened
from ...viewer.camera import Points
from ...viewer.offscreen import OffscreenView
from ...viewer.shadow_extent import casts_shadow, with_shadow
from .arguments import Flags, read_jobs
from .captions import add_caption
from .encoder import encode
from .framing import aim
from .plan import Picture, PicturePlan, plan_jobs
from .resolving import ResolvedJob, resolve_job

_MOST_FRAMES_FITTED = 192
_GROWTH = 0.01  # of the longest side, for what happens between the frames that were looked at
_REFERENCE_HEIGHT_PX = 1000  # lines grow with pictures taller than this


class PictureRenderer:
    def __init__(self, resolved: ResolvedJob, plan: PicturePlan, picture: Picture, multisample: bool = True) -> None:
        self._plan, self._picture, self._warnings = plan, picture, resolved.warnings
        display, options = plan.display, plan.job.output
        wanted = options.render_scale or (2 if display.lighting.enabled and display.lighting.quality == "final" else 1)
        scale = min(wanted, limits.PICTURE_SIDE_PX / max(picture.size_px))
        width, height = (round(side * scale) for side in picture.size_px)
        self._view = OffscreenView(
            resolved.document, resolved.frame, (width, height), 4 if multisample and scale < 1.5 else 0
        )
        self._backdrop_opacity = 0.0 if options.transparent else display.background.opacity
        self.scene = self._view.scene
        self.scene.display, self.scene.marks = display, resolved.marks
        self.scene.pixel_ratio = scale * max(1, min(picture.size_px) / _REFERENCE_HEIGHT_PX)
        opaque = "gradient" if display.gradient.enabled else "plain"
        self.scene.backdrop = opaque if self._backdrop_opacity == 1 else "none"

    def fit(self, points: Points, box: Floats, shots: Iterable[Shot | None]) -> None:
        """What a timeline's shots leave open is chosen once, so that it suits them all."""
        width, height = self._picture.size_px
        options, focal_length_mm = self._plan.job.output, self._plan.display.focal_length_mm
        aspect, up = width / height, self.scene.up
        framing = self._picture.framing
        if has_shadow := casts_shadow(self._plan.display):
            points = with_shadow(points, box, framing.heading(up), self._plan.display, up)
        camera = aim(framing, points, box, aspect, options, focal_length_mm, up, is_centred=has_shadow)
        if self._picture.follows_clip and (taken := list(filter(None, shots))):
            camera = replace(camera, target=box.mean(axis=0))
            unzoomed = (camera.taking(shot, up) for shot in taken if shot.half_height_mm is None)
            heights_mm = (one.fitted(points, aspect, options.padding, True).half_height_mm for one in unzoomed)
            camera = replace(camera, half_height_mm=max(heights_mm, default=camera.half_height_mm))
        self.scene.camera = camera

    def draw(self, frame: Frame) -> Image.Image:
        self.scene.frame = frame
        if frame.shot and self._picture.follows_clip:
            self.scene.camera = self.scene.camera.taking(frame.shot, self.scene.up)
        pixels = self._view.draw()
        mode = "RGBA" if self._backdrop_opacity == 1 else "RGBa"  # blending leaves alpha multiplied in
        image = Image.frombuffer(mode, pixels.shape[1::-1], pixels[::-1], "raw", mode, 0, -1)  # as OpenGL has it
        if image.size != self._picture.size_px:
            image = image.resize(self._picture.size_px, Image.Resampling.HAMMING)
        if image.mode != "RGBA":
            image = image.convert("RGBA")
        if 0 < self._backdrop_opacity < 1:
            backdrop = np.array([*parse_color(self._plan.display.backdrop), self._backdrop_opacity]) * 255
            image = Image.alpha_composite(Image.new("RGBA", image.size, tuple(np.rint(backdrop).astype(int))), image)
        add_caption(image, self._picture.caption, self._plan.display.backdrop)
        return image

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.scene.issue:
            self._warnings.append(str(self.scene.issue))
        self._view.close()


def save_still(resolved: ResolvedJob, plan: PicturePlan, picture: Picture) -> None:
    with PictureRenderer(resolved, plan, picture) as renderer:
        renderer.fit(renderer.scene.points, renderer.scene.exact_box, [resolved.frame.shot])
        save_png(renderer.draw(resolved.frame), picture)


def save_png(image: Image.Image, picture: Picture) -> None:
    with files.replacing(picture.path) as partial:
        image.save(partial, "PNG", compress_level=3)


def save_video(resolved: ResolvedJob, plan: PicturePlan, picture: Picture, progress: Progress) -> None:
    assert resolved.span and plan.job.video
    times_s = resolved.span.times_s
    # The edges are smooth without multisampling, which would treble the time of every frame in software.
    with PictureRenderer(resolved, plan, picture, multisample=not plan.display.edges.enabled) as renderer:
        fit_to_span(resolved, renderer, progress)

        def frames() -> Iterator[bytes]:
            for index, time_s in enumerate(times_s):
                progress.report("Drawing frames", index, len(times_s))
                yield renderer.draw(resolved.frame_at(time_s)).tobytes()

        encode(frames(), picture.size_px, plan.job.video, picture.path)


def save_first_frame(model: Model, out: Path, *, progress: Progress, **flags: Any) -> dict[str, Any]:
    """`flags` are those of `snapshot` for the video.

    The result's `aspect` is the width of all that the motion reaches over its height, as the camera sees it.
    """
    (plan,) = plan_jobs(read_jobs(str(model_path(model)), str(out.with_suffix(".mp4")), None, Flags(**flags)))
    picture = replace(plan.pictures[0], path=out)
    with opened(model, progress, plan.tolerance) as document:
        resolved = resolve_job(document, plan)
        with PictureRenderer(resolved, plan, picture) as renderer:
            reached = fit_to_span(resolved, renderer, progress)
            width, height = np.ptp(renderer.scene.camera.project(reached), axis=0)
            save_png(renderer.draw(resolved.frame), picture)
    return {"warnings": resolved.warnings, "aspect": float(width / height) if width and height else 1.0}


def fit_to_span(resolved: ResolvedJob, renderer: PictureRenderer, progress: Progress) -> Floats:
    """Return the points that the camera was fitted to."""
    assert resolved.span
    times_s = resolved.span.times_s
    chosen = np.unique(np.linspace(0, len(times_s) - 1, _MOST_FRAMES_FITTED).round().astype(int)).tolist()
    points, shots = _survey(resolved, renderer, [times_s[index] for index in chosen], progress)
    box = np.array([points.min(axis=0), points.max(axis=0)])
    renderer.fit(lambda: [points], box, shots)
    renderer.scene.reference_box = box
    return points


def _survey(
    resolved: ResolvedJob, renderer: PictureRenderer, times_s: list[float], progress: Progress
) -> tuple[Floats, set[Shot | None]]:
    """Return the outermost points that the parts reach, and the shots.

    Boxes along the world's axes would be far too large around parts that turn, so each part's own box turns with it.
    """
    scene, shots, reached = renderer.scene, set(), []
    assembly = resolved.document.assembly
    own_corners = corners(assembly.local_boxes)
    for done, time_s in enumerate(times_s):
        progress.report("Framing", done, len(times_s))
        scene.frame = resolved.frame_at(time_s)
        shots.add(scene.frame.shot)
        matrices, bent = world_matrices(assembly, scene.drawn_frame), list(scene.frame.shapes)
        points = own_corners @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
        points[bent] = corners(scene.leaf_boxes[bent])
        if len(points := points[scene.shown].reshape(-1, 3)):
            reached.append(_outermost(points))
    if not reached:
        raise UserError("job.invalid", "No part is visible at any time in the span.", "Choose another span.")
    points = np.vstack(reached)
    growth = _GROWTH * np.ptp(points, axis=0).max() * np.array([[-0.5] * 3, [0.5] * 3])
    return (_outermost(points)[:, None] + corners(growth)).reshape(-1, 3), shots


def _outermost(points: Floats) -> Floats:
    """Return the corners of the convex hull, or all of the points if they lie in a plane."""
    hull = np.array(Manifold.hull_points(points.astype(np.float64)).to_mesh64().vert_properties)
    return hull[:, :3] if len(hull) else points
