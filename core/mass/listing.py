"""The parts list has a row for each distinct part, with the volume and the mass of one."""

import re
from collections import defaultdict
from typing import NamedTuple

from ...base.wording import listing
from ..model.assembly import Occurrence
from ..model.references import without_copy_number
from .sources import MassSource
from .weighing import Masses

_NUMBER = re.compile(r"(?<=.)[-_. ][0-9]+\Z")
_DIGITS = 9


class PartRow(NamedTuple):
    """Copies of one part share a row if they weigh the same for the same reason."""

    name: str
    parts: tuple[Occurrence, ...]
    volume_mm3: float | None  # None if it has none
    kg: float | None  # None if it has neither a volume nor a stated mass
    sources: tuple[MassSource, ...]  # the bodies of one part may differ
    is_from_mesh: bool
    has_open_surfaces: bool  # which add nothing

    @property
    def total_kg(self) -> float | None:
        return self.kg and self.kg * len(self.parts)

    @property
    def material(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, (source.material for source in self.sources))))

    @property
    def mass_source(self) -> str:
        if self.kg is None:
            return "no volume"
        marks = "; from the mesh" * self.is_from_mesh + "; without its open surfaces" * self.has_open_surfaces
        return "; ".join(source.description for source in self.sources) + marks


def parts_list(masses: Masses) -> list[PartRow]:
    """The rows are in the order of the tree."""
    assembly, alike = masses.document.assembly, defaultdict(list)
    for part in dict.fromkeys(leaf.part for leaf in assembly.leaves):
        own = slice(part.leaf_range.start, part.leaf_range.stop)
        weighed = masses.source_of[own][~masses.is_unweighed[own]].tolist()
        sources = tuple(masses.sources[index] for index in dict.fromkeys(weighed))
        volume_mm3, kg = (
            float(masses.volumes.mass_moments.amounts[own].sum()),
            float(masses.mass_moments.amounts[own].sum()),
        )
        marks = bool(masses.is_from_mesh[own].any()), bool(masses.is_left_out[own].any())
        row = PartRow(part.name, (part,), volume_mm3 or None, kg if sources else None, sources, *marks)
        amounts = f"{volume_mm3:.{_DIGITS}g} {kg:.{_DIGITS}g}"
        alike[assembly.mesh_of[own].tobytes(), amounts, row.mass_source].append(row)
    return [
        rows[0]._replace(name=_common_name([row.name for row in rows]), parts=tuple(row.parts[0] for row in rows))
        for rows in alike.values()
    ]


def _common_name(names: list[str]) -> str:
    """Copies that differ only in a number at the end go by the rest."""
    if len(names) == 1:
        return names[0]
    stems = list(dict.fromkeys(map(without_copy_number, names)))
    bare = {_NUMBER.sub("", stem) for stem in stems}
    return bare.pop() if len(stems) > 1 and len(bare) == 1 else listing(stems, 3)
