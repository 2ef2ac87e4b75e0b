"""Each surface has a finish and a colour: a sidecar's `baseColor`, else the face's colour, else the part's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...base.issues import Issue, Place
from ...base.wording import quote
from ...sidecar import Material, Sidecar
from .assembly import Assembly
from .geometry import Floats, Ints, ranges

DEFAULT_COLOR = "#B4BAC2"
PLAIN = Material("default")

SlotMaterials = Sequence[Sequence[Material | None]]  # for each leaf, one for each of its colour slots


@dataclass(frozen=True, eq=False)
class Appearance:
    """The appearance has a row for each colour slot of each leaf: its own colour, then its mesh's palette."""

    first_row: Ints  # (n + 1,)
    leaf_of_row: Ints  # (r,)
    colors: Floats  # (r, 4) sRGB and base opacity
    finishes: Floats  # (r, 4) roughness, metalness, clearcoat, clearcoat roughness
    material_ids: tuple[str | None, ...]  # (n,)
    materials: tuple[Material, ...]  # (n,)
    under: "Appearance | None" = None  # the model's and its sidecar's, if a mechanism file has painted over that

    @property
    def unpainted(self) -> "Appearance":
        return self.under or self

    def is_painted(self, leaf: int) -> bool:
        return self.materials[leaf] is not self.unpainted.materials[leaf]


def resolve_appearance(assembly: Assembly, sidecar: Sidecar) -> tuple[Appearance, list[Issue]]:
    material_ids, issues = _assigned(assembly, sidecar)
    materials = [PLAIN if key is None else sidecar.materials[key] for key in material_ids]
    of_rows = [
        material for material, slots in zip(materials, _slot_counts(assembly), strict=True) for _ in range(slots)
    ]
    return _appearance(assembly, of_rows, material_ids), issues


def own_appearance(assembly: Assembly, materials: SlotMaterials | None) -> Appearance:
    """Return the appearance of a file that takes no sidecar, and may have materials of its own."""
    materials = materials or [(None,) * slots for slots in _slot_counts(assembly)]
    of_rows = [material or PLAIN for of_leaf in materials for material in of_leaf]
    return _appearance(assembly, of_rows, [own.name if own else None for own, *_ in materials])


def repainted(appearance: Appearance, paints: Sequence[Material | None]) -> Appearance:
    """Give some leaves another material, in place of any earlier paint. If nothing changes, it is the same object."""
    under = appearance.unpainted
    if not any(paints):
        return under
    materials = tuple(paint or own for paint, own in zip(paints, under.materials, strict=True))
    if materials == appearance.materials:
        return appearance
    colors, finishes, ids = under.colors.copy(), under.finishes.copy(), list(under.material_ids)
    for leaf, paint in enumerate(paints):
        if paint:
            rows, own, ids[leaf] = slice(*under.first_row[leaf : leaf + 2]), under.materials[leaf], paint.name
            finishes[rows] = paint.roughness, paint.metalness, paint.clearcoat, paint.clearcoat_roughness
            colors[rows, 3] = colors[rows, 3] * paint.opacity / own.opacity if own.opacity else paint.opacity
            if paint.base_color:
                colors[rows, :3] = parse_color(paint.base_color)
    return Appearance(under.first_row, under.leaf_of_row, colors, finishes, tuple(ids), materials, under)


def shown_color(assembly: Assembly, appearance: Appearance, leaf: int) -> Floats:
    """Return the one colour that stands for a leaf: its own, or its first face's if every face has another."""
    slots = assembly.meshes[assembly.mesh_of[leaf]].face_slots
    return appearance.colors[appearance.first_row[leaf] + (slots[0] if len(slots) and slots.all() else 0)]


def _slot_counts(assembly: Assembly) -> Ints:
    return np.array([1 + len(mesh.palette) for mesh in assembly.meshes])[assembly.mesh_of]


