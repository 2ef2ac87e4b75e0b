"""The shards' results are joined, and must agree wherever two of them read the same thing."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from ..faults import Doubt
from ..outline import Instance, Placed, Product
from .shard import LonePart, Placements, TreeOutline
from .usages import UsageBatch, Usages


def add_repeats(outline: TreeOutline, usages: Usages, batches: Iterable[tuple[UsageBatch, Placements]]) -> None:
    """Put the repeated usages back among their parents' children, in the file's order."""
    read = {}
    for batch, placements in batches:
        read.update(zip(batch.usages.tolist(), zip(*placements, strict=True), strict=True))
    in_tree = dict(zip(usages.kept.tolist(), outline.usages, strict=True))
    children: dict[Product, dict[int, Instance]] = defaultdict(dict)
    for usage, (parent, instance) in in_tree.items():
        children[parent][usage] = instance
        if usage in read and not _is_as_read(instance, *read[usage]):
            raise Doubt("a placement depends on its part's shape")
    if any(parent.instances[: len(own)] != list(own.values()) for parent, own in children.items()):
        raise Doubt("children are not in the file's order")
    own_shapes = {parent: parent.instances[len(own) :] for parent, own in children.items()}
    for usage, first in zip(usages.repeats.tolist(), usages.firsts.tolist(), strict=True):
        parent, instance = in_tree[first]
        children[parent][usage] = Instance(instance.product, *read[usage])
    for parent, own in children.items():
        parent.instances = [*(own[usage] for usage in sorted(own)), *own_shapes[parent]]


def check_looks(placed: list[Placed], outline: TreeOutline, parts: Mapping[Product, LonePart]) -> None:
    """A leaf looks in the tree as it does alone, but for what it takes from a group."""
    parents: dict[Product, set[Product]] = defaultdict(set)
    for node in placed[1:]:
        parents[node.instance.product].add(placed[node.parent].instance.product)
    for product, lone in parts.items():
        in_tree = (product.color, product.curve_color, product.is_hidden)
        of_groups = [(group.color, group.curve_color, group.is_hidden) for group in parents[product]]
        for own, found, *inherited in zip(lone.look, in_tree, *of_groups, strict=True):
            if found != own and (own or found not in inherited):
                raise Doubt("a part has another colour in the tree")
        if lone.looks != outline.pieces[product].looks:
            raise Doubt("a solid has another colour in the tree")


def _is_as_read(instance: Instance, name: str, matrix: np.ndarray) -> bool:
    is_plain = not (instance.color or instance.is_hidden)
    return is_plain and instance.name == name and np.array_equal(instance.matrix, matrix)
