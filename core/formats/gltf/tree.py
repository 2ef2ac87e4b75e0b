"""The tree that people see has only those of glTF's nodes that lead to something drawn."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from ...model.assembly import Node, check_size
from ...model.geometry import Bools
from . import schema
from .hierarchy import Hierarchy

_OCCURRENCE_ID = re.compile(r"o[0-9]{1,9}(\.[0-9]{1,9})*")


def occurrence_tree(
    gltf: schema.Gltf, hierarchy: Hierarchy, roots: Sequence[int], is_drawn: Bools
) -> tuple[list[Node], list[int]]:
    """Return the occurrences, depth first, and the glTF node of each leaf."""
    is_needed = _with_ancestors(is_drawn, hierarchy)

    def shown(nodes: Iterable[int]) -> list[int]:
        """Our exports add pivot nodes above what moves, and gather siblings under them. This undoes both."""
        found, waiting = [], list(nodes)[::-1]
        while waiting:
            if is_needed[index := waiting.pop()]:
                if gltf.nodes[index].extra("cadPivot") and not is_drawn[index]:
                    waiting += gltf.nodes[index].children[::-1]
                else:
                    found.append(index)
        ids = {index: _original_id(gltf.nodes[index]) for index in found}
        return sorted(found, key=ids.__getitem__) if all(ids.values()) else found

    tops = shown(roots)
    tree, leaves = [Node(-1, "", "")] if len(tops) > 1 else [], []
    waiting = [(index, len(tree) - 1, len(tree)) for index in reversed(tops)]
    while waiting:
        index, parent, depth = waiting.pop()
        node, own = gltf.nodes[index], len(tree)
        children = shown(node.children)
        label = _tidy(node.name) or ("" if node.mesh is None else _tidy(gltf.meshes[node.mesh].name))
        tree.append(Node(parent, label, _tidy(node.extra("cadName")) or label))
        if is_drawn[index]:
            leaves.append(index)
            if children:  # only leaves have geometry
                tree.append(Node(own, "", "", is_body=True))
        check_size(len(tree), depth)
        waiting += [(child, own, depth + 1) for child in reversed(children)]
    return tree, leaves


def _with_ancestors(flags: Bools, hierarchy: Hierarchy) -> list[bool]:
    marked, parents = [False] * len(flags), hierarchy.parents.tolist()
    for index in flags.nonzero()[0].tolist():
        while index >= 0 and not marked[index]:
            marked[index], index = True, parents[index]
    return marked


def _original_id(node: schema.NodeEntry) -> list[int]:
    text = node.extra("cadOccurrenceId") or node.extra("cadGroupId")
    return list(map(int, text[1:].split("."))) if isinstance(text, str) and _OCCURRENCE_ID.fullmatch(text) else []


def _tidy(name: object) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split()) if isinstance(name, str) else ""
