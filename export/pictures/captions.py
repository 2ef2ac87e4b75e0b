"""Captions put text on pictures."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from ...core.model.appearance import is_dark


@cache
def font(size_px: int) -> ImageFont.FreeTypeFont:
    """Return DejaVu Sans, which has most alphabets. It comes with matplotlib, which pyvista needs."""
    matplotlib = find_spec("matplotlib")
    assert matplotlib and matplotlib.submodule_search_locations
    folder = Path(next(iter(matplotlib.submodule_search_locations)))
    return ImageFont.truetype(folder / "mpl-data/fonts/ttf/DejaVuSans.ttf", size_px)


def add_caption(image: Image.Image, text: str, backdrop: str) -> None:
    if not text:
        return
    size = max(11, round(min(image.size) / 44))
    plate, ink = ("#1b1d21", "#e8ecf1") if is_dark(backdrop) else ("#ffffff", "#1f2a37")
    draw = ImageDraw.Draw(image)
    at = (1.6 * size, 1.3 * size)
    left, top, right, bottom = draw.textbbox(at, text, font(size))
    margin = 0.6 * size
    draw.rounded_rectangle((left - margin, top - margin, right + margin, bottom + margin), margin / 2, plate, "#9aa5b1")
    draw.text(at, text, ink, font(size))
