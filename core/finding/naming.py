"""Links and joints are named after the parts that people will know them by."""

import re

import numpy as np

from ..model.assembly import Assembly, Occurrence
from ..model.geometry import Ints, groups
from ..rigging.entries import free_name

# What CAD systems add to tell copies and versions apart.
_COPY_MARKS = re.compile(r"(\s*(:\d+|<\d+>|\(\d+\)|\bv\d+|\.(step|stp|sldprt|ipt|prt)))+$", re.IGNORECASE)
_NO_NAME = re.compile(r"(body|solid|component|unnamed o[\d.]+|compound|shape)\W*\d*", re.IGNORECASE)
_LONGEST = 28


def link_names(assembly: Assembly, links: Ints) -> dict[int, str]:
    """Name each link for its largest part. One that is used many times is a bought part, and counts for less."""
    sizes = assembly.volumes_mm3 / np.bincount(assembly.mesh_of)[assembly.mesh_of] ** 3
    names: dict[int, str] = {}
    for link, leaves in sorted(groups(links), key=lambda one: one[1][0]):
        main = assembly.leaves[int(leaves[sizes[leaves].argmax()])]
        names[link] = free_name(_word(_COPY_MARKS.sub("", known_as(main.listed))), set(names.values()), numbered=False)
    return names


def known_as(part: Occurrence) -> str:
    """Pass over the names that CAD systems make up, such as Body1, for that of the part or group around it."""
    is_made_up = _NO_NAME.fullmatch(_COPY_MARKS.sub("", part.name))
    return known_as(part.parent) if is_made_up and part.parent and part.parent.parent else part.name


def _word(name: str) -> str:
    """A joint's name is typed in commands, so it is one word."""
    return "_".join(re.findall(r"[^\W_]+", name.lower()))[:_LONGEST].rstrip("_") or "link"
