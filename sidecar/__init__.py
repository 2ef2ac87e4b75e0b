"""The files beside a model, as typed data. Nothing here knows geometry."""

from .model import Animation, Axis, Coupling, Mate, Material, Sidecar
from .reading import read_sidecar

__all__ = ["Animation", "Axis", "Coupling", "Mate", "Material", "Sidecar", "read_sidecar"]
