"""Each leaf's mass has a source. What the user stated wins over the model file, and the deepest statement wins."""

from typing import Literal, NamedTuple

import numpy as np

from ...base.wording import figure
from ...sidecar.mech.materials import MATERIALS, material_key
from ..document import Document
from ..kinematics.load_case import StatedMass
from ..model.geometry import Ints
from ..model.references import without_copy_number

ASSUMED_DENSITY = 1000.0

SourceKind = Literal["kg", "material", "density", "model", "file", "assumed"]

_ORIGINS: dict[SourceKind, str] = {
    "material": "chosen",
    "density": "typed",
    "model": "typed for the whole model",
    "file": "from the STEP file",
    "assumed": "assumed",
}


class MassSource(NamedTuple):
    kind: SourceKind
    density: float | None  # kg/m³; None where the mass itself is stated
    material: str = ""  # its title, or what the STEP file calls it
    stated: StatedMass | None = None

    @property
    def description(self) -> str:
        part = self.stated and self.stated.part
        group = f" for {without_copy_number(part.name)}" if part and not part.is_part else ""
        if self.density is None:
            return f"share of the mass typed{group}" if group else "mass typed"
        return f"{self.material}{', ' * bool(self.material)}{figure(self.density)} kg/m³, {_ORIGINS[self.kind]}{group}"


def sources_of(document: Document) -> tuple[list[MassSource], Ints]:
    """Return the sources, and for each leaf the index of its own."""
    assembly, typed = document.assembly, document.mech and document.mech.density
    sources = [MassSource("assumed", ASSUMED_DENSITY) if typed is None else MassSource("model", typed)]
    source_of = np.zeros(len(assembly.leaves), int)
    if typed is None and assembly.materials:
        numbers = {material: 1 + index for index, material in enumerate(dict.fromkeys(assembly.materials.values()))}
        sources += [MassSource("file", material.density, material.name) for material in numbers]
        materials = (assembly.materials.get(assembly.whole_mesh_of(leaf)) for leaf in assembly.leaves)
        source_of[:] = [numbers[material] if material else 0 for material in materials]
    for stated in sorted(document.graph.load_case.masses, key=lambda one: one.part.id.count(".")):
        source_of[stated.part.leaf_range] = len(sources)
        sources.append(_stated_source(stated))
    return sources, source_of


def _stated_source(stated: StatedMass) -> MassSource:
    entry = stated.entry
    if key := material_key(entry.material or ""):
        return MassSource("material", MATERIALS[key].density, MATERIALS[key].title, stated)
    return MassSource("density" if entry.kg is None else "kg", entry.density, "", stated)
