"""Draws a subject as finished pictures: supersampled, on its backdrop, with its caption."""

from typing import Self

import numpy as np
from PIL import Image

from ...base import limits
from ...core.frames.frame import Frame
from ...core.model.appearance import parse_color
from ...core.model.geometry import Floats
from ...viewer.camera import Points
from ...viewer.offscreen import Canvas
from .captions import add_caption
from .framing import aim
from .plan import Picture, Plan
from .subject import Subject

_REFERENCE_HEIGHT_PX = 1000  # lines grow with pictures taller than this


class Easel:
    def __init__(self, subject: Subject, plan: Plan, picture: Picture, multisample: bool = True) -> None:
        self._plan, self._picture, self._warnings = plan, picture, subject.warnings
        display, options = plan.display, plan.job.output
        wanted = options.render_scale or (2 if display.lighting.enabled and display.lighting.quality == "final" else 1)
        scale = min(wanted, limits.PICTURE_SIDE_PX / max(picture.size_px))
        width, height = (round(side * scale) for side in picture.size_px)
        self._canvas = Canvas(subject.document, subject.frame, (width, height), 4 if multisample and scale < 1.5 else 0)
        self._backdrop_opacity = 0.0 if options.transparent else display.background.opacity
        self.scene = self._canvas.scene
        self.scene.display, self.scene.marks = display, subject.marks
        self.scene.pixel_ratio = scale * max(1, min(picture.size_px) / _REFERENCE_HEIGHT_PX)
        self.scene.backdrop = "plain" if self._backdrop_opacity == 1 else "none"

    def fit(self, points: Points, box: Floats) -> None:
        width, height = self._picture.size_px
        options, focal_length_mm = self._plan.job.output, self._plan.display.focal_length_mm
        self.scene.camera = aim(self._picture.framing, points, box, width / height, options, focal_length_mm)

    def draw(self, frame: Frame) -> Image.Image:
        self.scene.frame = frame
        pixels = self._canvas.draw()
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
        self._canvas.close()
