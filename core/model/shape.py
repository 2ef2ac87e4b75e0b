"""A shape is the geometry of a leaf that bends: a tube, a skin or a morph."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from .geometry import Floats
from .mesh import Mesh


@dataclass(frozen=True, eq=False)
class Braid:
    """A braid is a finish of plaited strands, which is shading only."""

    pitch_mm: float  # the length of one strand's full turn
    depth_mm: float
    strands: int
    coordinates: Floats  # (v, 3) float32: each vertex's s, u and v on the rest path; one array for all frames


@dataclass(frozen=True, eq=False)
class Shape:
    """A shape is in the world as written, so it is drawn at `delta` alone, with no placement."""

    rest: Mesh  # the same object in every frame for as long as the triangles stay the same
    positions: Floats  # (v, 3) float32, one for each of `rest`
    normals: Floats  # (v, 3) float32
    braid: Braid | None = None
    carry: Callable[[Floats], Floats] | None = None  # takes (k, 3) points as written to where they are now

    @cached_property
    def mesh(self) -> Mesh:
        return replace(self.rest, positions=self.positions, normals=self.normals)
