"""This module finds what the file hides, and what it makes so transparent that nothing would be seen of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ....base.issues import Issue, Place
from ....base.wording import listing
from ...model.assembly import build_tree
from .outline import Placed, Product
from .parts import Part
from .record import Record

_UNSEEN_OPACITY, _FAINT_OPACITY = 0.02, 0.3


def hidden_leaves(placed: list[Placed], parts: Mapping[Product, Part]) -> list[int]:
    """Return the leaves that the file marks invisible, alone or with a group. A file that hides all hides none."""
    flags, of_leaves, shows_any = [], [], False
    for node in placed:
        product = node.instance.product
        flags.append(product.is_hidden or node.instance.is_hidden or (node.parent >= 0 and flags[node.parent]))
        if part := parts.get(product):
            of_leaves.append(flags[-1] or part.hides_all_solids)
            shows_any |= len(part.mesh.positions) > 0 and not of_leaves[-1]
    return [leaf for leaf, flag in enumerate(of_leaves) if flag and shows_any]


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
        palette = record.meshes[index].palette.copy()  # a part of the same shape may share the mesh
        palette[:, 3] = opacity
        record.meshes[index] = replace(record.meshes[index], palette=palette)
    leaves = [one for one in build_tree(record.facts.nodes, "the model") if one.is_leaf]
    unseen = [leaves[leaf] for leaf in np.flatnonzero(is_unseen)]
    names = listing(dict.fromkeys(leaf.part.name for leaf in unseen), 4)
    message = f"The file makes {names} fully transparent. What would be invisible is drawn {how}."
    remedy = "Hide it if it is not meant to be seen."
    return [Issue.note("step.transparent", message, remedy, Place(parts=tuple(leaf.id for leaf in unseen)))]
