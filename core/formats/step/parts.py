"""The geometry worker makes each distinct part in this form."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...model.assembly import PartBody
from ...model.mesh import Mesh
from .outline import Color

_LENGTH_BYTES = 8


@dataclass(frozen=True, slots=True)
class Flaws:
    unmeshed_areas: tuple[float, ...] = ()  # mm² of each face that is missing; 0 if the kernel cannot tell
    misshapen: tuple[int, ...] = ()  # the indices of the faces whose triangles are far from their exact area
    open_mm: float = 0.0  # the length of the gaps in its solids, where no missing face accounts for them
    is_inside_out: bool = False  # the exact shape is; the mesh has been turned


@dataclass(frozen=True, eq=False)
class Part:
    mesh: Mesh
    brep: bytes = b""  # its exact shape, in its mesh's coordinates
    body_color: Color | None = None  # the colour that all of its bodies share, which counts as the part's own
    flaws: Flaws = field(default_factory=Flaws)
    bodies: list[PartBody] = field(default_factory=list)  # if it has several
    hides_all_solids: bool = False


def joined_breps(breps: Iterable[bytes]) -> bytes:
    return b"".join(piece for brep in breps for piece in (len(brep).to_bytes(_LENGTH_BYTES), brep))


def separate_breps(joined: bytes) -> Iterator[bytes]:
    stop = 0
    while (start := stop + _LENGTH_BYTES) <= len(joined):
        stop = start + int.from_bytes(joined[stop:start])
        yield joined[start:stop]
