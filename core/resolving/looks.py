"""Each leaf gets the look that a mechanism file states: its material's, and over that its own colour and finish."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from ...sidecar import Material
from ...sidecar.mech.looks import FINISHES, OWN_COLOR, FinishName, LookEntry
from ...sidecar.mech.materials import MATERIALS, material_key
from ..kinematics.load_case import StatedMass
from ..model.appearance import Appearance, color_text, parse_color, repainted
from ..model.assembly import Occurrence
from ..model.references import References
from .findings import MechFindings


class _Look(NamedTuple):
    material: str = ""  # its title
    color: str | None = None
    finish: FinishName | None = None


def with_looks(
    appearance: Appearance,
    masses: Iterable[StatedMass],
    entries: Sequence[LookEntry],
    references: References,
    findings: MechFindings,
) -> Appearance:
    """Of each kind of statement, the innermost wins. So a servo with a typed mass is not of its group's material."""
    looks = [_Look()] * len(appearance.materials)
    for stated in sorted(masses, key=lambda one: _depth(one.part)):
        stock, leaves = MATERIALS.get(material_key(stated.entry.material or "") or ""), stated.part.leaf_range
        look = _Look(stock.title, stock.color, stock.finish) if stock else _Look()
        looks[leaves.start : leaves.stop] = [look] * len(leaves)
    found: list[tuple[Occurrence, LookEntry]] = []
    for index, entry in enumerate(entries):
        with findings.skipping("looks", index, "look of", entry.part):
            found.append((references.find(entry.part, advise=findings.advises), entry))
    for part, entry in sorted(found, key=lambda one: _depth(one[0])):
        for leaf in part.leaf_range:
            under = looks[leaf]
            looks[leaf] = _Look(under.material, entry.color or under.color, entry.finish or under.finish)
    return repainted(appearance, list(map(cache(_material), appearance.unpainted.materials, looks)))


def _depth(part: Occurrence) -> int:
    return part.id.count(".")


def _material(own: Material, look: _Look) -> Material | None:
    """Lay a look over what the model and its sidecar say. None leaves that as it is."""
    color = color_text(parse_color(look.color)) if look.color and look.color != OWN_COLOR else None
    if not (color or look.finish):
        return None
    stock = MATERIALS.get(material_key(look.material) or "")
    words = [
        look.material,
        look.finish if not stock or look.finish != stock.finish else None,
        color if not stock or color != stock.color else None,
    ]
    finish = FINISHES[look.finish]._asdict() if look.finish else {}
    return replace(own, name=" ".join(filter(None, words)), base_color=color or own.base_color, **finish)
