"""What the file hides, and what it makes so transparent that nothing would be seen of it."""

from collections.abc import Sequence

import numpy as np
from OCP.collections import Sequence_TDF_Label
from OCP.XCAFDoc import XCAFDoc_ColorTool, XCAFDoc_DocumentTool, XCAFDoc_ShapeTool

from .....base.issues import Issue, Place
from .....base.wording import listing
from ....model.assembly import build_tree
from ..record import Record
from .labels import Label, items, sub_shapes_of
from .meshing import SOLID, shape_map
from .tree import Placed

_UNSEEN_OPACITY, _FAINT_OPACITY = 0.02, 0.3


def hidden_leaves(placed: list[Placed], has_geometry: list[bool]) -> list[int]:
    """Return the leaves that the file marks invisible, alone or with a group. A file that hides all hides none."""
    flags: list[bool] = []
    of_products = {one: _is_product_hidden(one.label) for one in {node.instance.product for node in placed}}
    for node in placed:
        instance = node.instance
        is_marked = of_products[instance.product] or (instance.label is not None and is_hidden(instance.label))
        flags.append(is_marked or (node.parent >= 0 and flags[node.parent]))
    of_leaves = [flag for flag, node in zip(flags, placed, strict=True) if not node.instance.product.instances]
    shows_any = any(is_drawn and not flag for flag, is_drawn in zip(of_leaves, has_geometry, strict=True))
    return [leaf for leaf, flag in enumerate(of_leaves) if flag and shows_any]


def _is_product_hidden(product: Label | None) -> bool:
    """A mark on a part's only solid hides the part."""
    if product is None:
        return False
    shapes = ((label, XCAFDoc_ShapeTool.GetShape_s(label)) for label in sub_shapes_of(product))
    solids = [one for label, one in shapes if not one.IsNull() and one.ShapeType() == SOLID and is_hidden(label)]
    return is_hidden(product) or 0 < len(solids) == shape_map(XCAFDoc_ShapeTool.GetShape_s(product), SOLID).Extent()


def is_hidden(label: Label) -> bool:
    """A shape is hidden by a mark of its own, or by lying on hidden layers alone."""
    if not XCAFDoc_ColorTool.IsVisible_s(label):
        return True
    layers, tool = Sequence_TDF_Label(), XCAFDoc_DocumentTool.LayerTool_s(label)
    return tool.GetLayers(label, layers) and not any(map(tool.IsVisible, items(layers)))


def reveal_transparent(record: Record) -> Sequence[Issue]:
    """Give some opacity to the parts that have none, and full opacity if no part has any, as after a faulty export."""
    own_opacity = np.nan_to_num(record.colors[:, 3], nan=1.0)
    used = [np.unique(mesh.triangle_slots) for mesh in record.meshes]
    of_faces = [mesh.palette[one[one > 0] - 1, 3].max(initial=0) for mesh, one in zip(record.meshes, used, strict=True)]
    shows_own, has_faces = (np.array([test(one) for one in used])[record.mesh_of] for test in (lambda u: 0 in u, len))
    is_drawn = has_faces > 0
    is_drawn[record.facts.hidden_leaves] = False
    is_unseen = is_drawn & (np.maximum(own_opacity * shows_own, np.array(of_faces)[record.mesh_of]) < _UNSEEN_OPACITY)
    if not is_unseen.any():
        return ()
    opacity, how = (1.0, "solid") if is_unseen[is_drawn].all() else (_FAINT_OPACITY, "faintly")
    record.colors[is_unseen & shows_own, 3] = opacity
    for index in np.unique(record.mesh_of[is_unseen]):
        record.meshes[index].palette[:, 3] = opacity
    leaves = [one for one in build_tree(record.facts.nodes, "the model") if one.is_leaf]
    unseen = [leaves[leaf] for leaf in np.flatnonzero(is_unseen)]
    names = listing(dict.fromkeys(leaf.part.name for leaf in unseen), 4)
    message = f"The file makes {names} fully transparent. What would be invisible is drawn {how}."
    remedy = "Hide it if it is not meant to be seen."
    return [Issue.note("step.transparent", message, remedy, Place(parts=tuple(leaf.id for leaf in unseen)))]
