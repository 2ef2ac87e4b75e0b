"""What the scene asks of a way of drawing parts."""

from dataclasses import dataclass
from typing import Protocol

from ..core.geometry import Floats
from .camera import Camera
from .display import Display
from .paint import Paint


@dataclass(frozen=True, eq=False)
class View:
    """Everything about one render but the parts themselves."""

    camera: Camera
    display: Display
    size_px: tuple[int, int]
    line_width_px: float
    box: Floats  # around what is shown


class Parts(Protocol):
    @property
    def refused(self) -> bool:
        """After a render: whether the graphics driver could not draw them this way."""
        ...

    def pose(self, matrices: Floats) -> None:
        """Take (n, 4, 4), from each leaf's mesh to the world."""

    def paint(self, paint: Paint) -> None: ...

    def prepare(self, view: View) -> None:
        """Called just before each render."""

    def remove(self) -> None: ...
