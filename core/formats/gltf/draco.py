"""KHR_draco_mesh_compression is read through the optional package DracoPy."""

from importlib import import_module
from typing import Any

import numpy as np

from ....base.issues import Place, UserError
from . import schema
from .accessors import Accessors

EXTENSION = "KHR_draco_mesh_compression"


def decompress(accessors: Accessors, primitive: schema.PrimitiveEntry) -> bool:
    """Give the primitive's accessors their values, unless the file has them uncompressed too. Say if it did."""
    packed, glb = primitive.extensions.draco, accessors.glb
    if packed is None or accessors.declared(primitive.attributes["POSITION"]).buffer_view is not None:
        return False
    library, content, key = _library(glb.file_name), glb.view(packed.buffer_view), f"bufferViews[{packed.buffer_view}]"
    try:
        mesh = library.decode(bytes(content))
    except Exception:  # its failures have no common base
        raise glb.damaged("a mesh that is compressed with Draco cannot be decoded", key) from None
    if primitive.indices is None or not isinstance(mesh, library.DracoMesh):
        raise glb.damaged("a mesh that is compressed with Draco has no triangles", key)
    accessors.supply(primitive.indices, np.asarray(mesh.faces, np.uint32).reshape(-1, 1))
    decoded = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
    for name in packed.attributes.keys() & primitive.attributes.keys():
        if (values := decoded.get(packed.attributes[name])) is None:
            raise glb.damaged(f"a mesh that is compressed with Draco lacks its {name}", key)
        accessors.supply(primitive.attributes[name], values)
    return True


def _library(file_name: str) -> Any:
    try:
        return import_module("DracoPy")
    except ImportError:
        message = f"The file is compressed with {EXTENSION}, and reading that needs the package DracoPy."
        remedy = "Install it with: pip install DracoPy (it is stepmotion's extra 'draco'). Or export it uncompressed."
        raise UserError("glb.extension", message, remedy, Place(file_name, "extensionsRequired")) from None
