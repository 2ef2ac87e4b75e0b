"""A section's SVG is at full size: one unit is a millimetre, and the point (right, up) is written as x, -y."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from ....core.model.appearance import color_text
from ....core.model.geometry import Floats
from .drawing import OUTLINE_WIDTH, THIN_WIDTH, Drawing, PartCut

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_TEXT_HEIGHT = 1 / 44  # of the drawing's size
_LETTER_WIDTH = 0.75  # of the text's height; generous, since the font is the reader's


def section_svg(drawing: Drawing) -> bytes:
    (left, bottom), (right, top) = drawing.box
    size_mm = max(right - left, top - bottom)
    margin = (drawing.padding + OUTLINE_WIDTH) * size_mm
    text_mm = _TEXT_HEIGHT * size_mm if drawing.caption else 0
    x, y = left - margin, -top - margin - 2 * text_mm
    width = max(right - left, _LETTER_WIDTH * text_mm * len(drawing.caption)) + 2 * margin
    height = -bottom + margin - y

    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=" ".join(map(_number, (x, y, width, height))))
    svg.attrib |= {"width": f"{_number(width)}mm", "height": f"{_number(height)}mm"}
    SubElement(svg, "title").text = f"Section {drawing.section.plane}, {drawing.position}"
    patterns = SubElement(svg, "defs")
    if drawing.backdrop_opacity:
        _add(svg, "rect", x=x, y=y, width=width, height=height, fill=drawing.backdrop, opacity=drawing.backdrop_opacity)
    ink = color_text(drawing.ink)
    pen = _add(svg, "g", stroke=ink, stroke_width=OUTLINE_WIDTH * size_mm, stroke_linejoin="round", fill="none")
    for piece in drawing.pieces:
        group = _add(pen, "g", id=piece.id, opacity=piece.opacity)
        SubElement(group, "title").text = _NOT_XML.sub("", piece.name)
        if piece.cut.loops:
            _add_pattern(patterns, piece, THIN_WIDTH * size_mm)
            _add(group, "path", fill=f"url(#hatch-{piece.id})", d=" ".join(f"{_path(x)} Z" for x in piece.cut.loops))
        if piece.cut.lines:
            _add(group, "path", d=" ".join(map(_path, piece.cut.lines)))
    if drawing.caption:
        text = _add(svg, "text", x=left, y=y + margin + text_mm, font_size=text_mm, font_family="sans-serif", fill=ink)
        text.text = _NOT_XML.sub("", drawing.caption)
    indent(svg)
    return tostring(svg, "utf-8", xml_declaration=True)


def _add_pattern(parent: Element, piece: PartCut, line_mm: float) -> None:
    # Qt draws nothing for a pattern that is turned more than a quarter.
    pitch, turn = piece.hatch.pitch_mm, f"rotate({(90 - piece.hatch.angle_deg) % 180 - 90:g})"
    pattern = _add(parent, "pattern", id=f"hatch-{piece.id}", width=pitch, height=pitch)
    pattern.attrib |= {"patternUnits": "userSpaceOnUse", "patternTransform": turn}
    # Both overhang the tile, or readers show a seam along its border.
    _add(pattern, "rect", x=-pitch, y=-pitch, width=3 * pitch, height=3 * pitch, fill=color_text(piece.fill))
    _add(pattern, "rect", x=-pitch, y=pitch / 2, width=3 * pitch, height=line_mm, fill=color_text(piece.hatch_color))


def _add(parent: Element, tag: str, **attributes: str | float) -> Element:
    texts = {key.replace("_", "-"): v if isinstance(v, str) else _number(v) for key, v in attributes.items()}
    return SubElement(parent, tag, texts)


def _path(points: Floats) -> str:
    return "M " + " L ".join(f"{x:.9g} {y:.9g}" for x, y in (np.round(points * [1, -1], 5) + 0.0).tolist())


def _number(value: float) -> str:
    return f"{round(value, 6) + 0.0:.9g}"
