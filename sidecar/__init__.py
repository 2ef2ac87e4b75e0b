"""The files beside a model are read as typed data. Nothing here knows geometry."""

from .declaring import couple, cylindrical, fastened, revolute, slider
from .model import Animation, Axis, Coupling, Mate, Material, Sidecar
from .reading import read_sidecar

__all__ = [
    "Animation",
    "Axis",
    "Coupling",
    "Mate",
    "Material",
    "Sidecar",
    "couple",
    "cylindrical",
    "fastened",
    "read_sidecar",
    "revolute",
    "slider",
]
