"""lib3mf writes a 3MF file with one object and build item for each colour, in millimetres with Z up."""

import ctypes
import re
import uuid
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.issues import UserError
from ...base.progress import Progress
from ...base.wording import listing
from ...core.model.appearance import color_text
from ...core.model.geometry import Ints
from ...core.model.welding import Solid
from .resolving import ResolvedRequest, export_colors
from .solids import placed_solids

_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def write_3mf(resolved: ResolvedRequest, path: Path, progress: Progress) -> None:
    import lib3mf

    try:
        writer = _model(lib3mf, resolved, progress).QueryWriter("3mf")
        progress.report("Compressing")
        path.write_bytes(bytes(writer.WriteToBuffer()))  # its own writing misses a full disk, or aborts on one
    except lib3mf.ELib3MFException as error:
        message = f"lib3mf could not write {resolved.request.out}: {error}."
        raise UserError("file.unwritable", message, "Try a coarser mesh, or export an STL.") from None


def _model(lib3mf: Any, resolved: ResolvedRequest, progress: Progress) -> Any:
    document = resolved.document
    palette, color_of_row = np.unique(export_colors(document)[:, :3], axis=0, return_inverse=True)
    # A part goes whole to the object of its main colour: cutting it along its colours would leave it open.
    by_color: dict[int, list[tuple[str, Solid, Ints]]] = defaultdict(list)
    for leaf, solid in placed_solids(resolved, progress):
        colors = color_of_row.ravel()[document.appearance.first_row[leaf] + solid.slots]
        by_color[int(np.bincount(colors).argmax())].append((document.leaves[leaf].name, solid, colors))

    wrapper = lib3mf.get_wrapper()
    model = wrapper.CreateModel()
    model.SetUnit(lib3mf.ModelUnit.MilliMeter)
    model.SetBuildUUID(_identifier(resolved, "build"))
    materials = model.AddBaseMaterialGroup()
    group = materials.GetUniqueResourceID()
    material_of = np.zeros(len(palette), np.uint32)
    for color in np.unique(np.concatenate([colors for parts in by_color.values() for *_, colors in parts])):
        text = color_text(palette[color])
        material_of[color] = materials.AddMaterial(text, wrapper.RGBAToColor(*bytes.fromhex(text[1:]), 255))

    for done, (color, parts) in enumerate(by_color.items()):
        progress.report("Building objects", done, len(by_color))
        names, solids, colors = zip(*parts, strict=True)
        mesh = model.AddMeshObject()
        mesh.SetName(_NOT_IN_XML.sub(" ", listing(dict.fromkeys(names), 3)))
        mesh.SetUUID(_identifier(resolved, f"object {color}"))
        firsts = np.cumsum([0, *(len(solid.positions) for solid in solids[:-1])])
        triangles = np.concatenate([solid.triangles + first for solid, first in zip(solids, firsts, strict=True)])
        positions = np.concatenate([solid.positions for solid in solids])
        mesh.SetGeometry(_structs(lib3mf.Position, positions), _structs(lib3mf.Triangle, triangles.astype(np.uint32)))
        mesh.SetObjectLevelProperty(group, int(material_of[color]))
        if ((colors := np.concatenate(colors)) != color).any():
            properties = np.full((len(colors), 4), group, np.uint32)
            properties[:, 1:] = material_of[colors, None]
            mesh.SetAllTriangleProperties(_structs(lib3mf.TriangleProperties, properties))
        model.AddBuildItem(mesh, wrapper.GetIdentityTransform()).SetUUID(_identifier(resolved, f"item {color}"))
    return model


def _structs(kind: type[ctypes.Structure], rows: NDArray[Any]) -> Any:
    return (kind * len(rows)).from_buffer_copy(rows.tobytes())


def _identifier(resolved: ResolvedRequest, what: str) -> str:
    """lib3mf would make up a random one, and the same request would not give the same file."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{resolved.document.content_hash} {what}"))
