"""The scene asks this of any way of drawing parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ..core.model.geometry import Floats
from ..core.model.mesh import Mesh
from ..core.model.shape import Shape
from .camera import Camera
from .display import Display
from .paint import DrawColors


@dataclass(frozen=True, eq=False)
class DynamicMesh:
    """A dynamic mesh changes from frame to frame, in the colours of a leaf: its bent shape, or the cap of its cut."""

    leaf: int
    shape: Shape
    matrix: Floats  # (4, 4) to the world
    hatch: tuple[float, float] | None = None  # of a cap: see `across_hatch`


@dataclass(frozen=True, eq=False)
class HelperMesh:
    """A helper is no part, but a trace, a swept volume or the like. Its triangles and curves are drawn."""

    mesh: Mesh  # in the world
    color: str
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class RenderSettings:
    """These settings say everything about one render but the parts themselves, in a world with Z up."""

    camera: Camera
    display: Display
    size_px: tuple[int, int]
    line_width_px: float
    box: Floats  # around what is shown
    reference_box: Floats  # the box that the ground goes by
    cut: Floats | None  # (4,) a plane: points where cut · (x, y, z, 1) > 0 are not drawn
    is_within: bool  # the camera is so close that it may see into a part
    has_backdrop: bool
    gradient: tuple[str, str] | None  # the backdrop's top and bottom, if they differ
    model_axes: Floats  # (3, 3) its columns are the model's own X, Y and Z
    is_interactive: bool  # speed matters more than polish, because things are moving and there is no GPU
    error_mm: float  # how far from their true shape parts may be drawn while things move
    is_moving: bool


class DrawingBackend(Protocol):
    @property
    def refused(self) -> bool:
        """After a render, this says whether the graphics driver could not draw the parts this way."""
        ...

    @property
    def is_coarse(self) -> bool:
        """After `prepare`, this says whether coarser meshes stand in for the parts."""
        ...

    def build(self) -> None:
        """Do the slow part of the first render ahead of it. It needs no OpenGL, so another thread may."""

    def pose(self, matrices: Floats, dynamic: Sequence[DynamicMesh]) -> None:
        """Take (n, 4, 4), from each leaf's mesh to the world. A matrix of zeros leaves that mesh out."""

    def paint(self, paint: DrawColors) -> None: ...

    def show_helpers(self, helpers: Sequence[HelperMesh]) -> None: ...

    def prepare(self, view: RenderSettings) -> None:
        """The scene calls this just before each render."""

    def remove(self) -> None: ...
