"""Writes an example: the model, its materials, the mechanism and the thumbnail."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from OCP.Interface import Interface_Static
from OCP.Message import Message
from OCP.STEPCAFControl import STEPCAFControl_Writer
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDataStd import TDataStd_Name
from OCP.TDocStd import TDocStd_Document
from OCP.TopLoc import TopLoc_Location
from OCP.XCAFDoc import XCAFDoc_DocumentTool

from stepmotion.app.cli import main as stepmotion
from stepmotion.base.issues import Place
from stepmotion.resources import EXAMPLES, Example
from stepmotion.sidecar.mech.reading import mech_from
from stepmotion.sidecar.mech.writing import write_mech

MATERIALS = {
    "iron": {"name": "Cast iron", "baseColor": "#39424E", "metalness": 0.7, "roughness": 0.45},
    "brass": {"name": "Brass", "baseColor": "#D9A441", "metalness": 1.0, "roughness": 0.28},
    "steel": {"name": "Ground steel", "baseColor": "#C4CAD1", "metalness": 1.0, "roughness": 0.22},
    "red": {"name": "Red lacquer", "baseColor": "#C8372D", "roughness": 0.35, "clearcoat": 1.0},
    "orange": {"name": "Orange lacquer", "baseColor": "#EE7D2B", "roughness": 0.35, "clearcoat": 1.0},
    "blue": {"name": "Blue anodising", "baseColor": "#3F86C9", "metalness": 0.6, "roughness": 0.35},
    "teal": {"name": "Teal anodising", "baseColor": "#1F9AA6", "metalness": 0.5, "roughness": 0.35},
}


@dataclass(eq=False)
class Product:
    """A part, with a shape and a material, or else an assembly."""

    name: str
    shape: Any = None
    material: str = ""
    components: list[tuple[str, "Product", TopLoc_Location]] = field(default_factory=list)

    def add(self, product: "Product", name: str = "", location: TopLoc_Location | None = None) -> "Product":
        self.components.append((name or product.name, product, location or TopLoc_Location()))
        return self

    def materials(self, own_id: str = "o1") -> Iterator[tuple[str, str]]:
        if self.material:
            yield own_id, self.material
        for number, (_, product, _) in enumerate(self.components, 1):
            yield from product.materials(f"{own_id}.{number}")


def bundle(root: Product, mechanism: dict[str, Any], camera: str, **sections: Any) -> None:
    """`sections` go in the sidecar, beside the materials."""
    example = EXAMPLES[root.name]
    _write_step(root, str(example.path))
    digest, assignments = hashlib.sha256(example.path.read_bytes()).hexdigest(), dict(root.materials())
    materials = {key: material for key, material in MATERIALS.items() if key in assignments.values()}
    sidecar = {
        "schemaVersion": 9,
        "documentHash": digest,
        "appearance": {"materials": materials, "assignments": assignments},
        **sections,
    }
    example.path.with_suffix(".step.json").write_bytes(json.dumps(sidecar, indent=2).encode() + b"\n")
    write_mech(example.path, mech_from({"version": 1, "documentHash": digest} | mechanism, Place()))
    _draw(example, camera)


def bundle_bare(root: Product, camera: str) -> None:
    """Write the model and its thumbnail, and nothing beside them."""
    _write_step(root, str(EXAMPLES[root.name].path))
    _draw(EXAMPLES[root.name], camera)


def _draw(example: Example, camera: str) -> None:
    picture = ["--width", "400", "--height", "290", "--display", '{"background":{"opacity":0}}', "--camera", camera]
    stepmotion(["snapshot", str(example.path), str(example.thumbnail), *picture])


def _write_step(root: Product, path: str) -> None:
    document = TDocStd_Document(TCollection_ExtendedString("XCAF"))
    shapes, labels = XCAFDoc_DocumentTool.ShapeTool_s(document.Main()), {}

    def label_of(product: Product) -> Any:
        if product not in labels:
            labels[product] = shapes.NewShape() if product.components else shapes.AddShape(product.shape, False)
            TDataStd_Name.Set_s(labels[product], TCollection_ExtendedString(product.name))
            for name, component, location in product.components:
                instance = shapes.AddComponent(labels[product], label_of(component), location)
                TDataStd_Name.Set_s(instance, TCollection_ExtendedString(name))
        return labels[product]

    label_of(root)
    shapes.UpdateAssemblies()
    Message.DefaultMessenger_s().ChangePrinters().Clear()
    writer = STEPCAFControl_Writer()
    Interface_Static.SetIVal_s("write.surfacecurve.mode", 0)  # halves the file
    writer.Perform(document, path)
