"""An STL file is binary or ASCII. The format has no unit, so its numbers are taken as millimetres, Z up."""

import re
from pathlib import Path

import numpy as np

from ....base.issues import UserError
from ....base.progress import Progress
from ...model.assembly import Node, check_size
from ...model.creases import weld
from ...model.geometry import Floats, identities
from .imported import GET_AGAIN, Imported, assemble, check_reach, nothing_to_show
from .parts import Coloring, gather_colors, make_exact_part

_HEADER_BYTES, _FIRST_FACET = 80, 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])

_OPENS_AS_TEXT = re.compile(rb"(\xef\xbb\xbf)?\s*solid", re.IGNORECASE)
_SOLID = re.compile(rb"\bsolid\b([^\r\n]*)", re.IGNORECASE)
_END = re.compile(rb"end ?solid[^\r\n]*", re.IGNORECASE)
_VERTEX = re.compile(rb"vertex\s+(\S+\s+\S+\s+\S+)", re.IGNORECASE)

Solid = tuple[str, Floats, Coloring | None]  # its name, and the (3t, 3) corners of its triangles


def load_stl(path: Path, progress: Progress) -> Imported:
    solids = [solid for solid in _solids(path.read_bytes()) if len(solid[1])]
    if not solids:
        raise nothing_to_show()
    check_size(len(solids) + 1, 1)
    parts = []
    for done, (_, corners, coloring) in enumerate(solids):
        progress.report("Finding edges", done, len(solids))
        check_reach(corners)
        parts.append(make_exact_part(corners, weld(corners).reshape(-1, 3), coloring))
    nodes = [Node(-1, path.stem, path.stem), *(Node(0, name, name) for name, _, _ in solids if len(solids) > 1)]
    return Imported(assemble(nodes, path.stem, parts, identities(len(parts)), "mm", ()))


def _solids(content: bytes) -> list[Solid]:
    # Many binary files open with "solid" too, but no text has a zero byte.
    if _OPENS_AS_TEXT.match(content) and b"\0" not in content[: _FIRST_FACET + _FACET.itemsize]:
        return _from_text(content)
    declared = int.from_bytes(content[_HEADER_BYTES:_FIRST_FACET], "little")
    if len(content) < _FIRST_FACET + declared * _FACET.itemsize:
        raise _damaged("It is not text that opens with 'solid', and it is too short for the triangles that it counts")
    facets = np.frombuffer(content, _FACET, declared, _FIRST_FACET)
    return [("", facets["corners"].reshape(-1, 3), _magics_colors(content[:_HEADER_BYTES], facets["attributes"]))]


def _from_text(text: bytes) -> list[Solid]:
    solids: list[Solid] = []
    at = 0
    while start := _SOLID.search(text, at):
        end = _END.search(text, start.end())
        if not end:
            raise _damaged("The text stops before 'endsolid'")
        try:
            numbers = np.fromstring(b" ".join(vertices := _VERTEX.findall(text, start.end(), end.start())), sep=" ")
        except (ValueError, DeprecationWarning):
            raise _damaged("A vertex is not three numbers") from None
        if len(numbers) != 3 * len(vertices) or len(vertices) % 3:
            raise _damaged("A facet is not three vertices of three numbers")
        solids.append((" ".join(start[1].decode(errors="replace").split()), numbers.reshape(-1, 3), None))
        at = end.end()
    return solids


def _magics_colors(header: bytes, attributes: np.ndarray) -> Coloring | None:
    """Materialise's convention: the part's colour in the header, and five bits a channel where bit 15 is clear."""
    color = header.partition(b"COLOR=")[2][:3]
    if len(color) < 3 or not len(attributes):
        return None
    colors = np.ones((len(attributes), 4))
    own = (attributes[:, None] >> np.array([0, 5, 10]) & 31) / 31
    colors[:, :3] = np.where(attributes[:, None] >> 15, np.array(list(color)) / 255, own)
    return gather_colors(colors)


def _damaged(cause: str) -> UserError:
    return UserError("stl.damaged", f"The file is not a whole STL. {cause}.", GET_AGAIN)
