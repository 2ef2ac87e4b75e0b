"""Dyes are colours that tell parts or links apart, in place of the model's own."""

from collections import Counter, defaultdict

import numpy as np

from ..core.document import Document
from ..core.kinematics.chain import GROUND
from ..core.model.appearance import parse_color
from ..core.model.geometry import Floats, groups
from .display import Surfaces


def dyes_of(document: Document, surfaces: Surfaces) -> Floats | None:
    """Return (n, 3) sRGB for the leaves, or None if they keep their own colours."""
    if surfaces.color_mode == "single":
        return np.tile(parse_color(surfaces.color), (len(document.leaves), 1))
    if surfaces.color_mode == "by-part":
        palette = np.array([parse_color(color) for color in surfaces.colors])
        return palette[np.array(_part_numbers(document)) % len(palette)]
    if surfaces.color_mode == "by-link" and len(colors := link_colors(document, surfaces)) > 1:
        dyes = {link: parse_color(color) for link, color in colors.items()}
        return np.array([dyes[link] for link in document.graph.link_of_leaf.tolist()])
    return None


def link_colors(document: Document, surfaces: Surfaces) -> dict[int, str]:
    """The ground has the last colour. Links that share a joint differ, and none repeats while another is unused.

    Each link starts from a colour that its largest part decides, so that a change of the rig recolours few of them.
    """
    *palette, ground = surfaces.colors
    if surfaces.colors == Surfaces().colors:
        del palette[0]  # it is blue, as the selection is
    palette, graph, volumes = palette or [ground], document.graph, document.assembly.volumes_mm3
    neighbours: dict[int, set[int]] = defaultdict(set)
    for joint in graph.joints:
        one, other = graph.link_of(joint.parent), graph.link_of(joint.child)
        neighbours[one].add(other)
        neighbours[other].add(one)
    largest = {
        link: int(own[volumes[own].argmax()]) for link, own in groups(document.graph.link_of_leaf) if link != GROUND
    }
    colors, uses = {GROUND: ground}, Counter[str]()
    for link, leaf in sorted(largest.items(), key=lambda item: item[1]):
        start, beside = leaf % len(palette), {colors.get(other) for other in neighbours[link]}
        colors[link] = min(palette[start:] + palette[:start], key=lambda color: (color in beside, uses[color]))
        uses[colors[link]] += 1
    return colors


def _part_numbers(document: Document) -> list[int]:
    """The bodies of a part share its number, unless the model's files name them or it is the only part."""
    is_one_part, numbers = document.assembly.is_one_part, {}
    units = (
        leaf if is_one_part or (leaf.body_number and document.unit_of(index) is leaf) else leaf.part
        for index, leaf in enumerate(document.leaves)
    )
    return [numbers.setdefault(unit, len(numbers)) for unit in units]
