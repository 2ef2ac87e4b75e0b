"""A feature holds the exact geometry of one face or edge."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ...model.geometry import Floats, apply, unit

# One row of a part's table of faces, or of edges. Row k is the face or edge k + 1.
FEATURE = np.dtype(
    [
        ("kind", "U8"),
        ("origin", float, 3),
        ("direction", float, 3),
        ("radius", float),
        ("centroid", float, 3),
        ("size", float),
    ]
)


@dataclass(frozen=True, slots=True, eq=False)
class Feature:
    """A feature is a face or an edge in the world, as written."""

    kind: str  # plane, cylinder, cone, sphere or torus; line, circle or ellipse; or other
    origin: Floats  # the surface's or curve's own location, which for a plane is often a corner
    direction: Floats  # the axis, or a plane's outward normal; zero on a sphere and on "other"
    radius: float | None  # a cone's at its origin, and the major one of a torus or an ellipse
    centroid: Floats
    size: float  # a face's area in mm², or an edge's length in mm

    @classmethod
    def placed(cls, row: Any, placement: Floats, is_face: bool) -> Self:
        scale = abs(float(np.linalg.det(placement[:3, :3]))) ** (1 / 3)
        scale = 1.0 if abs(scale - 1) < 1e-12 else scale
        return cls(
            kind=str(row["kind"]),
            origin=apply(placement, row["origin"]),
            direction=unit(placement[:3, :3] @ row["direction"]),
            radius=None if np.isnan(row["radius"]) else float(row["radius"]) * scale,
            centroid=apply(placement, row["centroid"]),
            size=float(row["size"]) * scale ** (2 if is_face else 1),
        )
