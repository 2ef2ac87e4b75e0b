"""Each distinct colour and finish has one glTF material."""

from typing import Any

from ....core.document import Document
from ....core.model.appearance import color_text, srgb_to_linear
from ....core.model.geometry import Floats
from ..resolving import export_colors
from .container import Container

_CLEARCOAT = "KHR_materials_clearcoat"


class MaterialTable:
    def __init__(self, container: Container, document: Document, opacity: Floats) -> None:
        """`opacity` is what a clip gives each leaf, on top of its own."""
        self._container, self._appearance = container, document.appearance
        self._colors = export_colors(document)
        self._colors[:, 3] *= opacity[self._appearance.leaf_of_row]
        self._known: dict[tuple, int] = {}

    def index(self, leaf: int, slot: int) -> int:
        appearance = self._appearance
        row = appearance.first_row[leaf] + slot
        name = None if appearance.material_ids[leaf] is None else appearance.materials[leaf].name
        color, finish = self._colors[row].tolist(), appearance.finishes[row].tolist()
        key = (name, *color, *finish)
        if key not in self._known:
            material = _material(name or color_text(color), color, *finish)
            if "extensions" in material:
                self._container.lists["extensionsUsed"] = [_CLEARCOAT]
            self._known[key] = self._container.add("materials", material)
        return self._known[key]


def _material(
    name: str, color: list[float], roughness: float, metalness: float, clearcoat: float, clearcoat_roughness: float
) -> dict[str, Any]:
    material: dict[str, Any] = {
        "name": name,
        "doubleSided": True,
        "pbrMetallicRoughness": {
            "baseColorFactor": [*srgb_to_linear(color[:3]).round(8).tolist(), color[3]],
            "roughnessFactor": roughness,
            "metallicFactor": metalness,
        },
    }
    if color[3] < 1:
        material["alphaMode"] = "BLEND"
    if clearcoat:
        coat = {"clearcoatFactor": clearcoat, "clearcoatRoughnessFactor": clearcoat_roughness}
        material["extensions"] = {_CLEARCOAT: coat}
    return material
