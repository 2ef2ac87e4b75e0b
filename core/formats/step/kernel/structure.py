"""Refuses an assembly that would take the transfer hours, or crash it."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from typing import Any

from OCP.StepRepr import StepRepr_NextAssemblyUsageOccurrence

from .....base.issues import UserError
from ....model.assembly import check_size
from ..faults import GET_AGAIN
from .entities import Model, entities_of


def count_occurrences(model: Model) -> int:
    """Return how many parts and groups the file's own assemblies list."""
    children: dict[Any, list[Any]] = defaultdict(list)  # the binding keeps one Python object for each entity
    for usage in entities_of(model, StepRepr_NextAssemblyUsageOccurrence):
        parent, child = usage.RelatingProductDefinition(), usage.RelatedProductDefinition()
        if parent is not None and child is not None:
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
