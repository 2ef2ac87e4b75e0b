"""The outline is the tree as the file has it, in which a product is one object however often it is placed."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from ....base.issues import UserError
from ...model.assembly import check_size
from ...model.geometry import Floats
from .faults import GET_AGAIN

Color = tuple[float, float, float, float]  # sRGB and alpha


class Look(NamedTuple):
    color: Color | None
    curve_color: Color | None
    is_hidden: bool


@dataclass(eq=False, slots=True)
class Product:
    """A product is a part or a sub-assembly."""

    name: str
    color: Color | None = None
    curve_color: Color | None = None
    is_hidden: bool = False
    instances: list["Instance"] = field(default_factory=list)
    is_invented: bool = False  # the group above a file's several roots
    label: Any = None  # the kernel's, which stays in the geometry worker


@dataclass(eq=False, slots=True)
class Instance:
    product: Product
    name: str
    matrix: Floats
    color: Color | None = None
    is_hidden: bool = False
    label: Any = None


@dataclass(frozen=True, eq=False, slots=True)
class Placed:
    instance: Instance
    parent: int
    placement: Floats
    inherited_color: Color | None  # of the nearest group above that has one


def walk(roots: list[Instance]) -> list[Placed]:
    """List the occurrences, depth first.

    The size is checked again here, since external files and the pieces of parts show only after the transfer.
    """
    if len(roots) > 1:
        roots = [Instance(Product("", instances=roots, is_invented=True), "model", np.eye(4))]
    placed: list[Placed] = []
    waiting = [(Placed(instance, -1, instance.matrix, None), 1) for instance in roots]
    while waiting:
        node, depth = waiting.pop()
        check_size(len(placed) + len(waiting) + 1, depth)
        product = node.instance.product
        color = node.instance.color or product.color or node.inherited_color
        for child in reversed(product.instances):
            waiting.append((Placed(child, len(placed), node.placement @ child.matrix, color), depth + 1))
        placed.append(node)
    return placed


def leaves_of(placed: list[Placed]) -> list[Placed]:
    return [node for node in placed if not node.instance.product.instances]


def distinct_parts(placed: list[Placed]) -> list[Product]:
    """Return the products of the leaves, in the order of the assembly's meshes."""
    return list(dict.fromkeys(leaf.instance.product for leaf in leaves_of(placed)))


def count_occurrences(usages: Iterable[tuple[Hashable, Hashable]]) -> int:
    """Count the parts and groups that these parents and children make, and refuse what would take the kernel hours."""
    children: dict[Hashable, list[Hashable]] = defaultdict(list)
    for parent, child in usages:
        children[parent].append(child)
    try:
        bottom_up = list(TopologicalSorter(children).static_order())
    except CycleError:
        raise UserError("step.cycle", "The file is damaged: an assembly in it contains itself.", GET_AGAIN) from None
    counts, heights = {}, {}
    for product in bottom_up:
        counts[product] = 1 + sum(counts[child] for child in children[product])
        heights[product] = 1 + max((heights[child] for child in children[product]), default=0)
        check_size(counts[product], heights[product])
    roots = counts.keys() - {child for own in children.values() for child in own}
    total = sum(counts[root] for root in roots)
    check_size(total, 1)
    return total