def _appearance(assembly: Assembly, of_rows: Sequence[Material], material_ids: Sequence[str | None]) -> Appearance:
    palettes = [np.vstack([np.zeros((1, 4)), mesh.palette]) for mesh in assembly.meshes]
    sizes, counts = np.array([len(palette) for palette in palettes]), _slot_counts(assembly)
    first_row = np.concatenate([[0], np.cumsum(counts)])
    leaf_of_row = np.repeat(np.arange(len(counts)), counts)
    colors = np.vstack(palettes)[ranges((np.cumsum(sizes) - sizes)[assembly.mesh_of], counts)]
    colors[first_row[:-1]] = np.where(np.isnan(assembly.colors), [*parse_color(DEFAULT_COLOR), 1], assembly.colors)

    distinct = {material: index for index, material in enumerate(dict.fromkeys(of_rows))}
    material_of_row = np.array([distinct[material] for material in of_rows])
    paint = np.array([parse_color(m.base_color) if m.base_color else [np.nan] * 3 for m in distinct])[material_of_row]
    colors[:, :3] = np.where(np.isnan(paint), colors[:, :3], paint)
    colors[:, 3] *= np.array([m.opacity for m in distinct])[material_of_row]
    finishes = np.array([(m.roughness, m.metalness, m.clearcoat, m.clearcoat_roughness) for m in distinct])
    materials = tuple(of_rows[row] for row in first_row[:-1].tolist())
    return Appearance(first_row, leaf_of_row, colors, finishes[material_of_row], tuple(material_ids), materials)


def _assigned(assembly: Assembly, sidecar: Sidecar) -> tuple[list[str | None], list[Issue]]:
    material_ids: list[str | None] = [None] * len(assembly.leaves)
    faulty = []
    for identifier, material_id in sorted(sidecar.assignments.items(), key=lambda item: ".b" in item[0]):  # bodies win
        occurrence = assembly.by_id.get(identifier)
        if occurrence and (occurrence.is_leaf or occurrence.children[0].body_number):
            leaves = occurrence.leaf_range
            material_ids[leaves.start : leaves.stop] = [material_id] * len(leaves)
        else:
            faulty.append(identifier)
    return material_ids, [_not_a_leaf(identifier, assembly, sidecar) for identifier in faulty[:100]]


def _not_a_leaf(identifier: str, assembly: Assembly, sidecar: Sidecar) -> Issue:
    group = assembly.by_id.get(identifier)
    place = Place(sidecar.file_name, f"appearance.assignments.{identifier}", parts=(identifier,) if group else ())
    what = "is a group, not a leaf" if group else "is not the id of a part"
    meant = next((leaf for leaf in assembly.leaves if identifier.removeprefix("#") in (leaf.id, leaf.label)), None)
    remedy = f"Did you mean {meant.id!r}?" if meant else "Assign it to leaf ids, which `stepmotion info` lists."
    message = f"A material is assigned to {quote(identifier)}, which {what}."
    return Issue.error("material.target", message, remedy, place)


def parse_color(text: str) -> tuple[float, float, float]:
    """Read `#rgb` or `#rrggbb`."""
    digits = text[1:] if len(text) == 7 else "".join(digit * 2 for digit in text[1:])
    red, green, blue = bytes.fromhex(digits)
    return red / 255, green / 255, blue / 255


def is_dark(color: str) -> bool:
    return float(np.dot(parse_color(color), (0.299, 0.587, 0.114))) < 0.45


def color_text(color: ArrayLike) -> str:
    return "#" + bytes(round(channel * 255) for channel in np.asarray(color)[:3].tolist()).hex().upper()


def srgb_to_linear(color: ArrayLike) -> Floats:
    color = np.asarray(color)
    return np.where(color <= 0.04045, color / 12.92, ((color + 0.055) / 1.055) ** 2.4)


def linear_to_srgb(color: ArrayLike) -> Floats:
    color = np.clip(color, 0, 1)
    return np.where(color <= 0.0031308, color * 12.92, 1.055 * color ** (1 / 2.4) - 0.055)
