"""A selector is a text such as `#base.f7` or `#o1.2.e12`, which means a face or an edge."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from ...base.issues import UserError
from ...base.progress import Progress
from ...base.wording import count, quote
from ..formats.step.features import Feature
from ..formats.step.shapes import Arrays, Shapes
from ..model.assembly import Assembly
from ..model.geometry import Floats, apply
from ..model.references import References

_SELECTOR = re.compile(r"\s*(.+)\.([fe])([0-9]{1,9})\s*", re.DOTALL)
_TABLES = {"f": "faces", "e": "edges"}


class Selectors:
    """Numbers count from 1, as cadgen's do. Geometry is in the world, as written. A first answer may take seconds."""

    def __init__(self, assembly: Assembly, references: References, shapes: Shapes | None) -> None:
        self.references, self.shapes = references, shapes
        self._assembly = assembly

    def feature_of(self, leaf: int, kind: Literal["f", "e"], number: int, progress: Progress | None = None) -> Feature:
        """Describe a face or an edge of the leaf at this index."""
        table = self._exact().tables(self._mesh_of(leaf), progress or Progress())[_TABLES[kind]]
        if not 1 <= number <= len(table):
            has = count(len(table), _TABLES[kind].removesuffix("s"))
            raise _refusal(f"{self._assembly.leaves[leaf].name} has {has}, so no {kind}{number}.", "Pick it again.")
        return Feature.placed(table[number - 1], self._assembly.placements[leaf], kind == "f")

    def feature(self, selector: str, progress: Progress | None = None) -> Feature:
        return self.feature_of(*self._parsed(selector), progress)

    def axis(
        self, selector: str, progress: Progress | None = None, *, centroid_of_planes: bool = True
    ) -> tuple[Floats, Floats]:
        """Return an origin and a unit direction, which is zero for a sphere."""
        feature = self.feature(selector, progress)
        if feature.kind == "other":
            remedy = "Pick a plane, cylinder, cone, torus, sphere, line, circle or ellipse."
            raise _refusal(f"{quote(selector)} is free-form, so it has no axis.", remedy)
        return feature.centroid if feature.kind == "plane" and centroid_of_planes else feature.origin, feature.direction

    def point(self, point: str | Sequence[float], progress: Progress | None = None) -> Floats:
        """Return three numbers as they are, or a selector's origin."""
        return self.axis(point, progress)[0] if isinstance(point, str) else np.array(point, float)

    def outline(self, selector: str, progress: Progress | None = None) -> tuple[Floats, Floats]:
        """Return points and tangents around the outer wire of a planar face."""
        leaf, kind, number = self._parsed(selector)
        if self.feature_of(leaf, kind, number, progress).kind != "plane":
            raise _refusal(f"{quote(selector)} is not a planar face.", "Pick the flat side of the part.")
        return self._placed(leaf, self._exact().outline(self._mesh_of(leaf), number, progress or Progress()))

    def edge(self, selector: str, progress: Progress | None = None) -> tuple[Floats, Floats]:
        """Return points and tangents along an edge, evenly spaced if it is a line or an arc."""
        leaf, kind, number = self._parsed(selector)
        if kind != "e" or not self.feature_of(leaf, kind, number, progress).size:
            what = "has no length" if kind == "e" else "is a face, and not an edge"
            raise _refusal(f"{quote(selector)} {what}.", 'Name an edge along the curve, like "#plate.e3".')
        return self._placed(leaf, self._exact().edge(self._mesh_of(leaf), number, progress or Progress()))

    def _placed(self, leaf: int, found: Arrays) -> tuple[Floats, Floats]:
        placement = self._assembly.placements[leaf]
        return apply(placement, found["points"]), found["tangents"] @ placement[:3, :3].T

    def _parsed(self, selector: str) -> tuple[int, Literal["f", "e"], int]:
        if not (match := _SELECTOR.fullmatch(selector)):
            raise _refusal(f"{quote(selector)} is not a face or an edge.", 'Write it like "#base.f7" or "#o1.2.e3".')
        leaves = self.references.find(match[1]).leaf_range
        if self._assembly.leaves[leaves[0]].whole is not self._assembly.leaves[leaves[-1]].whole:
            raise _refusal(f"{quote(match[1])} is a group, which has no faces of its own.", "Name one of its leaves.")
        return leaves.start, "f" if match[2] == "f" else "e", int(match[3])

    def _mesh_of(self, leaf: int) -> int:
        return self._assembly.whole_mesh_of(self._assembly.leaves[leaf])

    def _exact(self) -> Shapes:
        if self.shapes is None:
            raise _refusal("Only a STEP model has exact faces and edges.", "Give the geometry in numbers.")
        return self.shapes


def _refusal(message: str, remedy: str) -> UserError:
    return UserError("bad_selector", message, remedy)
